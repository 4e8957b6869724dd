// The table of intrinsics, and those for numbers and strings.
#include "compiler/frontend/intrinsics.h"

#include "code/abi.h"

#include <pthread.h>

bool call_really_unless(Builder *builder, Call *call, const Callee *callee, Test test)
{
    Fork fork = build_fork(builder, test, 1, 0);
    if (edge_resume(builder, fork.no))
        call_out_of_line(builder, call, build_symbol(builder, callee->symbol));
    return edge_resume(builder, fork.yes);
}

void expect_or_call_really(Builder *builder, Call *call, const Callee *callee, Test test)
{
    if (oracle_has_failed(builder->oracle, builder->scope->method, builder->scope->bci, TRAP_VALUE_GUESS))
        call_really_unless(builder, call, callee, test);
    else
        build_speculation(builder, test, TRAP_VALUE_GUESS);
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
    if (!has_cpu_features(builder, needed))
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
    IrRef a = call->arguments[0], b = call->arguments[1];
    Condition condition = callee->intrinsic->option;
    if (kind_is_floating(argument_kind(builder, call)))
        return build_numbered(builder,
                              (IrNode){.op = condition == IF_LT ? IR_FLOAT_MIN : IR_FLOAT_MAX,
                                       .kind = argument_kind(builder, call)},
                              a, b);
    IrRef value = build_select(builder, (Test){a, b, condition, false}, a, b);
    if (argument_kind(builder, call) == KIND_INT) {
        Type x = infer_type(builder, a), y = infer_type(builder, b);
        refine_range(builder, value, condition == IF_GT ? MAX(x.min, y.min) : INT32_MIN,
                     condition == IF_LT ? MIN(x.max, y.max) : INT32_MAX);
    }
    return value;
}

static IrRef fused_multiply_add(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    if (!has_cpu_features(builder, CPU_FMA))
        return DECLINED;
    return build_node(builder, (IrNode){.op = IR_FMA, .kind = argument_kind(builder, call)}, call->arguments,
                      3);
}

// The option is the operation. The bytecode folds better where there are only constants.
static IrRef exactly(Builder *builder, Call *call, const Callee *callee)
{
    IrRef a = call->arguments[0], b = call->arguments[1];
    if (node_of(builder, a)->kind != node_of(builder, b)->kind ||
        (is_constant(builder, a) && is_constant(builder, b)))
        return DECLINED;
    IrOp op = callee->intrinsic->option;
    IrRef overflows =
        build_numbered(builder, (IrNode){.op = IR_OVERFLOWS, .kind = KIND_INT, .detail = op}, a, b);
    expect_or_call_really(builder, call, callee, test_against_zero(builder, IF_EQ, overflows));
    return builder->block ? build_binary(builder, op, a, b) : IR_NONE;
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

// ---- The table ----

#define OBJECT "Ljava/lang/Object;"
#define UNSAFE "jdk/internal/misc/Unsafe"
#define THREAD "java/lang/Thread"
#define VIRTUAL_THREAD "java/lang/VirtualThread"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define CODING "java/lang/StringCoding"
#define BIG "java/math/BigInteger"
#define UTIL "java/util/"
#define DIGEST "sun/security/provider/"
#define CIPHER "com/sun/crypto/provider/"

#define LEAF(class, name, descriptor, routine, traits) {class, name, descriptor, intrinsic_leaf, ROUTINE_##routine, traits}
#define STRICT(name) {"java/lang/StrictMath", name, NULL, intrinsic_strict_math, 0, 0}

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

#define APPENDS(class)                                                                                  \
    {class, "append", "(Ljava/lang/String;)L" class ";", intrinsic_append, 0, 0},                       \
    {class, "append", "(C)L" class ";",                  intrinsic_append, 0, 0},                       \
    {class, "append", "(I)L" class ";",                  intrinsic_append, 0, 0},                       \
    {class, "append", "(J)L" class ";",                  intrinsic_append, 0, 0}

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
    {THREAD, "currentThread",        NULL, intrinsic_get_of_thread, offsetof(ThreadAbi, current), true},
    {THREAD, "currentCarrierThread", NULL, intrinsic_get_of_thread, offsetof(ThreadAbi, object), true},
    {THREAD, "scopedValueCache",     NULL, intrinsic_get_of_thread, offsetof(ThreadAbi, scoped_values), false},
    {THREAD, "setCurrentThread",     NULL, intrinsic_set_of_thread, offsetof(ThreadAbi, current), 0},
    {THREAD, "setScopedValueCache",  NULL, intrinsic_set_of_thread, offsetof(ThreadAbi, scoped_values), 0},
    {THREAD, "ensureMaterializedForStackWalk", NULL, intrinsic_make_real, 0, 0},
    {VIRTUAL_THREAD, "notifyJvmtiStart",          NULL, intrinsic_nothing, 0, 0},
    {VIRTUAL_THREAD, "notifyJvmtiEnd",            NULL, intrinsic_nothing, 0, 0},
    {VIRTUAL_THREAD, "notifyJvmtiMount",          NULL, intrinsic_nothing, 0, 0},
    {VIRTUAL_THREAD, "notifyJvmtiUnmount",        NULL, intrinsic_nothing, 0, 0},
    {VIRTUAL_THREAD, "notifyJvmtiHideFrames",     NULL, intrinsic_nothing, 0, 0},
    {VIRTUAL_THREAD, "notifyJvmtiDisableSuspend", NULL, intrinsic_nothing, 0, 0},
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
    {"java/lang/ref/Reference",           "refersTo",          NULL, intrinsic_refers_to, 0, 0},
    {"java/lang/ref/Reference",           "refersTo0",         NULL, intrinsic_refers_to, 0, 0},
    {"java/lang/ref/PhantomReference",    "refersTo0",         NULL, intrinsic_refers_to, 0, 0},
    {"java/lang/invoke/MutableCallSite",  "getTarget",         NULL, intrinsic_site_target, 0, 0},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", NULL, is_compile_constant, 0, 0},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean",    NULL, first_argument, 0, 0},
    {"jdk/internal/util/Preconditions",   "checkIndex",        NULL, check_index, 0, 0},

    {"java/lang/ref/Reference",           "reachabilityFence", NULL, intrinsic_keep_alive, 0, 0},
    {"java/util/Arrays",    "copyOfRange", "([BII)[B",             intrinsic_copy_text, 0, 0},
    APPENDS("java/lang/StringBuilder"),
    APPENDS("java/lang/StringBuffer"),
    {"java/lang/Byte",      "valueOf", "(B)Ljava/lang/Byte;",      intrinsic_box, 0, 0},
    {"java/lang/Character", "valueOf", "(C)Ljava/lang/Character;", intrinsic_box, 0, 0},
    {"java/lang/Short",     "valueOf", "(S)Ljava/lang/Short;",     intrinsic_box, 0, 0},
    {"java/lang/Integer",   "valueOf", "(I)Ljava/lang/Integer;",   intrinsic_box, 0, 0},
    {"java/lang/Long",      "valueOf", "(J)Ljava/lang/Long;",      intrinsic_box, 0, 0},

    {"java/lang/Math",       "abs",                 NULL, absolute, IR_ABS, 0},
    {"java/lang/Math",       "min",                 NULL, extreme, IF_LT, 0},
    {"java/lang/Math",       "max",                 NULL, extreme, IF_GT, 0},
    {"java/lang/Math",       "multiplyHigh",        NULL, binary, IR_MUL_HIGH, 0},
    {"java/lang/Math",       "addExact",            NULL, exactly, IR_ADD, 0},
    {"java/lang/Math",       "subtractExact",       NULL, exactly, IR_SUB, 0},
    {"java/lang/Math",       "multiplyExact",       NULL, exactly, IR_MUL, 0},
    {"java/lang/Math",       "fma",                 NULL, fused_multiply_add, 0, 0},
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
    {LATIN1, "equals",      NULL,         intrinsic_equal_bytes, ROUTINE_BYTES_EQUAL, 0},
    {UTF16,  "equals",      NULL,         intrinsic_equal_bytes, ROUTINE_BYTES_EQUAL, 0},
    {UTF16,  "getChars",    "([BII[CI)V", intrinsic_get_chars, ROUTINE_COPY_CHARS, LEAF_FILLS},
    {UTF16,  "toBytes",     "([CII)[B",   intrinsic_chars_to_bytes, ROUTINE_COPY_CHARS, LEAF_FILLS},
    {UTIL "Arrays", "equals", "([B[B)Z",  intrinsic_equal_arrays, ROUTINE_BYTES_EQUAL, 0},
    LEAF(LATIN1, "compareTo", "([B[B)I", LATIN1_COMPARE, 0),
    LEAF(UTF16, "compareTo", "([B[B)I", UTF16_COMPARE, 0),
    LEAF(LATIN1, "compareToUTF16", "([B[B)I", MIXED_COMPARE, 0),
    LEAF(LATIN1, "hashCode", NULL, LATIN1_HASH, 0),
    LEAF(UTF16, "hashCode", NULL, UTF16_HASH, 0),
    LEAF(LATIN1, "indexOfChar", NULL, LATIN1_FIND_CHAR, LEAF_MAY_DECLINE),
    LEAF(UTF16, "indexOfChar", NULL, UTF16_FIND_CHAR, LEAF_MAY_DECLINE),
    LEAF(LATIN1, "indexOf", "([BI[BII)I", LATIN1_FIND, LEAF_MAY_DECLINE),
    LEAF(UTF16, "indexOfUnsafe", NULL, UTF16_FIND, LEAF_MAY_DECLINE),
    LEAF(UTF16, "indexOfLatin1Unsafe", NULL, MIXED_FIND, LEAF_MAY_DECLINE),
    LEAF(LATIN1, "inflate", "([BI[CII)V", INFLATE, LEAF_FILLS),
    LEAF(LATIN1, "inflate", "([BI[BII)V", INFLATE, LEAF_FILLS),
    LEAF(UTF16, "compress", "([CI[BII)I", COMPRESS, LEAF_FILLS),
    LEAF(UTF16, "compress", "([BI[BII)I", COMPRESS, LEAF_FILLS),
    LEAF(CODING, "hasNegatives", NULL, HAS_NEGATIVES, LEAF_MAY_DECLINE),
    LEAF(CODING, "implEncodeAsciiArray", NULL, ENCODE_ASCII, LEAF_FILLS),
    LEAF(CODING, "implEncodeISOArray", NULL, ENCODE_LATIN1, LEAF_FILLS),
    LEAF("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", NULL, ENCODE_LATIN1, LEAF_FILLS),
    LEAF("jdk/internal/util/ArraysSupport", "vectorizedMismatch", NULL, MISMATCH, 0),
    LEAF(UTIL "Arrays", "hashCode", "([B)I", BYTES_HASH, 0),
    LEAF(UTIL "Arrays", "hashCode", "([C)I", CHARS_HASH, 0),
    LEAF(UTIL "Arrays", "hashCode", "([I)I", INTS_HASH, 0),
    LEAF(UTIL "Base64$Encoder", "encodeBlock", NULL, BASE64_ENCODE, LEAF_FILLS | LEAF_IGNORES_RECEIVER),
    LEAF(UTIL "Base64$Decoder", "decodeBlock", NULL, BASE64_DECODE, LEAF_FILLS | LEAF_IGNORES_RECEIVER),

    LEAF(UTIL "zip/CRC32", "update", "(II)I", CRC32_BYTE, 0),
    LEAF(UTIL "zip/CRC32", "updateBytes0", NULL, CRC32_ARRAY, 0),
    LEAF(UTIL "zip/CRC32", "updateByteBuffer0", NULL, CRC32_MEMORY, 0),
    LEAF(UTIL "zip/CRC32C", "updateBytes", NULL, CRC32C_ARRAY, 0),
    LEAF(UTIL "zip/CRC32C", "updateDirectByteBuffer", NULL, CRC32C_MEMORY, 0),
    LEAF(UTIL "zip/Adler32", "updateBytes", NULL, ADLER32_ARRAY, 0),
    LEAF(UTIL "zip/Adler32", "updateByteBuffer", NULL, ADLER32_MEMORY, 0),
    LEAF(DIGEST "DigestBase", "implCompressMultiBlock0", NULL, DIGEST_BLOCKS, LEAF_FILLS),
    LEAF(DIGEST "MD5", "implCompress0", NULL, DIGEST_BLOCK, LEAF_FILLS),
    LEAF(DIGEST "SHA", "implCompress0", NULL, DIGEST_BLOCK, LEAF_FILLS),
    LEAF(DIGEST "SHA2", "implCompress0", NULL, DIGEST_BLOCK, LEAF_FILLS),
    LEAF(DIGEST "SHA5", "implCompress0", NULL, DIGEST_BLOCK, LEAF_FILLS),
    LEAF(CIPHER "AESCrypt", "implEncryptBlock", NULL, AES_ENCRYPT, LEAF_FILLS),
    LEAF(CIPHER "AESCrypt", "implDecryptBlock", NULL, AES_DECRYPT, LEAF_FILLS),
    LEAF(CIPHER "ElectronicCodeBook", "implECBEncrypt", NULL, ECB_ENCRYPT, LEAF_FILLS),
    LEAF(CIPHER "ElectronicCodeBook", "implECBDecrypt", NULL, ECB_DECRYPT, LEAF_FILLS),
    LEAF(CIPHER "CipherBlockChaining", "implEncrypt", NULL, CBC_ENCRYPT, LEAF_FILLS),
    LEAF(CIPHER "CipherBlockChaining", "implDecrypt", NULL, CBC_DECRYPT, LEAF_FILLS),
    LEAF(CIPHER "CounterMode", "implCrypt", NULL, COUNTER_CRYPT, LEAF_WRITES_ANYWHERE | LEAF_MAY_DECLINE),
    LEAF(CIPHER "GHASH", "processBlocks", "([BII[J[J)V", GHASH, LEAF_FILLS),
    LEAF(BIG, "implSquareToLen", NULL, BIG_SQUARE, LEAF_FILLS | LEAF_FILLS_THIRD),
    LEAF(BIG, "implMontgomeryMultiply", NULL, MONTGOMERY_MULTIPLY, LEAF_FILLS),
    LEAF(BIG, "implMontgomerySquare", NULL, MONTGOMERY_SQUARE, LEAF_FILLS),
    {BIG, "implMultiplyToLen", NULL, intrinsic_big_multiply, ROUTINE_BIG_MULTIPLY, LEAF_FILLS},

    LEAF("java/lang/Math", "sin", NULL, SIN, 0),
    LEAF("java/lang/Math", "cos", NULL, COS, 0),
    LEAF("java/lang/Math", "tan", NULL, TAN, 0),
    LEAF("java/lang/Math", "exp", NULL, EXP, 0),
    LEAF("java/lang/Math", "log", NULL, LOG, 0),
    LEAF("java/lang/Math", "log10", NULL, LOG10, 0),
    {"java/lang/Math", "pow", NULL, intrinsic_pow, ROUTINE_POW, 0},
    STRICT("sin"), STRICT("cos"), STRICT("tan"), STRICT("asin"), STRICT("acos"), STRICT("atan"), STRICT("atan2"),
    STRICT("sinh"), STRICT("cosh"), STRICT("tanh"), STRICT("log"), STRICT("log10"), STRICT("log1p"),
    STRICT("expm1"), STRICT("IEEEremainder"),
    LEAF("java/lang/Class", "getSuperclass", NULL, SUPERCLASS, 0),
    LEAF("java/lang/Thread", "holdsLock", NULL, HOLDS_LOCK, LEAF_MAY_DECLINE),
    LEAF(THREAD, "onSpinWait", NULL, SPIN_WAIT, LEAF_WRITES_ANYWHERE), // The loop around it reads again.
    LEAF("java/lang/Object", "notify", NULL, NOTIFY_NOBODY, LEAF_MAY_DECLINE),
    LEAF("java/lang/Object", "notifyAll", NULL, NOTIFY_NOBODY, LEAF_MAY_DECLINE),
    LEAF("jdk/internal/vm/Continuation", "pin", NULL, PIN, 0),
    LEAF("jdk/internal/vm/Continuation", "unpin", NULL, UNPIN, LEAF_MAY_DECLINE),
    LEAF("java/lang/System", "nanoTime", NULL, NANO_TIME, 0),
    LEAF("java/lang/System", "currentTimeMillis", NULL, TIME_MILLIS, 0),
    LEAF(UNSAFE, "copyMemory0", NULL, COPY_MEMORY, LEAF_WRITES_ANYWHERE | LEAF_MAY_DECLINE | LEAF_IGNORES_RECEIVER),
    LEAF(UNSAFE, "allocateMemory0", NULL, ALLOCATE_MEMORY, LEAF_WRITES_ANYWHERE | LEAF_IGNORES_RECEIVER),
    LEAF(UNSAFE, "freeMemory0", NULL, FREE_MEMORY, LEAF_WRITES_ANYWHERE | LEAF_IGNORES_RECEIVER),
    LEAF(UNSAFE, "setMemory0", NULL, SET_MEMORY, LEAF_WRITES_ANYWHERE | LEAF_MAY_DECLINE | LEAF_IGNORES_RECEIVER),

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
    if (!method->is_boot || method->is_altered)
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
