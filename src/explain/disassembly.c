// Disassembles the unit rather than the installed code, which may be gone and is full of addresses. Each
// field that the installer would fill gets a marker instead, whose digits are then replaced by the name in
// the text.
#include "explain/disassembly.h"

#include "code/abi.h"
#include "explain/wording.h"
#include "jit/jit.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

#define FORMAT(...) arena_format(&journal.arena, __VA_ARGS__)

enum { MARKER = 0x5ad15a00, MARKER_INDEX_MASK = 0xff, FIELD_SIZE = 4, DATA_ROW_SIZE = 8 };

// Loaded on demand, as linking it would add to each start.
static struct {
    csh handle;
    cs_insn *decoded;
    __typeof__(cs_disasm_iter) *decode;
} capstone;

const char *disassembler_start(void)
{
    if (capstone.decoded)
        return NULL;
    void *library = dlopen(FORMAT("libcapstone.so.%d", CS_API_MAJOR), RTLD_LAZY);
    if (!library)
        return FORMAT("showing machine code takes Capstone (Debian's libcapstone%d): %s", CS_API_MAJOR,
                      dlerror());
    __typeof__(cs_open) *open = dlsym(library, "cs_open");
    __typeof__(cs_malloc) *allocate = dlsym(library, "cs_malloc");
    capstone.decode = dlsym(library, "cs_disasm_iter");
    if (open && allocate && capstone.decode && open(CS_ARCH_X86, CS_MODE_64, &capstone.handle) == CS_ERR_OK)
        capstone.decoded = allocate(capstone.handle);
    return capstone.decoded ? NULL : "the installed Capstone cannot disassemble x86-64";
}

typedef struct Disassembly {
    const Entry *entry;
    const Unit *unit;
    uint8_t *code;       // With markers.
    uint32_t relocation; // The first that is not behind.
    uint32_t data_start; // Of the literals, as far as is known yet.
    IrOrigins origins;
} Disassembly;

// ---- Names ----

static const char *routine_name(uint32_t entry)
{
#define X(name, function, ...) #function,
    static const char *const names[ROUTINE_COUNT] = {SLOW_ROUTINES(X) LEAF_ROUTINES(X)};
#undef X
    return names[entry % WITHOUT_FLOATS];
}

static const char *name_of_target(const Disassembly *self, Relocation relocation)
{
    int32_t addend;
    memcpy(&addend, self->unit->code.data + relocation.offset, sizeof addend);
    const char *name;
    switch (relocation.kind) {
    case RELOCATE_SELF: return FORMAT("%#x", addend);
    case RELOCATE_ROUTINE: return FORMAT("<vm %s>", routine_name(relocation.target));
    case RELOCATE_CARDS: name = "cards"; break;
    default: name = without_packages(entry_name(self->entry, relocation.target));
    }
    return addend && relocation.kind != RELOCATE_CALL ? FORMAT("<%s>%+d", name, addend)
                                                      : FORMAT("<%s>", name);
}

static const char *replace(const char *text, const char *part, const char *by)
{
    const char *at = strstr(text, part);
    return at ? FORMAT("%.*s%s%s", (int)(at - text), text, by, at + strlen(part)) : text;
}

static const char *name_thread_fields(const char *text)
{
    static const struct {
        size_t offset;
        const char *name;
    } fields[] = {
        {offsetof(ThreadAbi, stack_limit), "[thread.limit]"},
        {offsetof(ThreadAbi, buffer.top), "[thread.buffer.top]"},
        {offsetof(ThreadAbi, buffer.end), "[thread.buffer.end]"},
        {offsetof(ThreadAbi, object), "[thread.object]"},
        {offsetof(ThreadAbi, current), "[thread.current]"},
        {offsetof(ThreadAbi, exception), "[thread.exception]"},
        {offsetof(ThreadAbi, lock_count), "[thread.lock_count]"},
        {offsetof(ThreadAbi, lock_bias), "[thread.lock_bias]"},
        {offsetof(ThreadAbi, routine_values), "[thread.argument]"},
    };
    for (size_t i = 0; i < COUNT_OF(fields) && strstr(text, "[r15"); i++)
        text = replace(text, fields[i].offset ? FORMAT("[r15 + %#zx]", fields[i].offset) : "[r15]",
                       fields[i].name);
    return text;
}

static const char *describe_site(const Unit *unit, const Instruction *instruction)
{
#define X(name, text, ...) text,
    static const char *const reasons[] = {TRAP_REASONS(X)};
#undef X
    Site site;
    if (site_find(&unit->sites, instruction->offset + 1, &site) && site.kind == SITE_FAULT)
        return "null check";
    bool traps =
        site_find(&unit->sites, instruction->offset + instruction->size, &site) && site.kind == SITE_TRAP;
    return traps && strstr(instruction->text, "deoptimize") ? reasons[site.reason] : NULL;
}

// ---- Instructions ----

static bool is_relocated(const Disassembly *self, uint32_t start, uint32_t end)
{
    if (self->relocation == self->unit->relocation_count)
        return false;
    uint32_t offset = self->unit->relocations[self->relocation].offset;
    return offset >= start && offset < end;
}

static Instruction decode(Disassembly *self, uint32_t offset)
{
    size_t left = self->unit->code.length - offset;
    if (is_relocated(self, offset,
                     offset + 1)) // No instruction starts with a field, so this is a switch's table.
        return (Instruction){offset, FIELD_SIZE, .is_data = true,
                             .text = FORMAT("dd %#x", MARKER | (self->relocation & MARKER_INDEX_MASK))};
    const uint8_t *at = self->code + offset;
    uint64_t address = offset;
    if (offset >= self->data_start)
        return (Instruction){offset, (uint32_t)MIN(left, DATA_ROW_SIZE), .is_data = true, .text = "data"};
    if (!capstone.decode(capstone.handle, &at, &left, &address, capstone.decoded)) {
        enum { EVEX_PREFIX = 0x62 }; // Capstone 4 knows only a part of AVX-512.
        if (*at == EVEX_PREFIX)
            return (Instruction){offset, (uint32_t)(jit_skip_access(at).next - at), .text = "(AVX-512)"};
        return (Instruction){offset, 1, .is_data = true, .text = "(unknown)"};
    }

    const cs_insn *decoded = capstone.decoded;
    const char *literal = strstr(decoded->op_str, "[rip + ");
    Instruction instruction = {
        offset, decoded->size,
        .text = FORMAT("%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str)};
    if (literal && !is_relocated(self, offset, (uint32_t)address)) {
        uint32_t target = (uint32_t)(address + strtoul(literal + strlen("[rip + "), NULL, 0));
        self->data_start = MIN(self->data_start, target);
        instruction.comment = FORMAT("the data at %#x", target);
    }
    return instruction;
}

static void apply_relocations(Disassembly *self, Instruction *instruction)
{
    char *bytes = arena_take(&journal.arena, 2 * (size_t)instruction->size + 1);
    for (size_t i = 0; i < instruction->size; i++)
        snprintf(bytes + 2 * i, 3, "%02x", self->code[instruction->offset + i]);
    instruction->bytes = bytes;
    for (; is_relocated(self, 0, instruction->offset + instruction->size); self->relocation++) {
        Relocation relocation = self->unit->relocations[self->relocation];
        if (relocation.offset < instruction->offset ||
            relocation.offset + FIELD_SIZE > instruction->offset + instruction->size)
            continue; // Capstone has lost its way.
        memset(bytes + 2 * (size_t)(relocation.offset - instruction->offset), '.', 2 * (size_t)FIELD_SIZE);
        bool is_relative = relocation.kind == RELOCATE_CALL || relocation.kind == RELOCATE_ROUTINE;
        uint32_t shown = (MARKER | (self->relocation & MARKER_INDEX_MASK)) +
                         (is_relative ? relocation.offset + FIELD_SIZE : 0);
        instruction->text =
            replace(instruction->text, FORMAT("%#x", shown), name_of_target(self, relocation));
    }
}

// Quick code from the cache has no lines, so each stretch counts as part of the site that ends it.
static IrOrigins origins_of_sites(const Unit *unit)
{
    IrOrigins origins = {0};
    ir_note_origin(&journal.arena, &origins, 0, (Position){SYMBOL_ROOT, 0, POSITION_NONE});
    for (uint32_t i = 0; i < unit->sites.site_count; i++) {
        Site site;
        site_at(&unit->sites, i, &site);
        ir_note_origin(&journal.arena, &origins, i ? unit->sites.index[i - 1].key : 0,
                       unit->sites.positions[site.position]);
    }
    return origins;
}

Instructions disassemble(const Entry *entry)
{
    const Unit *unit = &entry->unit;
    Disassembly self = {entry,
                        unit,
                        arena_copy(&journal.arena, unit->code.data, unit->code.length),
                        0,
                        unit->code.length,
                        unit->notes.length ? notes_lines(&journal.arena, unit->notes)
                                           : origins_of_sites(unit)};
    for (uint32_t i = 0; i < unit->relocation_count; i++)
        memcpy(self.code + unit->relocations[i].offset, &(uint32_t){MARKER | (i & MARKER_INDEX_MASK)},
               FIELD_SIZE);

    Instructions instructions = {0};
    for (uint32_t offset = 0; offset < unit->code.length; offset += VECTOR_LAST(instructions).size) {
        Instruction instruction = decode(&self, offset);
        apply_relocations(&self, &instruction);
        instruction.text = name_thread_fields(instruction.text);
        instruction.origin = ir_origin_at(&self.origins, offset);
        if (!instruction.comment)
            instruction.comment = describe_site(unit, &instruction);
        VECTOR_PUSH(&journal.arena, instructions, instruction);
    }
    return instructions;
}
