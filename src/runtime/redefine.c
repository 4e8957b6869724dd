// Agents hand back whole files in which few methods differ. Only those are replaced. The others stay in the
// edition that they have, with their profiles, their code and their places in the cache.

#include "runtime/redefine.h"

#include "base/os.h"
#include "base/scoped_lock.h"
#include "classfile/compare.h"
#include "runtime/class_build.h"
#include "runtime/hooks.h"
#include "runtime/thread.h"

#include <limits.h>
#include <unistd.h>

void transformed_free(Transformed *transformed)
{
    free((void *)transformed->bytes.data);
    free((void *)transformed->base.data);
}

static bool is_same(Bytes first, Bytes second)
{
    return first.length == second.length && memcmp(first.data, second.data, first.length) == 0;
}

static Bytes keep(Space *space, Bytes bytes)
{
    SCOPED_LOCK(&space->lock);
    return (Bytes){bytes.data ? arena_copy(&space->arena, bytes.data, bytes.length) : NULL, bytes.length};
}

// An intrinsic must not stand in for code that an agent has changed.
static void mark_altered_methods(Class *class, Bytes untransformed)
{
    Arena arena = {0};
    ClassError error = {0};
    ParseOptions how = class_parse_options(class->name, false, true);
    const ClassFile *own = classfile_parse(&arena, untransformed, &how, &error);
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = &class->methods[i];
        const MethodInfo *before = own ? classfile_find_method(own, method->info, i) : NULL;
        method->is_altered = !before || !code_is_equal((FilePair){own, class->file}, before, method->info);
    }
    free(error.message);
    arena_free(&arena);
}

void class_note_transformed(Class *class, Bytes untransformed, Bytes base)
{
    class_revisions(class)->base = keep(class->space, base);
    if (class->loader == loader_boot() && class->package->module->name)
        mark_altered_methods(class, untransformed);
}

// ---- Preparing ----

// Returns false, after waiting, if another thread has the class.
static bool try_claim(Thread *thread, Redefinition *list, size_t index)
{
    _Atomic uint32_t *redefiner = &class_revisions(list[index].class)->redefiner;
    uint32_t self = (uint32_t)gettid(), owner = 0;
    list[index].has_claim = atomic_compare_exchange_strong(redefiner, &owner, self);
    if (list[index].has_claim || owner == self)
        return true;
    redefinitions_release(list, index); // So that threads that claim in different orders cannot deadlock.
    thread_enter_safe(thread);
    os_futex_wait(redefiner, owner, OS_NO_DEADLINE);
    thread_leave_safe(thread);
    return false;
}

void redefinitions_claim(Thread *thread, Redefinition *list, size_t count)
{
    for (size_t i = 0; i < count;)
        i = try_claim(thread, list, i) ? i + 1 : 0;
}

void redefinitions_release(Redefinition *list, size_t count)
{
    for (Redefinition *each = list; each < list + count; each++) {
        if (each->has_claim) {
            each->has_claim = false;
            each->class->revisions->redefiner = 0;
            os_futex_wake(&each->class->revisions->redefiner, INT_MAX);
        }
    }
}

Bytes class_base_bytes(const Class *class)
{
    const Revisions *revisions = class->revisions;
    return revisions && revisions->base.data ? revisions->base : class_latest(class)->file->bytes;
}

// These give the same for the same site, whenever they are asked.
static bool is_pure_bootstrap(const ConstantPool *pool, const uint8_t *entry)
{
    const uint8_t *handle = pool_entry(pool, read_u16(entry));
    const Name *class = pool_class_name(pool, pool_member(pool, read_u16(handle + 1)).owner);
    return class == NAME("java/lang/invoke/LambdaMetafactory") ||
           class == NAME("java/lang/invoke/StringConcatFactory") ||
           name_has_prefix(class, "java/lang/runtime/");
}

// A redefined class resolves everything anew. Only if that could have no other result is its work kept.
static bool would_resolve_alike(const Edition *edition)
{
    const ClassFile *file = edition->file;
    for (uint32_t i = 0; i < file->bootstrap_method_count; i++)
        if (!is_pure_bootstrap(&file->pool, file->bootstrap_methods[i]))
            return false;
    return !edition->has_failures;
}

// Agents often switch between a few forms of a class, which then take no more memory.
static const Edition *find_edition(const Class *class, Bytes bytes)
{
    const Edition *edition = class->revisions->newest;
    while (edition && !is_same(edition->file->bytes, bytes))
        edition = low_address(edition->older);
    return edition && would_resolve_alike(edition) ? edition : NULL;
}

bool redefinition_parse(Thread *thread, Redefinition *redefinition, Bytes bytes, Bytes base)
{
    Class *class = redefinition->class;
    Bytes old_base = class_base_bytes(class);
    redefinition->base = base.data && is_same(base, old_base) ? old_base : keep(class->space, base);
    if ((redefinition->edition = find_edition(class, bytes)))
        return true;

    ParseOptions how = class_parse_options(class->name, false, class->loader->is_privileged);
    const ClassFile *file = class_parse_into(thread, class->space, bytes, &how).file;
    if (!file)
        return false;
    classfile_digest(file);
    Edition *edition = space_allocate(class->space, sizeof *edition);
    *edition = (Edition){class, file, file->pool.meanings, low_pointer(class->revisions->newest), false};
    redefinition->edition = class->revisions->newest = edition;
    return true;
}

// ---- Committing ----

static bool can_stay(const Method *method, const ClassFile *file, const MethodInfo *info)
{
    FilePair files = {method_file(method), file};
    if (!method->info->code || !info->code)
        return !method->info->code && !info->code;
    return files.old->major_version == file->major_version && method->info->hints == info->hints &&
           code_is_equal(files, method->info, info) && source_is_equal(files, method->info, info) &&
           would_resolve_alike(method_edition(method));
}

// Without an original it is an added method, in the next slot.
static Replacement *new_replacement(Method *original, const Edition *edition, const MethodInfo *info)
{
    Class *class = edition->class;
    Digest file = classfile_digest(edition->file);
    Digest digest = digest_add(class->identity, &file, sizeof file);
    Replacement *replacement = ARENA_NEW(&class->space->arena, Replacement);
    Method *method = &replacement->method;
    *replacement = (Replacement){
        .original = original ? original : method,
        .edition = edition,
        .fingerprint = digest_add_number(digest, (uint64_t)(info - edition->file->methods)).low,
        .slot = original ? method_slot(original) : class_slot_count(class),
    };
    method_init(method, info);
    method->holder = class;
    method->is_replacement = true;
    method->is_altered =
        !original || original->is_altered ||
        !code_is_equal((FilePair){method_file(original), edition->file}, original->info, info);
    if (original)
        method->vtable_index = original->vtable_index;
    if (!method->is_altered)
        method->kind = original->kind; // The VM may have its own body for it.
    return replacement;
}

// An earlier one comes back if there is one, unless it is an original: that stays replaced, to pass calls on.
static Method *replacement_for(Method *original, const Edition *edition, const MethodInfo *info)
{
    Map *made = &edition->class->revisions->replacements;
    Method *method = map_get(made, (uintptr_t)info);
    if (method && method != original && method_original(method) == original)
        return method;
    if (method) // Only to keep it in the map.
        map_put(made, (uintptr_t)method, method);
    method = &new_replacement(original, edition, info)->method;
    map_put(made, (uintptr_t)info, method);
    return method;
}

static void replace(Method *current, Method *next, Map *replaced)
{
    Class *class = current->holder;
    MethodList *slots = &class->revisions->current;
    while (slots->count < class_slot_count(class))
        VECTOR_PUSH(&class->space->arena, *slots, NULL);
    slots->items[method_slot(current)] = next;
    next->is_replaced = false;
    current->is_replaced = true;
    map_put(replaced, low_pointer(current), current);
}

static void delete_method(Method *original, Map *replaced)
{
    Replacement *mark = new_replacement(original, method_edition(original), original->info);
    mark->is_deleted = true;
    mark->method.kind = METHOD_ABSTRACT;
    replace(method_current(original), &mark->method, replaced);
}

static bool takes_same_arguments(const Method *method, const MethodInfo *info)
{
    return !((method->info->access ^ info->access) & ACC_STATIC);
}

// A method that was deleted and comes back takes its old slot, so that its old callers find it.
static Method *original_of(const Class *class, const MethodInfo *info)
{
    Method *found = class_declared_method(class, info->name, info->descriptor);
    for (uint32_t slot = 0; !found && slot < class_slot_count(class); slot++) {
        Method *other = class_method_in_slot(class, slot);
        if (other->info->name == info->name && other->info->descriptor == info->descriptor &&
            takes_same_arguments(other, info))
            found = other;
    }
    return found;
}

static void replace_methods(const Edition *edition, Map *replaced)
{
    Class *class = edition->class;
    Revisions *revisions = class->revisions;
    const ClassFile *file = edition->file;
    SCOPED_LOCK(&class->space->lock);
    for (uint32_t slot = 0; slot < class_slot_count(class); slot++) {
        Method *original = class_method_in_slot(class, slot);
        const MethodInfo *info = classfile_find_method(file, original->info, slot);
        if ((!info || !takes_same_arguments(original, info)) && !method_is_deleted(original)) {
            delete_method(original, replaced);
            revisions->has_other_methods = true;
        }
    }
    for (const MethodInfo *info = file->methods; info < file->methods + file->method_count; info++) {
        Method *original = original_of(class, info);
        if (!original) {
            VECTOR_PUSH(&class->space->arena, revisions->added, replacement_for(NULL, edition, info));
            revisions->has_other_methods = true;
        } else if (method_is_deleted(original) || !can_stay(method_current(original), file, info)) {
            replace(method_current(original), replacement_for(original, edition, info), replaced);
        }
    }
}

// The JDK then drops what it has cached for reflection, which includes inherited members.
static void count_redefinition(Class *class, void *redefined)
{
    const Class *ancestor = class;
    while (ancestor && !map_get(redefined, (uintptr_t)ancestor))
        ancestor = ancestor->super;
    if (ancestor && class->file)
        GET(int32_t, class_mirror(class), Class, classRedefinedCount)++;
}

void redefinitions_commit(Thread *thread, const Redefinition *list, size_t count)
{
    Map classes = {0}, methods = {0};
    world_stop(thread);
    for (const Redefinition *each = list; each < list + count; each++) {
        replace_methods(each->edition, &methods);
        each->class->revisions->latest = each->edition;
        each->class->revisions->base = each->base;
        map_put(&classes, (uintptr_t)each->class, each->class);
    }
    if (methods.count)
        hooks.methods_replaced(&methods);
    classes_for_each(count_redefinition, &classes);
    world_resume(thread);
    map_free(&classes);
    map_free(&methods);
}
