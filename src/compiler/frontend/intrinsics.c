// The table of intrinsics, and those for numbers and strings.
//
// Math's transcendental functions are not here: they must give the same bits in the interpreter.
#include "compiler/frontend/intrinsics.h"

#include <pthread.h>

bool call_really_unless(Builder *builder, Call *call, const Callee *callee, Test test)
{
    Fork fork = build_fork(builder, test, 1, 0);
    if (edge_resume(builder, fork.no))
        call_out_of_line(builder, call, build_symbol(builder, callee->symbol));
    return edge_resume(builder, fork.yes);
}

// ---- Numbers ----

static Kind argument_kind(const Builder *builder, const Call *call)
{
    return node_of(builder, call->arguments[0])->kind;
}

// The option is the operation.
static IrRef unary(Builder *builder, Call *call, const Callee *callee)
{
    IrOp op = callee->intrinsic->option;
    bool counts_bits = op == IR_LEADING_ZEROS || op == IR_TRAILING_ZEROS || op == IR_BIT_COUNT;
    unsigned needed = counts_bits ? CPU_BIT_COUNTS : op == IR_ROUND ? CPU_ROUNDING : 0;
    if (needed & ~builder->compilation->request->machine.cpu_features)
        return DECLINED;
    IrNode node = {.op = op, .kind = kind_of_type(call->result), .detail = callee->intrinsic->detail};
    IrRef value = build_numbered(builder, node, call->arguments[0], IR_NONE);
    return counts_bits
               ? with_type(builder, value, type_range(0, argument_kind(builder, call) == KIND_LONG ? 64 : 32))
               : value;
}

static IrRef binary(Builder *builder, Call *call, const Callee *callee)
{
    return build_binary(builder, callee->intrinsic->option, call->arguments[0], call->arguments[1]);
}

static IrRef rotate_right(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_binary(builder, IR_ROTATE_LEFT, call->arguments[0],
                        build_negate(builder, call->arguments[1]));
}

static IrRef absolute(Builder *builder, Call *call, const Callee *callee)
{
    IrRef value = call->arguments[0];
    if (kind_is_floating(argument_kind(builder, call)))
        return unary(builder, call, callee);
    return build_select(builder, test_against_zero(builder, IF_LT, value), build_negate(builder, value),
                        value);
}

// The option is the condition under which the first argument wins.
static IrRef extreme(Builder *builder, Call *call, const Callee *callee)
{
    if (kind_is_floating(argument_kind(builder, call)))
        return DECLINED;
    IrRef a = call->arguments[0], b = call->arguments[1];
    Condition condition = callee->intrinsic->option;
    IrRef value = build_select(builder, (Test){a, b, condition, false}, a, b);
    if (argument_kind(builder, call) == KIND_INT) {
        Type x = infer_type(builder, a), y = infer_type(builder, b);
        refine_range(builder, value, condition == IF_GT ? MAX(x.min, y.min) : INT32_MIN,
                     condition == IF_LT ? MIN(x.max, y.max) : INT32_MAX);
    }
    return value;
}

static IrRef check_index(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    IrRef index = call->arguments[0], length = call->arguments[1];
    build_check(builder, test_against_zero(builder, IF_GE, length), operand_slots(builder));
    build_check(builder, (Test){index, length, IF_BELOW, false}, operand_slots(builder));
    return index;
}

static IrRef first_argument(UNUSED Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return call->arguments[0];
}

static IrRef is_compile_constant(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_int(builder, ir_has(node_of(builder, call->arguments[0]), OP_FLOATS));
}

// ---- Strings and arrays ----

// The callers have checked the index.
static IrRef get_char(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_load_element(builder, call->arguments[0], call->arguments[1], TYPE_BYTE, TYPE_CHAR);
}

static IrRef put_char(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    build_store_element(builder, call->arguments[0], call->arguments[1], call->arguments[2], TYPE_BYTE,
                        TYPE_CHAR);
    return IR_NONE;
}

enum { LEAF_WRITES = 1 << 0, LEAF_MAY_DECLINE = 1 << 1 };

// The option is a routine that takes the method's arguments.
static IrRef leaf(Builder *builder, Call *call, const Callee *callee)
{
    IrRef value = build_leaf_call(builder, callee->intrinsic->option, KIND_INT, call->arguments, call->count);
    if (callee->intrinsic->detail & LEAF_WRITES)
        memory_clobber_elements(builder);
    if (callee->intrinsic->detail & LEAF_MAY_DECLINE)
        call_really_unless(builder, call, callee,
                           (Test){value, build_int(builder, LEAF_DECLINED), IF_NE, false});
    if (call->result == TYPE_BOOLEAN)
        refine_range(builder, value, 0, 1);
    return call->result == TYPE_VOID ? IR_NONE : value;
}

// Most strings that differ also differ in length, and then need no call.
static IrRef equal_bytes(Builder *builder, Call *call, const Callee *callee)
{
    Test test = {build_length(builder, call->arguments[0]), build_length(builder, call->arguments[1]), IF_EQ,
                 false};
    Fork fork = build_fork(builder, test, 0.5f, 0.5f);
    if (edge_resume(builder, fork.no))
        call_return(builder, call, build_int(builder, 0));
    return edge_resume(builder, fork.yes) ? leaf(builder, call, callee) : IR_NONE;
}

// ---- The table ----

#define OBJECT "Ljava/lang/Object;"
#define UNSAFE "jdk/internal/misc/Unsafe"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"

// clang-format off
#define UNSAFE_ACCESSES(Name, letter)                                                                   \
    {UNSAFE, "get" Name,            "(" OBJECT "J)" letter,    intrinsic_raw_get, ORDER_PLAIN, 0},      \
    {UNSAFE, "get" Name "Volatile", NULL,                      intrinsic_raw_get, ORDER_VOLATILE, 0},   \
    {UNSAFE, "put" Name,            "(" OBJECT "J" letter ")V", intrinsic_raw_put, ORDER_PLAIN, 0},     \
    {UNSAFE, "put" Name "Opaque",   NULL,                      intrinsic_raw_put, ORDER_RELEASE, 0},    \
    {UNSAFE, "put" Name "Release",  NULL,                      intrinsic_raw_put, ORDER_RELEASE, 0},    \
    {UNSAFE, "put" Name "Volatile", NULL,                      intrinsic_raw_put, ORDER_VOLATILE, 0}

#define UNSAFE_UNALIGNED(Name, letter)                                                                  \
    {UNSAFE, "get" Name "Unaligned", "(" OBJECT "J)" letter,     intrinsic_raw_get, ORDER_PLAIN, 0},    \
    {UNSAFE, "put" Name "Unaligned", "(" OBJECT "J" letter ")V", intrinsic_raw_put, ORDER_PLAIN, 0}

#define UNSAFE_ATOMICS(Name)                                                                            \
    {UNSAFE, "compareAndSet" Name,      NULL, intrinsic_atomic, IR_EXCHANGE_IF, 0},                     \
    {UNSAFE, "compareAndExchange" Name, NULL, intrinsic_atomic, IR_EXCHANGE_IF, 0},                     \
    {UNSAFE, "getAndSet" Name,          NULL, intrinsic_atomic, IR_EXCHANGE, 0}

#define BIT_OPERATIONS(class)                                                                           \
    {class, "numberOfLeadingZeros",  NULL, unary,        IR_LEADING_ZEROS, 0},                          \
    {class, "numberOfTrailingZeros", NULL, unary,        IR_TRAILING_ZEROS, 0},                         \
    {class, "bitCount",              NULL, unary,        IR_BIT_COUNT, 0},                              \
    {class, "reverseBytes",          NULL, unary,        IR_REVERSE_BYTES, 0},                          \
    {class, "rotateLeft",            NULL, binary,       IR_ROTATE_LEFT, 0},                            \
    {class, "rotateRight",           NULL, rotate_right, 0, 0}

static const Intrinsic intrinsics[] = {
    {"java/lang/Object", "<init>",           NULL, intrinsic_construct, 0, 0},
    {"java/lang/Object", "getClass",         NULL, intrinsic_get_class, 0, 0},
    {"java/lang/Object", "hashCode",         NULL, intrinsic_hash_code, 0, 0},
    {"java/lang/Object", "clone",            NULL, intrinsic_clone, 0, 0},
    {"java/lang/System", "identityHashCode", NULL, intrinsic_hash_code, 0, 0},
    {"java/lang/System", "arraycopy",        NULL, intrinsic_array_copy, 0, 0},
    {"java/lang/Thread", "currentThread",    NULL, intrinsic_current_thread, 0, 0},
    {"java/lang/Class",  "isInstance",       NULL, intrinsic_is_instance, 0, 0},
    {"java/lang/Class",  "isAssignableFrom", NULL, intrinsic_is_assignable, 0, 0},
    {"java/lang/Class",  "cast",             NULL, intrinsic_cast, 0, 0},
    {"java/lang/Class",  "isArray",          NULL, intrinsic_is_array, 0, 0},
    {"java/lang/Class",  "isPrimitive",      NULL, intrinsic_is_primitive, 0, 0},
    {"java/lang/Class",  "isInterface",      NULL, intrinsic_is_interface, 0, 0},
    {"java/lang/Class",  "getComponentType", NULL, intrinsic_component_type, 0, 0},
    {"java/lang/Class",  "getModifiers",     NULL, intrinsic_class_modifiers, 0, 0},
    {"jdk/internal/reflect/Reflection",   "getCallerClass",    NULL, intrinsic_caller_class, 0, 0},
    {"java/lang/reflect/AccessibleObject", "verifyAccess",     NULL, intrinsic_verify_access, 0, 0},
    {"java/lang/reflect/Array",           "newArray",          NULL, intrinsic_new_array, 0, 0},
    {"java/lang/reflect/Array",           "getLength",         NULL, intrinsic_array_length, 0, 0},
    {"java/lang/ref/Reference",           "get",               NULL, intrinsic_referent, 0, 0},
    {"java/lang/ref/Reference",           "refersTo0",         NULL, intrinsic_refers_to, 0, 0},
    {"java/lang/ref/PhantomReference",    "refersTo0",         NULL, intrinsic_refers_to, 0, 0},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", NULL, is_compile_constant, 0, 0},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean",    NULL, first_argument, 0, 0},
    {"jdk/internal/util/Preconditions",   "checkIndex",        NULL, check_index, 0, 0},

    {"java/lang/ref/Reference",           "reachabilityFence", NULL, intrinsic_keep_alive, 0, 0},
    {"java/lang/Byte",      "valueOf", "(B)Ljava/lang/Byte;",      intrinsic_box, 0, 0},
    {"java/lang/Character", "valueOf", "(C)Ljava/lang/Character;", intrinsic_box, 0, 0},
    {"java/lang/Short",     "valueOf", "(S)Ljava/lang/Short;",     intrinsic_box, 0, 0},
    {"java/lang/Integer",   "valueOf", "(I)Ljava/lang/Integer;",   intrinsic_box, 0, 0},
    {"java/lang/Long",      "valueOf", "(J)Ljava/lang/Long;",      intrinsic_box, 0, 0},

    {"java/lang/Math",       "abs",                 NULL, absolute, IR_ABS, 0},
    {"java/lang/Math",       "min",                 NULL, extreme, IF_LT, 0},
    {"java/lang/Math",       "max",                 NULL, extreme, IF_GT, 0},
    {"java/lang/Math",       "multiplyHigh",        NULL, binary, IR_MUL_HIGH, 0},
    {"java/lang/Math",       "floor",               NULL, unary, IR_ROUND, ROUND_DOWN},
    {"java/lang/Math",       "ceil",                NULL, unary, IR_ROUND, ROUND_UP},
    {"java/lang/Math",       "rint",                NULL, unary, IR_ROUND, ROUND_NEAREST},
    {"java/lang/Math",       "sqrt",                NULL, unary, IR_SQRT, 0},
    {"java/lang/StrictMath", "sqrt",                NULL, unary, IR_SQRT, 0},
    {"java/lang/Float",      "floatToRawIntBits",   NULL, unary, IR_REINTERPRET, 0},
    {"java/lang/Float",      "intBitsToFloat",      NULL, unary, IR_REINTERPRET, 0},
    {"java/lang/Double",     "doubleToRawLongBits", NULL, unary, IR_REINTERPRET, 0},
    {"java/lang/Double",     "longBitsToDouble",    NULL, unary, IR_REINTERPRET, 0},
    BIT_OPERATIONS("java/lang/Integer"),
    BIT_OPERATIONS("java/lang/Long"),

    {UTF16,  "getChar",     NULL,          get_char, 0, 0},
    {UTF16,  "putChar",     NULL,          put_char, 0, 0},
    {LATIN1, "equals",      NULL,          equal_bytes, ROUTINE_BYTES_EQUAL, 0},
    {UTF16,  "equals",      NULL,          equal_bytes, ROUTINE_BYTES_EQUAL, 0},
    {LATIN1, "compareTo",   "([B[B)I",     leaf, ROUTINE_LATIN1_COMPARE, 0},
    {LATIN1, "hashCode",    NULL,          leaf, ROUTINE_LATIN1_HASH, 0},
    {LATIN1, "indexOfChar", NULL,          leaf, ROUTINE_LATIN1_FIND_CHAR, LEAF_MAY_DECLINE},
    {LATIN1, "indexOf",     "([BI[BII)I",  leaf, ROUTINE_LATIN1_FIND, LEAF_MAY_DECLINE},
    {LATIN1, "inflate",     NULL,          leaf, ROUTINE_INFLATE, LEAF_WRITES | LEAF_MAY_DECLINE},
    {UTF16,  "compress",    "([CI[BII)I",  leaf, ROUTINE_COMPRESS, LEAF_WRITES | LEAF_MAY_DECLINE},
    {UTF16,  "compress",    "([BI[BII)I",  leaf, ROUTINE_COMPRESS, LEAF_WRITES | LEAF_MAY_DECLINE},
    {"java/lang/StringCoding", "hasNegatives", NULL, leaf, ROUTINE_HAS_NEGATIVES, LEAF_MAY_DECLINE},
    {"java/lang/StringCoding", "implEncodeAsciiArray", NULL, leaf, ROUTINE_ENCODE_ASCII, LEAF_WRITES | LEAF_MAY_DECLINE},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", NULL, leaf, ROUTINE_MISMATCH, 0},

    UNSAFE_ACCESSES("Boolean", "Z"), UNSAFE_ACCESSES("Byte", "B"), UNSAFE_ACCESSES("Short", "S"),
    UNSAFE_ACCESSES("Char", "C"), UNSAFE_ACCESSES("Int", "I"), UNSAFE_ACCESSES("Long", "J"),
    UNSAFE_ACCESSES("Float", "F"), UNSAFE_ACCESSES("Double", "D"), UNSAFE_ACCESSES("Reference", OBJECT),
    UNSAFE_UNALIGNED("Short", "S"), UNSAFE_UNALIGNED("Char", "C"), UNSAFE_UNALIGNED("Int", "I"),
    UNSAFE_UNALIGNED("Long", "J"),
    UNSAFE_ATOMICS("Int"), UNSAFE_ATOMICS("Long"), UNSAFE_ATOMICS("Reference"),
    {UNSAFE, "getAndAddInt",     NULL, intrinsic_atomic, IR_FETCH_ADD, 0},
    {UNSAFE, "getAndAddLong",    NULL, intrinsic_atomic, IR_FETCH_ADD, 0},
    {UNSAFE, "loadFence",        NULL, intrinsic_fence, FENCE_ACQUIRE, 0},
    {UNSAFE, "storeFence",       NULL, intrinsic_fence, FENCE_RELEASE, 0},
    {UNSAFE, "fullFence",        NULL, intrinsic_fence, FENCE_FULL, 0},
    {UNSAFE, "allocateInstance", NULL, intrinsic_allocate_instance, 0, 0},
};
// clang-format on

// The rows of each method name, as a chain.
typedef struct IndexEntry {
    const Name *class_name;
    const Intrinsic *intrinsic;
    struct IndexEntry *next;
} IndexEntry;

static Map index_by_name;

static void make_index(void)
{
    static IndexEntry entries[COUNT_OF(intrinsics)];
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        uintptr_t key = (uintptr_t)name_of(intrinsics[i].name);
        entries[i] =
            (IndexEntry){name_of(intrinsics[i].class_name), &intrinsics[i], map_get(&index_by_name, key)};
        map_put(&index_by_name, key, &entries[i]);
    }
}

const Intrinsic *intrinsic_find(const MethodDescription *method)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!method->is_boot)
        return NULL;
    pthread_once(&once, make_index);
    for (const IndexEntry *entry = map_get(&index_by_name, (uintptr_t)method->info->name); entry;
         entry = entry->next) {
        const char *descriptor = entry->intrinsic->descriptor;
        if (entry->class_name == method->file->name &&
            (!descriptor || strcmp(descriptor, method->info->descriptor->text) == 0))
            return entry->intrinsic;
    }
    return NULL;
}

bool call_intrinsic(Builder *builder, Call *call, const Callee *callee)
{
    IrRef value = callee->intrinsic->build(builder, call, callee);
    if (value == DECLINED)
        return false;
    REMARK(builder->compilation, scope_position(builder, builder->scope), PASS_INLINE, true,
           oracle_symbol_name(builder->oracle, callee->symbol), "intrinsic");
    if (builder->block)
        call_return(builder, call, value);
    return true;
}
