// The compiled frame is left where it is, and the interpreter runs beneath it. Only the walker
// is told that the frame is gone, so the C stack needs no surgery.

#include "jit/deoptimize.h"

#include "interpreter/interpreter.h"
#include "jit/policy.h"
#include "jit/virtual_objects.h"
#include "runtime/code_heap.h"
#include "runtime/exception.h"

// One frame of a state. They are stored innermost first, but must be built outermost first.
typedef struct Level {
    uint32_t position;
    const uint8_t *state;
} Level;

static BasicType type_of_kind(Kind kind)
{
    static const BasicType types[] = {
        [KIND_VOID] = TYPE_VOID,   [KIND_INT] = TYPE_INT,       [KIND_LONG] = TYPE_LONG,
        [KIND_FLOAT] = TYPE_FLOAT, [KIND_DOUBLE] = TYPE_DOUBLE, [KIND_REF] = TYPE_REF,
    };
    return types[kind];
}

static Frame *rebuild_frame(Thread *thread, const CompiledExit *exit, const Code *code, Level level,
                            VirtualObjects *objects)
{
    Method *method = code_method_at(code, level.position);
    Position position = code->sites.positions[level.position];
    StateFrame state = state_read_frame(&level.state);
    Frame *frame = interpreter_push_frame(thread, method, position.bci, state.stack_depth,
                                          position.caller == POSITION_NONE);
    uint32_t first_operand = method->max_locals + 1U;
    for (uint32_t i = 0; i < state.value_count; i++) {
        StateValue value = state_read_value(&level.state);
        Slot *slot = value.slot < first_operand ? &frame->locals[value.slot]
                                                : &frame_operands(frame)[value.slot - first_operand];
        if (value.place == PLACE_VIRTUAL) {
            virtual_objects_add_use(objects, (uint32_t)value.where, slot);
            continue;
        }
        uint64_t bits = compiled_frame_value(code, exit->return_address, exit->registers, value);
        slots_write(slot, type_of_kind(value.kind), (Value){.bits = bits});
    }
    return frame;
}

// Rebuilds this level after its callers. Returns the outermost frame.
static Frame *rebuild_frames(Thread *thread, const CompiledExit *exit, const Code *code, Level level,
                             VirtualObjects *objects)
{
    Level caller = {code->sites.positions[level.position].caller, level.state};
    if (caller.position == POSITION_NONE)
        return rebuild_frame(thread, exit, code, level, objects);
    state_skip_frame(&caller.state);
    Frame *outermost = rebuild_frames(thread, exit, code, caller, objects);
    rebuild_frame(thread, exit, code, level, objects);
    return outermost;
}

static TrapReason reason_of(const Thread *thread, const CompiledExit *exit, const Code *code,
                            const Site *site)
{
    if (site->kind == SITE_FAULT || (site->kind == SITE_TRAP && !thread_has_exception(thread)))
        return site->reason;
    return code->is_invalidated           ? TRAP_INVALIDATED
           : thread_has_exception(thread) ? TRAP_HANDLER
           : thread->wanted               ? TRAP_BLOCKED
           : exit->must_deoptimize        ? TRAP_ARENA_CLOSED
                                          : TRAP_OUTDATED;
}

void deoptimize(Thread *thread, CompiledExit *exit)
{
    Code *code = code_containing(*exit->return_address);
    Site site = code_site(code, *exit->return_address);
    uint64_t *registers = exit->registers;
    bool entered_at_loop = code->entry_bci != BCI_METHOD_ENTRY;
    if (entered_at_loop)
        thread->frame = exit->frame.caller;

    VirtualObjects objects = {0};
    if (site.has_objects)
        virtual_objects_read(&objects, thread, code, exit, &site.state);
    Frame *outermost = rebuild_frames(thread, exit, code, (Level){site.position, site.state}, &objects);
    if (site.kind == SITE_CALL && !thread_has_exception(thread)) {
        BasicType type = type_of_kind(site.result);
        Value result = {.bits = registers[type_is_float(type) ? FLOAT_RESULT_REGISTER : RESULT_REGISTER]};
        interpreter_finish_call(thread->frame, type, result);
    }
    exit->return_address = code_caller(code, exit->return_address);
    exit->registers = NULL;

    policy_note_trap(thread, code, site.position, reason_of(thread, exit, code, &site));
    if (site.has_objects)
        virtual_objects_make(&objects, thread);
    if (!entered_at_loop)
        registers[RESULT_REGISTER] = registers[FLOAT_RESULT_REGISTER] =
            interpreter_resume(thread, outermost).bits;
}
