#include "explain/journal.h"

#include "base/errand.h"
#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "base/text.h"
#include "classfile/bytecode.h"
#include "interpreter/interpreter.h"
#include "jit/observer.h"
#include "runtime/dispatch.h"
#include "runtime/edition.h"
#include "runtime/loader.h"

// What a symbol stands for, in a form that needs no root.
typedef struct Referent {
    const Class *class; // NULL if nothing is known.
    const Method *method;
    const char *prefix; // Of its name, as the compiler's oracle spells it.
} Referent;

#define FIRST_MEMORY (32 * MB)
#define PREFAULT_LEAD (256 * KB)

Journal journal;

// Taken by running threads that reach no safepoint meanwhile, after the JIT's lock.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map procedures;  // By Method.
static Map entries;     // By Code.
static Arena untouched; // The end of the first memory.
static JournalNeeds needs;
static bool is_tool_of_jdk; // The program is one, such as javac; not just a source file that javac starts.

// ---- Procedures ----

static const char *name_of_referent(Referent referent)
{
    AUTO_FREE char *class = class_external_name(referent.class);
    return arena_format(&journal.arena, "%s%s%s%s", referent.prefix, class, referent.method ? "." : "",
                        referent.method ? referent.method->info->name->text : "");
}

static Referent referent_of_method(const Method *method)
{
    return (Referent){method->holder, method, ""};
}

bool class_is_own(const Class *class)
{
    const Name *module = class->package->module->name;
    return !class->loader->is_privileged && (is_tool_of_jdk || !module || !name_has_prefix(module, "jdk."));
}

static bool method_matches(const Method *method, const char *pattern)
{
    return pattern ? pattern_matches(pattern, method->holder->name->text, method->info->name->text)
                   : class_is_own(method->holder);
}

const char *procedure_name(const Procedure *procedure)
{
    if (!procedure->known_name)
        ((Procedure *)procedure)->known_name = name_of_referent(referent_of_method(procedure->method));
    return procedure->known_name;
}

const char *procedure_source(const Procedure *procedure)
{
    const Name *source = classfile_source_file(procedure->file);
    return source ? source->text : "";
}

bool procedure_matches(const Procedure *procedure, const char *pattern)
{
    return pattern_matches(pattern, procedure->file->name->text, procedure->info->name->text);
}

bool procedure_is_optimized(const Procedure *procedure)
{
    for (const Entry *entry = procedure->entries; entry; entry = entry->older)
        if (entry->unit.effort == EFFORT_FULL)
            return true;
    return false;
}

Procedure *journal_procedure(const Method *method)
{
    Procedure *procedure = map_get(&procedures, (uintptr_t)method);
    if (procedure)
        return procedure;
    procedure = ARENA_NEW(&journal.arena, Procedure);
    *procedure = (Procedure){
        .method = method,
        .file = method_file(method),
        .info = method->info,
        .is_hidden = method_is_hidden(method),
        .is_selected = method_matches(method, options.explain_pattern),
    };
    map_put(&procedures, (uintptr_t)method, procedure);
    VECTOR_PUSH(&journal.arena, journal.procedures, procedure);
    return procedure;
}

// ---- Entries ----

// Faults on fresh memory would be most of what keeping the journal costs. So it starts on huge pages, which a
// spare processor touches just ahead of it.
static void prefault_ahead(void)
{
    if (untouched.next < untouched.end && untouched.next - journal.arena.next < (ptrdiff_t)PREFAULT_LEAD) {
        prefault_page(untouched.next);
        untouched.next += OS_HUGE_PAGE_SIZE;
    }
}

static Entry *add_entry(const Code *code, Unit unit)
{
    prefault_ahead();
    Procedure *root = journal_procedure(code->method);
    Entry *entry = ARENA_NEW(&journal.arena, Entry);
    *entry = (Entry){.root = root, .older = root->entries, .unit = unit};
    entry->things = ARENA_ARRAY(&journal.arena, LowPointer, unit.symbol_count);
    root->entries = entry;
    VECTOR_PUSH(&journal.arena, journal.entries, entry);
    map_put(&entries, (uintptr_t)code, entry);
    return entry;
}

// Most quick code is never seen to run, so it gets its entry only at its first event.
static Entry *entry_of(const Code *code)
{
    Entry *entry = map_get(&entries, (uintptr_t)code);
    if (entry)
        return entry;
    uint32_t count = code->sites.position_count;
    const Position *positions = arena_copy(&journal.arena, code->sites.positions, count * sizeof(Position));
    Unit unit = {.effort = code->effort,
                 .entry_bci = code->entry_bci,
                 .symbol_count = 1,
                 .sites = {.positions = positions, .position_count = count}};
    for (uint32_t i = 0; i < count; i++)
        unit.symbol_count = MAX(unit.symbol_count, positions[i].method + 1);
    entry = add_entry(code, unit);
    entry->things[SYMBOL_ROOT] = low_pointer(code->method);
    for (uint32_t i = 0; i < count; i++)
        entry->things[positions[i].method] = code->symbols[positions[i].method];
    return entry;
}

// An object is remembered by its class, and a mirror by the class that it mirrors and this bit.
enum { IS_MIRRORED = 1 };

static LowPointer thing_of_object(Ref object)
{
    return object_is(object, CLASS_Class) ? low_pointer(mirror_class(object)) | IS_MIRRORED
                                          : low_pointer(object_class(object));
}

static SymbolKind kind_of(const Entry *entry, SymbolId id)
{
    return entry->unit.symbols ? entry->unit.symbols[id] : SYMBOL_METHOD;
}

static Referent referent_of(const Entry *entry, SymbolId id)
{
    void *thing = low_address(entry->things[id] & ~(LowPointer)IS_MIRRORED);
    switch (thing ? kind_of(entry, id) : SYMBOL_CLASS) {
    case SYMBOL_CLASS: return (Referent){thing, NULL, ""};
    case SYMBOL_METHOD: return referent_of_method(thing);
    case SYMBOL_SELECTOR: return (Referent){((Selector *)thing)->named, ((Selector *)thing)->method, ""};
    default: return (Referent){thing, NULL, entry->things[id] & IS_MIRRORED ? "class " : "a "};
    }
}

#define COPY(array, count) arena_copy(&journal.arena, array, (count) * sizeof *(array))

// What the reports will read of it.
static Unit copy_unit(const Unit *unit)
{
    const SiteTables *sites = &unit->sites;
    Unit copy = {
        .effort = unit->effort,
        .entry_bci = unit->entry_bci,
        .notes = {COPY(unit->notes.data, unit->notes.length), unit->notes.length},
        .symbols = COPY(unit->symbols, unit->symbol_count),
        .symbol_count = unit->symbol_count,
        .sites = {.positions = COPY(sites->positions, sites->position_count),
                  .position_count = sites->position_count},
    };
    if (needs.machine_code) {
        copy.code = (Bytes){COPY(unit->code.data, unit->code.length), unit->code.length};
        copy.relocations = COPY(unit->relocations, unit->relocation_count);
        copy.relocation_count = unit->relocation_count;
        copy.sites.index = COPY(sites->index, sites->site_count);
        copy.sites.site_count = sites->site_count;
        copy.sites.data = COPY(sites->data, sites->data_size);
    }
    return copy;
}

static const Method *method_of(const Entry *entry, SymbolId id)
{
    return kind_of(entry, id) == SYMBOL_METHOD ? low_address(entry->things[id]) : NULL;
}

Procedure *entry_procedure(const Entry *entry, SymbolId symbol)
{
    if (!entry->things)
        return entry->procedures[symbol];
    const Method *method = method_of(entry, symbol);
    return method ? journal_procedure(method) : NULL;
}

const char *entry_name(const Entry *entry, SymbolId symbol)
{
    if (!entry->things)
        return entry->names[symbol];
    const Procedure *procedure = entry_procedure(entry, symbol);
    return procedure               ? procedure_name(procedure)
           : entry->things[symbol] ? name_of_referent(referent_of(entry, symbol))
                                   : "";
}

bool entry_includes_selected(const Entry *entry)
{
    for (SymbolId id = 0; id < entry->unit.symbol_count; id++) {
        if (entry->things
                ? method_of(entry, id) && method_matches(method_of(entry, id), options.explain_pattern)
                : entry->procedures[id] && entry->procedures[id]->is_selected)
            return true;
    }
    return false;
}

bool entry_is_worth_showing(const Entry *entry)
{
    return entry->unit.effort == EFFORT_FULL ? entry->is_final || entry->invalidation
                                             : entry->is_final && !procedure_is_optimized(entry->root);
}

// ---- Events ----

static bool is_shown(const Method *root)
{
    return ((options.explain_pattern || needs.all_remarks) &&
            method_matches(root, options.explain_pattern)) ||
           (options.asm_pattern && method_matches(root, options.asm_pattern)) ||
           (options.ir_pattern && method_matches(root, options.ir_pattern));
}

static void note_failure(const Method *root, const char *why)
{
    SCOPED_LOCK(&lock);
    journal_procedure(root)->failure = why;
}

static void note_code(const Code *code, const Unit *unit, bool is_from_cache)
{
    SCOPED_LOCK(&lock);
    if (unit->effort == EFFORT_QUICK && !is_shown(code->method)) {
        map_remove(&entries, (uintptr_t)code); // Other code may have had this address.
        return;
    }
    Entry *entry = add_entry(code, unit->is_lasting ? *unit : copy_unit(unit));
    entry->is_from_cache = is_from_cache;
    for (SymbolId id = 0; id < unit->symbol_count; id++)
        entry->things[id] = unit->symbols[id] == SYMBOL_OBJECT
                                ? thing_of_object(*(Ref *)low_address(code->symbols[id]))
                                : code->symbols[id];
}

static void credit(const Code *code, uint32_t position, float samples)
{
    Entry *entry = entry_of(code);
    if (!entry->samples_at)
        entry->samples_at = ARENA_ARRAY(&journal.arena, float, entry->unit.sites.position_count);
    entry->samples_at[position] += samples;
    entry->samples += samples;
    entry->root->samples += samples;
    journal.samples[code->effort] += samples;
}

// A sample is taken at the first poll after it is due. One at the start of a method tells as much of the
// caller.
static void note_sample(uintptr_t *return_address)
{
    SCOPED_LOCK(&lock);
    const Code *code = code_containing(*return_address);
    uint32_t index = code_site(code, *return_address).position;
    Position position = code->sites.positions[index];
    bool is_at_start =
        position.caller == POSITION_NONE && (position.bci == 0 || position.bci == BCI_METHOD_ENTRY);
    uintptr_t call = *code_caller(code, return_address);
    const Code *caller = is_at_start ? code_containing(call) : NULL;
    credit(code, index, caller ? 0.5f : 1);
    if (caller)
        credit(caller, code_site(caller, call).position, 0.5f);
}

// The object whose class the frame's instruction depends on, or null.
static Ref tested_object(const Frame *frame)
{
    const uint8_t *code = frame->method->info->code;
    uint32_t bci = frame_bci(frame), depth = 1;
    if (code[bci] == BC_INVOKEVIRTUAL || code[bci] == BC_INVOKEINTERFACE) {
        PoolMember callee = pool_member(&method_file(frame->method)->pool, bytecode_pool_index(code, bci));
        depth += descriptor_signature(callee.descriptor)->parameter_slots;
    } else if (code[bci] == BC_AASTORE) {
        depth = 3;
    } else if (code[bci] != BC_CHECKCAST && code[bci] != BC_INSTANCEOF) {
        return 0;
    }
    return frame->top - frame_operands(frame) >= depth ? (frame->top - depth)->ref : 0;
}

static void note_trap(const Thread *thread, const Code *code, uint32_t position, TrapReason reason)
{
    SCOPED_LOCK(&lock);
    Entry *entry = entry_of(code);
    VECTOR_EACH (trap, entry->traps) {
        if (trap->position == position && trap->reason == reason) {
            trap->count++;
            return;
        }
    }
    Ref object = reason == TRAP_TYPE_GUESS ? tested_object(thread->frame) : 0;
    const char *culprit = object ? name_of_referent((Referent){object_class(object), NULL, ""}) : NULL;
    VECTOR_PUSH(&journal.arena, entry->traps, (Trap){position, reason, 1, culprit});
}

static void note_invalidation(const Code *code, const Class *newcomer, const Class *type,
                              const Method *method)
{
    SCOPED_LOCK(&lock);
    Entry *entry = entry_of(code);
    entry->assumed = name_of_referent((Referent){type, method, ""});
    entry->invalidation =
        !newcomer ? arena_format(&journal.arena, "an agent redefined %s", entry->assumed)
                  : arena_format(&journal.arena, "%s was loaded, and %s %s",
                                 name_of_referent((Referent){newcomer, NULL, ""}),
                                 method ? "overrides" : "is a second implementation of", entry->assumed);
}

// ---- Unloading ----

static bool is_dead(const Class *class)
{
    return class && class->space->roots.dead;
}

static bool names_dead_class(const Entry *entry)
{
    for (SymbolId id = 0; entry->things && id < entry->unit.symbol_count; id++) {
        Referent referent = referent_of(entry, id);
        if (is_dead(referent.class) || (referent.method && is_dead(referent.method->holder)))
            return true;
    }
    return false;
}

static const ClassFile *copy_class_file(const ClassFile *file, Map *copies)
{
    ClassFile *copy = map_get(copies, (uintptr_t)file);
    if (!copy) {
        Bytes bytes = {arena_copy(&journal.arena, file->bytes.data, file->bytes.length), file->bytes.length};
        ParseOptions how = {.newest_version = file->major_version, .preview = true, .trusted = true};
        copy = classfile_parse(&journal.arena, bytes, &how, &(ClassError){0});
        CHECK(copy);
        map_put(copies, (uintptr_t)file, copy);
    }
    return copy;
}

static void name_symbols(Entry *entry)
{
    entry->names = ARENA_ARRAY(&journal.arena, const char *, entry->unit.symbol_count);
    entry->procedures = ARENA_ARRAY(&journal.arena, Procedure *, entry->unit.symbol_count);
    for (SymbolId id = 0; id < entry->unit.symbol_count; id++) {
        entry->names[id] = entry_name(entry, id);
        entry->procedures[id] = entry_procedure(entry, id);
    }
    entry->things = NULL;
}

static void keep_what_unloads(void)
{
    VECTOR_EACH (entry, journal.entries) {
        if (!names_dead_class(*entry))
            continue;
        if ((*entry)->unit.is_lasting) // Its bytes may lie in the space of its root.
            (*entry)->unit = copy_unit(&(*entry)->unit);
        name_symbols(*entry);
    }
    Map copies = {0};
    VECTOR_EACH (item, journal.procedures) {
        Procedure *procedure = *item;
        if (!procedure->method || !is_dead(procedure->method->holder))
            continue;
        procedure_name(procedure);
        map_remove(&procedures, (uintptr_t)procedure->method);
        const ClassFile *copy = copy_class_file(procedure->file, &copies);
        procedure->info = copy->methods + (procedure->info - procedure->file->methods);
        procedure->file = copy;
        procedure->method = NULL;
    }
    map_free(&copies);
}

// ---- Start and finish ----

const char *source_file_of_command(void)
{
    const char *launcher = strstr(options_property("sun.java.command"), "com.sun.tools.javac.launcher.");
    const char *space = launcher ? strchr(launcher, ' ') : NULL;
    return space ? space + 1 : NULL;
}

void journal_start(JournalNeeds wanted)
{
    static const Observer events = {is_shown,  note_failure,      note_code,        note_sample,
                                    note_trap, note_invalidation, keep_what_unloads};
    const char *command = options_property("sun.java.command");
    is_tool_of_jdk = text_after(command, "jdk.") && !source_file_of_command();
    needs = wanted;

    char *memory = os_reserve(FIRST_MEMORY + OS_HUGE_PAGE_SIZE);
    if (memory) {
        memory = (char *)align_up((uintptr_t)memory, OS_HUGE_PAGE_SIZE);
        os_prefer_huge_pages(memory, FIRST_MEMORY);
        journal.arena = untouched = (Arena){.next = memory, .end = memory + FIRST_MEMORY};
        prefault_ahead();
    }
    observer = &events;
}

static bool is_superseded(const Entry *entry)
{
    bool is_newer = true;
    for (const Entry *other = entry->root->entries; other; other = other->older) {
        is_newer &= other != entry;
        if (other->unit.entry_bci == entry->unit.entry_bci &&
            other->unit.effort + is_newer > entry->unit.effort)
            return true;
    }
    return false;
}

void journal_finish(void)
{
    VECTOR_EACH (entry, journal.entries)
        (*entry)->is_final = !is_superseded(*entry);
}
