#include "base/base.h"

#include <stdio.h>
#include <unistd.h>

static void report(const char *prefix, const char *format, va_list arguments)
{
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("Hearth internal error: ", format, arguments);
    va_end(arguments);
    abort();
}

void exit_with_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    _exit(1);
}

void *must_have(void *memory)
{
    if (!memory)
        exit_with_error("Error: there is not enough native memory for the VM to continue");
    return memory;
}

void *must_allocate(size_t size)
{
    return must_have(calloc(1, MAX(size, 1)));
}

void *must_allocate_aligned(size_t alignment, size_t size)
{
    return must_have(aligned_alloc(alignment, size));
}

void *must_reallocate(void *memory, size_t size)
{
    return must_have(realloc(memory, MAX(size, 1)));
}

char *must_format_list(const char *format, va_list arguments)
{
    char *text;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *must_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_format_list(format, arguments);
    va_end(arguments);
    return text;
}
