// modes: int comp
package compiler;

import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;
import support.Generated.Code;

/**
 * Folding and strength reduction change no result: each operation on constants agrees with the same operation
 * on variables. Every generated method runs too few times to get hot, so only -Xcomp compiles it.
 */
public class ConstantOperands implements Opcodes {
    static final Object[] INTS = {0, 1, -1, 2, -2, 3, 5, 7, -7, 8, 9, 10, 31, 32, 33, 63, 64, 127, 128, -128, 255, 641,
        65535, 1 << 30, 1000000007, Integer.MAX_VALUE, Integer.MIN_VALUE + 1, Integer.MIN_VALUE};
    static final Object[] LONGS = {0L, 1L, -1L, 2L, -2L, 3L, 7L, -7L, 10L, 15L, 64L, 255L, 0x7fffffffL, 0x80000000L, -0x80000000L,
        0xffffffffL, 1L << 32, -(1L << 32), 1000000000000L, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE + 1, Long.MIN_VALUE};
    static final Object[] FLOATS = {0f, -0f, 1f, -1f, 2f, 0.5f, 3f, 0.1f, 0x1p31f, -0x1p63f, 0x1p127f, Float.MIN_VALUE,
        Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN};
    static final Object[] DOUBLES = {0d, -0d, 1d, -1d, 2d, 0.5, 3d, 0.1, 0x1p31, 0x1p63, 0x1p1023, Double.MIN_VALUE,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static Object[] constants(String type) {
        return switch (type) {
            case "I" -> INTS;
            case "J" -> LONGS;
            case "F" -> FLOATS;
            default -> DOUBLES;
        };
    }

    /** Adds the result on the stack to the digest in local 4. */
    static void digest(Code code, String type) {
        if (type.equals("I")) code.op(I2L);
        if (type.equals("F")) code.op(F2D);
        if (type.equals("F") || type.equals("D")) code.call("java/lang/Double", "doubleToLongBits", "(D)J");
        code.local(LLOAD, 4).call("compiler/ConstantOperands", "mix", "(JJ)J").local(LSTORE, 4);
    }

    public static long mix(long value, long digest) {
        return Long.rotateLeft(digest * 1000003, 7) + value;
    }

    static void operand(Code code, String type, Object constant, boolean hidden) {
        code.push(constant);
        if (hidden) code.call("support/Opaque", "opaque", "(" + type + ")" + type);
    }

    /** Each method digests the results for many pairs of constants, hiding neither side, one or both. */
    static void binary(String left, String right, String result, int... opcodes) throws Throwable {
        for (int opcode : opcodes) {
            boolean divides = opcode == IDIV || opcode == IREM || opcode == LDIV || opcode == LREM;
            Generated subject = new Generated();
            Object[] lefts = constants(left), rights = constants(right);
            for (int hiddenSides = 0; hiddenSides < 4; hiddenSides++) {
                boolean hideLeft = (hiddenSides & 1) != 0, hideRight = (hiddenSides & 2) != 0;
                subject.method("hide" + hiddenSides, "()J", code -> {
                    code.op(LCONST_0).local(LSTORE, 4);
                    for (int a = 0; a < lefts.length; a++) {
                        for (int b = 0; b < rights.length; b++) {
                            if (divides ? b == 0 : a > 2 && b > 2 && (a + b) % 4 != 0) continue;
                            operand(code, left, lefts[a], hideLeft);
                            operand(code, right, rights[b], hideRight);
                            digest(code.op(opcode), result);
                        }
                    }
                    code.local(LLOAD, 4).op(LRETURN);
                });
            }
            Object expected = subject.call("hide3");
            for (int hiddenSides = 0; hiddenSides < 3; hiddenSides++) {
                Check.that(expected.equals(subject.call("hide" + hiddenSides)), "opcode " + opcode + ", hiding " + hiddenSides);
            }
        }
    }

    static void unary(String type, String results, int... opcodes) throws Throwable {
        Generated subject = new Generated();
        for (boolean hidden : new boolean[] {false, true}) {
            subject.method("hide" + hidden, "()J", code -> {
                code.op(LCONST_0).local(LSTORE, 4);
                for (int i = 0; i < opcodes.length; i++) {
                    for (Object constant : constants(type)) {
                        operand(code, type, constant, hidden);
                        digest(code.op(opcodes[i]), results.substring(i, i + 1));
                    }
                }
                code.local(LLOAD, 4).op(LRETURN);
            });
        }
        Check.equal(subject.call("hidetrue"), subject.call("hidefalse"));
    }

    public static void main(String[] args) throws Throwable {
        binary("I", "I", "I", IADD, ISUB, IMUL, IDIV, IREM, IAND, IOR, IXOR, ISHL, ISHR, IUSHR);
        binary("J", "J", "J", LADD, LSUB, LMUL, LDIV, LREM, LAND, LOR, LXOR);
        binary("J", "I", "J", LSHL, LSHR, LUSHR);
        binary("J", "J", "I", LCMP);
        binary("F", "F", "F", FADD, FSUB, FMUL, FDIV, FREM);
        binary("F", "F", "I", FCMPL, FCMPG);
        binary("D", "D", "D", DADD, DSUB, DMUL, DDIV, DREM);
        binary("D", "D", "I", DCMPL, DCMPG);
        unary("I", "IIIIJFD", INEG, I2B, I2C, I2S, I2L, I2F, I2D);
        unary("J", "JIFD", LNEG, L2I, L2F, L2D);
        unary("F", "FIJD", FNEG, F2I, F2L, F2D);
        unary("D", "DIJF", DNEG, D2I, D2L, D2F);
    }
}
