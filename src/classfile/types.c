// Carries the verifier's steps along every path until no frame changes. The verifier keeps bad code within
// bounds. It is told that every class suits every other, so it objects only to what no class could mend.
#include "classfile/types.h"

#include "classfile/verifier_state.h"

enum { SLOT_LIMIT = 16 << 20 }; // Of all the frames of a method.

typedef struct Inference {
    Verifier verifier;
    Arena *arena;
    TypeFrame **frames;
    bool *is_pending; // By bci.
    uint32_t first_pending;
} Inference;

static Answer is_assignable(UNUSED void *context, UNUSED const Name *from, UNUSED const Name *to)
{
    return ANSWER_YES;
}

static Answer is_foreign_protected(UNUSED void *context, UNUSED const Name *owner, UNUSED const Name *name,
                                   UNUSED const Name *descriptor)
{
    return ANSWER_NO;
}

static Type merge_types(Type a, Type b)
{
    if (a == b || (b == VERIFY_NULL && type_has_name(a)))
        return a;
    if (a == VERIFY_NULL && type_has_name(b))
        return b;
    if (!type_has_name(a) || !type_has_name(b))
        return VERIFY_TOP;
    bool hold_references = type_is_array(a) && type_is_array(b) && strchr("L[", type_name(a)->text[1]) &&
                           strchr("L[", type_name(b)->text[1]);
    return hold_references ? NAMED_TYPE("[Ljava/lang/Object;") : NAMED_TYPE("java/lang/Object");
}

// Returns whether any has changed.
static bool merge_slots(Type *into, const Type *from, uint32_t count)
{
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        Type merged = merge_types(into[i], from[i]);
        changed |= merged != into[i];
        into[i] = merged;
    }
    return changed;
}

static bool merge_frames(TypeFrame *into, const TypeFrame *from)
{
    bool locals_changed = merge_slots(into->locals, from->locals, into->local_count);
    return merge_slots(into->stack, from->stack, into->depth) || locals_changed;
}

static bool flow(Inference *self, const TypeFrame *from, uint32_t bci)
{
    Verifier *verifier = &self->verifier;
    if (bci >= verifier->method->code_length || !verifier->marks[bci].starts_instruction)
        return verifier_fail(verifier, "Control flow leaves the code");
    TypeFrame *known = self->frames[bci];
    uint16_t declared = verifier->marks[bci].frame;
    if (!known) {
        from = declared ? &verifier->stack_map[declared - 1] : from;
        known = self->frames[bci] = arena_copy(self->arena, from, sizeof *from);
        known->locals = ARENA_ARRAY(self->arena, Type, from->local_count + from->depth);
        known->stack = known->locals + from->local_count;
        for (uint32_t i = 0; i < from->local_count + from->depth; i++)
            known->locals[i] = i < from->local_count ? from->locals[i] : from->stack[i - from->local_count];
    } else if (known->depth != from->depth) {
        return verifier_fail(verifier, "Paths meet with stacks of different depth");
    } else if (declared || !merge_frames(known, from)) {
        return true;
    }
    self->is_pending[bci] = true;
    self->first_pending = MIN(self->first_pending, bci);
    return true;
}

static bool flow_to_target(Verifier *verifier, uint32_t target)
{
    return flow((Inference *)verifier, &verifier->frame, target);
}

static void flow_with_operand(Inference *self, uint32_t depth, Type operand, uint32_t target)
{
    TypeFrame frame = self->verifier.frame;
    if (depth >= self->verifier.method->max_stack) {
        verifier_fail(&self->verifier, "Operand stack overflow");
        return;
    }
    Type covered = frame.stack[depth];
    frame.stack[depth] = operand;
    frame.depth = depth + 1;
    flow(self, &frame, target);
    frame.stack[depth] = covered;
}

static void step(Inference *self, uint32_t bci)
{
    Verifier *verifier = &self->verifier;
    const MethodInfo *method = verifier->method;
    verifier->bci = bci;
    verifier_load_frame(verifier, self->frames[bci]);
    for (uint32_t i = 0; i < method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        if (handler.start <= bci && bci < handler.end)
            flow_with_operand(self, 0, verifier_caught_type(verifier, handler), handler.target);
    }
    // A subroutine is taken to return with the frame that it was called with.
    Opcode opcode = bytecode_opcode(method->code, bci);
    bool calls_subroutine = opcode == BC_JSR || opcode == BC_JSR_W;
    if (calls_subroutine)
        flow_with_operand(self, verifier->frame.depth, NAMED_TYPE("returnAddress"),
                          bytecode_branch_target(method->code, bci));
    else if (opcode != BC_RET)
        verifier_step(verifier);
    if (!verifier->failed && (calls_subroutine || !(bytecode_info[opcode].properties & BC_ENDS)))
        flow(self, &verifier->frame, bci + bytecode_length(method->code, bci));
}

static void infer(Inference *self)
{
    Verifier *verifier = &self->verifier;
    const MethodInfo *method = verifier->method;
    if ((size_t)method->code_length * (method->max_locals + method->max_stack) > SLOT_LIMIT) {
        verifier_fail(verifier, "The frames are too large to show");
        return;
    }
    self->is_pending = ARENA_ARRAY(&verifier->method_arena, bool, method->code_length);
    flow(self, &verifier->frame, 0);
    while (self->first_pending < method->code_length && !verifier->failed) {
        uint32_t bci = self->first_pending++;
        if (self->is_pending[bci]) {
            self->is_pending[bci] = false;
            step(self, bci);
        }
    }
}

MethodTypes method_types_infer(Arena *arena, const ClassFile *file, const MethodInfo *method)
{
    ClassError error = {0};
    static const VerifierQuestions questions = {NULL, is_assignable, is_foreign_protected, NULL};
    Inference self = {.arena = arena};
    verifier_init(&self.verifier, file, &questions, &error);
    self.verifier.branch = flow_to_target;
    if (verifier_begin_method(&self.verifier, method)) {
        self.frames = ARENA_ARRAY(arena, TypeFrame *, method->code_length);
        if (verifier_read_stack_map(&self.verifier))
            infer(&self);
    }
    AUTO_FREE char *message = error.message;
    MethodTypes types = {self.frames, message
                                          ? arena_format(arena, "%.*s, at %u", (int)strcspn(message, "\n"),
                                                         message, self.verifier.bci)
                                          : NULL};
    verifier_free(&self.verifier);
    return types;
}

uint32_t method_types_count(const MethodTypes *types, uint32_t bci, bool of_locals)
{
    const TypeFrame *frame = types->frames[bci];
    uint32_t count = of_locals ? frame->local_count : frame->depth;
    while (of_locals && count && frame->locals[count - 1] == VERIFY_TOP)
        count--;
    return count;
}

SlotType method_types_slot(Arena *arena, const MethodTypes *types, uint32_t bci, bool is_local,
                           uint32_t index)
{
    static const SlotType simple[] = {{TYPE_VOID, "-"},           {TYPE_INT, "int"},   {TYPE_FLOAT, "float"},
                                      {TYPE_DOUBLE, "double"},    {TYPE_LONG, "long"}, {TYPE_REF, "null"},
                                      {TYPE_REF, "uninitialized"}};
    Type type = (is_local ? types->frames[bci]->locals : types->frames[bci]->stack)[index];
    if (!type_has_name(type))
        return simple[MIN(type, VERIFY_UNINITIALIZED_THIS)];
    const char *name = type_name(type)->text;
    AUTO_FREE char *full = type_is_array(type) ? descriptor_format_type(name) : descriptor_format_class(name);
    const char *dot = strrchr(full, '.');
    return (SlotType){type == NAMED_TYPE("returnAddress") ? TYPE_INT : TYPE_REF,
                      arena_format(arena, "%s", dot ? dot + 1 : full)};
}
