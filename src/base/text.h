// Text for people and for other programs. Input may be UTF-8 or modified UTF-8; any other byte counts as
// Latin-1.
#pragma once

#include "base/base.h"

#include <stdio.h>

static inline Bytes text_bytes(const char *text)
{
    return (Bytes){(const uint8_t *)text, (uint32_t)strlen(text)};
}

// What follows `prefix` in `text`, or NULL if the text does not start with it.
static inline char *text_after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? (char *)text + strlen(prefix) : NULL;
}

static inline bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

// A copy in which each slash is a dot, as in the names of classes. The caller frees it.
char *text_with_dots(const char *text);

// The choices end with NULL.
static inline bool is_one_of(const char *word, const char *const *choices)
{
    while (*choices && strcmp(word, *choices) != 0)
        choices++;
    return *choices;
}

#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

// As UTF-8, with an escape for each control character, so that no name can break a line or steer a terminal.
void text_print(FILE *out, const char *text);

// As an ASCII string literal of both Java and JSON. The characters of `also_escaped` get \u escapes too.
void text_quote(FILE *out, Bytes text, const char *also_escaped);

// With the fewest digits that tell it from its neighbors.
void text_print_float(FILE *out, double value, bool is_single);

// Finds what was meant by a mistyped word: offer each candidate, then read `best`, which is NULL if none is
// close.
typedef struct Suggestion {
    Bytes typed;
    const char *best;
    uint32_t distance;
} Suggestion;

// Compares the first `length` bytes of the candidate.
void suggestion_offer(Suggestion *self, const char *candidate, size_t length);
