// After a heading, each line is one word. No shell ever sees them. There are three escapes: \\ for a
// backslash, \n for a line break, and \. for the package's folder, wherever that now is.

#include "launcher/package/description.h"

#include <stdio.h>

#define HEADING "# A Hearth package. Each further line is a word of its command line.\n"

static void append(ByteVector *text, const char *more)
{
    bytes_append(text, more, strlen(more));
}

ByteVector description_begin(void)
{
    ByteVector text = {0};
    append(&text, HEADING);
    return text;
}

void description_add_text(ByteVector *text, const char *part)
{
    for (; *part; part++)
        append(text, *part == '\\' ? "\\\\" : *part == '\n' ? "\\n" : (char[]){*part, 0});
}

void description_end_word(ByteVector *text)
{
    append(text, "\n");
}

void description_add_place(ByteVector *text, const char *path)
{
    append(text, *path ? "\\./" PACKAGE_APPLICATION "/" : "\\./" PACKAGE_APPLICATION);
    description_add_text(text, path);
}

// NULL unless it starts with the heading, which is then read.
static FILE *open_description(const char *folder)
{
    AUTO_FREE char *path = must_format("%s/" PACKAGE_DESCRIPTION, folder);
    FILE *file = fopen(path, "re");
    char heading[sizeof HEADING];
    if (!file || (fgets(heading, sizeof heading, file) && strcmp(heading, HEADING) == 0))
        return file;
    fclose(file);
    return NULL;
}

bool description_exists(const char *folder)
{
    FILE *file = open_description(folder);
    return file && fclose(file) == 0;
}

static char *unescape(const char *line, const char *folder)
{
    ByteVector word = {0};
    for (; *line && *line != '\n'; line++) {
        bool is_escaped = *line == '\\' && line[1] && strchr("\\n.", line[1]);
        line += is_escaped;
        if (is_escaped && *line == '.')
            append(&word, folder);
        else
            bytes_append(&word, is_escaped && *line == 'n' ? "\n" : line, 1);
    }
    bytes_append(&word, "", 1);
    return (char *)word.items;
}

Words description_read(const char *folder)
{
    if (strchr(folder, ':'))
        exit_with_error("Error: Java cannot run from %s, because of the colon in that path", folder);
    Words words = {0};
    FILE *file = open_description(folder);
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) >= 0;)
        if (*line != '\n')
            VECTOR_PUSH(NULL, words, unescape(line, folder));
    if (file)
        fclose(file);
    if (!words.count)
        exit_with_error("Error: %s/" PACKAGE_DESCRIPTION " names no program", folder);
    return words;
}
