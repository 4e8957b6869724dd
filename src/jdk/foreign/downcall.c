// Calls from Java to C through java.lang.foreign.
//
// The JDK breaks the arguments into primitives, and passes them to MethodHandle.linkToNative along with a
// NativeEntryPoint. Where HotSpot keeps machine code in that object, this keeps a plan: a list of moves from
// the arguments of a compiled call to those of a C call. So no code is generated, and none depends on the
// plan.

#include "jdk/direct_call.h"
#include "jdk/foreign/storage.h"
#include "jit/exit.h"
#include "jit/install.h"
#include "runtime/invoke.h"

#include <errno.h>

typedef struct Move {
    uint16_t from; // A word of an IncomingCall.
    FrameWord to;
} Move;

typedef struct Plan {
    uint64_t result_mask;
    bool is_plain;    // The stub needs none of what follows the next.
    bool is_critical; // The thread stays running, so that nothing moves.
    bool captures_errno;
    uint32_t stack_words;
    uint16_t move_count;
    uint16_t base_count; // Of the moves after those, which add an array's address to a place.
    ResultPlaces result;
    Move moves[];
} Plan;

LIES_AT(Plan, is_plain, PLAN_IS_PLAIN);
LIES_AT(Plan, is_critical, PLAN_IS_CRITICAL);

uint64_t downcall_plan_place[2];

// ---- Planning ----

static uint16_t incoming_word(ArgumentCursor *cursor, bool is_float)
{
    ArgumentPlace place = argument_next(cursor, is_float);
    size_t start = place.on_stack ? offsetof(IncomingCall, stack)
                   : is_float     ? offsetof(IncomingCall, floats)
                                  : offsetof(IncomingCall, integers);
    return (uint16_t)(start / sizeof(uint64_t) + place.index);
}

// A segment that may be on the heap is two parameters: an array or null, which has the storage, and an
// offset.
static void plan_moves(Plan *plan, Ref types, Ref storages)
{
    ArgumentCursor cursor = {0};
    Move *bases = plan->moves + array_length(types);
    FrameWord to = 0;
    for (int32_t i = 0; i < array_length(types); i++) {
        BasicType type = mirror_class(ELEMENTS(Ref, types)[i])->type;
        if (ELEMENTS(Ref, storages)[i])
            to = storage_word(ELEMENTS(Ref, storages)[i]);
        Move move = {incoming_word(&cursor, type_is_float(type)), to};
        if (type == TYPE_REF)
            *(bases - ++plan->base_count) = move;
        else
            plan->moves[plan->move_count++] = move;
        if (to >= FRAME_WORD(stack))
            plan->stack_words = MAX(plan->stack_words, (uint32_t)align_up(to - FRAME_WORD(stack) + 1, 2));
    }
}

// Registers are handed out in order, so it is enough that the function comes first and all else goes in those
// that hold ordinary arguments.
static bool is_plain(const Plan *plan)
{
    static const uint8_t registers[INTEGER_ARGUMENT_COUNT] = INTEGER_ARGUMENT_REGISTERS;
    if (plan->base_count || plan->moves[0].to != FRAME_WORD(target))
        return false;
    ArgumentCursor cursor = {0};
    for (const Move *move = plan->moves + 1; move < plan->moves + plan->move_count; move++) {
        bool is_float = move->to >= FRAME_WORD(floats);
        ArgumentPlace place = argument_next(&cursor, is_float);
        if (place.on_stack ||
            move->to != (is_float ? FRAME_WORD(floats) + place.index : registers[place.index]))
            return false;
    }
    return true;
}

#define ENTRY_POINT(function, name) BUILTIN(function, FOREIGN_ABI "NativeEntryPoint", name, NULL)

ENTRY_POINT(register_natives, "registerNatives")
{
    downcall_plan_place[0] = (uint64_t)1 << heap_shift;
    downcall_plan_place[1] = OFFSET(NativeEntryPoint, downcallStubAddress);
    return (Value){0};
}

ENTRY_POINT(make_plan, "makeDowncallStub")
{
    enum { TYPE, ARGUMENTS = 2, RESULTS, CAPTURED_STATE = 5, NEEDS_TRANSITION };
    Ref types = GET(Ref, arguments[TYPE].ref, MethodType, ptypes);
    BasicType result = mirror_class(GET(Ref, arguments[TYPE].ref, MethodType, rtype))->type;
    Plan *plan = must_allocate(sizeof *plan + (size_t)array_length(types) * sizeof(Move));
    plan->result_mask = result == TYPE_VOID ? 0 : type_slot_count(result) == 2 ? UINT64_MAX : UINT32_MAX;
    plan->result = result_places(arguments[RESULTS].ref);
    plan->captures_errno = arguments[CAPTURED_STATE].word != 0;
    plan->is_critical = !arguments[NEEDS_TRANSITION].word;
    plan_moves(plan, types, arguments[ARGUMENTS].ref);
    plan->is_plain = is_plain(plan);
    return (Value){.bits = (uintptr_t)plan};
}

ENTRY_POINT(free_plan, "freeDowncallStub0")
{
    free((Plan *)slots_long(arguments));
    return (Value){.i = true};
}

// ---- Calling ----

ALWAYS_INLINE void call_target(const Plan *plan, ForeignFrame *frame)
{
    stub_downcall(frame);
    if (plan->captures_errno)
        *(int32_t *)frame->captured_state = errno;
}

bool downcall_finish(Thread *thread, CompiledExit *exit)
{
    thread_leave_safe(thread);
    thread->frame = exit->frame.caller;
    // The function may have used JNI.
    return exit_outcome(thread, exit->return_address, (Value){0}).resumes_elsewhere;
}

// The entry point keeps the plan from being freed.
CallOutcome downcall_by_plan(Thread *thread, const Plan *plan, IncomingCall *call, Ref entry_point)
{
    const uint64_t *incoming = (const uint64_t *)call;
    ForeignFrame *frame = alloca(sizeof *frame + plan->stack_words * sizeof(uint64_t));
    uint64_t *words = (uint64_t *)frame;
    frame->stack_words = plan->stack_words;
    const Move *move = plan->moves;
    for (const Move *end = move + plan->move_count; move < end; move++)
        words[move->to] = incoming[move->from];

    if (plan->is_critical) {
        for (const Move *end = move + plan->base_count; move < end; move++)
            words[move->to] +=
                (Ref)incoming[move->from] ? (uintptr_t)object_header((Ref)incoming[move->from]) : 0;
        call_target(plan, frame);
    } else {
        CompiledExit exit;
        exit_push(thread, &exit, &call->return_address, NULL);
        Handle kept = handle_new(thread, entry_point);
        thread_enter_safe(thread);
        call_target(plan, frame);
        bool has_thrown = downcall_finish(thread, &exit);
        thread->handles.top = kept;
        if (has_thrown)
            return (CallOutcome){0, true};
    }

    for (uint32_t i = 0; plan->result.count > 1 && i < plan->result.count; i++)
        ((uint64_t *)frame->return_buffer)[plan->result.in_buffer[i]] = words[plan->result.in_frame[i]];
    return (CallOutcome){words[plan->result.in_frame[0]] & plan->result_mask, false};
}

// After the first call, only the interpreter comes here. It makes the call that compiled code would.
BUILTIN(link_to_native, "java/lang/invoke/MethodHandle", "linkToNative", NULL)
{
    Method *method = thread->frame->method;
    if (method->abi.entry != downcall_entry) {
        ArgumentCursor cursor = {0};
        uint16_t last = 0;
        for (uint32_t i = 0; i < method->signature->parameter_count; i++)
            last = incoming_word(&cursor, type_is_float(method->signature->parameters[i]));
        method->argument_facts = last;
        install_native_stub(method, downcall_entry);
    }
    return invoke_compiled(thread, method, downcall_entry, arguments);
}

JNIEXPORT jboolean JVM_IsForeignLinkerSupported(void)
{
    return true;
}
