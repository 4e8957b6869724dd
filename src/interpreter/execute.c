// The handlers: a function for each operation, which ends by jumping to the next one's.
//
// The interpreter's state stays in the registers that carry their arguments. The frame and the
// thread learn of it only when a handler has to call the runtime.

#include "interpreter/steps.h"

// gcc has neither attribute, but makes the same jumps when it optimizes.
#if __has_attribute(musttail) && __has_attribute(preserve_none)
#define TAIL_CALL __attribute__((musttail)) return
#define HANDLER_ABI __attribute__((preserve_none))
#else
#define TAIL_CALL return
#define HANDLER_ABI
#endif

#define HANDLER(name) \
    HANDLER_ABI Slot *name(Thread *thread, uint32_t *pc, Slot *sp, UNUSED Slot *locals, Frame *frame)

typedef HANDLER(Handler);

static Handler *const handlers[OPERATION_COUNT];

#define CONTINUE_AT(next) \
    TAIL_CALL handlers[cell_operation((next).pc)](thread, (next).pc, (next).sp, thread->frame->locals, thread->frame)

ALWAYS_INLINE void publish(Thread *thread, Frame *frame, uint32_t *pc, Slot *sp)
{
    frame->pc = pc;
    frame->top = sp;
    thread->frame = frame;
}

static NOINLINE HANDLER(take_slow_path)
{
    publish(thread, frame, pc, sp);
    Next next = execute_slowly(thread);
    CONTINUE_AT(next);
}

static NOINLINE HANDLER(take_loop_tick)
{
    publish(thread, frame, pc, sp);
    Next next = loop_tick(thread);
    CONTINUE_AT(next);
}

// The callee travels in the place of the locals.
static NOINLINE HANDLER(take_full_call)
{
    publish(thread, frame, pc, sp);
    Next next = call_method(thread, (Method *)locals, pc + ((CallCells *)pc)->length);
    CONTINUE_AT(next);
}

static HANDLER(handle_undecoded)
{
    publish(thread, frame, pc, sp);
    Operation operation = decode_instruction(thread);
    if (operation != OP_UNDECODED)
        TAIL_CALL handlers[operation](thread, pc, sp, locals, frame);
    Next next = unwind_frames(thread);
    CONTINUE_AT(next);
}

static HANDLER(handle_exit)
{
    ASSERT(pc == exit_cell);
    thread->frame = frame;
    return sp;
}

#define X(name, length, step)                           \
    ALWAYS_INLINE Outcome step_##name(Registers *r)     \
    {                                                   \
        Outcome outcome = step;                         \
        if (outcome == FALLS_THROUGH)                   \
            r->pc += (length);                          \
        return outcome;                                 \
    }
SINGLE_OPERATIONS(X)
#undef X

#define X(first, second)                                            \
    ALWAYS_INLINE Outcome step_##first##__##second(Registers *r)    \
    {                                                               \
        Outcome outcome = step_##first(r);                          \
        return outcome == FALLS_THROUGH ? step_##second(r) : outcome; \
    }
FUSED_OPERATIONS(X)
#undef X

#define SINGLE(name, ...)                                                                             \
    static HANDLER(handle_##name)                                                                     \
    {                                                                                                 \
        Registers r = {thread, pc, sp, locals, frame, NULL};                                          \
        switch (step_##name(&r)) {                                                                    \
        case NEEDS_SLOW_PATH: TAIL_CALL take_slow_path(thread, r.pc, r.sp, r.locals, r.frame);        \
        case NEEDS_LOOP_TICK: TAIL_CALL take_loop_tick(thread, r.pc, r.sp, r.locals, r.frame);        \
        case NEEDS_FULL_CALL: TAIL_CALL take_full_call(thread, r.pc, r.sp, (Slot *)r.callee, r.frame); \
        default: TAIL_CALL handlers[cell_operation(r.pc)](thread, r.pc, r.sp, r.locals, r.frame);     \
        }                                                                                             \
    }
#define FUSED(first, second) SINGLE(first##__##second)
SINGLE_OPERATIONS(SINGLE)
FUSED_OPERATIONS(FUSED)
#undef SINGLE

#define SINGLE(name, ...) [OP_##name] = handle_##name,
static Handler *const handlers[OPERATION_COUNT] = {
    [OP_UNDECODED] = handle_undecoded, [OP_UNFINISHED] = handle_undecoded,
    [OP_PREPARED] = handle_undecoded,  [OP_SLOW] = take_slow_path,
    [OP_EXIT] = handle_exit,           SINGLE_OPERATIONS(SINGLE) FUSED_OPERATIONS(FUSED)};

uint32_t exit_cell[1] = {OP_EXIT};

void interpreter_run(Thread *thread, Next next)
{
    handlers[cell_operation(next.pc)](thread, next.pc, next.sp, thread->frame->locals, thread->frame);
}
