// A forward analysis finds, for each operand of each instruction, the instruction that pushed it.
// Following those links back from the null operand rebuilds its expression.
#include "classfile/null_analysis.h"

#include "classfile/bytecode.h"

#include <stdio.h>

enum {
    NO_SOURCE = UINT16_MAX,    // The operand comes from more than one instruction.
    MAX_TOTAL_SLOTS = 1000000, // The analysis gives up past this many stack slots in all.
    MAX_CHAIN = 5,             // Of fields and array accesses, as in a.b.c.d.e.
    MAX_NESTING = 64,          // Of array indices.
    TRACKED_LOCALS = 64,
};

// What holds before an instruction.
typedef struct State {
    uint64_t written; // The locals that may no longer hold a parameter.
    uint32_t depth;
    uint32_t sources[];
} State;

typedef struct Analysis {
    const ClassFile *file;
    const MethodInfo *method;
    const uint8_t *code;
    Arena arena;
    State **states; // NULL where control has not reached.
    size_t total_slots;
    bool reached_more;
    FILE *out;
} Analysis;

static PoolMember member_at(const Analysis *analysis, uint32_t bci)
{
    return pool_member(&analysis->file->pool, bytecode_pool_index(analysis->code, bci));
}

// ---- The stack effect of an instruction ----

typedef struct Effect {
    uint32_t popped, pushed; // In slots.
} Effect;

static uint32_t slots_of_letters(const char *letters)
{
    uint32_t slots = 0;
    for (; *letters; letters++)
        slots += *letters == 'J' || *letters == 'D' ? 2 : 1;
    return slots;
}

static Effect effect_at(const Analysis *analysis, uint32_t bci)
{
    Opcode opcode = bytecode_opcode(analysis->code, bci);
    if (bytecode_is_shuffle(opcode)) {
        Shuffle shuffle = bytecode_shuffle(opcode);
        uint32_t taken = shuffle.top + shuffle.under;
        return (Effect){taken, opcode <= BC_POP2 ? 0 : opcode == BC_SWAP ? taken : taken + shuffle.top};
    }
    if (opcode >= BC_GETSTATIC && opcode <= BC_PUTFIELD) {
        uint32_t value = type_slot_count(type_from_letter(member_at(analysis, bci).descriptor->text[0]));
        uint32_t receiver = opcode >= BC_GETFIELD;
        return opcode == BC_GETSTATIC || opcode == BC_GETFIELD ? (Effect){receiver, value}
                                                               : (Effect){receiver + value, 0};
    }
    if (opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEDYNAMIC) {
        const Signature *signature = descriptor_signature(member_at(analysis, bci).descriptor);
        uint32_t receiver = opcode != BC_INVOKESTATIC && opcode != BC_INVOKEDYNAMIC;
        return (Effect){receiver + signature->parameter_slots, type_slot_count(signature->result)};
    }
    if (opcode == BC_MULTIANEWARRAY)
        return (Effect){analysis->code[bci + 3], 1};
    const BytecodeInfo *info = &bytecode_info[opcode];
    return (Effect){slots_of_letters(info->pops), opcode == BC_LDC2_W ? 2 : slots_of_letters(info->pushes)};
}

// ---- The analysis ----

static size_t state_size(uint32_t depth)
{
    return sizeof(State) + depth * sizeof(uint32_t);
}

static void flow_to(Analysis *analysis, uint32_t bci, const State *state)
{
    if (bci >= analysis->method->code_length)
        return;
    State *known = analysis->states[bci];
    if (!known) {
        analysis->states[bci] = arena_copy(&analysis->arena, state, state_size(state->depth));
        analysis->total_slots += state->depth;
        analysis->reached_more = true;
        return;
    }
    known->written |= state->written;
    for (uint32_t i = 0; i < MIN(known->depth, state->depth); i++) {
        if (known->sources[i] != state->sources[i])
            known->sources[i] = NO_SOURCE;
    }
}

// False if the stack does not suit the instruction: the verifier of old files skips handlers that nothing
// reaches.
static bool apply(const Analysis *analysis, uint32_t bci, State *state)
{
    Opcode opcode = bytecode_opcode(analysis->code, bci);
    Effect effect = effect_at(analysis, bci);
    if (effect.popped > state->depth ||
        state->depth - effect.popped + effect.pushed > analysis->method->max_stack)
        return false;
    if (bytecode_is_shuffle(opcode)) {
        state->depth = bytecode_apply_shuffle(opcode, state->sources, state->depth);
    } else if (opcode != BC_CHECKCAST) {
        state->depth -= effect.popped;
        for (uint32_t i = 0; i < effect.pushed; i++)
            state->sources[state->depth++] = bci;
        if (bytecode_info[opcode].properties == BC_STORES &&
            bytecode_local(analysis->code, bci) < TRACKED_LOCALS)
            state->written |= (uint64_t)(effect.popped == 2 ? 3 : 1) << bytecode_local(analysis->code, bci);
    }
    return true;
}

static void flow_from(Analysis *analysis, uint32_t bci, State *state)
{
    const uint8_t *code = analysis->code;
    Opcode opcode = bytecode_opcode(code, bci);
    memcpy(state, analysis->states[bci], state_size(analysis->states[bci]->depth));
    if (!apply(analysis, bci, state))
        return;
    if (bytecode_info[opcode].properties & BC_BRANCHES)
        flow_to(analysis, bytecode_branch_target(code, bci), state);
    if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
        Switch cases = bytecode_switch(code, bci);
        flow_to(analysis, cases.default_target, state);
        for (uint32_t i = 0; i < cases.count; i++)
            flow_to(analysis, switch_target(&cases, i), state);
    }
    if (!(bytecode_info[opcode].properties & BC_ENDS) && opcode != BC_JSR && opcode != BC_JSR_W)
        flow_to(analysis, bci + bytecode_length(code, bci), state);
}

// Sweeps the code until it comes to `goal`. Like HotSpot it seeks no fixed point: the result is
// only a message, and should be the same message.
static void analyze(Analysis *analysis, uint32_t goal)
{
    const MethodInfo *method = analysis->method;
    analysis->states = ARENA_ARRAY(&analysis->arena, State *, method->code_length);
    State *state = arena_allocate(&analysis->arena, state_size(method->max_stack + 1U));
    flow_to(analysis, 0, state);
    state->sources[state->depth++] = NO_SOURCE;
    for (unsigned i = 0; i < method->handler_count; i++)
        flow_to(analysis, method_info_handler(method, i).target, state);

    while (analysis->reached_more) {
        analysis->reached_more = false;
        for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
            if (!analysis->states[bci])
                continue;
            if (bci == goal || analysis->total_slots > MAX_TOTAL_SLOTS)
                return;
            flow_from(analysis, bci, state);
        }
    }
}

// The instruction that pushed an operand of the one at `bci`, counting slots from the top.
static uint32_t source_of(const Analysis *analysis, uint32_t bci, uint32_t slot)
{
    const State *state = analysis->states[bci];
    return state && slot < state->depth ? state->sources[state->depth - 1 - slot] : NO_SOURCE;
}

// ---- Printing ----

static const char *without_java_lang(const char *name)
{
    bool is_common = strncmp(name, "java.lang.Object", 16) == 0 || strncmp(name, "java.lang.String", 16) == 0;
    return is_common ? name + strlen("java.lang.") : name;
}

static void print_member(const Analysis *analysis, uint32_t bci)
{
    PoolMember member = member_at(analysis, bci);
    const Name *owner = pool_class_name(&analysis->file->pool, member.owner);
    AUTO_FREE char *owner_text = descriptor_format_class(owner->text);
    bool is_common = owner == NAME("java/lang/Object") || owner == NAME("java/lang/String");
    fprintf(analysis->out, "%s.%s", is_common ? without_java_lang(owner_text) : owner_text,
            member.name->text);
    if (member.descriptor->text[0] != '(')
        return;

    AUTO_FREE char *parameters = descriptor_format_parameters(member.descriptor->text);
    fputc('(', analysis->out);
    for (char *rest = parameters; rest;) {
        fputs(without_java_lang(strsep(&rest, " ")), analysis->out);
        fputc(rest ? ' ' : ')', analysis->out);
    }
}

// The position of the parameter in a local, from 1; or 0.
static unsigned parameter_number(const MethodInfo *method, uint32_t local)
{
    const Signature *signature = descriptor_signature(method->descriptor);
    uint32_t end = !(method->access & ACC_STATIC);
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        end += type_slot_count(signature->parameters[i]);
        if (local < end)
            return i + 1;
    }
    return 0;
}

static void print_local(const Analysis *analysis, uint32_t load, uint32_t user)
{
    uint32_t local = bytecode_local(analysis->code, load);
    const Name *name = method_info_local_name(analysis->file, analysis->method, local, load);
    bool unchanged = local < TRACKED_LOCALS && !(analysis->states[user]->written >> local & 1);
    if (name)
        fputs(name->text, analysis->out);
    else if (unchanged && local == 0 && !(analysis->method->access & ACC_STATIC))
        fputs("this", analysis->out);
    else if (unchanged && parameter_number(analysis->method, local))
        fprintf(analysis->out, "<parameter%u>", parameter_number(analysis->method, local));
    else
        fprintf(analysis->out, "<local%u>", local);
}

static bool is_call(Opcode opcode)
{
    return opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEINTERFACE;
}

// Prints the expression for an operand of the instruction at `user`. Returns false if there is none.
static bool print_operand(const Analysis *analysis, uint32_t user, uint32_t slot, unsigned chain,
                          unsigned nesting)
{
    uint32_t bci = source_of(analysis, user, slot);
    if (bci == NO_SOURCE || chain == MAX_CHAIN || nesting == MAX_NESTING)
        return false;
    FILE *out = analysis->out;
    const uint8_t *instruction = analysis->code + bci;
    Opcode opcode = bytecode_opcode(analysis->code, bci);
    switch ((unsigned)opcode) {
    case BC_ILOAD:
    case BC_ALOAD:
    case BC_ILOAD_0 ... BC_ILOAD_3:
    case BC_ALOAD_0 ... BC_ALOAD_3: print_local(analysis, bci, user); return true;
    case BC_ACONST_NULL: fputs("null", out); return true;
    case BC_ICONST_M1 ... BC_ICONST_5: fprintf(out, "%d", (int)opcode - BC_ICONST_0); return true;
    case BC_BIPUSH: fprintf(out, "%d", (int8_t)instruction[1]); return true;
    case BC_SIPUSH: fprintf(out, "%d", (int16_t)read_u16(instruction + 1)); return true;
    case BC_IALOAD:
    case BC_AALOAD:
        fputs(print_operand(analysis, bci, 1, chain + 1, nesting) ? "[" : "<array>[", out);
        fputs(print_operand(analysis, bci, 0, chain, nesting + 1) ? "]" : "...]", out);
        return true;
    case BC_GETFIELD:
        fputs(print_operand(analysis, bci, 0, chain + 1, nesting) ? "." : "", out);
        fputs(member_at(analysis, bci).name->text, out);
        return true;
    case BC_GETSTATIC:
    case BC_INVOKEVIRTUAL ... BC_INVOKEINTERFACE: print_member(analysis, bci); return true;
    default: return false;
    }
}

// Prints what an instruction could not do. Returns false if it needs no object, or if it calls a
// constructor: that is where an exception that the program makes itself appears to come from.
static bool print_action(const Analysis *analysis, uint32_t bci)
{
    static const char *const elements[] = {"int",    "long",         "float", "double",
                                           "object", "byte/boolean", "char",  "short"};
    FILE *out = analysis->out;
    Opcode opcode = analysis->code[bci];
    switch ((unsigned)opcode) {
    case BC_IALOAD ... BC_SALOAD:
        fprintf(out, "Cannot load from %s array", elements[opcode - BC_IALOAD]);
        return true;
    case BC_IASTORE ... BC_SASTORE:
        fprintf(out, "Cannot store to %s array", elements[opcode - BC_IASTORE]);
        return true;
    case BC_ARRAYLENGTH: fputs("Cannot read the array length", out); return true;
    case BC_ATHROW: fputs("Cannot throw exception", out); return true;
    case BC_MONITORENTER: fputs("Cannot enter synchronized block", out); return true;
    case BC_MONITOREXIT: fputs("Cannot exit synchronized block", out); return true;
    case BC_GETFIELD:
    case BC_PUTFIELD:
        fprintf(out, "Cannot %s field \"%s\"", opcode == BC_GETFIELD ? "read" : "assign",
                member_at(analysis, bci).name->text);
        return true;
    case BC_INVOKEVIRTUAL:
    case BC_INVOKESPECIAL:
    case BC_INVOKEINTERFACE:
        fputs("Cannot invoke \"", out);
        print_member(analysis, bci);
        fputc('"', out);
        return member_at(analysis, bci).name != NAME("<init>");
    default: return false;
    }
}

static void print_cause(Analysis *analysis, uint32_t bci)
{
    analyze(analysis, bci);
    uint32_t slot = effect_at(analysis, bci).popped - 1; // The object is always the deepest operand.
    uint32_t source = source_of(analysis, bci, slot);
    if (source == NO_SOURCE)
        return;
    fputs(is_call(analysis->code[source]) ? " because the return value of \"" : " because \"", analysis->out);
    if (print_operand(analysis, bci, slot, 0, 0))
        fputs("\" is null", analysis->out);
}

char *null_analysis_describe(const ClassFile *file, const MethodInfo *method, uint32_t bci)
{
    if (bci >= method->code_length)
        return NULL;
    char *text;
    size_t length;
    Analysis analysis = {
        .file = file, .method = method, .code = method->code, .out = open_memstream(&text, &length)};
    CHECK(analysis.out);
    bool described = print_action(&analysis, bci);
    if (described)
        print_cause(&analysis, bci);
    fclose(analysis.out);
    arena_free(&analysis.arena);
    if (described)
        return text;
    free(text);
    return NULL;
}
