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

// Agents often switch between a few forms of a class, which then take no more memory.
static const Edition *find_edition(const Class *class, Bytes bytes)
{
    const Edition *edition = class->revisions->newest;
    while (edition && !is_same(edition->file->bytes, bytes))
        edition = edition->older;
    return edition;
}

bool redefinition_parse(Thread *thread, Redefinition *redefinition, Bytes bytes, Bytes base)
{
    Class *class = redefinition->class;
    Bytes old_base = class_base_bytes(class);
    redefinition->base = base.data && is_same(base, old_base) ? old_base : keep(class->space, base);
    if ((redefinition->edition = find_edition(class, bytes)))
        return true;

    ParseOptions how = class_parse_options(class->name, false, class->loader->is_privileged);
    const ClassFile *file = class_parse_into(thread, class->space, bytes, false, &how);
    if (!file)
        return false;
    classfile_digest(file);
    Edition *edition = space_allocate(class->space, sizeof *edition);
    *edition = (Edition){class, file, space_allocate(class->space, file->pool.count * sizeof(LowPointer)),
                         class->revisions->newest};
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
           code_is_equal(files, method->info, info) && source_is_equal(files, method->info, info);
}

static Method *new_replacement(Method *original, const Edition *edition, const MethodInfo *info)
{
    Class *class = original->holder;
    Replacement *replacement = space_allocate(class->space, sizeof *replacement);
    Method *method = &replacement->method;
    method_init(method, info);
    method->holder = class;
    method->vtable_index = original->vtable_index;
    method->is_replacement = true;
    method->is_altered =
        original->is_altered || !code_is_equal((FilePair){class->file, edition->file}, original->info, info);
    if (!method->is_altered)
        method->kind = original->kind; // The VM may have its own body for it.

    Digest file = classfile_digest(edition->file);
    replacement->fingerprint = digest_add_number(digest_add(class->identity, &file, sizeof file),
                                                 (uint64_t)(info - edition->file->methods))
                                   .low;
    replacement->original = original;
    replacement->edition = edition;
    replacement->older = class->revisions->replacements;
    class->revisions->replacements = replacement;
    return method;
}

static Method *replacement_for(Method *original, const Edition *edition, const MethodInfo *info)
{
    for (Replacement *earlier = original->holder->revisions->replacements; earlier; earlier = earlier->older)
        if (earlier->method.info == info)
            return &earlier->method;
    return new_replacement(original, edition, info);
}

static void replace_methods(const Edition *edition, Map *replaced)
{
    Class *class = edition->class;
    Revisions *revisions = class->revisions;
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *original = &class->methods[i], *current = method_current(original);
        const MethodInfo *info = edition_method_info(edition, original);
        if (can_stay(current, edition->file, info))
            continue;
        if (!revisions->current)
            revisions->current = space_allocate(class->space, class->method_count * sizeof(Method *));
        revisions->current[i] = replacement_for(original, edition, info);
        revisions->current[i]->is_replaced = false;
        current->is_replaced = true;
        map_put(replaced, low_pointer(current), current);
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
