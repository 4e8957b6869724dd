// Frames beginning and ending in all but the plainest way: calls of native, compiled and
// synchronized methods, exceptions, and moves between the interpreter and compiled code.

#include "interpreter/cells.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"
#include "runtime/method_handle.h"
#include "runtime/monitor.h"
#include "runtime/stubs.h"

// How many calls of compiled methods a burst interprets, after a call and after a tick in a loop, and how
// many trips their loops may take before a tick.
#define BURST_CALLS 32
#define LOOP_BURST_CALLS 256
#define BURST_TRIPS (4 * TICK_TRIPS)

// A larger callee is unlikely to be inlined, so its own calls would use a burst up for nothing.
#define BURST_SIZE_LIMIT 800

// A method's counts decay once in this many bursts, so they follow the program and do not saturate.
#define BURSTS_PER_DECAY 512

#define RESUMED_COUNT_LIMIT 6

TickHook *tick_hook;

// Gives a call's outcome to its caller, which is the innermost frame again.
static Next deliver(Thread *thread, uint32_t *resume, BasicType type, Value result)
{
    if (UNLIKELY(thread_has_exception(thread)))
        return resume == exit_cell ? (Next){exit_cell, NULL} : unwind_frames(thread);
    return (Next){resume, slots_write(thread->frame->top, type, result)};
}

static Next fail_call(Thread *thread, uint32_t *resume)
{
    return deliver(thread, resume, TYPE_VOID, (Value){0});
}

static Frame *push_frame(Thread *thread, Method *method, uint32_t *resume)
{
    Frame *frame = frame_build(thread->frame, method, thread->frame->top, resume);
    frame->pc = method->kind == METHOD_BYTECODE ? method_cells(method) : NULL;
    frame->top = frame_operands(frame);
    return thread->frame = frame;
}

static void lock_frame(Thread *thread, Frame *frame)
{
    const Method *method = frame->method;
    if (!method_is(method, ACC_SYNCHRONIZED))
        return;
    *frame_locked(frame) = method_is(method, ACC_STATIC) ? class_mirror(method->holder) : frame->locals->ref;
    monitor_enter_resumably(thread, *frame_locked(frame), frame->pc ? RESUME_AT_INSTRUCTION : RESUME_NEVER);
}

static void pop_frame(Thread *thread)
{
    Frame *frame = thread->frame;
    Ref locked = *frame_locked(frame);
    if (locked && !monitor_exit(thread, locked))
        throw_new(thread, CLASS_IllegalMonitorStateException, "current thread is not owner");
    thread->frame = frame->caller;
}

// ---- Exceptions ----

// A catch type that cannot be resolved replaces the exception with that error, and does not match.
static bool catches(Thread *thread, const Method *method, uint32_t catch_type)
{
    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, exception_take(thread));
    const Class *class = resolve_class(thread, method_edition(method), catch_type);
    if (!class)
        return false;
    thread->abi.exception = *exception;
    return class_is_subtype(object_class(*exception), class);
}

static uint32_t *find_handler(Thread *thread, const Frame *frame)
{
    const Method *method = frame->method;
    uint32_t bci = frame_bci(frame);
    for (uint32_t i = 0; i < method->info->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method->info, i);
        if (bci >= handler.start && bci < handler.end &&
            (!handler.catch_type || catches(thread, method, handler.catch_type)))
            return method->cells + handler.target;
    }
    return NULL;
}

Next unwind_frames(Thread *thread)
{
    for (;;) {
        Frame *frame = thread->frame;
        frame->top = frame_operands(frame);
        uint32_t *handler = find_handler(thread, frame);
        if (handler) {
            safepoint_poll(thread); // A handler may close a loop.
            *frame->top = slot_of_ref(exception_take(thread));
            return (Next){handler, frame->top + 1};
        }
        pop_frame(thread);
        if (frame->resume == exit_cell)
            return (Next){exit_cell, NULL};
    }
}

// ---- Calls ----

// A round trip through compiled code takes ten times the stack of a call. So that a recursion which is
// half compiled goes as deep as any other, past some number of them the interpreter keeps most calls.
static Next call_compiled(Thread *thread, Method *method, uintptr_t entry, uint32_t *resume)
{
    enum { STACK_PER_FREE_TRIP = 2 * KB, CALLS_PER_DEEP_TRIP = 64 };
    if (UNLIKELY(thread->round_trips++ > thread->stack_size / STACK_PER_FREE_TRIP))
        thread->burst_calls = CALLS_PER_DEEP_TRIP;
    Value result = invoke_compiled(thread, method, entry, thread->frame->top);
    thread->round_trips--;
    return deliver(thread, resume, method->signature->result, result);
}

// A suspended thread waits here, while its result may move.
static NOINLINE Value throw_deferred_after(Thread *thread, const Method *method, Value result)
{
    HANDLE_SCOPE(thread);
    bool is_ref = method->signature->result == TYPE_REF && !thread_has_exception(thread);
    Handle object = handle_new(thread, is_ref ? result.ref : 0);
    thread_throw_deferred(thread);
    return is_ref ? (Value){.bits = *object} : result;
}

ALWAYS_INLINE Value run_native(Thread *thread, Method *method, uint32_t *resume)
{
    Frame *frame = push_frame(thread, method, resume);
    if (UNLIKELY(thread_must_poll(thread)))
        safepoint_poll(thread);
    lock_frame(thread, frame);
    Value (*function)(Thread *, Slot *) = (Value (*)(Thread *, Slot *))method->native;
    Value result;
    {
        HANDLE_SCOPE(thread);
        result = function && method->is_builtin ? function(thread, frame->locals)
                                                : hooks.call_native(thread, method, frame->locals);
    }
    if (UNLIKELY(thread_must_poll(thread)))
        result = throw_deferred_after(thread, method, result);
    pop_frame(thread);
    return result;
}

static bool has_room_for(const Thread *thread, const Method *method)
{
    return thread->frame->top + frame_slot_count(method) <= thread->slots_limit &&
           !thread_stack_is_full(thread);
}

static uintptr_t tick(Thread *thread, Method *method, uint32_t bci)
{
    uint32_t ticks = body_of(method->cells)->ticks++;
    thread->count_cut = 0;
    if (ticks && (ticks & (ticks - 1)) == 0) {
        fuse_instructions(method);
        if (tick_hook)
            profile_deepen(method);
    }
    return tick_hook ? tick_hook(thread, method, bci, ticks) : 0;
}

uint32_t interpreter_ticks(const Method *method)
{
    return body_of(method->cells)->ticks;
}

static void join_burst(Thread *thread, Method *method, Body *body)
{
    thread->burst_calls--;
    body->trips_left = BURST_TRIPS;
    if (body->burst_entries++ % BURSTS_PER_DECAY == 0) {
        profile_deepen(method);
        profile_decay(method);
    }
}

static Next call_bytecode(Thread *thread, Method *method, uint32_t *resume)
{
    bool is_compiled = method->abi.entry != stub_interpreter_entry;
    Frame *frame = push_frame(thread, method, resume);
    Body *body = body_of(frame->pc);
    if (UNLIKELY(thread_must_poll(thread)))
        safepoint_poll(thread);
    if (is_compiled && thread->burst_calls) {
        join_burst(thread, method, body);
    } else if (method->calls_left-- <= 0 || body->awaits_code) {
        bool is_due = method->calls_left < 0;
        if (is_due)
            tick(thread, method, BCI_METHOD_ENTRY);
        else
            tick_hook(thread, method, BCI_METHOD_ENTRY, 0);
        uintptr_t entry = method->abi.entry;
        if (entry != stub_interpreter_entry) {
            thread->frame = frame->caller;
            return call_compiled(thread, method, entry, resume);
        }
        if (is_due)
            __atomic_store_n(&method->calls_left, TICK_CALLS - 1, __ATOMIC_RELEASE);
    }
    if (body->starts_burst)
        thread->burst_calls = BURST_CALLS;
    lock_frame(thread, frame);
    return (Next){frame->pc, frame->top};
}

void interpreter_profile_callees(Method *method, bool is_on)
{
    body_of(method_cells(method))->starts_burst = is_on;
    if (is_on) {
        profile_deepen(method);
        profile_decay(method);
    }
}

void interpreter_await_code(Method *method, bool is_on)
{
    body_of(method_cells(method))->awaits_code = is_on;
}

// The method that a primitive of method handles passes its arguments on to, less any MemberName.
static Method *linked_method(Thread *thread, const Method *primitive, const Slot *arguments)
{
    if (primitive->kind == METHOD_INVOKE_BASIC)
        return method_handle_entry(arguments->ref);
    Method *method = member_name_method(arguments[primitive->argument_slots - 1].ref);
    if (primitive->kind == METHOD_LINK_TO_STATIC)
        return method;
    if (!arguments->ref) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return NULL;
    }
    return primitive->kind == METHOD_LINK_TO_SPECIAL ? method
                                                     : dispatch(thread, object_class(arguments->ref), method);
}

Next call_method(Thread *thread, Method *method, uint32_t *resume)
{
    const Slot *arguments = thread->frame->top;
    while (method->kind >= METHOD_INVOKE_BASIC) {
        method = linked_method(thread, method, arguments);
        if (!method)
            return fail_call(thread, resume);
    }
    method = method_current(method);
    uintptr_t entry = method->abi.entry;
    if (entry != stub_interpreter_entry && method->kind == METHOD_BYTECODE &&
        (!thread->burst_calls || method->info->code_length > BURST_SIZE_LIMIT))
        return call_compiled(thread, method, entry, resume);
    if (UNLIKELY(!has_room_for(thread, method))) {
        throw_stack_overflow(thread);
        return fail_call(thread, resume);
    }
    if (method->kind == METHOD_BYTECODE)
        return call_bytecode(thread, method, resume);
    if (method->kind == METHOD_NATIVE)
        return deliver(thread, resume, method->signature->result, run_native(thread, method, resume));
    if (method_is_deleted(method)) {
        AUTO_FREE char *name = method_external_name(method);
        throw_new(thread, CLASS_NoSuchMethodError, "'%s'", name);
    } else {
        throw_abstract_method(thread, object_class(arguments->ref), method, method);
    }
    return fail_call(thread, resume);
}

Next return_and_unlock(Thread *thread)
{
    const Frame *frame = thread->frame;
    BasicType type = frame->method->signature->result;
    Value result = value_narrow(type, slots_value(frame->top - type_slot_count(type), type));
    pop_frame(thread);
    return deliver(thread, frame->resume, type, result);
}

static Value run_to_exit(Thread *thread, Next next, const Slot *result, BasicType type)
{
    if (next.pc != exit_cell)
        interpreter_run(thread, next);
    return thread_has_exception(thread) ? (Value){0} : slots_value(result, type);
}

static Value interpret(Thread *thread, Method *method)
{
    if (method->kind == METHOD_NATIVE && !method->is_replaced && has_room_for(thread, method)) {
        // By way of slots, which leaves a narrow result in the form that compiled code expects.
        Slot slots[2];
        slots_write(slots, method->signature->result, run_native(thread, method, exit_cell));
        return thread_has_exception(thread) ? (Value){0} : slots_value(slots, method->signature->result);
    }
    const Slot *result = thread->frame->top;
    return run_to_exit(thread, call_method(thread, method, exit_cell), result, method->signature->result);
}

void interpreter_init(TickHook *tick)
{
    tick_hook = tick;
    hooks.interpret = interpret;
}

// ---- To and from compiled code in the middle of a method ----

static uint32_t *after_instruction(const Frame *frame)
{
    return frame->pc + bytecode_length(frame->method->info->code, frame_bci(frame));
}

Frame *interpreter_push_frame(Thread *thread, Method *method, uint32_t bci, uint32_t stack_depth,
                              bool outermost)
{
    Frame *frame = push_frame(thread, method, outermost ? exit_cell : after_instruction(thread->frame));
    memset(frame->locals, 0, sizeof(Slot) * method->argument_slots);
    memset(frame->top, 0, sizeof(Slot) * stack_depth);
    frame->pc += bci;
    frame->top += stack_depth;
    return frame;
}

void interpreter_finish_call(Frame *frame, BasicType type, Value result)
{
    frame->top = slots_write(frame->top, type, result);
    frame->pc = after_instruction(frame);
}

static Next enter_rebuilt_frames(Thread *thread)
{
    const Frame *frame = thread->frame;
    Monitor *wanted = thread->wanted;
    thread->wanted = NULL;
    if (UNLIKELY(wanted))
        monitor_await(thread, wanted, thread_has_exception(thread) ? RESUME_NEVER : RESUME_AT_INSTRUCTION);
    if (frame->top > thread->slots_limit && !thread_has_exception(thread))
        throw_stack_overflow(thread);
    return thread_has_exception(thread) ? unwind_frames(thread) : (Next){frame->pc, frame->top};
}

// Only the calls that take a rare way come here, so counting them all would make that way look common. Counts
// stop early until the frames end, or run long enough for a tick.
Value interpreter_resume(Thread *thread, Frame *outermost)
{
    const Slot *result = outermost->locals;
    BasicType type = outermost->method->signature->result;
    thread->count_cut = UINT16_MAX - RESUMED_COUNT_LIMIT;
    Value value = run_to_exit(thread, enter_rebuilt_frames(thread), result, type);
    thread->count_cut = 0;
    return value;
}

static Next enter_compiled_loop(Thread *thread, uintptr_t entry)
{
    Frame *frame = thread->frame;
    Frame taken_over = *frame;
    thread->frame = taken_over.caller;
    Value result = invoke_compiled_loop(thread, taken_over.method, entry, taken_over.locals);
    if (thread->frame == taken_over.caller)
        return deliver(thread, taken_over.resume, taken_over.method->signature->result, result);
    frame->resume = taken_over.resume; // Deoptimization has rebuilt the frame in its old place.
    return enter_rebuilt_frames(thread);
}

Next loop_tick(Thread *thread)
{
    Frame *frame = thread->frame;
    Body *body = body_of(frame->method->cells);
    if (thread_must_poll(thread)) {
        safepoint_poll(thread);
        if (thread_throw_deferred(thread))
            return unwind_frames(thread);
    }
    if (body->trips_left < 0) {
        body->trips_left = TICK_TRIPS;
        if (body->starts_burst)
            thread->burst_calls = LOOP_BURST_CALLS;
        bool can_enter = frame->top == frame_operands(frame) && !thread_stack_is_full(thread);
        uintptr_t entry = tick(thread, frame->method, can_enter ? frame_bci(frame) : BCI_METHOD_ENTRY);
        if (entry)
            return enter_compiled_loop(thread, entry);
    }
    return (Next){frame->pc, frame->top};
}
