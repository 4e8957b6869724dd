#include "explain/trace.h"

#include "base/options.h"
#include "base/scoped_lock.h"
#include "base/text.h"
#include "classfile/listing.h"
#include "interpreter/interpreter.h"
#include "runtime/edition.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

enum { SHOWN_CHARACTERS = 24, PLACE_WIDTH = 16 };

// Of the methods that were traced since classes were last unloaded.
static struct {
    pthread_mutex_t lock;
    Arena arena;
    Map types; // MethodTypes by Method.
    size_t unloaded_count;
} traced = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const MethodTypes *types_of(const Method *method)
{
    if (traced.unloaded_count != classes_unloaded_count()) {
        traced.unloaded_count = classes_unloaded_count();
        arena_reset(&traced.arena);
        traced.types = (Map){.arena = &traced.arena};
    }
    MethodTypes *types = map_get(&traced.types, (uintptr_t)method);
    if (!types) {
        types = ARENA_NEW(&traced.arena, MethodTypes);
        *types = method_types_infer(&traced.arena, method_file(method), method->info);
        map_put(&traced.types, (uintptr_t)method, types);
    }
    return types;
}

static void print_object(FILE *out, Ref object)
{
    const Class *class = object_class(object);
    if (class == known_classes[CLASS_String] && GET(Ref, object, String, value)) {
        int32_t count = MIN(string_length(object), SHOWN_CHARACTERS);
        AUTO_FREE char *text = must_allocate(string_utf8_size(object, 0, count) + 1);
        string_get_utf8(object, 0, count, text);
        text_quote(out, text_bytes(text), "");
        fputs(count < string_length(object) ? "..." : "", out);
        return;
    }
    const char *name = class_innermost_element(class)->name->text, *slash = strrchr(name, '/');
    text_print(out, slash ? slash + 1 : name);
    if (class_is_array(class))
        fprintf(out, "[%d]", array_length(object));
    while (class_is_array(class) && class_is_array(class = class_element(class)))
        fputs("[]", out);
}

static void print_value(FILE *out, const void *frame, bool is_local, uint32_t index, SlotType type)
{
    const Slot *slot = (is_local ? ((const Frame *)frame)->locals : frame_operands(frame)) + index;
    Value value = slots_value(slot, type.basic);
    if (type.basic == TYPE_REF && value.ref)
        print_object(out, value.ref);
    else if (type.basic == TYPE_REF)
        fputs("null", out);
    else if (type_is_float(type.basic))
        text_print_float(out, type.basic == TYPE_FLOAT ? value.f : value.d, type.basic == TYPE_FLOAT);
    else
        fprintf(out, "%lld", type.basic == TYPE_LONG ? (long long)value.j : value.i);
}

static bool trace(const Frame *frame)
{
    const Method *method = frame->method;
    if (!pattern_matches(options.trace_pattern, method->holder->name->text, method->info->name->text))
        return false;
    SCOPED_LOCK(&traced.lock);
    AUTO_FREE char *line = NULL;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    CHECK(out);
    const ClassFile *file = method_file(method);
    uint32_t bci = frame_bci(frame);
    if (bci == 0) {
        AUTO_FREE char *name = method_external_name(method);
        text_print(out, name);
        fputc('\n', out);
    }
    const Name *source = classfile_source_file(file);
    int number = method_info_line(file, method->info, bci);
    AUTO_FREE char *place = source && number >= 0 ? must_format("%s:%d:", source->text, number)
                                                  : must_format("%s:", method->info->name->text);
    text_print(out, place);
    fprintf(out, "%*s", MAX(PLACE_WIDTH - (int)strlen(place), 0), "");
    listing_print_row(out, file, method->info, bci, types_of(method), print_value, frame);
    fclose(out);
    fputs(line, stderr);
    return true;
}

void trace_start(void)
{
    interpreter_trace(trace);
}
