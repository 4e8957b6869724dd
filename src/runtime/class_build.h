// The steps by which a class is made and published, shared by the files that take them.
//
// A class starts as a draft on the C stack, because its virtual method table lies before it and
// has to be measured first. Nothing points to a draft.
#pragma once

#include "runtime/boot_path.h"
#include "runtime/loader.h"

// ---- release.c ----

#define NOT_KNOWN KNOWN_CLASS_COUNT

// Reads the JDK's version, and exits unless it is supported.
void release_init(void);
void release_bootstrap(Arena *arena);

KnownClass release_identify(const Name *class_name); // Of a class of the boot loader, or NOT_KNOWN.
void release_record_offsets(KnownClass known, const Class *class);

// A field that awaits its place.
typedef struct FieldRequest {
    uint32_t *offset;
    BasicType type;
} FieldRequest;

enum { MAX_HIDDEN_FIELDS = 8 };

// Returns the end of the requests that it wrote.
FieldRequest *release_request_hidden_fields(KnownClass known, FieldRequest *requests);

// ---- space.c ----

// A new space is permanent, so that it survives until something in the heap owns it. Whether a class can ever
// be unloaded is told by the `owner` of its layout.
void space_init(Space *space, Loader *loader);
void space_allow_unloading(Space *space);
void space_add_class(Class *class);

// ---- class.c ----

// Makes the fields and methods of a draft, and the tables that find them.
void class_make_members(Class *draft);
void method_init(Method *method, const MethodInfo *info); // Of a zeroed one.

// ---- class_layout.c ----

void class_lay_out_instances(Class *class, KnownClass known);

// Lays out the static fields too. Needs java.lang.Class.
bool class_make_mirror(Thread *thread, Class *class);

// ---- class_hierarchy.c ----

void hierarchy_bootstrap(void);

// Moves a draft into its space, behind its virtual method table. Throws if it overrides a final method.
Class *class_place(Thread *thread, const Class *draft);

// Tells the supertypes of their new heir, and the methods that it overrides. Doing so twice does no harm.
void class_join_hierarchy(Thread *thread, const Class *class);

// Fills the display and the table of supertypes. `parent` is the nearest supertype that is not
// among `others`, or NULL. A secondary type stays out of the display however shallow it is.
void class_set_supertypes(Class *class, const Class *parent, Class *const *others, uint32_t other_count,
                          bool is_secondary);

// Walks the superclasses for the methods that `method` overrides. Start with `previous` = `method`.
Method *method_next_overridden(const Method *method, const Method *previous);

// ---- class_initialize.c ----

// Before recursing into supertypes, as a program's hierarchy may be deeper than the stack.
bool class_check_stack(Thread *thread, const Class *class);

// ---- class_array.c ----

void arrays_bootstrap(Thread *thread);

// ---- class_define.c ----

ParseOptions class_parse_options(const Name *name, bool is_trusted, bool is_privileged);

typedef struct ParsedFile {
    const ClassFile *file; // NULL if parsing threw.
    Arena before;          // The space's arena without the file,
    const char *end;       // and its `next` with it. NULL if the file must stay.
} ParsedFile;

ParsedFile class_parse_into(Thread *thread, Space *space, Bytes bytes, const ParseOptions *how);

// The first makes a class that nobody can find yet; with a NULL thread, only if its supertypes are loaded.
// The second needs none of the file's bytes, and returns the class that holds the name.
Class *class_derive_from_boot_path(Thread *thread, const Name *name, BootFile file);
Class *class_publish_from_boot_path(Thread *thread, Class *class, BootFile file);

// ---- loader.c ----

void loader_bootstrap(void);

// Holds the lock of a loader that is not parallel-capable. Neither throws.
void loader_lock(Thread *thread, const Loader *loader);
void loader_unlock(Thread *thread, const Loader *loader);

// Makes `class` what its name means to `loader`, and returns it; or returns the class that was
// first. Throws if that violates a constraint. Sets known_classes[known] before others can find it.
Class *loader_record(Thread *thread, Loader *loader, Class *class, KnownClass known);
