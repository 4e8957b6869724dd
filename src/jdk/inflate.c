// Inflating the small entries of jars, whole, with libdeflate, which is much faster at it than zlib.
//
// This serves only the inflaters that ZipFile makes for itself. Nobody else can ask those how much input
// they have read, which is the one thing that would tell the two libraries apart. If the first input of a
// fresh one is a whole stream, the result is kept in the Inflater and handed out in the pieces asked for. All
// else, errors included, is left to zlib, whose stream is still untouched.

#include "base/jar.h"
#include "base/map.h"
#include "base/scoped_lock.h"
#include "jdk/entry.h"
#include "jdk/native.h"
#include "runtime/allocate.h"
#include "runtime/read_ahead.h"

#define INFLATER "java/util/zip/Inflater"

// ZipFile feeds a large entry in pieces of the first size, and a small one all at once.
enum { PIECE_SIZE = 8192, LARGEST_ENTRY = 96 * KB };

// The arguments of inflateBytesBytes, by slot.
enum { SELF, STREAM, INPUT = STREAM + 2, INPUT_START, INPUT_LENGTH, OUTPUT, OUTPUT_START, OUTPUT_LENGTH };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map private_streams; // The addresses of zlib streams whose latest owner is a ZipFile's inflater.

static bool is_made_by_zip_file(const Thread *thread)
{
    FrameWalk walk = walk_start(thread);
    while (walk_next(&walk))
        if (walk.method->holder != known_classes[CLASS_Inflater])
            return walk.method->holder->name == NAME("java/util/zip/ZipFile$CleanableResource");
    return false;
}

BUILTIN(inflater_init, INFLATER, "init", "(Z)J")
{
    static void *_Atomic zlib;
    Value stream = native_call_replaced(thread, &zlib, arguments);
    if (!stream.j)
        return stream;
    bool is_private = is_made_by_zip_file(thread);
    SCOPED_LOCK(&lock);
    if (is_private)
        map_put(&private_streams, (uintptr_t)stream.j, &private_streams);
    else
        map_remove(&private_streams, (uintptr_t)stream.j);
    return stream;
}

static bool is_private(int64_t stream)
{
    SCOPED_LOCK(&lock);
    return map_get(&private_streams, (uintptr_t)stream) != NULL;
}

// The whole entry, or null.
static Ref inflate_entry(Thread *thread, const Slot *arguments)
{
    Bytes input = {ELEMENTS(uint8_t, arguments[INPUT].ref) + arguments[INPUT_START].word,
                   arguments[INPUT_LENGTH].word};
    if (input.length == PIECE_SIZE)
        return 0;
    Bytes whole = read_ahead_inflated(input);
    AUTO_FREE uint8_t *scratch = whole.length ? NULL : must_reallocate(NULL, LARGEST_ENTRY);
    size_t size = LARGEST_ENTRY;
    if (scratch && inflate_within(input, scratch, &size))
        whole = (Bytes){scratch, (uint32_t)size};
    Ref entry =
        whole.length ? allocate_array(thread, class_primitive_array(TYPE_BYTE), (int32_t)whole.length) : 0;
    exception_take(thread);
    if (entry)
        memcpy(ELEMENTS(uint8_t, entry), whole.data, whole.length);
    return entry;
}

// Packed as Inflater expects it.
static Value progress(uint32_t read, uint32_t written, bool is_finished)
{
    return (Value){.bits = read | (uint64_t)written << 31 | (uint64_t)is_finished << 62};
}

static Value hand_out(Ref entry, const Slot *arguments)
{
    Ref self = arguments[SELF].ref;
    uint32_t start = (uint32_t)GET(int64_t, self, Inflater, bytesWritten);
    uint32_t left = (uint32_t)array_length(entry) - start, count = MIN(left, arguments[OUTPUT_LENGTH].word);
    memcpy(ELEMENTS(uint8_t, arguments[OUTPUT].ref) + arguments[OUTPUT_START].word,
           ELEMENTS(uint8_t, entry) + start, count);
    SET_REF(self, Inflater, vm_entry, count < left ? entry : 0);
    return progress(arguments[INPUT_LENGTH].word, count, count == left);
}

BUILTIN(inflater_inflate, INFLATER, "inflateBytesBytes", "(J[BII[BII)J")
{
    Ref self = arguments[SELF].ref;
    if (GET(bool, self, Inflater, finished))
        return progress(0, 0, true);
    Ref entry = GET(Ref, self, Inflater, vm_entry);
    if (!GET(int64_t, self, Inflater, bytesRead) && is_private(slots_long(&arguments[STREAM]))) {
        if (!arguments[INPUT_LENGTH].word)
            return progress(0, 0, false);
        entry = inflate_entry(thread, arguments);
        SET_REF(arguments[SELF].ref, Inflater, vm_entry, entry);
    }
    static void *_Atomic zlib;
    return entry ? hand_out(entry, arguments) : native_call_replaced(thread, &zlib, arguments);
}
