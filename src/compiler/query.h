// The compiler's only view of the running VM.
//
// It names things by symbol, and learns of them in three ways:
//   descriptions  follow from a class's bytes and those of its supertypes, so they need no record
//   questions     are binding: each answer that the code relies on becomes a Fact of the unit
//   heuristics    only choose between codes that are all correct
//
// A thing that is reached twice is one symbol. A question has no answer while what it asks about
// is unresolved, uninitialized or unknown; the code then assumes nothing, so that leaves no Fact.
// A number that is read from an object may also be withheld, to keep the program's data out of the cache.
#pragma once

#include "classfile/classfile.h"
#include "code/site.h"

typedef struct Oracle Oracle;

// ---- Descriptions ----

typedef struct ClassDescription {
    uint32_t instance_size; // 0 if `new` cannot make one.
    uint32_t depth, hash;   // As in ClassAbi.
    BasicType element_type; // TYPE_VOID unless it is an array.
    bool is_interface;
    bool is_primitive;
    bool is_hidden;
    bool is_leaf; // It can have no subtypes.
    bool has_finalizer;
    bool is_watched; // The collector or stack walks look for its instances, so they must be on the heap.
} ClassDescription;

// What a method runs. The last five are the primitives of method handles.
typedef enum __attribute__((packed)) {
    BODY_BYTECODE,
    BODY_NATIVE,
    BODY_ABSTRACT,
    BODY_INVOKE_BASIC,
    BODY_LINK_TO_STATIC,
    BODY_LINK_TO_SPECIAL,
    BODY_LINK_TO_VIRTUAL,
    BODY_LINK_TO_INTERFACE,
} Body;

typedef struct MethodDescription {
    const ClassFile *file;
    const MethodInfo *info;
    const Signature *signature;
    int32_t vtable_index; // Or negative.
    Body body;
    bool is_final;   // Nothing can override it.
    bool is_default; // It belongs to an interface.
    bool is_boot;    // It belongs to the boot loader.
    bool is_altered; // An agent has given it other code than the JDK's.
} MethodDescription;

const ClassDescription *oracle_class(const Oracle *oracle, SymbolId class);
const MethodDescription *oracle_method(const Oracle *oracle, SymbolId method);
uint32_t oracle_selector_hash(const Oracle *oracle, SymbolId selector);

// For people to read. It lives in the compilation's arena.
const char *oracle_symbol_name(Oracle *oracle, SymbolId id);
SymbolId oracle_symbol_named(const Oracle *oracle, const char *name); // By that very pointer, or SYMBOL_NONE.

// ---- Questions ----

// The argument is NONE, a NUMBER, a SYMBOL, or a SITE: the bci of an instruction that names a member.
// The answer is a NUMBER, or a symbol of the given kind, which may come with a 32-bit number. A CHOICE is a
// class that promises nothing: the question is never asked again, and any class of the same identity will do.
#define QUESTIONS(X)                                                                                        \
    /* name            function         argument  answer */                                                 \
    /* Of a method. */                                                                                      \
    X(NOT_OVERRIDDEN,  not_overridden,  NONE,   NUMBER) /* A later class can revoke it. */                  \
    X(HOLDER,          holder,          NONE,   CLASS)                                                      \
    X(POOL_CLASS,      pool_class,      NUMBER, CLASS)                                                      \
    X(POOL_OBJECT,     pool_object,     NUMBER, OBJECT)                                                     \
    X(FIELD,           field,           SITE,   CLASS)  /* Its holder, and a FieldFacts. */                 \
    X(CALLEE,          callee,          SITE,   METHOD) /* With CALLEE_ flags. */                           \
    X(SELECTOR,        selector,        SITE,   SELECTOR)                                                   \
    X(OWN_SELECTOR,    own_selector,    NONE,   SELECTOR) /* Of an interface's method, through it. */       \
    X(APPENDIX,        appendix,        SITE,   OBJECT)                                                     \
    X(RECEIVER_CLASS,  receiver_class,  SITE,   CLASS)                                                      \
    X(MEMBER_CLASS,    member_class,    NUMBER, CLASS)  /* The type or result of a member in the pool, */   \
    X(PARAMETER_CLASS, parameter_class, NUMBER, CLASS)  /* or a parameter's, if verification ensures it. */ \
    X(PROFILED_CLASS,  profiled_class,  NUMBER, CHOICE) /* (bci * RECEIVER_ROWS + row) */                   \
    /* Of a class. */                                                                                       \
    X(INITIALIZED,     initialized,     NONE,   NUMBER)                                                     \
    X(IS_SUBTYPE,      is_subtype,      SYMBOL, NUMBER)                                                     \
    X(SELECT_VIRTUAL,  select_virtual,  SYMBOL, METHOD) /* What a call of this method runs, */              \
    X(SELECT_INTERFACE,select_interface,SYMBOL, METHOD) /* or of this selector. */                          \
    X(FIRST_HEIR,      first_heir,      NONE,   CHOICE)                                                     \
    X(IS_SOLE_HEIR,    is_sole_heir,    SYMBOL, NUMBER) /* A later class can revoke this, */                \
    X(HAS_NO_HEIR,     has_no_heir,     NONE,   NUMBER) /* and this. */                                     \
    X(FIELD_AT,        field_at,        NUMBER, CLASS)  /* As FIELD, of an instance field at an offset. */  \
    X(ELEMENT_CLASS,   element_class,   NONE,   CLASS)                                                      \
    X(ARRAY_CLASS,     array_class,     NONE,   CLASS)                                                      \
    X(MIRROR,          mirror,          NONE,   OBJECT)                                                     \
    X(MODIFIERS,       modifiers,       NONE,   NUMBER) /* As Class.getModifiers has them. */               \
    X(CLOSENESS,       closeness,       SYMBOL, NUMBER) /* A Closeness to the other class. */               \
    X(SAME_CLASS,      same_class,      SYMBOL, NUMBER)                                                     \
    X(TEXT_FIELD,      text_field,      NUMBER, CLASS)  /* As FIELD, of a TextField. */                     \
    X(BOX_CACHE,       box_cache,       NUMBER, OBJECT) /* (its BasicType): valueOf's array; a FieldFacts. */ \
    /* Of an object. */                                                                                     \
    X(SAME_OBJECT,     same_object,     SYMBOL, NUMBER)                                                     \
    X(CLASS_OF,        class_of,        NONE,   CLASS)                                                      \
    X(MIRRORED_CLASS,  mirrored_class,  NONE,   CLASS)                                                      \
    X(LENGTH,          length,          NONE,   NUMBER)                                                     \
    X(CONTENT_BITS,    content_bits,    NUMBER, NUMBER) /* (a Content) */                                   \
    X(CONTENT_OBJECT,  content_object,  NUMBER, OBJECT)                                                     \
    X(UNBOXED,         unboxed,         NUMBER, NUMBER) /* (its BasicType) */                               \
    X(HANDLE_ENTRY,    handle_entry,    NONE,   METHOD) /* What invokeBasic runs. */                        \
    X(SITE_TARGET,     site_target,     NONE,   OBJECT) /* Of a CallSite, for now. */                       \
    X(MEMBER_TARGET,   member_target,   NONE,   METHOD) /* Of a MemberName. */                              \
    /* Of the VM; the subject is the root. */                                                               \
    X(PRIMITIVE_ARRAY, primitive_array, NUMBER, CLASS)  /* (a BasicType) */                                 \
    X(OFFSET,          offset,          NUMBER, NUMBER) /* (a VmOffset) */

typedef enum {
#define X(name, ...) ASK_##name,
    QUESTIONS(X)
#undef X
        QUESTION_COUNT
} Question;

typedef union FieldFacts {
    struct {
        uint32_t offset : 23;
        uint32_t type : 4; // A BasicType.
        uint32_t is_volatile : 1;
        uint32_t is_final : 1;
        uint32_t is_constant : 1; // It never changes once its object or class is initialized.
        uint32_t is_stable : 1;   // It never changes once it is not zero, and neither do its elements.
        uint32_t is_settled : 1;  // It hardly ever changes once its object is in use.
    };
    uint32_t bits;
} FieldFacts;

enum {
    CALLEE_VIRTUAL = 1 << 0,
    CALLEE_INTERFACE = 1 << 1,
    CALLEE_HAS_APPENDIX = 1 << 2,
    CALLEE_CHECKS_RECEIVER = 1 << 3,
};

// Each gives access to all that those before it do.
typedef enum { CLOSENESS_EXPORTED = 1, CLOSENESS_PACKAGE, CLOSENESS_NEST } Closeness;

// A field or an element of an object.
typedef union Content {
    struct {
        uint32_t offset : 27;
        uint32_t type : 4;        // A BasicType.
        uint32_t unless_zero : 1; // Zero or null is no answer, because it may still change.
    };
    uint32_t bits;
} Content;

// Where intrinsics find what they read: in objects of the JDK, and in the VM's classes past their ClassAbi.
typedef enum {
    OFFSET_MIRROR_CLASS,
    OFFSET_MIRROR_MODIFIERS, // 0 until they are known. They are in the low 16 bits.
    OFFSET_REFERENT,
    OFFSET_SITE_TARGET,
    OFFSET_HANDLE_FORM,
    OFFSET_FORM_ENTRY,
    OFFSET_MEMBER_TARGET,
    OFFSET_CLASS_ACCESS, // 16 bits.
    OFFSET_CLASS_TYPE,   // A BasicType.
} VmOffset;

// Of strings and their builders.
typedef enum { TEXT_VALUE, TEXT_CODER, TEXT_COUNT } TextField;

typedef struct Answer {
    bool is_known;
    SymbolId symbol; // SYMBOL_NONE if the answer is unknown, a number or a null object.
    uint64_t number;
} Answer;

// Asking twice gives the same answer, and one Fact.
Answer oracle_ask(Oracle *oracle, Question question, SymbolId subject, uint32_t argument);

// Gives the unit its symbols and facts.
void oracle_finish(Oracle *oracle, Unit *unit);

// ---- Heuristics ----

bool oracle_has_profile(const Oracle *oracle, SymbolId method);
bool oracle_is_warm(const Oracle *oracle, SymbolId method); // It has run more than a few times.

// May be a false yes for a goto, and for an instruction that only moves values.
bool oracle_was_reached(const Oracle *oracle, SymbolId method, uint32_t bci);

// Whether any compiled code has ever deoptimized at this instruction for this reason. A guess that
// has failed is not made again.
bool oracle_has_failed(const Oracle *oracle, SymbolId method, uint32_t bci, TrapReason reason);

typedef struct BranchCounts {
    uint32_t taken, not_taken;
} BranchCounts;

BranchCounts oracle_branch_counts(const Oracle *oracle, SymbolId method, uint32_t bci);

// Of a switch. Index 0 is the default.
uint32_t oracle_case_count(const Oracle *oracle, SymbolId method, uint32_t bci, uint32_t index);

// An heir of a class extends it directly. An heir of an interface is a class that implements it although its
// superclass does not. This is false for a class that has instances of its own.
bool oracle_has_one_heir(const Oracle *oracle, SymbolId class);

// The classes of a call's receivers, of the objects of a type test, or of the arrays that aastore wrote to.
enum { RECEIVER_ROWS = 8 };

typedef struct ReceiverCounts {
    uint32_t rows[RECEIVER_ROWS];
    uint32_t total;
} ReceiverCounts;

ReceiverCounts oracle_receiver_counts(const Oracle *oracle, SymbolId method, uint32_t bci);
