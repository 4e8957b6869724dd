// The instructions, and the cases of instructions, that call the runtime or throw.

#include "interpreter/cells.h"
#include "runtime/allocate.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"
#include "runtime/resolve.h"

static Next fail(Thread *thread, FailedCheck failure, int32_t first, int32_t second)
{
    throw_failure(thread, failure, first, second);
    return unwind_frames(thread);
}

static Next throw_null(Thread *thread)
{
    return fail(thread, FAILED_NULL, 0, 0);
}

// Goes on to the next instruction with `top` as the top of the stack, unless this one threw.
static Next proceed(Thread *thread, Slot *top)
{
    const Frame *frame = thread->frame;
    if (thread_has_exception(thread))
        return unwind_frames(thread);
    return (Next){frame->pc + bytecode_length(frame->method->info->code, frame_bci(frame)), top};
}

static Next proceed_with(Thread *thread, Slot *slot, Ref result)
{
    *slot = slot_of_ref(result);
    return proceed(thread, slot + 1);
}

// `operands` are the array, the index and any value.
static Next fail_array_access(Thread *thread, const Slot *operands)
{
    Ref array = operands[0].ref;
    if (!array)
        return throw_null(thread);
    if (operands[1].word >= (uint32_t)array_length(array))
        return fail(thread, FAILED_INDEX, (int32_t)operands[1].word, array_length(array));
    return fail(thread, FAILED_STORE, (int32_t)low_pointer(object_class(operands[2].ref)), 0);
}

static Next new_multi_array(Thread *thread, Class *class, Slot *top, int count)
{
    int32_t lengths[UINT8_MAX];
    for (int i = 0; i < count; i++)
        lengths[i] = (int32_t)top[i - count].word;
    return proceed_with(thread, top - count, allocate_multi_array(thread, class, lengths, count));
}

static Next use_monitor(Thread *thread, Opcode opcode, Slot *operand)
{
    if (!operand->ref)
        return throw_null(thread);
    thread->frame->top = operand;
    if (opcode == BC_MONITORENTER)
        monitor_enter_resumably(thread, operand->ref, RESUME_AFTER_INSTRUCTION);
    else if (!monitor_exit(thread, operand->ref))
        throw_new(thread, CLASS_IllegalMonitorStateException, "current thread is not owner");
    return proceed(thread, operand);
}

// The method that a call with a receiver runs, when its cells could not tell.
static Method *select_method(Thread *thread, const CallTarget *target, Class *receiver)
{
    if (target->kind == CALL_INTERFACE)
        return dispatch_interface(thread, receiver, target->selector);
    if (!target->receiver_class || class_is_subtype(receiver, target->receiver_class))
        return target->method;
    throw_not_implemented(thread, receiver, target->receiver_class);
    return NULL;
}

static Next call_with_receiver(Thread *thread)
{
    Frame *frame = thread->frame;
    const CallCells *cells = (CallCells *)frame->pc;
    Slot *arguments = frame->top - cells->argument_slots;
    CallTarget target;
    if (!arguments->ref)
        return throw_null(thread);
    if (!resolve_call(thread, frame->method, frame_bci(frame), &target))
        return unwind_frames(thread);
    if (is_object_constructor(target.method)) {
        object_register_finalizer(thread, arguments->ref);
        return proceed(thread, arguments);
    }
    Method *method = select_method(thread, &target, object_class(arguments->ref));
    if (!method)
        return unwind_frames(thread);
    frame->top = arguments;
    return call_method(thread, method, frame->pc + cells->length);
}

// A subroutine may close a loop, so it polls.
static Next jump_to(Thread *thread, uint32_t bci, Slot *top)
{
    thread->frame->top = top;
    safepoint_poll(thread);
    return (Next){thread->frame->method->cells + bci, top};
}

Next execute_slowly(Thread *thread)
{
    Frame *frame = thread->frame;
    const uint8_t *code = frame->method->info->code;
    uint32_t bci = frame_bci(frame);
    Opcode opcode = bytecode_opcode(code, bci);
    const ClassCells *cells = (ClassCells *)frame->pc;
    Slot *top = frame->top;
    switch (opcode) {
    case BC_IALOAD ... BC_SALOAD: return fail_array_access(thread, top - 2);
    case BC_IASTORE ... BC_SASTORE:
        return fail_array_access(thread, top - (opcode == BC_LASTORE || opcode == BC_DASTORE ? 4 : 3));
    case BC_IDIV ... BC_LREM: return fail(thread, FAILED_DIVISOR, 0, 0);
    case BC_JSR:
    case BC_JSR_W:
        *top = slot_of_word(bci + bytecode_length(code, bci));
        return jump_to(thread, bytecode_branch_target(code, bci), top + 1);
    case BC_RET: return jump_to(thread, frame->locals[bytecode_local(code, bci)].word, top);
    case BC_IRETURN ... BC_RETURN: return return_and_unlock(thread);
    case BC_GETFIELD:
    case BC_PUTFIELD:
    case BC_ARRAYLENGTH: return throw_null(thread);
    case BC_INVOKEVIRTUAL:
    case BC_INVOKESPECIAL:
    case BC_INVOKEINTERFACE: return call_with_receiver(thread);
    case BC_NEW: return proceed_with(thread, top, allocate_instance(thread, low_address(cells->class)));
    case BC_NEWARRAY:
    case BC_ANEWARRAY:
        return proceed_with(thread, top - 1,
                            allocate_array(thread, low_address(cells->class), (int32_t)top[-1].word));
    case BC_MULTIANEWARRAY: return new_multi_array(thread, low_address(cells->class), top, code[bci + 3]);
    case BC_ATHROW:
        thread->abi.exception = top[-1].ref;
        return top[-1].ref ? unwind_frames(thread) : throw_null(thread);
    case BC_CHECKCAST:
        return fail(thread, FAILED_CAST, (int32_t)object_header(top[-1].ref)->class_id,
                    (int32_t)cells->class);
    case BC_MONITORENTER:
    case BC_MONITOREXIT: return use_monitor(thread, opcode, top - 1);
    default: UNREACHABLE();
    }
}
