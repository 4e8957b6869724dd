// Disassembles the unit rather than the installed code, which may be gone and is full of addresses.
#include "explain/decoder.h"

#include "code/abi.h"
#include "explain/wording.h"

#include <dlfcn.h>

enum { DATA_ROW_SIZE = 8 };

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
    if (open && allocate && capstone.decode &&
        open(decoder.architecture, decoder.mode, &capstone.handle) == CS_ERR_OK)
        capstone.decoded = allocate(capstone.handle);
    return capstone.decoded ? NULL : "the installed Capstone cannot disassemble this machine's code";
}

// ---- Names ----

static const char *routine_name(uint32_t entry)
{
#define X(name, function, ...) #function,
    static const char *const names[ROUTINE_COUNT] = {SLOW_ROUTINES(X) LEAF_ROUTINES(X)};
#undef X
    return names[entry % WITHOUT_FLOATS];
}

const char *disassembly_name(const Disassembly *self, Relocation relocation, int32_t addend)
{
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

const char *disassembly_replace(const char *text, const char *part, const char *by)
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
    for (size_t i = 0; i < COUNT_OF(fields) && strstr(text, decoder.thread); i++) {
        const char *offset = fields[i].offset ? FORMAT("%s%#zx", decoder.plus, fields[i].offset) : "";
        text = disassembly_replace(text, FORMAT("%s%s]", decoder.thread, offset), fields[i].name);
    }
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

bool disassembly_is_relocated(const Disassembly *self, uint32_t start, uint32_t end)
{
    if (self->relocation == self->unit->relocation_count)
        return false;
    uint32_t offset = self->unit->relocations[self->relocation].offset;
    return offset >= start && offset < end;
}

Instruction disassembly_ask_capstone(const Disassembly *self, uint32_t offset)
{
    const uint8_t *at = self->code + offset;
    size_t left = self->unit->code.length - offset;
    uint64_t address = offset;
    const cs_insn *decoded = capstone.decoded;
    if (!capstone.decode(capstone.handle, &at, &left, &address, capstone.decoded))
        return (Instruction){.offset = offset};
    return (Instruction){
        offset, decoded->size,
        .text = FORMAT("%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str)};
}

void disassembly_note_literal(Disassembly *self, Instruction *instruction, uint32_t offset)
{
    self->data_start = MIN(self->data_start, offset);
    instruction->comment = FORMAT("the data at %#x", offset);
}

static Instruction decode(Disassembly *self, uint32_t offset)
{
    // No instruction starts with such a field, so this is a switch's table.
    const Unit *unit = self->unit;
    if (disassembly_is_relocated(self, offset, offset + 1) &&
        unit->relocations[self->relocation].kind == RELOCATE_SELF) {
        uint32_t target;
        memcpy(&target, unit->code.data + offset, sizeof target);
        return (Instruction){offset, FIELD_SIZE, .is_data = true, .text = FORMAT("dd %#x", target)};
    }
    if (offset >= self->data_start)
        return (Instruction){offset, MIN(unit->code.length - offset, (uint32_t)DATA_ROW_SIZE),
                             .is_data = true, .text = "data"};
    return decoder_decode(self, offset);
}

// With dots for what the installer fills in. Passes the instruction's relocations.
static const char *show_bytes(Disassembly *self, const Instruction *instruction)
{
    char *bytes = arena_take(&journal.arena, 2 * (size_t)instruction->size + 1);
    for (size_t i = 0; i < instruction->size; i++)
        snprintf(bytes + 2 * i, 3, "%02x", self->code[instruction->offset + i]);
    uint32_t end = instruction->offset + instruction->size;
    for (; disassembly_is_relocated(self, 0, end); self->relocation++) {
        uint32_t field = self->unit->relocations[self->relocation].offset;
        if (field >= instruction->offset && field + FIELD_SIZE <= end) // Or Capstone has lost its way.
            memset(bytes + 2 * (size_t)(field - instruction->offset), '.', 2 * (size_t)FIELD_SIZE);
    }
    return bytes;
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
    decoder_begin(&self);

    Instructions instructions = {0};
    for (uint32_t offset = 0; offset < unit->code.length; offset += VECTOR_LAST(instructions).size) {
        Instruction instruction = decode(&self, offset);
        instruction.bytes = show_bytes(&self, &instruction);
        instruction.text = name_thread_fields(instruction.text);
        instruction.origin = ir_origin_at(&self.origins, offset);
        if (!instruction.comment)
            instruction.comment = describe_site(unit, &instruction);
        VECTOR_PUSH(&journal.arena, instructions, instruction);
    }
    return instructions;
}
