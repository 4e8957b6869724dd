// Modules and packages, as far as access checks need them. Both live as long as their loader.
#pragma once

#include "runtime/class.h"

struct Module {
    const Name *name;     // NULL if unnamed.
    const Name *version;  // Or NULL, as is the location.
    const Name *location; // A URL.
    Loader *loader;
    Handle object; // Holds null in the boot loader's first two modules, until Java has made them.
    bool is_open;
    _Atomic bool reads_all_unnamed;
    _Atomic bool reads_agents; // An agent has changed one of its classes.
};

// A run-time package (JVMS 5.3): one object for each loader and name.
struct Package {
    const Name *name; // With slashes. Empty for the unnamed package.
    Module *module;
    const char *_Atomic boot_source; // Where the boot loader found a class of it, or NULL.
    _Atomic bool exported_to_all;
    _Atomic bool exported_to_unnamed;
};

// Only module_define and module_set_boot_unnamed reach a safepoint.

void modules_bootstrap(void);
Module *module_java_base(void);
Module *module_of(Ref module); // NULL if it is named but was never defined.

// Until java.base is defined, every package of the boot loader is taken to be in it.
bool modules_are_defined(void);

const Name *package_name_of(const Name *class_name);
Package *package_find(Loader *loader, const Name *name); // Or NULL.
Package *package_of(Loader *loader, const Name *name);   // A new one joins the unnamed module.

// Defines a named module with the name, version, location, loader and openness of `prototype`.
bool module_define(Thread *thread, Ref object, const Module *prototype, const Name **packages,
                   uint32_t count);
void module_set_boot_unnamed(Thread *thread, Ref object);

void module_add_reads(Module *from, Module *to);
void package_add_export(Package *package, Module *to);
bool module_reads(const Module *from, const Module *to);
bool package_is_exported(const Package *package, const Module *to);

// Forgets the reads and exports of dead loaders' modules. The world is stopped.
void modules_purge(void);

// For messages: "A is in module m of loader 'app'", and the same of two classes. The caller frees them.
char *class_describe_place(const Class *class, bool with_parent_loader);
char *class_describe_places(const Class *first, const Class *second);
