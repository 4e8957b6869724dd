// Code is retired when nothing is to enter it again, and freed by the first collection that finds
// no frame of it. If an assumption fails it is also invalidated: a call of the runtime is written
// over each of its return addresses, so every frame deoptimizes before it runs another instruction.

#include "jit/install.h"

#include "base/options.h"
#include "base/scoped_lock.h"
#include "compiler/query.h"
#include "interpreter/interpreter.h"
#include "jit/bind.h"
#include "jit/observer.h"
#include "jit/saved.h"
#include "jit/stats.h"
#include "jit/stubs.h"
#include "runtime/dispatch.h"
#include "runtime/edition.h"
#include "runtime/loader.h"
#include "runtime/stubs.h"
#include "runtime/thread.h"

pthread_mutex_t jit_lock = PTHREAD_MUTEX_INITIALIZER;

static Code *retired;

MethodRecord *method_record(Method *method)
{
    if (!method->jit)
        method->jit = space_allocate(method->holder->space, sizeof(MethodRecord));
    return method->jit;
}

Code *installed_code(const MethodRecord *record, uint32_t entry_bci)
{
    Code *code = entry_bci == BCI_METHOD_ENTRY ? record->code : record->loops;
    while (code && code->entry_bci != entry_bci)
        code = code->next;
    return code;
}

// ---- Links ----

static void add_link(Code *code, LowPointer *list, const uint8_t *call)
{
    Link *link = &code->links[code->link_count++];
    *link = (Link){*list, low_pointer(list), low_pointer(code), low_pointer(call)};
    if (link->next)
        ((Link *)low_address(link->next))->previous = low_pointer(&link->next);
    *list = low_pointer(link);
}

static void remove_links(Code *code)
{
    for (const Link *link = code->links; link < code->links + code->link_count; link++) {
        *(LowPointer *)low_address(link->previous) = link->next;
        if (link->next)
            ((Link *)low_address(link->next))->previous = link->previous;
    }
    if (code->link_count)
        low_free(code->links, code->link_count * sizeof(Link));
    code->link_count = 0;
}

// Tables and handles lead to the original.
static void set_entry(Method *method, uintptr_t entry)
{
    method_original(method)->abi.entry = method->abi.entry = entry;
}

static void aim_calls(Method *method, uintptr_t entry)
{
    if (UNLIKELY(method->is_replaced))
        return;
    set_entry(method, entry);
    method->calls_left = 0;
    for (const Link *link = method->jit ? low_address(method->jit->callers) : NULL; link;
         link = low_address(link->next))
        patch_call_target(low_address(link->call), entry);
}

static void set_code(Method *method, Code *code, bool is_diverted)
{
    MethodRecord *record = method->jit;
    record->code = code;
    record->is_diverted = is_diverted;
    aim_calls(method, code && !is_diverted ? (uintptr_t)code->start : stub_interpreter_entry);
}

void install_native_stub(Method *method, uintptr_t entry)
{
    SCOPED_LOCK(&jit_lock);
    if (!method->is_replacement) // The stub must be given the method itself, and would get the original.
        aim_calls(method, entry);
}

void divert_to_interpreter(Method *method, bool is_diverted)
{
    SCOPED_LOCK(&jit_lock);
    set_code(method, method->jit->code, is_diverted);
}

// ---- The end of code ----

static void retire(Code *code)
{
    if (code->is_retired)
        return;
    MethodRecord *record = code->method->jit;
    if (record->code == code)
        set_code(code->method, NULL, record->is_diverted);
    for (Code **loop = &record->loops; *loop; loop = &(*loop)->next) {
        if (*loop == code) {
            *loop = code->next;
            break;
        }
    }
    code->is_retired = true;
    code->next = retired;
    retired = code;
}

static void invalidate(Code *code)
{
    retire(code);
    remove_links(code);
    code->is_invalidated = true;
    for (uint32_t i = 0; i < code->sites.site_count; i++) {
        Site site;
        site_at(&code->sites, i, &site);
        if (site.kind == SITE_CALL || site.kind == SITE_ROUTINE)
            patch_in_call(code->start + code->sites.index[i].key, routine_entries[ROUTINE_INVALIDATED]);
    }
    patch_synchronize();
    jit_stats.invalidations++;
}

void invalidate_code(Thread *thread, Code *code)
{
    world_stop(thread);
    invalidate(code);
    world_resume(thread);
}

static void invalidate_all(Thread *thread, const Class *newcomer, const Class *type, const Method *method)
{
    const LowPointer *dependents = method ? &method->jit->dependents : &type->heirs.dependents;
    pthread_mutex_lock(&jit_lock);
    bool has_dependents = *dependents != 0;
    pthread_mutex_unlock(&jit_lock);
    if (!has_dependents)
        return;
    world_stop(thread);
    while (*dependents) {
        Code *code = low_address(((Link *)low_address(*dependents))->code);
        if (observer)
            observer->invalidated(code, newcomer, type, method);
        invalidate(code);
    }
    world_resume(thread);
}

void invalidate_dependents(Thread *thread, Method *method, const Class *newcomer)
{
    invalidate_all(thread, newcomer, method->holder, method);
}

void invalidate_dependents_of_type(Thread *thread, Class *type, const Class *newcomer)
{
    invalidate_all(thread, newcomer, type, NULL);
}

static void invalidate_if_it_names(Code *code, const void *replaced)
{
    for (SymbolId id = 0; id < code->symbol_count && !code->is_invalidated; id++) {
        const Method *method = map_get(replaced, code->symbols[id]);
        if (!method)
            continue;
        if (observer)
            observer->invalidated(code, NULL, method->holder, method);
        invalidate(code);
        saved_reconsider(code->method);
    }
}

// Redefinitions are rare, so they search all code, and no unit keeps a list for them.
void invalidate_replaced(const Map *methods)
{
    code_for_each(invalidate_if_it_names, methods);
    MAP_EACH (entry, *methods) {
        Method *method = entry->value;
        set_entry(method, stub_interpreter_entry);
        interpreter_note_replaced(method);
    }
}

static void invalidate_if_it_uses(Code *code, const void *class)
{
    for (SymbolId id = 0; id < code->symbol_count && !code->is_invalidated; id++) {
        if (code->symbols[id] == low_pointer(class)) {
            invalidate(code);
            saved_reconsider(code->method);
        }
    }
}

void invalidate_users_of_class(const Class *class)
{
    code_for_each(invalidate_if_it_uses, class);
}

void reclaim_code(void)
{
    code_find_orphans(retire);
    if (retired)
        patch_synchronize(); // A thread may have fetched a call of it before that was patched.
    for (Code **list = &retired; *list;) {
        Code *code = *list;
        if (code->active_in == code_epoch) {
            list = &code->next;
            continue;
        }
        *list = code->next;
        remove_links(code);
        void *tables = code->symbols;
        code_free(code);
        free(tables);
    }
}

// ---- Installing ----

static void *append(char **cursor, const void *data, size_t size)
{
    void *start = *cursor;
    if (data)
        memcpy(start, data, size);
    *cursor += size;
    return start;
}

// One block, which starts at `symbols`, holds all that the code keeps of its unit.
static void copy_tables(Code *code, const Unit *unit, uint32_t root_count)
{
    SiteTables sites = unit->sites;
    size_t index_size = sites.site_count * sizeof *sites.index;
    size_t positions_size = sites.position_count * sizeof *sites.positions;
    size_t size = (unit->symbol_count + root_count) * sizeof(LowPointer) +
                  (unit->is_lasting ? 0 : index_size + positions_size + sites.data_size);
    char *cursor = must_reallocate(NULL, size);
    code->symbols = append(&cursor, NULL, unit->symbol_count * sizeof(LowPointer));
    code->roots = append(&cursor, NULL, root_count * sizeof(LowPointer));
    if (!unit->is_lasting) {
        sites.index = append(&cursor, sites.index, index_size);
        sites.positions = append(&cursor, sites.positions, positions_size);
        sites.data = append(&cursor, sites.data, sites.data_size);
    }
    code->sites = sites;
    code->symbol_count = unit->symbol_count;
    jit_stats.table_bytes += size;
}

// The object whose death means that the symbol is gone, or null if it cannot go.
static Ref life_of(SymbolKind kind, void *bound)
{
    if (kind == SYMBOL_OBJECT)
        return *(Handle)bound;
    const Class *class = symbol_owner(kind, bound);
    return class->space->roots.permanent ? 0 : class_mirror(class);
}

static void bind_symbols(Code *code, const Unit *unit, void **bound)
{
    uint32_t root_count = 0;
    for (SymbolId id = 0; id < unit->symbol_count; id++)
        root_count += life_of(unit->symbols[id], bound[id]) != 0;
    copy_tables(code, unit, root_count);
    for (SymbolId id = 0; id < unit->symbol_count; id++) {
        Ref life = life_of(unit->symbols[id], bound[id]);
        LowPointer root = life ? code_add_root(code, life) : 0;
        code->symbols[id] = unit->symbols[id] == SYMBOL_OBJECT ? root : low_pointer(bound[id]);
        code->checks_scopes |= unit->symbols[id] == SYMBOL_METHOD &&
                               ((Method *)bound[id])->holder == known_classes[CLASS_ScopedMemoryAccess];
    }
}

static uintptr_t relocation_value(Code *code, const Relocation *relocation)
{
    uint8_t *field = code->start + relocation->offset;
    switch (relocation->kind) {
    case RELOCATE_CALL: {
        Method *callee = low_address(code->symbols[relocation->target]);
        add_link(code, &method_record(callee)->callers, field);
        return callee->abi.entry;
    }
    case RELOCATE_ROUTINE: return routine_entries[relocation->target];
    case RELOCATE_CARDS: return LOW_CARDS_START;
    case RELOCATE_SELF: return (uintptr_t)code->start;
    default: return code->symbols[relocation->target];
    }
}

static bool is_revocable(const Fact *fact)
{
    return fact->question == ASK_NOT_OVERRIDDEN || fact->question == ASK_IS_SOLE_HEIR ||
           fact->question == ASK_HAS_NO_HEIR;
}

static LowPointer *dependents_of(const Fact *revocable, void *subject)
{
    return revocable->question == ASK_NOT_OVERRIDDEN ? &method_record(method_original(subject))->dependents
                                                     : &((Class *)subject)->heirs.dependents;
}

// A class definition revokes the fact and then looks whether it is watched; this watches it and then looks
// whether it is revoked. So one of the two sees the other, and a definition then waits for the lock.
static bool watch(const Fact *revocable, void *subject)
{
    if (revocable->question == ASK_NOT_OVERRIDDEN) {
        Method *method = method_original(subject);
        method_record(method);
        return !method->overridden;
    }
    Heirs *heirs = &((Class *)subject)->heirs;
    heirs->is_watched = true;
    return !heirs->are_many && (revocable->question == ASK_IS_SOLE_HEIR || !heirs->first);
}

static void link_code(Code *code, const Unit *unit)
{
    size_t link_count = 0;
    for (uint32_t i = 0; i < unit->relocation_count; i++)
        link_count += unit->relocations[i].kind == RELOCATE_CALL;
    for (uint32_t i = 0; i < unit->fact_count; i++)
        link_count += is_revocable(&unit->facts[i]);
    code->links = link_count ? low_allocate(link_count * sizeof(Link)) : NULL;

    for (const Relocation *at = unit->relocations; at < unit->relocations + unit->relocation_count; at++)
        patch_relocate(code->start + at->offset, at->kind, relocation_value(code, at));
    patch_flush(code->start, code->size);
    patch_synchronize();
    for (const Fact *fact = unit->facts; fact < unit->facts + unit->fact_count; fact++)
        if (is_revocable(fact))
            add_link(code, dependents_of(fact, low_address(code->symbols[fact->subject])), NULL);
}

static bool assumptions_hold(const Unit *unit, void **bound)
{
    for (const Fact *fact = unit->facts; fact < unit->facts + unit->fact_count; fact++)
        if (is_revocable(fact) && !watch(fact, bound[fact->subject]))
            return false;
    return true;
}

static void publish(Code *code)
{
    MethodRecord *record = method_record(code->method);
    Code *old = installed_code(record, code->entry_bci);
    if (code->entry_bci == BCI_METHOD_ENTRY) {
        set_code(code->method, code, record->is_diverted);
    } else {
        code->next = record->loops;
        record->loops = code;
    }
    if (old) {
        code->generation = saved_is_from_cache(code->version) ? 0 : next_generation(old, code->effort);
        retire(old);
    }
}

InstallResult install_unit(const Unit *unit, void **bound, struct Version *version)
{
    SCOPED_LOCK(&jit_lock);
    Method *method = bound[SYMBOL_ROOT];
    const Code *old = installed_code(method_record(method), unit->entry_bci);
    if ((old && old->effort > unit->effort) || (method->is_replaced && unit->entry_bci == BCI_METHOD_ENTRY))
        return INSTALL_IS_NEEDLESS;
    if (!assumptions_hold(unit, bound))
        return INSTALL_IS_STALE;
    Code *code = code_allocate(unit->code.length);
    if (!code)
        return INSTALL_HAS_NO_ROOM;
    code->method = method;
    code->frame_size = unit->frame_size;
    code->entry_bci = unit->entry_bci;
    code->effort = unit->effort;
    code->lacks_constants = unit->lacks_constants;
    code->version = version;
    memcpy(code->start, unit->code.data, code->size);
    bind_symbols(code, unit, bound);
    link_code(code, unit);
    if (observer)
        observer->installed(code, unit, saved_is_from_cache(version));
    publish(code);
    if (options.perf_map)
        perf_map_add(code);
    return INSTALLED;
}
