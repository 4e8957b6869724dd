// The slow routines, calls from compiled code into the interpreter, and exceptions in compiled frames.
//
// An exception passes compiled frames by table: no register is preserved across calls, so to
// unwind is only to choose a stack pointer and an address. It stops at the first C frame.

#include "base/options.h"
#include "jit/continuation.h"
#include "jit/deoptimize.h"
#include "jit/exit.h"
#include "jit/install.h"
#include "jit/jit.h"
#include "jit/policy.h"
#include "runtime/allocate.h"
#include "runtime/dispatch.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/monitor.h"

// Under --stress=deopt, one in this many calls into the interpreter invalidates the caller.
#define STRESS_INVALIDATION_PERIOD 509

// Deoptimization may have taken it out of the chain already.
static void pop_exit(Thread *thread, const CompiledExit *exit)
{
    if (thread->frame == &exit->frame)
        thread->frame = exit->frame.caller;
}

static void resume_at(Thread *thread, const uintptr_t *sp, uintptr_t pc)
{
    thread->abi.resume_sp = (uintptr_t)sp;
    thread->abi.resume_pc = pc;
}

void exit_unwind(Thread *thread, uintptr_t *return_address)
{
    for (const Code *code; (code = code_containing(*return_address));) {
        Site site = code_site(code, *return_address);
        if (site.landing_pad && !code->is_invalidated) {
            resume_at(thread, return_address + 1, (uintptr_t)code->start + site.landing_pad);
            return;
        }
        if (site.landing_pad || site.needs_unwinding) {
            // The stack is cut first, so that a handler of StackOverflowError has room to run.
            resume_at(thread, return_address, routine_entries[ROUTINE_DEOPTIMIZE]);
            return;
        }
        return_address = code_caller(code, return_address);
    }
    resume_at(thread, return_address + 1, *return_address);
}

// ---- Calls ----

static void push_arguments(const Method *method, const IncomingCall *call, Slot *slot)
{
    const Signature *signature = method->signature;
    ArgumentCursor cursor = {0};
    if (method->argument_slots > signature->parameter_slots)
        *slot++ = slot_of_ref((Ref)call->integers[argument_next(&cursor, false).index]);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        BasicType type = signature->parameters[i];
        ArgumentPlace place = argument_next(&cursor, type_is_float(type));
        const uint64_t *words = place.on_stack        ? call->stack
                                : type_is_float(type) ? call->floats
                                                      : call->integers;
        slot = slots_write(slot, type, (Value){.bits = words[place.index]});
    }
}

static void invalidate_for_stress(Thread *thread, uintptr_t return_address, BasicType type, Value *result)
{
    static _Atomic uint32_t calls;
    Code *caller = code_containing(return_address);
    if (!caller || ++calls % STRESS_INVALIDATION_PERIOD != 0)
        return;
    HANDLE_SCOPE(thread);
    Handle object = handle_new(thread, type == TYPE_REF ? result->ref : 0);
    invalidate_code(thread, caller);
    if (type == TYPE_REF)
        result->ref = *object;
}

CallOutcome routine_call_interpreter(Thread *thread, Method *method, IncomingCall *call)
{
    CompiledExit exit;
    exit_push(thread, &exit, &call->return_address, NULL);
    push_arguments(method, call, exit.frame.top);
    BasicType type = method->signature->result;
    Value result = hooks.interpret(thread, method);
    if (UNLIKELY(options.stress & STRESS_DEOPT))
        invalidate_for_stress(thread, call->return_address, type, &result);
    pop_exit(thread, &exit);
    return exit_outcome(thread, exit.return_address, result);
}

CallOutcome routine_continue_callee(Thread *thread, UNUSED Method *unused, IncomingCall *call)
{
    return exit_outcome(thread, &call->return_address, (Value){.bits = call->integers[0]});
}

// The arguments are no roots, but there is a safepoint only if the call is never made.
Method *routine_select_method(Thread *thread, Selector *selector, IncomingCall *call)
{
    CompiledExit exit;
    exit_push(thread, &exit, &call->return_address, NULL);
    Method *method = dispatch_interface(thread, object_class((Ref)call->integers[0]), selector);
    pop_exit(thread, &exit);
    if (!method)
        exit_unwind(thread, &call->return_address);
    return method;
}

// ---- Slow routines ----

void jit_defer_memory_fault(void)
{
    thread_current()->has_deferred_fault = true;
    thread_current()->abi.stack_limit = STACK_LIMIT_POLL;
}

static void poll(Thread *thread, CompiledExit *exit)
{
    bool is_sample = safepoint_poll(thread);
    if ((uintptr_t)(exit->return_address + 1) < thread->stack_overflow)
        throw_stack_overflow(thread);
    else if (!thread_throw_deferred(thread) && is_sample && policy_note_sample(thread, exit->return_address))
        deoptimize(thread, exit);
}

// A frame with values in registers cannot leave its carrier, but its interpreted form can.
static void lock(Thread *thread, Ref object, CompiledExit *exit)
{
    Monitor *monitor = monitor_enter_or_join(thread, object);
    if (monitor && continuation_can_unmount(thread)) {
        thread->wanted = monitor;
        deoptimize(thread, exit);
    } else if (monitor) {
        monitor_await(thread, monitor, RESUME_NEVER);
    }
}

static Ref new_multi_array(Thread *thread, Class *class, Ref length_array)
{
    int32_t lengths[UINT8_MAX];
    int count = array_length(length_array);
    memcpy(lengths, ELEMENTS(int32_t, length_array), sizeof(int32_t) * (size_t)count);
    return allocate_multi_array(thread, class, lengths, count);
}

static Ref perform(Thread *thread, Routine routine, CompiledExit *exit)
{
    Value first = thread->abi.routine_values[0];
    Value second = thread->abi.routine_values[1];
    Class *class = low_address((LowPointer)first.i);
    switch (routine) {
    case ROUTINE_NEW_INSTANCE: return allocate_instance(thread, class);
    case ROUTINE_NEW_ARRAY: return allocate_array(thread, class, second.i);
    case ROUTINE_NEW_MULTI_ARRAY: return new_multi_array(thread, class, second.ref);
    case ROUTINE_NEW_EXCEPTION:
        throw_failure(thread, (FailedCheck)first.i, second.i, thread->abi.routine_values[2].i);
        return exception_take(thread);
    case ROUTINE_POLL: poll(thread, exit); break;
    case ROUTINE_THROW: thread->abi.exception = first.ref; break;
    case ROUTINE_INITIALIZE: class_initialize(thread, class); break;
    case ROUTINE_LOCK: lock(thread, first.ref, exit); break;
    case ROUTINE_UNLOCK:
        if (!monitor_exit(thread, first.ref))
            throw_new(thread, CLASS_IllegalMonitorStateException, "current thread is not owner");
        break;
    case ROUTINE_INVALIDATED:
        *exit->return_address -= PATCH_SIZE;
        deoptimize(thread, exit);
        break;
    case ROUTINE_DEOPTIMIZE: deoptimize(thread, exit); break;
    default: UNREACHABLE();
    }
    return 0;
}

static NOINLINE bool run_under_exit(Thread *thread, Routine routine, SavedRegisters *saved)
{
    CompiledExit exit;
    exit_push(thread, &exit, &saved->return_address, saved->values);
    exit.must_deoptimize = false;
    thread->abi.routine_values[0].bits = perform(thread, routine, &exit);
    if (UNLIKELY(exit.must_deoptimize) && exit.registers && !thread_has_exception(thread))
        deoptimize(thread, &exit);
    pop_exit(thread, &exit);
    if (thread_has_exception(thread))
        exit_unwind(thread, exit.return_address);
    else if (exit.return_address != &saved->return_address)
        resume_at(thread, exit.return_address + 1, *exit.return_address);
    else
        return false;
    return true;
}

bool routine_run(Thread *thread, Routine routine, SavedRegisters *saved)
{
    Ref object = thread->abi.routine_values[0].ref;
    bool is_done = (routine == ROUTINE_LOCK && monitor_try_enter_inflated(thread, object)) ||
                   (routine == ROUTINE_UNLOCK && monitor_try_exit_inflated(thread, object));
    return !is_done && run_under_exit(thread, routine, saved);
}
