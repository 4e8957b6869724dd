// The list is a record of the cache. It names no path, and each of its steps is:
//
//   | StepHeader | module, or nothing for a jar | 0 | class name | 0 | bitmap |
//
// The bitmap has a bit for each pool entry, set if that was interned.
#include "runtime/read_ahead.h"

#include "base/jar.h"
#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "base/text.h"
#include "runtime/class_build.h"
#include "runtime/dormant.h"
#include "runtime/hooks.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    // How far the thread may run ahead, in classes. It bounds what is wasted if this run goes another way.
    LEAD = 256,
    MAX_STEPS = 30000,
    SHORTEST_LIST = 2 * KB, // A few classes do not pay for a thread.
    MAX_CLASS_SIZE = 1 * MB,
    STACK_SIZE = 256 * KB,

    // The list is saved again if this share of it was wrong.
    CHANGE_DIVISOR = 16,
};

static const char image_scheme[] = "jrt:/", file_scheme[] = "file:";

typedef struct __attribute__((packed)) StepHeader {
    uint16_t bitmap_size;
    bool is_trusted, is_privileged;
} StepHeader;

typedef struct Step {
    const StepHeader *header;
    const char *module, *name;
    const uint8_t *bitmap;
    const char *jar; // The path, once a jar with such a class is known.
    JarEntry entry;
    bool is_done;

    // Fixed before the step is published.
    const ClassFile *file;
    const uint8_t *in_image; // Where its bytes are mapped, or NULL.
    uint64_t deflated_check; // The other half of the digest that is its key in `inflated`.
} Step;

// A class that this run has defined.
typedef struct Note {
    const Name *name, *source;
    const ClassFile *file; // NULL once it is unloaded.
    const Space *space;
    StepHeader header;
} Note;

static Bytes list;
static VECTOR(Step) steps;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP; // Of all below.
static Map parsed;                                                   // Steps, by the class's Name.
static Map inflated; // Steps, by a digest of the deflated bytes.
static Map noted;    // The Names of classes and of sources.
static VECTOR(Note) notes;
static VECTOR(const Name *) jars;
static uint32_t progress; // How far along the list the program is.
static uint32_t wake_at = UINT32_MAX, taken_count;
static _Atomic uint32_t wake_count; // The thread sleeps on it.

static Digest list_key(void)
{
    return digest_add_text((Digest){0}, "the order of classes");
}

// ---- The list ----

// Returns where the next step starts.
static const uint8_t *read_step(const uint8_t *at, Step *step)
{
    *step = (Step){.header = (const StepHeader *)at, .module = (const char *)at + sizeof(StepHeader)};
    step->name = strchr(step->module, '\0') + 1;
    step->bitmap = (const uint8_t *)strchr(step->name, '\0') + 1;
    return step->bitmap + step->header->bitmap_size;
}

static void write_step(ByteVector *out, const Note *note)
{
    const char *module = text_after(note->source->text, image_scheme);
    StepHeader header = note->header;
    uint32_t count = note->file ? note->file->pool.count : 0;
    header.bitmap_size = (uint16_t)((count + 7) / 8);
    bytes_append(out, &header, sizeof header);
    bytes_append(out, module ? module : "", module ? strlen(module) + 1 : 1);
    bytes_append(out, note->name->text, note->name->length + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (i % 8 == 0)
            VECTOR_PUSH(NULL, *out, 0);
        VECTOR_LAST(*out) |= (atomic_load_explicit(&note->file->pool.meanings[i], memory_order_relaxed) != 0)
                             << i % 8;
    }
}

// Under the lock.
static bool list_fits_run(void)
{
    uint32_t count = 0, used = 0;
    Step step;
    for (const uint8_t *at = list.data; list.length && at < list.data + list.length; count++) {
        at = read_step(at, &step);
        used += map_get(&noted, (uintptr_t)name_of(step.name)) != NULL;
    }
    return (count - used) + (notes.count - MIN(used, notes.count)) <= count / CHANGE_DIVISOR;
}

void read_ahead_save(void)
{
    SCOPED_LOCK(&lock);
    bool went_well = taken_count >= notes.count - notes.count / CHANGE_DIVISOR;
    if (!hooks.cache_add || went_well || list_fits_run())
        return;
    ByteVector out = {0};
    VECTOR_EACH (note, notes)
        write_step(&out, note);
    hooks.cache_add(list_key(), (Bytes){out.items, out.count});
    free(out.items);
}

// ---- The thread ----

typedef struct Reader {
    Arena arena;
    Map wanted; // The steps that are in some jar, by a digest of the class's name.
    uint32_t jars_listed;
    const char *open_path;
    int open_file;
} Reader;

static uintptr_t text_key(const void *text, size_t length)
{
    return digest_add((Digest){0}, text, length).low | 1;
}

// At most one jar is open, and none while the thread sleeps.
static int open_jar(Reader *reader, const char *path)
{
    if (path != reader->open_path) {
        if (reader->open_path && reader->open_file >= 0)
            close(reader->open_file);
        reader->open_path = path;
        reader->open_file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    }
    return reader->open_file;
}

static void locate_step(Bytes name, JarEntry entry, void *context)
{
    const Reader *reader = context;
    size_t length = name.length - strlen(".class");
    if (name.length <= strlen(".class") || memcmp(name.data + length, ".class", strlen(".class")) != 0)
        return;
    Step *step = map_get(&reader->wanted, text_key(name.data, length));
    if (step && !step->jar && entry.size <= MAX_CLASS_SIZE && entry.stored_size <= MAX_CLASS_SIZE) {
        step->jar = reader->open_path;
        step->entry = entry;
    }
}

static char *path_of_url(const Name *url)
{
    char *path = must_allocate(url->length), *end = path;
    for (const char *at = text_after(url->text, file_scheme); *at; at++) {
        bool is_escape = at[0] == '%' && at[1] && at[2];
        *end++ = is_escape ? (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at;
        at += is_escape ? 2 : 0;
    }
    return path;
}

static void list_jar(Reader *reader, const Name *url)
{
    if (!reader->jars_listed++) {
        VECTOR_EACH (step, steps)
            if (!*step->module)
                map_put(&reader->wanted, text_key(step->name, strlen(step->name)), step);
    }
    jar_list(open_jar(reader, path_of_url(url)), locate_step, reader);
}

static Bytes read_from_jar(Reader *reader, const Step *step, Digest *deflated)
{
    JarEntry entry = step->entry;
    AUTO_FREE uint8_t *stored = jar_read_stored(open_jar(reader, step->jar), entry);
    if (!stored)
        return (Bytes){0};
    if (!entry.is_deflated)
        return (Bytes){arena_copy(&reader->arena, stored, entry.stored_size), entry.stored_size};
    uint8_t *bytes = arena_take(&reader->arena, entry.size);
    *deflated = digest_add((Digest){0}, stored, entry.stored_size);
    return inflate_whole((Bytes){stored, entry.stored_size}, bytes, entry.size) ? (Bytes){bytes, entry.size}
                                                                                : (Bytes){0};
}

static Bytes read_from_image(Reader *reader, Step *step)
{
    Bytes mapped = boot_path_peek(step->module, step->name);
    step->in_image = mapped.data;
    return mapped.data ? boot_path_copy(&reader->arena, mapped) : mapped;
}

// Works out what defining the class and running its code will ask for.
static void warm_up(const Step *step, const ClassFile *file)
{
    classfile_digest(file);
    for (uint32_t i = 0; i < file->method_count; i++)
        descriptor_signature(file->methods[i].descriptor);
    for (uint32_t i = 0; i < 8U * step->header->bitmap_size; i++)
        if (step->bitmap[i / 8] >> i % 8 & 1 && pool_tag(&file->pool, i) == CONSTANT_UTF8)
            pool_name(&file->pool, i);
}

static bool is_noted(const Name *name)
{
    SCOPED_LOCK(&lock);
    return map_get(&noted, (uintptr_t)name) != NULL;
}

static void do_step(Reader *reader, Step *step)
{
    step->is_done = true;
    const Name *name = name_of(step->name);
    if (is_noted(name) || dormant_find(name))
        return;
    Digest deflated = {0};
    Bytes bytes = step->jar ? read_from_jar(reader, step, &deflated) : read_from_image(reader, step);
    ParseOptions how =
        class_parse_options(name, step->header->is_trusted && !step->jar, step->header->is_privileged);
    ClassError error = {0};
    step->file = bytes.data ? classfile_parse(&reader->arena, bytes, &how, &error) : NULL;
    free(error.message);
    if (!step->file)
        return;
    warm_up(step, step->file);
    step->deflated_check = deflated.high;
    SCOPED_LOCK(&lock);
    map_put(&parsed, (uintptr_t)name, step);
    if (deflated.low)
        map_put(&inflated, deflated.low, step);
}

// Waits until step `next` is within reach, or returns a jar that the program has come to use meanwhile.
static const Name *await_turn(Reader *reader, uint32_t next)
{
    for (;;) {
        uint32_t seen = wake_count;
        {
            SCOPED_LOCK(&lock);
            if (reader->jars_listed < jars.count)
                return jars.items[reader->jars_listed];
            if (next < steps.count && next < progress + LEAD)
                return NULL;
            wake_at = next < steps.count ? progress + LEAD / 4 : UINT32_MAX;
        }
        open_jar(reader, NULL);
        os_futex_wait(&wake_count, seen, OS_NO_DEADLINE);
    }
}

static bool is_possible(const Step *step)
{
    return !step->is_done && (*step->module || step->jar);
}

static void *run_reader(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "Read-ahead");
    for (const uint8_t *at = list.data; at < list.data + list.length; steps.count++) {
        VECTOR_RESERVE(NULL, steps, 1);
        at = read_step(at, &steps.items[steps.count]);
    }
    Reader reader = {.arena.low = true};
    for (uint32_t next = 0, left = steps.count; left;) {
        while (next < steps.count && !is_possible(&steps.items[next]))
            next++;
        const Name *jar = await_turn(&reader, next);
        if (jar) {
            list_jar(&reader, jar);
            next = 0;
        } else {
            do_step(&reader, &steps.items[next]);
            left--;
        }
    }
    open_jar(&reader, NULL);
    map_free(&reader.wanted);
    return NULL;
}

void read_ahead_start(void)
{
    static ByteVector record;
    if (hooks.cache_find && hooks.cache_find(list_key(), &record))
        list = (Bytes){record.items, record.count};
    if (list.length >= SHORTEST_LIST && options.processor_count > 1)
        os_start_thread(run_reader, NULL, STACK_SIZE);
}

// ---- The program's side ----

static const Step *find_step(const Map *map, uintptr_t key)
{
    SCOPED_LOCK(&lock);
    return map_get(map, key);
}

Bytes read_ahead_inflated(Bytes deflated)
{
    if (!list.length)
        return (Bytes){0};
    Digest digest = digest_add((Digest){0}, deflated.data, deflated.length);
    const Step *step = find_step(&inflated, digest.low);
    return step && step->deflated_check == digest.high ? step->file->bytes : (Bytes){0};
}

const ClassFile *read_ahead_take(const Name *name, Bytes bytes, const ParseOptions *how)
{
    const Step *step = list.length && name ? find_step(&parsed, (uintptr_t)name) : NULL;
    if (!step || step->header->is_trusted != how->trusted || step->header->is_privileged != how->privileged)
        return NULL;
    Bytes own = step->file->bytes;
    if (own.length != bytes.length ||
        (step->in_image != bytes.data && memcmp(own.data, bytes.data, own.length) != 0))
        return NULL;
    SCOPED_LOCK(&lock);
    // Each class has a file of its own, as the addresses of its instructions name call sites.
    if (!map_get(&parsed, (uintptr_t)name))
        return NULL;
    map_remove(&parsed, (uintptr_t)name);
    progress = MAX(progress, (uint32_t)(step - steps.items));
    taken_count++;
    return step->file;
}

// Under the lock.
static bool is_first_note(const Name *name)
{
    uint32_t count = noted.count;
    map_put(&noted, (uintptr_t)name, &noted);
    return noted.count > count;
}

bool read_ahead_note(const ClassFile *file, const ParseOptions *how, const Space *space, const Name *source)
{
    // Until the launch, the classes of java.base are the boot image's concern.
    if (hooks.launched && source == NAME("jrt:/java.base"))
        return false;
    bool is_jar = text_after(source->text, file_scheme) && source->text[source->length - 1] != '/';
    if (!is_jar && !text_after(source->text, image_scheme))
        return false;
    {
        SCOPED_LOCK(&lock);
        if (notes.count == MAX_STEPS || !is_first_note(file->name))
            return false;
        VECTOR_PUSH(NULL, notes, (Note){file->name, source, file, space, {0, how->trusted, how->privileged}});
        bool is_new_jar = is_jar && is_first_note(source);
        if (is_new_jar)
            VECTOR_PUSH(NULL, jars, source);
        if (++progress < wake_at && !is_new_jar)
            return true;
        wake_at = UINT32_MAX;
        wake_count++;
    }
    os_futex_wake(&wake_count, 1);
    return true;
}

void read_ahead_forget_dead(void)
{
    SCOPED_LOCK(&lock);
    VECTOR_EACH (note, notes)
        if (note->file && note->space->roots.dead)
            note->file = NULL;
}

void read_ahead_print_stats(FILE *out)
{
    SCOPED_LOCK(&lock);
    fprintf(out, "  read ahead: %u of %u classes from jars and the JDK\n", taken_count, notes.count);
}
