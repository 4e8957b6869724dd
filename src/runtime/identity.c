#include "runtime/identity.h"

#include "base/scoped_lock.h"
#include "runtime/loader.h"

#include <ctype.h>

// A program may define one class a million times. Only the newest of them can be found.
#define ALIKE_SEARCH_LIMIT 64

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map newest_alike; // By identity. The older ones follow by next_alike.

static uintptr_t map_key(uint64_t identity)
{
    return identity | 1;
}

// The JDK numbers these in the order in which a run comes to need them.
static bool has_serial_number(const Class *class)
{
    return class->is_hidden || class->is_accessor ||
           (class->super && class->super->name == NAME("java/lang/reflect/Proxy"));
}

static Digest digest_without_serial_number(const ClassFile *file)
{
    Bytes name = pool_utf8(&file->pool, read_u16(pool_entry(&file->pool, file->this_index)));
    const uint8_t *start = file->bytes.data, *name_end = name.data + name.length;
    while (name.length && isdigit(name.data[name.length - 1]))
        name.length--;
    Digest digest = digest_add((Digest){0}, start, (size_t)(name.data - sizeof(uint16_t) - start));
    digest = digest_add(digest, name.data, name.length);
    return digest_add(digest, name_end, file->bytes.length - (size_t)(name_end - start));
}

// Which methods a class overrides, and may access, depends on whose run-time package it shares.
static Digest add_superclass_packages(Digest digest, const Class *class)
{
    uint64_t depth = 0;
    for (const Class *super = class->super; super; super = super->super, depth++)
        if (super->package == class->package)
            digest = digest_add_number(digest, depth);
    return digest;
}

static Digest identity_of_file(const Class *class)
{
    Digest digest =
        has_serial_number(class) ? digest_without_serial_number(class->file) : classfile_digest(class->file);
    bool standing[] = {class->loader == loader_boot(), class->loader->is_privileged, class->is_hidden,
                       class->is_transformed};
    digest = digest_add(digest, standing, sizeof standing);
    if (class->super)
        digest = digest_add(digest, &class->super->identity, sizeof(Digest));
    for (uint32_t i = 0; i < class->interface_count; i++)
        digest = digest_add(digest, &class->interfaces[i]->identity, sizeof(Digest));
    return add_superclass_packages(digest, class);
}

void identity_compute(Class *draft)
{
    draft->identity = draft->file             ? identity_of_file(draft)
                      : class_is_array(draft) ? digest_add_text(class_element(draft)->identity, "[")
                                              : digest_add_number((Digest){0}, draft->type);
    draft->abi.hash = (uint32_t)draft->identity.high;
}

void identity_register(Class *class)
{
    SCOPED_LOCK(&lock);
    class->next_alike = map_get(&newest_alike, map_key(class->identity.low));
    map_put(&newest_alike, map_key(class->identity.low), class);
    const Class *other = class->next_alike;
    for (int left = ALIKE_SEARCH_LIMIT; other && left > 0 && !class->ordinal;
         left--, other = other->next_alike)
        if (other->loader == class->loader)
            class->ordinal = other->ordinal + 1;
}

Class *identity_find(ClassKey key, const Loader *near)
{
    SCOPED_LOCK(&lock);
    Class *found = NULL, *class = map_get(&newest_alike, map_key(key.identity));
    for (int left = ALIKE_SEARCH_LIMIT; class && left > 0; left--, class = class->next_alike) {
        if (class->ordinal != key.ordinal)
            continue;
        if (class->loader == near)
            return class;
        found = found ? found : class;
    }
    return found;
}

static bool is_dead(MapEntry entry)
{
    return ((const Class *)entry.value)->space->roots.dead;
}

void identities_forget_dead(void)
{
    SCOPED_LOCK(&lock);
    MAP_EACH (entry, newest_alike) {
        Class *newest = entry->value;
        for (Class **link = &newest; *link;) {
            if ((*link)->space->roots.dead)
                *link = (*link)->next_alike;
            else
                link = &(*link)->next_alike;
        }
        if (newest)
            entry->value = newest;
    }
    map_remove_if(&newest_alike, is_dead);
}
