#include "base/option_words.h"

#include "base/option_table.h"
#include "base/text.h"

#include <ctype.h>

static bool add_word(OptionWords *words, const char *word, bool is_in_file);

// Splits at white space. Either kind of quote protects a part of a word.
static bool add_words(OptionWords *words, const char *at, const char *source, bool is_file)
{
    char *out = must_allocate(strlen(at) + 1);
    while (*(at += strspn(at, " \t\n\v\f\r"))) {
        const char *word = out;
        char quote = 0;
        for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? 0 : *at;
            else
                *out++ = *at;
        }
        if (quote)
            return option_reject(stderr, "Unmatched quote in %s", source);
        out++;
        if (!add_word(words, word, is_file))
            return false;
    }
    return true;
}

static bool add_word(OptionWords *words, const char *word, bool is_in_file)
{
    const char *path = text_after(word, "-XX:VMOptionsFile=");
    if (!path) {
        VECTOR_PUSH(NULL, *words, word);
        return true;
    }
    if (is_in_file)
        return option_reject(stderr, "A VM options file may not refer to a VM options file.");
    FILE *file = fopen(path, "re");
    if (!file)
        return option_reject(stderr, "Could not open options file '%s'", path);
    AUTO_FREE char *text = NULL;
    bool has_text = getdelim(&text, &(size_t){0}, '\0', file) > 0;
    fclose(file);
    return !has_text || add_words(words, text, path, true);
}

static bool add_variable(OptionWords *words, const char *variable)
{
    const char *text = getenv(variable);
    if (text)
        fprintf(stderr, "Picked up %s: %s\n", variable, text);
    return !text || add_words(words, text, variable, false);
}

bool option_words_gather(const char *const *arguments, size_t count, OptionWords *words)
{
    bool valid = add_variable(words, "JAVA_TOOL_OPTIONS");
    for (size_t i = 0; i < count; i++)
        valid = valid && add_word(words, must_format("%s", arguments[i]), false);
    return valid && add_variable(words, "_JAVA_OPTIONS");
}
