#include "classfile/descriptor.h"

#include "base/arena.h"
#include "base/imaged.h"
#include "base/scoped_lock.h"
#include "base/text.h"
#include "classfile/syntax.h"

#include <stdio.h>

static const struct {
    const char *keyword;
    char letter;
} types[TYPE_LIMIT] = {
#define X(name, number, letter, keyword, ...) [number] = {keyword, letter},
    BASIC_TYPES(X)
#undef X
};

static pthread_mutex_t signatures_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static IMAGED Arena signatures = {.low = true};

char type_letter(BasicType type)
{
    return types[type].letter;
}

const char *type_keyword(BasicType type)
{
    return types[type].keyword;
}

static Signature *parse_signature(const Name *descriptor)
{
    int slots = syntax_parameter_slots(text_bytes(descriptor->text), VERSION_JAVA_5);
    if (slots < 0 || slots > MAX_PARAMETER_SLOTS)
        return NULL;
    Signature *signature = arena_allocate(&signatures, sizeof(Signature) + (size_t)slots);
    signature->parameter_slots = (uint8_t)slots;
    const char *at = descriptor->text + 1;
    for (; *at != ')'; at = descriptor_skip_type(at))
        signature->parameters[signature->parameter_count++] = type_from_letter(*at);
    signature->result = type_from_letter(at[1]);
    signature->is_within_java = !descriptor_next_outside_java(descriptor->text);
    return signature;
}

const Signature *descriptor_signature(const Name *descriptor)
{
    const void *known = atomic_load_explicit(&descriptor->memo, memory_order_acquire);
    if (LIKELY(known))
        return known;
    SCOPED_LOCK(&signatures_lock);
    known = descriptor->memo ? descriptor->memo : parse_signature(descriptor);
    atomic_store_explicit(&((Name *)descriptor)->memo, known, memory_order_release);
    return known;
}

const char *descriptor_skip_type(const char *type)
{
    while (*type == '[')
        type++;
    return (*type == 'L' ? strchr(type, ';') : type) + 1;
}

const char *descriptor_next_outside_java(const char *at)
{
    while ((at = strchr(at, 'L')) && text_after(at, "Ljava/"))
        at = strchr(at, ';');
    return at;
}

const char *descriptor_result_type(const char *descriptor)
{
    // A class name may contain ')', so the parameters must be walked.
    const char *at = descriptor + 1;
    while (*at != ')')
        at = descriptor_skip_type(at);
    return at + 1;
}

const Name *descriptor_class_name(const char *type)
{
    size_t length = (size_t)(descriptor_skip_type(type) - type);
    return *type == 'L' ? name_intern(type + 1, length - 2) : name_intern(type, length);
}

static void print_with_dots(FILE *out, const char *name, const char *end)
{
    for (; name < end; name++)
        fputc(*name == '/' ? '.' : *name, out);
}

static void print_type(FILE *out, const char *type)
{
    size_t dimensions = strspn(type, "[");
    const char *element = type + dimensions;
    if (*element == 'L')
        print_with_dots(out, element + 1, strchr(element, ';'));
    else
        fputs(type_keyword(type_from_letter(*element)), out);
    while (dimensions--)
        fputs("[]", out);
}

static void print_parameters(FILE *out, const char *descriptor)
{
    for (const char *at = descriptor + 1; *at != ')'; at = descriptor_skip_type(at)) {
        if (at > descriptor + 1)
            fputs(", ", out);
        print_type(out, at);
    }
}

static char *printed(void (*print)(FILE *, const char *), const char *subject)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    CHECK(out);
    print(out, subject);
    fclose(out);
    return text;
}

char *descriptor_format_class(const char *internal_name)
{
    return text_with_dots(internal_name);
}

char *descriptor_format_type(const char *type)
{
    return printed(print_type, type);
}

char *descriptor_format_parameters(const char *descriptor)
{
    return printed(print_parameters, descriptor);
}

char *descriptor_format_method(const char *class_name, const char *name, const char *descriptor)
{
    AUTO_FREE char *result = descriptor_format_type(descriptor_result_type(descriptor));
    AUTO_FREE char *owner = descriptor_format_class(class_name);
    AUTO_FREE char *parameters = descriptor_format_parameters(descriptor);
    return must_format("%s %s.%s(%s)", result, owner, name, parameters);
}
