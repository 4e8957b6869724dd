// A forward data-flow analysis with one word for each instruction, swept until nothing changes.
#include "classfile/unset_locals.h"

#include "classfile/bytecode.h"

typedef struct Flow {
    const MethodInfo *method;
    uint64_t *unset; // Before each instruction.
    bool has_changed;
} Flow;

static uint64_t local_bits(uint32_t first, uint32_t count)
{
    return first < UNSET_LOCALS_LIMIT ? ((UINT64_C(1) << count) - 1) << first : 0;
}

// A change ahead of `from` is met later in the same sweep.
static void flow_to(Flow *flow, uint32_t from, uint32_t to, uint64_t unset)
{
    if (to >= flow->method->code_length)
        return;
    flow->has_changed |= to <= from && unset & ~flow->unset[to];
    flow->unset[to] |= unset;
}

static void flow_from(Flow *flow, uint32_t bci)
{
    const MethodInfo *method = flow->method;
    uint64_t unset = flow->unset[bci];
    for (unsigned i = 0; unset && i < method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        if (handler.start <= bci && bci < handler.end)
            flow_to(flow, bci, handler.target, unset);
    }

    Opcode opcode = bytecode_opcode(method->code, bci);
    const BytecodeInfo *info = &bytecode_info[opcode];
    if (info->properties & BC_STORES) {
        char type = info->pops[0];
        uint64_t written = local_bits(bytecode_local(method->code, bci), type == 'J' || type == 'D' ? 2 : 1);
        unset = type == 'A' ? unset & ~written : unset | written;
    }
    if (info->properties & BC_BRANCHES)
        flow_to(flow, bci, bytecode_branch_target(method->code, bci), unset);
    if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
        Switch cases = bytecode_switch(method->code, bci);
        for (uint32_t i = 0; i <= cases.count; i++)
            flow_to(flow, bci, i < cases.count ? switch_target(&cases, i) : cases.default_target, unset);
    }
    if (!(info->properties & BC_ENDS))
        flow_to(flow, bci, bci + bytecode_length(method->code, bci), unset);
}

uint64_t unset_locals_at(const MethodInfo *method, uint32_t argument_slots, uint32_t bci)
{
    AUTO_FREE uint64_t *unset = must_allocate(method->code_length * sizeof *unset);
    unset[0] = argument_slots < UNSET_LOCALS_LIMIT ? UINT64_MAX << argument_slots : 0;
    Flow flow = {method, unset, true};
    while (flow.has_changed) {
        flow.has_changed = false;
        for (uint32_t at = 0; at < method->code_length; at += bytecode_length(method->code, at)) {
            if (method->code[at] == BC_JSR || method->code[at] == BC_JSR_W)
                return 0;
            flow_from(&flow, at);
        }
    }
    return unset[bci];
}
