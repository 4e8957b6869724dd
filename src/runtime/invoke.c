#include "runtime/invoke.h"

#include "runtime/dispatch.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/hooks.h"
#include "runtime/stubs.h"

// The assembly of register_call relies on these.
_Static_assert(offsetof(RegisterCall, cursor.stack_words) == offsetof(RegisterCall, floats) + 72 &&
                   offsetof(RegisterCall, stack) == offsetof(RegisterCall, floats) + 80,
               "the layout of a RegisterCall");

static Value finish_call(Thread *thread, Method *method, uintptr_t entry, RegisterCall *call)
{
    register_call(thread, entry, method, call);
    return (Value){.bits = type_is_float(method->signature->result) ? call->floats[0] : call->integers[0]};
}

static Value interpret(Thread *thread, Method *method, const Value *arguments)
{
    Slot *slot = thread->frame->top;
    if (!method_is(method, ACC_STATIC))
        slot = slots_write(slot, TYPE_REF, *arguments++);
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        slot = slots_write(slot, method->signature->parameters[i], arguments[i]);
    return hooks.interpret(thread, method);
}

ALWAYS_INLINE Value run_compiled(Thread *thread, Method *method, uintptr_t entry, const Value *arguments)
{
    const Signature *signature = method->signature;
    RegisterCall *call = REGISTER_CALL_NEW(method->argument_slots);
    if (method->argument_slots > signature->parameter_slots)
        register_call_add(call, false, arguments++->ref);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        BasicType type = signature->parameters[i];
        register_call_add(call, type_is_float(type),
                          type_slot_count(type) == 2 ? arguments[i].bits : (uint32_t)arguments[i].i);
    }
    Value result = finish_call(thread, method, entry, call);
    return thread_has_exception(thread) || signature->result == TYPE_VOID ? (Value){0} : result;
}

Value invoke_method(Thread *thread, Method *method, const Value *arguments)
{
    ASSERT(!thread_has_exception(thread));
    uintptr_t entry = method->abi.entry;
    bool is_compiled =
        entry != stub_interpreter_entry && method->kind == METHOD_BYTECODE && !thread->burst_calls;
    thread->upcalls++;
    Value result =
        is_compiled ? run_compiled(thread, method, entry, arguments) : interpret(thread, method, arguments);
    thread->upcalls--;
    return result;
}

Value invoke_virtual(Thread *thread, Method *method, const Value *arguments)
{
    if (!method_is(method, ACC_STATIC) && method->info->name != NAME("<init>"))
        method = dispatch(thread, object_class(arguments->ref), method);
    return method ? invoke_method(thread, method, arguments) : (Value){0};
}

Value invoke_compiled(Thread *thread, Method *method, uintptr_t entry, const Slot *arguments)
{
    const Signature *signature = method->signature;
    RegisterCall *call = REGISTER_CALL_NEW(method->argument_slots);
    if (method->argument_slots > signature->parameter_slots)
        register_call_add(call, false, arguments++->ref);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        BasicType type = signature->parameters[i];
        register_call_add(call, type_is_float(type), slots_value(arguments, type).bits);
        arguments += type_slot_count(type);
    }
    return finish_call(thread, method, entry, call);
}

Value invoke_compiled_loop(Thread *thread, Method *method, uintptr_t entry, const Slot *locals)
{
    RegisterCall *call = REGISTER_CALL_NEW(0);
    register_call_add(call, false, (uintptr_t)locals);
    return finish_call(thread, method, entry, call);
}
