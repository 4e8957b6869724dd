#include "base/text.h"

#include <ctype.h>

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SUPPLEMENTARY = 0x10000, LONGEST_WORD = 128 };

char *text_with_dots(const char *text)
{
    char *copy = must_have(strdup(text));
    for (char *slash = copy; (slash = strchr(slash, '/'));)
        *slash = '.';
    return copy;
}

static uint32_t read_sequence(const uint8_t **cursor, const uint8_t *end)
{
    const uint8_t *at = *cursor;
    uint32_t lead = *at++;
    unsigned following = lead >= 0xf5 ? 0 : lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0;
    uint32_t character = following ? lead & 0x3fU >> following : lead;
    for (; following && at < end && (*at & 0xc0) == 0x80; following--)
        character = character << 6 | (*at++ & 0x3f);
    *cursor = following ? *cursor + 1 : at;
    return following ? lead : character;
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >> 10 == first >> 10;
}

static uint32_t read_character(const uint8_t **cursor, const uint8_t *end)
{
    uint32_t character = read_sequence(cursor, end);
    const uint8_t *next = *cursor;
    uint32_t low = is_surrogate(character, HIGH_SURROGATES) && next < end ? read_sequence(&next, end) : 0;
    if (!is_surrogate(low, LOW_SURROGATES))
        return character;
    *cursor = next;
    return SUPPLEMENTARY + ((character - HIGH_SURROGATES) << 10 | (low - LOW_SURROGATES));
}

void text_print(FILE *out, const char *text)
{
    Bytes bytes = text_bytes(text);
    for (const uint8_t *at = bytes.data, *end = at + bytes.length; at < end;) {
        uint32_t c = read_character(&at, end);
        unsigned following = (c >= 0x80) + (c >= 0x800) + (c >= SUPPLEMENTARY);
        if (c < ' ' || (c > '~' && c < 0xa0) || is_surrogate(c, HIGH_SURROGATES) ||
            is_surrogate(c, LOW_SURROGATES)) {
            fprintf(out, "\\u%04x", c);
            continue;
        }
        fputc((int)(following ? (0xff80U >> following & 0xff) | c >> 6 * following : c), out);
        while (following--)
            fputc((int)(0x80 | (c >> 6 * following & 0x3f)), out);
    }
}

void text_quote(FILE *out, Bytes text, const char *also_escaped)
{
    fputc('"', out);
    for (const uint8_t *at = text.data, *end = at + text.length; at < end;) {
        uint32_t c = read_character(&at, end);
        if (c == '"' || c == '\\' || c == '\n')
            fprintf(out, "\\%c", c == '\n' ? 'n' : (int)c);
        else if (c >= SUPPLEMENTARY)
            fprintf(out, "\\u%04x\\u%04x", HIGH_SURROGATES + ((c - SUPPLEMENTARY) >> 10 & 0x3ff),
                    LOW_SURROGATES + (c & 0x3ff));
        else if (c < ' ' || c > '~' || strchr(also_escaped, (int)c))
            fprintf(out, "\\u%04x", c);
        else
            fputc((int)c, out);
    }
    fputc('"', out);
}

void text_print_float(FILE *out, double value, bool is_single)
{
    char text[32];
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value &&
            (digits > 8 || !strstr(text, "e+")))
            break;
    }
    fprintf(out, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

// The number of letters to add, drop, change or swap (Damerau and Levenshtein), whatever their case.
static uint32_t edit_distance(Bytes a, Bytes b)
{
    uint32_t rows[3][LONGEST_WORD + 1];
    for (uint32_t i = 0; i <= a.length; i++) {
        uint32_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (uint32_t k = 0; k <= b.length; k++) {
            if (!i || !k) {
                row[k] = i + k;
                continue;
            }
            row[k] = MIN(MIN(above[k], row[k - 1]) + 1,
                         above[k - 1] + (tolower(a.data[i - 1]) != tolower(b.data[k - 1])));
            if (i > 1 && k > 1 && a.data[i - 1] == b.data[k - 2] && a.data[i - 2] == b.data[k - 1])
                row[k] = MIN(row[k], two_above[k - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

void suggestion_offer(Suggestion *self, const char *candidate, size_t length)
{
    uint32_t longer = (uint32_t)MAX(self->typed.length, length),
             shorter = (uint32_t)MIN(self->typed.length, length);
    uint32_t allowed = self->best ? self->distance : MIN(longer * 2 / 5, 4) + 1; // Exclusive.
    if (longer > LONGEST_WORD || longer - shorter >= allowed)
        return;
    uint32_t distance = edit_distance(self->typed, (Bytes){(const uint8_t *)candidate, (uint32_t)length});
    if (distance < allowed)
        *self = (Suggestion){self->typed, candidate, distance};
}
