// The instruction set (JVMS 6.5), in opcode order, and the decoding of its operands.
#pragma once

#include "base/base.h"

enum {
    BC_LOADS = 1 << 0,    // Reads a local.
    BC_STORES = 1 << 1,   // Writes a local.
    BC_BRANCHES = 1 << 2, // Has one branch target.
    BC_ENDS = 1 << 3,     // Never falls through.
    BC_THROWS = 1 << 4,
};

// Name, mnemonic, length (0 if it varies), types popped, types pushed, properties.
// Types are I, J, F, D and A, deepest first; "*" depends on the operands.
#define BYTECODES(X) \
    X(NOP,             "nop",             1, "",    "",  0) \
    X(ACONST_NULL,     "aconst_null",     1, "",    "A", 0) \
    X(ICONST_M1,       "iconst_m1",       1, "",    "I", 0) \
    X(ICONST_0,        "iconst_0",        1, "",    "I", 0) \
    X(ICONST_1,        "iconst_1",        1, "",    "I", 0) \
    X(ICONST_2,        "iconst_2",        1, "",    "I", 0) \
    X(ICONST_3,        "iconst_3",        1, "",    "I", 0) \
    X(ICONST_4,        "iconst_4",        1, "",    "I", 0) \
    X(ICONST_5,        "iconst_5",        1, "",    "I", 0) \
    X(LCONST_0,        "lconst_0",        1, "",    "J", 0) \
    X(LCONST_1,        "lconst_1",        1, "",    "J", 0) \
    X(FCONST_0,        "fconst_0",        1, "",    "F", 0) \
    X(FCONST_1,        "fconst_1",        1, "",    "F", 0) \
    X(FCONST_2,        "fconst_2",        1, "",    "F", 0) \
    X(DCONST_0,        "dconst_0",        1, "",    "D", 0) \
    X(DCONST_1,        "dconst_1",        1, "",    "D", 0) \
    X(BIPUSH,          "bipush",          2, "",    "I", 0) \
    X(SIPUSH,          "sipush",          3, "",    "I", 0) \
    X(LDC,             "ldc",             2, "",    "*", BC_THROWS) \
    X(LDC_W,           "ldc_w",           3, "",    "*", BC_THROWS) \
    X(LDC2_W,          "ldc2_w",          3, "",    "*", BC_THROWS) \
    X(ILOAD,           "iload",           2, "",    "I", BC_LOADS) \
    X(LLOAD,           "lload",           2, "",    "J", BC_LOADS) \
    X(FLOAD,           "fload",           2, "",    "F", BC_LOADS) \
    X(DLOAD,           "dload",           2, "",    "D", BC_LOADS) \
    X(ALOAD,           "aload",           2, "",    "A", BC_LOADS) \
    X(ILOAD_0,         "iload_0",         1, "",    "I", BC_LOADS) \
    X(ILOAD_1,         "iload_1",         1, "",    "I", BC_LOADS) \
    X(ILOAD_2,         "iload_2",         1, "",    "I", BC_LOADS) \
    X(ILOAD_3,         "iload_3",         1, "",    "I", BC_LOADS) \
    X(LLOAD_0,         "lload_0",         1, "",    "J", BC_LOADS) \
    X(LLOAD_1,         "lload_1",         1, "",    "J", BC_LOADS) \
    X(LLOAD_2,         "lload_2",         1, "",    "J", BC_LOADS) \
    X(LLOAD_3,         "lload_3",         1, "",    "J", BC_LOADS) \
    X(FLOAD_0,         "fload_0",         1, "",    "F", BC_LOADS) \
    X(FLOAD_1,         "fload_1",         1, "",    "F", BC_LOADS) \
    X(FLOAD_2,         "fload_2",         1, "",    "F", BC_LOADS) \
    X(FLOAD_3,         "fload_3",         1, "",    "F", BC_LOADS) \
    X(DLOAD_0,         "dload_0",         1, "",    "D", BC_LOADS) \
    X(DLOAD_1,         "dload_1",         1, "",    "D", BC_LOADS) \
    X(DLOAD_2,         "dload_2",         1, "",    "D", BC_LOADS) \
    X(DLOAD_3,         "dload_3",         1, "",    "D", BC_LOADS) \
    X(ALOAD_0,         "aload_0",         1, "",    "A", BC_LOADS) \
    X(ALOAD_1,         "aload_1",         1, "",    "A", BC_LOADS) \
    X(ALOAD_2,         "aload_2",         1, "",    "A", BC_LOADS) \
    X(ALOAD_3,         "aload_3",         1, "",    "A", BC_LOADS) \
    X(IALOAD,          "iaload",          1, "AI",  "I", BC_THROWS) \
    X(LALOAD,          "laload",          1, "AI",  "J", BC_THROWS) \
    X(FALOAD,          "faload",          1, "AI",  "F", BC_THROWS) \
    X(DALOAD,          "daload",          1, "AI",  "D", BC_THROWS) \
    X(AALOAD,          "aaload",          1, "AI",  "A", BC_THROWS) \
    X(BALOAD,          "baload",          1, "AI",  "I", BC_THROWS) \
    X(CALOAD,          "caload",          1, "AI",  "I", BC_THROWS) \
    X(SALOAD,          "saload",          1, "AI",  "I", BC_THROWS) \
    X(ISTORE,          "istore",          2, "I",   "",  BC_STORES) \
    X(LSTORE,          "lstore",          2, "J",   "",  BC_STORES) \
    X(FSTORE,          "fstore",          2, "F",   "",  BC_STORES) \
    X(DSTORE,          "dstore",          2, "D",   "",  BC_STORES) \
    X(ASTORE,          "astore",          2, "A",   "",  BC_STORES) \
    X(ISTORE_0,        "istore_0",        1, "I",   "",  BC_STORES) \
    X(ISTORE_1,        "istore_1",        1, "I",   "",  BC_STORES) \
    X(ISTORE_2,        "istore_2",        1, "I",   "",  BC_STORES) \
    X(ISTORE_3,        "istore_3",        1, "I",   "",  BC_STORES) \
    X(LSTORE_0,        "lstore_0",        1, "J",   "",  BC_STORES) \
    X(LSTORE_1,        "lstore_1",        1, "J",   "",  BC_STORES) \
    X(LSTORE_2,        "lstore_2",        1, "J",   "",  BC_STORES) \
    X(LSTORE_3,        "lstore_3",        1, "J",   "",  BC_STORES) \
    X(FSTORE_0,        "fstore_0",        1, "F",   "",  BC_STORES) \
    X(FSTORE_1,        "fstore_1",        1, "F",   "",  BC_STORES) \
    X(FSTORE_2,        "fstore_2",        1, "F",   "",  BC_STORES) \
    X(FSTORE_3,        "fstore_3",        1, "F",   "",  BC_STORES) \
    X(DSTORE_0,        "dstore_0",        1, "D",   "",  BC_STORES) \
    X(DSTORE_1,        "dstore_1",        1, "D",   "",  BC_STORES) \
    X(DSTORE_2,        "dstore_2",        1, "D",   "",  BC_STORES) \
    X(DSTORE_3,        "dstore_3",        1, "D",   "",  BC_STORES) \
    X(ASTORE_0,        "astore_0",        1, "A",   "",  BC_STORES) \
    X(ASTORE_1,        "astore_1",        1, "A",   "",  BC_STORES) \
    X(ASTORE_2,        "astore_2",        1, "A",   "",  BC_STORES) \
    X(ASTORE_3,        "astore_3",        1, "A",   "",  BC_STORES) \
    X(IASTORE,         "iastore",         1, "AII", "",  BC_THROWS) \
    X(LASTORE,         "lastore",         1, "AIJ", "",  BC_THROWS) \
    X(FASTORE,         "fastore",         1, "AIF", "",  BC_THROWS) \
    X(DASTORE,         "dastore",         1, "AID", "",  BC_THROWS) \
    X(AASTORE,         "aastore",         1, "AIA", "",  BC_THROWS) \
    X(BASTORE,         "bastore",         1, "AII", "",  BC_THROWS) \
    X(CASTORE,         "castore",         1, "AII", "",  BC_THROWS) \
    X(SASTORE,         "sastore",         1, "AII", "",  BC_THROWS) \
    X(POP,             "pop",             1, "*",   "*", 0) \
    X(POP2,            "pop2",            1, "*",   "*", 0) \
    X(DUP,             "dup",             1, "*",   "*", 0) \
    X(DUP_X1,          "dup_x1",          1, "*",   "*", 0) \
    X(DUP_X2,          "dup_x2",          1, "*",   "*", 0) \
    X(DUP2,            "dup2",            1, "*",   "*", 0) \
    X(DUP2_X1,         "dup2_x1",         1, "*",   "*", 0) \
    X(DUP2_X2,         "dup2_x2",         1, "*",   "*", 0) \
    X(SWAP,            "swap",            1, "*",   "*", 0) \
    X(IADD,            "iadd",            1, "II",  "I", 0) \
    X(LADD,            "ladd",            1, "JJ",  "J", 0) \
    X(FADD,            "fadd",            1, "FF",  "F", 0) \
    X(DADD,            "dadd",            1, "DD",  "D", 0) \
    X(ISUB,            "isub",            1, "II",  "I", 0) \
    X(LSUB,            "lsub",            1, "JJ",  "J", 0) \
    X(FSUB,            "fsub",            1, "FF",  "F", 0) \
    X(DSUB,            "dsub",            1, "DD",  "D", 0) \
    X(IMUL,            "imul",            1, "II",  "I", 0) \
    X(LMUL,            "lmul",            1, "JJ",  "J", 0) \
    X(FMUL,            "fmul",            1, "FF",  "F", 0) \
    X(DMUL,            "dmul",            1, "DD",  "D", 0) \
    X(IDIV,            "idiv",            1, "II",  "I", BC_THROWS) \
    X(LDIV,            "ldiv",            1, "JJ",  "J", BC_THROWS) \
    X(FDIV,            "fdiv",            1, "FF",  "F", 0) \
    X(DDIV,            "ddiv",            1, "DD",  "D", 0) \
    X(IREM,            "irem",            1, "II",  "I", BC_THROWS) \
    X(LREM,            "lrem",            1, "JJ",  "J", BC_THROWS) \
    X(FREM,            "frem",            1, "FF",  "F", 0) \
    X(DREM,            "drem",            1, "DD",  "D", 0) \
    X(INEG,            "ineg",            1, "I",   "I", 0) \
    X(LNEG,            "lneg",            1, "J",   "J", 0) \
    X(FNEG,            "fneg",            1, "F",   "F", 0) \
    X(DNEG,            "dneg",            1, "D",   "D", 0) \
    X(ISHL,            "ishl",            1, "II",  "I", 0) \
    X(LSHL,            "lshl",            1, "JI",  "J", 0) \
    X(ISHR,            "ishr",            1, "II",  "I", 0) \
    X(LSHR,            "lshr",            1, "JI",  "J", 0) \
    X(IUSHR,           "iushr",           1, "II",  "I", 0) \
    X(LUSHR,           "lushr",           1, "JI",  "J", 0) \
    X(IAND,            "iand",            1, "II",  "I", 0) \
    X(LAND,            "land",            1, "JJ",  "J", 0) \
    X(IOR,             "ior",             1, "II",  "I", 0) \
    X(LOR,             "lor",             1, "JJ",  "J", 0) \
    X(IXOR,            "ixor",            1, "II",  "I", 0) \
    X(LXOR,            "lxor",            1, "JJ",  "J", 0) \
    X(IINC,            "iinc",            3, "",    "",  BC_LOADS | BC_STORES) \
    X(I2L,             "i2l",             1, "I",   "J", 0) \
    X(I2F,             "i2f",             1, "I",   "F", 0) \
    X(I2D,             "i2d",             1, "I",   "D", 0) \
    X(L2I,             "l2i",             1, "J",   "I", 0) \
    X(L2F,             "l2f",             1, "J",   "F", 0) \
    X(L2D,             "l2d",             1, "J",   "D", 0) \
    X(F2I,             "f2i",             1, "F",   "I", 0) \
    X(F2L,             "f2l",             1, "F",   "J", 0) \
    X(F2D,             "f2d",             1, "F",   "D", 0) \
    X(D2I,             "d2i",             1, "D",   "I", 0) \
    X(D2L,             "d2l",             1, "D",   "J", 0) \
    X(D2F,             "d2f",             1, "D",   "F", 0) \
    X(I2B,             "i2b",             1, "I",   "I", 0) \
    X(I2C,             "i2c",             1, "I",   "I", 0) \
    X(I2S,             "i2s",             1, "I",   "I", 0) \
    X(LCMP,            "lcmp",            1, "JJ",  "I", 0) \
    X(FCMPL,           "fcmpl",           1, "FF",  "I", 0) \
    X(FCMPG,           "fcmpg",           1, "FF",  "I", 0) \
    X(DCMPL,           "dcmpl",           1, "DD",  "I", 0) \
    X(DCMPG,           "dcmpg",           1, "DD",  "I", 0) \
    X(IFEQ,            "ifeq",            3, "I",   "",  BC_BRANCHES) \
    X(IFNE,            "ifne",            3, "I",   "",  BC_BRANCHES) \
    X(IFLT,            "iflt",            3, "I",   "",  BC_BRANCHES) \
    X(IFGE,            "ifge",            3, "I",   "",  BC_BRANCHES) \
    X(IFGT,            "ifgt",            3, "I",   "",  BC_BRANCHES) \
    X(IFLE,            "ifle",            3, "I",   "",  BC_BRANCHES) \
    X(IF_ICMPEQ,       "if_icmpeq",       3, "II",  "",  BC_BRANCHES) \
    X(IF_ICMPNE,       "if_icmpne",       3, "II",  "",  BC_BRANCHES) \
    X(IF_ICMPLT,       "if_icmplt",       3, "II",  "",  BC_BRANCHES) \
    X(IF_ICMPGE,       "if_icmpge",       3, "II",  "",  BC_BRANCHES) \
    X(IF_ICMPGT,       "if_icmpgt",       3, "II",  "",  BC_BRANCHES) \
    X(IF_ICMPLE,       "if_icmple",       3, "II",  "",  BC_BRANCHES) \
    X(IF_ACMPEQ,       "if_acmpeq",       3, "AA",  "",  BC_BRANCHES) \
    X(IF_ACMPNE,       "if_acmpne",       3, "AA",  "",  BC_BRANCHES) \
    X(GOTO,            "goto",            3, "",    "",  BC_BRANCHES | BC_ENDS) \
    X(JSR,             "jsr",             3, "",    "*", BC_BRANCHES) \
    X(RET,             "ret",             2, "",    "",  BC_LOADS | BC_ENDS) \
    X(TABLESWITCH,     "tableswitch",     0, "I",   "",  BC_ENDS) \
    X(LOOKUPSWITCH,    "lookupswitch",    0, "I",   "",  BC_ENDS) \
    X(IRETURN,         "ireturn",         1, "I",   "",  BC_ENDS) \
    X(LRETURN,         "lreturn",         1, "J",   "",  BC_ENDS) \
    X(FRETURN,         "freturn",         1, "F",   "",  BC_ENDS) \
    X(DRETURN,         "dreturn",         1, "D",   "",  BC_ENDS) \
    X(ARETURN,         "areturn",         1, "A",   "",  BC_ENDS) \
    X(RETURN,          "return",          1, "",    "",  BC_ENDS) \
    X(GETSTATIC,       "getstatic",       3, "*",   "*", BC_THROWS) \
    X(PUTSTATIC,       "putstatic",       3, "*",   "*", BC_THROWS) \
    X(GETFIELD,        "getfield",        3, "*",   "*", BC_THROWS) \
    X(PUTFIELD,        "putfield",        3, "*",   "*", BC_THROWS) \
    X(INVOKEVIRTUAL,   "invokevirtual",   3, "*",   "*", BC_THROWS) \
    X(INVOKESPECIAL,   "invokespecial",   3, "*",   "*", BC_THROWS) \
    X(INVOKESTATIC,    "invokestatic",    3, "*",   "*", BC_THROWS) \
    X(INVOKEINTERFACE, "invokeinterface", 5, "*",   "*", BC_THROWS) \
    X(INVOKEDYNAMIC,   "invokedynamic",   5, "*",   "*", BC_THROWS) \
    X(NEW,             "new",             3, "",    "A", BC_THROWS) \
    X(NEWARRAY,        "newarray",        2, "I",   "A", BC_THROWS) \
    X(ANEWARRAY,       "anewarray",       3, "I",   "A", BC_THROWS) \
    X(ARRAYLENGTH,     "arraylength",     1, "A",   "I", BC_THROWS) \
    X(ATHROW,          "athrow",          1, "A",   "",  BC_THROWS | BC_ENDS) \
    X(CHECKCAST,       "checkcast",       3, "A",   "A", BC_THROWS) \
    X(INSTANCEOF,      "instanceof",      3, "A",   "I", BC_THROWS) \
    X(MONITORENTER,    "monitorenter",    1, "A",   "",  BC_THROWS) \
    X(MONITOREXIT,     "monitorexit",     1, "A",   "",  BC_THROWS) \
    X(WIDE,            "wide",            0, "*",   "*", 0) \
    X(MULTIANEWARRAY,  "multianewarray",  4, "*",   "A", BC_THROWS) \
    X(IFNULL,          "ifnull",          3, "A",   "",  BC_BRANCHES) \
    X(IFNONNULL,       "ifnonnull",       3, "A",   "",  BC_BRANCHES) \
    X(GOTO_W,          "goto_w",          5, "",    "",  BC_BRANCHES | BC_ENDS) \
    X(JSR_W,           "jsr_w",           5, "",    "*", BC_BRANCHES)

typedef enum {
#define X(name, ...) BC_##name,
    BYTECODES(X)
#undef X
        BYTECODE_COUNT
} Opcode;

_Static_assert(BC_JSR_W == 201, "the table is in opcode order");

typedef struct BytecodeInfo {
    const char *mnemonic;
    char pops[4];
    char pushes[2];
    uint8_t length;
    uint8_t properties;
} BytecodeInfo;

#define BYTECODE_INFO(name, mnemonic, length, pops, pushes, properties) {mnemonic, pops, pushes, length, properties},

extern const BytecodeInfo bytecode_info[BYTECODE_COUNT];

// The rest decodes the instruction at `bci` of code that is known to be well formed.

uint32_t bytecode_varying_length(const uint8_t *code, uint32_t bci);

static inline uint32_t bytecode_length(const uint8_t *code, uint32_t bci)
{
    uint32_t length = bytecode_info[code[bci]].length;
    return LIKELY(length) ? length : bytecode_varying_length(code, bci);
}

// The opcode, looking through a wide prefix.
static inline Opcode bytecode_opcode(const uint8_t *code, uint32_t bci)
{
    return code[bci + (code[bci] == BC_WIDE)];
}

// The local that a load, store, iinc or ret names, in any of its forms.
static inline uint32_t bytecode_local(const uint8_t *code, uint32_t bci)
{
    Opcode opcode = code[bci];
    if (opcode >= BC_ILOAD_0 && opcode <= BC_ALOAD_3)
        return (opcode - BC_ILOAD_0) & 3;
    if (opcode >= BC_ISTORE_0 && opcode <= BC_ASTORE_3)
        return (opcode - BC_ISTORE_0) & 3;
    return opcode == BC_WIDE ? read_u16(code + bci + 2) : code[bci + 1];
}

static inline int32_t bytecode_increment(const uint8_t *code, uint32_t bci)
{
    return code[bci] == BC_WIDE ? (int16_t)read_u16(code + bci + 4) : (int8_t)code[bci + 2];
}

static inline uint32_t bytecode_pool_index(const uint8_t *code, uint32_t bci)
{
    return code[bci] == BC_LDC ? code[bci + 1] : read_u16(code + bci + 1);
}

static inline uint32_t bytecode_branch_target(const uint8_t *code, uint32_t bci)
{
    bool wide = code[bci] == BC_GOTO_W || code[bci] == BC_JSR_W;
    return bci + (wide ? read_u32(code + bci + 1) : (uint32_t)(int16_t)read_u16(code + bci + 1));
}

// How pop, dup and swap in all their forms rearrange slots: they take the `top` slots, and (apart
// from pop) put them, or a copy, beneath the `under` slots below those.
typedef struct Shuffle {
    uint8_t top, under;
} Shuffle;

static inline bool bytecode_is_shuffle(Opcode opcode)
{
    return opcode >= BC_POP && opcode <= BC_SWAP;
}

static inline Shuffle bytecode_shuffle(Opcode opcode)
{
    static const Shuffle shuffles[] = {{1, 0}, {2, 0}, {1, 0}, {1, 1}, {1, 2},
                                       {2, 0}, {2, 1}, {2, 2}, {1, 1}};
    return shuffles[opcode - BC_POP];
}

// Applies a shuffle to a stack of `depth` words, which has room for it. Returns the new depth.
uint32_t bytecode_apply_shuffle(Opcode opcode, uint32_t *stack, uint32_t depth);

// Either kind of switch, as a list of cases in order of key.
typedef struct Switch {
    const uint8_t *cases;
    uint32_t bci;
    uint32_t default_target;
    uint32_t count;
    int32_t low; // The first key of a table.
    bool is_table;
} Switch;

Switch bytecode_switch(const uint8_t *code, uint32_t bci);

static inline int32_t switch_key(const Switch *self, uint32_t index)
{
    return self->is_table ? self->low + (int32_t)index : (int32_t)read_u32(self->cases + 8 * (size_t)index);
}

static inline uint32_t switch_target(const Switch *self, uint32_t index)
{
    return self->bci + read_u32(self->cases + (self->is_table ? 4 * (size_t)index : 8 * (size_t)index + 4));
}
