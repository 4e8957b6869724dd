// Classes, their fields and their methods.
#pragma once

#include "runtime/release.h"

struct Field {
    Class *holder;
    const FieldInfo *info;
    uint32_t offset; // In an instance, or in the holder's mirror if static.
    BasicType type;
};

typedef enum __attribute__((packed)) {
    METHOD_BYTECODE,
    METHOD_NATIVE,
    METHOD_ABSTRACT,
    // The primitives of method handles. There is one such method for each erased descriptor.
    METHOD_INVOKE_BASIC,
    METHOD_LINK_TO_STATIC,
    METHOD_LINK_TO_SPECIAL,
    METHOD_LINK_TO_VIRTUAL,
    METHOD_LINK_TO_INTERFACE,
} MethodKind;

#define NO_VTABLE_INDEX (-1)

// A new method's entry is stub_interpreter_entry (runtime/stubs.h).
struct Method {
    MethodAbi abi;
    Class *holder;
    const MethodInfo *info;
    const Signature *signature;
    union {
        uint32_t *_Atomic cells; // The interpreter's form of the bytecode, a cell for each byte.
        void *_Atomic native;    // The bound function of a native method.
    };
    struct MethodRecord *_Atomic jit; // What the JIT keeps about it, or NULL.
    int32_t heat;                     // Grows with calls and loop trips in the interpreter.
    int32_t vtable_index;   // None if it overrides nothing and nothing can override it, or in an interface.
    uint8_t argument_slots; // The receiver included.
    MethodKind kind;
    bool is_builtin;         // `native` is a function of the VM and not of JNI.
    _Atomic bool overridden; // Some loaded class overrides it. Not kept for methods of interfaces.
    uint16_t max_locals;     // At least argument_slots.
    uint16_t max_stack;
};

// Arrays and primitives (void too) are classes as well, with no file.
struct Class {
    ClassAbi abi;
    const Name *name; // Internal form. A hidden class's ends in "+0x...", a primitive's is its keyword.
    const ClassFile *file;
    Class *super; // Object for interfaces and arrays.
    Class **interfaces;
    Loader *loader;
    Space *space;
    Package *package;
    Field *fields; // In the file's order, as are the methods.
    Method *methods;
    _Atomic LowPointer *resolved; // By pool index; see runtime/resolve.h.
    Class *next_in_space;
    uint32_t vtable_length;
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t method_count;
    uint16_t access;
    BasicType type; // TYPE_REF unless it is primitive.
    bool is_hidden;
};

static inline Class *object_class(Ref object)
{
    return (Class *)object_layout(object);
}

static inline Ref class_mirror(const Class *class)
{
    return *(Ref *)low_address(class->abi.mirror);
}

static inline Class *mirror_class(Ref mirror)
{
    return low_address(GET(LowPointer, mirror, Class, vm_class));
}

static inline Class *class_element(const Class *class)
{
    return low_address(class->abi.element);
}

static inline bool class_is_array(const Class *class)
{
    return class->abi.element != 0;
}

static inline bool class_is_interface(const Class *class)
{
    return class->access & ACC_INTERFACE;
}

static inline bool class_is_subtype(const Class *sub, const Class *super)
{
    return abi_is_subtype(&sub->abi, &super->abi);
}

static inline bool class_is_initialized(const Class *class)
{
    return atomic_load_explicit(&class->abi.state, memory_order_acquire) == CLASS_INITIALIZED;
}

// False for null, and for a class that is not loaded.
static inline bool object_is(Ref object, KnownClass known)
{
    const Class *class = known_classes[known];
    return object && class && class_is_subtype(object_class(object), class);
}

static inline bool method_is(const Method *method, unsigned access)
{
    return method->info->access & access;
}

static inline bool field_is(const Field *field, unsigned access)
{
    return field->info->access & access;
}

// Loads the classes that mirrors need, and makes the primitive classes and their arrays.
// Needs the heap and an attached thread; runs no Java.
void classes_bootstrap(Thread *thread);

Class *class_primitive(BasicType type);
Class *class_primitive_array(BasicType type);
Class *class_array_of(Thread *thread, Class *element);

bool class_verify(Thread *thread, Class *class); // A step of class_link.
bool class_link(Thread *thread, Class *class);

// Links too. Also returns true while this very thread is initializing the class (JVMS 5.5).
bool class_initialize(Thread *thread, Class *class);

// These find nothing by NULL and never throw. The lookups search supertypes as JVMS 5.4.3 does.
Field *class_declared_field(const Class *class, const Name *name, const Name *descriptor);
Method *class_declared_method(const Class *class, const Name *name, const Name *descriptor);
Field *class_lookup_field(const Class *class, const Name *name, const Name *descriptor);
Method *class_lookup_method(const Class *class, const Name *name, const Name *descriptor);

Class *class_nest_host(Thread *thread, Class *class);

// As Class.getName gives it, and as HotSpot's messages show a method. The caller frees them.
char *class_external_name(const Class *class);
char *method_external_name(const Method *method); // void a.B.run(int)

// Throws ClassCastException with HotSpot's message.
void throw_class_cast(Thread *thread, const Class *actual, const Class *wanted);
