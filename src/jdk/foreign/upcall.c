// Calls from C to Java through java.lang.foreign.
//
// The function pointer that C gets is a trampoline: a few fixed instructions, and then what they need to
// find the Upcall. The JDK's method handle takes and returns only primitives, and deals with exceptions
// itself.

#include "base/os.h"
#include "base/scoped_lock.h"
#include "jdk/entry.h"
#include "jdk/foreign/storage.h"
#include "jdk/invocation.h"
#include "runtime/invoke.h"
#include "runtime/method_handle.h"

#include <sys/mman.h>

#define TRAMPOLINE_BATCH_SIZE (64 * KB)

typedef struct Upcall {
    Handle target; // A global one.
    ResultPlaces result;
    uint32_t argument_count;
    FrameWord arguments[];
} Upcall;

typedef struct Trampoline {
    uint8_t code[TRAMPOLINE_CODE_SIZE];
    void (*stub)(void);
    Upcall *upcall;
} Trampoline;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Trampoline *) unused;

// ---- Making and freeing ----

static Trampoline *take_trampoline(void)
{
    SCOPED_LOCK(&lock);
    if (!unused.count) {
        Trampoline *batch = mmap(NULL, TRAMPOLINE_BATCH_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (batch == MAP_FAILED)
            return NULL;
        for (size_t i = TRAMPOLINE_BATCH_SIZE / sizeof *batch; i--;) {
            memcpy(batch[i].code, trampoline_code, TRAMPOLINE_CODE_SIZE);
            batch[i].stub = stub_upcall;
            VECTOR_PUSH(NULL, unused, &batch[i]);
        }
        __builtin___clear_cache((char *)batch, (char *)batch + TRAMPOLINE_BATCH_SIZE);
    }
    return VECTOR_POP(unused);
}

BUILTIN_ALIAS(builtin_do_nothing, FOREIGN_ABI "UpcallLinker", "registerNatives");
BUILTIN_ALIAS(builtin_do_nothing, FOREIGN_ABI "UpcallStubs", "registerNatives");

// The JDK throws OutOfMemoryError for 0.
BUILTIN(make_upcall, FOREIGN_ABI "UpcallLinker", "makeUpcallStub", NULL)
{
    enum { TARGET, REGISTERS = 2 };
    Trampoline *trampoline = take_trampoline();
    if (!trampoline)
        return (Value){0};
    Ref storages = GET(Ref, arguments[REGISTERS].ref, CallRegs, argRegs);
    uint32_t count = (uint32_t)array_length(storages);
    Upcall *upcall = trampoline->upcall = must_allocate(sizeof *upcall + count * sizeof(FrameWord));
    upcall->target = global_handle_new(arguments[TARGET].ref, false);
    upcall->result = result_places(GET(Ref, arguments[REGISTERS].ref, CallRegs, retRegs));
    upcall->argument_count = count;
    for (uint32_t i = 0; i < count; i++)
        upcall->arguments[i] = storage_word(ELEMENTS(Ref, storages)[i]);
    return (Value){.bits = (uintptr_t)trampoline};
}

BUILTIN(free_upcall, FOREIGN_ABI "UpcallStubs", "freeUpcallStub0", NULL)
{
    Trampoline *trampoline = (Trampoline *)slots_long(arguments);
    global_handle_free(trampoline->upcall->target);
    free(trampoline->upcall);
    trampoline->upcall = NULL;
    SCOPED_LOCK(&lock);
    VECTOR_PUSH(NULL, unused, trampoline);
    return (Value){.i = true};
}

// ---- Calling ----

// No exception can pass through C. The JDK catches all but those that leave it no stack to report them with.
static Value invoke_target(Thread *thread, const Value *values)
{
    HANDLE_SCOPE(thread);
    SET_EXCEPTION_ASIDE(thread); // From an earlier use of JNI.
    Value result = invoke_method(thread, method_handle_entry(values[0].ref), values);
    if (UNLIKELY(thread_has_exception(thread)))
        exit_with_error("Error: an upcall from C has thrown %s",
                        class_external_name(object_class(thread->abi.exception)));
    return result;
}

// The Java code may free the upcall, so nothing of it is read afterwards.
void upcall_run(const Trampoline *trampoline, ForeignFrame *frame)
{
    Thread *thread = thread_current() ? thread_current() : invocation_attach_until_exit();
    const Upcall *upcall = trampoline->upcall;
    if (!upcall)
        exit_with_error("Error: C has called an upcall stub whose arena is closed");
    if (!thread)
        exit_with_error("Error: cannot attach a thread for an upcall from C");
    if (!thread_is_safe(thread))
        exit_with_error("Error: a function that was linked as critical has made an upcall");
    thread_leave_safe(thread);

    uint64_t *words = (uint64_t *)frame, buffer[RESULT_PART_LIMIT * VECTOR_BUFFER_WORDS];
    frame->return_buffer = (uintptr_t)buffer;
    Value values[1 + upcall->argument_count];
    values[0].ref = *upcall->target;
    for (uint32_t i = 0; i < upcall->argument_count; i++)
        values[1 + i].bits = words[upcall->arguments[i]];
    ResultPlaces places = upcall->result;

    Value result = invoke_target(thread, values);
    thread_enter_safe(thread);

    for (uint32_t i = 0; i < places.count; i++)
        words[places.in_frame[i]] = places.count > 1 ? buffer[places.in_buffer[i]] : result.bits;
}
