#include "runtime/identity.h"

#include "base/scoped_lock.h"
#include "runtime/loader.h"

#include <ctype.h>

// A program may define one class a million times. Only the newest of them can be found.
#define ALIKE_SEARCH_LIMIT 64

// A word with this many digits is taken for a time or a random number.
#define DIGITS_OF_FRESH_WORD 8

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

// Generators make a name unique with a word that is new in each run. Of no length if there is none.
static Bytes fresh_word(const Name *name)
{
    const char *slash = strrchr(name->text, '/');
    for (const char *word = slash ? slash + 1 : name->text, *end; *word; word = end + (*end != '\0')) {
        int digits = 0;
        for (end = word; isalnum((uint8_t)*end); end++)
            digits += isdigit((uint8_t)*end) != 0;
        if (digits >= DIGITS_OF_FRESH_WORD)
            return (Bytes){(const uint8_t *)word, (uint32_t)(end - word)};
    }
    return (Bytes){0};
}

static Digest add_member(Digest digest, const Name *name, const Name *descriptor)
{
    return digest_add_text(digest_add_text(digest, name->text), descriptor->text);
}

// The word still counts in the class's own members, as their names and types decide what they override.
static Digest digest_without_word(const ClassFile *file, Bytes word)
{
    Digest digest = {0};
    const uint8_t *done = file->bytes.data;
    for (uint32_t i = 1; i < file->pool.count; i++) {
        Bytes text = pool_tag(&file->pool, i) == CONSTANT_UTF8 ? pool_utf8(&file->pool, i) : (Bytes){0};
        if (text.length < word.length || !memmem(text.data, text.length, word.data, word.length))
            continue;
        digest = digest_add(digest, done, (size_t)(text.data - sizeof(uint16_t) - done));
        done = text.data + text.length;
        const uint8_t *at = text.data;
        for (const uint8_t *found; (found = memmem(at, (size_t)(done - at), word.data, word.length));
             at = found + word.length)
            digest = digest_add_number(digest_add(digest, at, (size_t)(found - at)), i);
        digest = digest_add(digest, at, (size_t)(done - at));
    }
    digest = digest_add(digest, done, file->bytes.length - (size_t)(done - file->bytes.data));
    for (const FieldInfo *field = file->fields; field < file->fields + file->field_count; field++)
        digest = add_member(digest, field->name, field->descriptor);
    for (const MethodInfo *method = file->methods; method < file->methods + file->method_count; method++)
        digest = add_member(digest, method->name, method->descriptor);
    return digest;
}

static Digest digest_of_file(const Class *class)
{
    if (has_serial_number(class))
        return digest_without_serial_number(class->file);
    Bytes word = class->loader->is_privileged ? (Bytes){0} : fresh_word(class->file->name);
    return word.length ? digest_without_word(class->file, word) : classfile_digest(class->file);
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
    Digest digest = digest_of_file(class);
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
