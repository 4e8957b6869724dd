// stress: gc deopt
package compiler;

import java.util.Arrays;
import java.util.Random;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import support.Check;
import support.Generated;
import support.Generated.Code;

/**
 * Random methods that mix all number types, memory, calls, handlers and arbitrary jumps give HotSpot's results.
 *
 * <p>With the arguments FIRST and COUNT it prints the digests of those seeds instead, to compare two VMs at length.
 */
public class RandomPrograms implements Opcodes {
    static final long[] EXPECTED = {
        -6812010155806117183L, -4328379235533318344L, 6784661084846638939L, -314778150455077515L,
        -7533811643584226866L, -1527525803632139201L, -6899952625917193366L, 607122481498694387L,
        1053252544063636657L, 3948651834402504823L, 3044098729259077309L, 60563085703810637L,
        3849463381848236155L, -1637023173996006000L, 4440979237053138889L, 4788025984191360099L,
        1828559492194083396L, 2760972948842823109L, 3342731747423945928L, -2832249312570285217L,
    };

    static final String SELF = "compiler/RandomPrograms";
    static final Type[] TYPES = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE};
    static final int[][] CONVERSIONS = {{NOP, I2L, I2F, I2D}, {L2I, NOP, L2F, L2D}, {F2I, F2L, NOP, F2D}, {D2I, D2L, D2F, NOP}};
    static final long[] CONSTANTS = {0, 1, -1, 2, 3, 7, 8, 31, 32, 255, -1000, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 40};
    static final int INT = 0, LONG = 1, FLOAT = 2, DOUBLE = 3;
    static final int INPUT = 0, FUEL = 1, FIRST_OBJECT = 2, OBJECTS = 3, FIRST_NUMBER = FIRST_OBJECT + OBJECTS;
    static final int CALLS = 600;

    // The generated code works on instances of this class. Each field is named by its descriptor.
    public int I;
    public long J;
    public float F;
    public double D;
    public final int[] array = new int[7];

    public static RandomPrograms create() { return new RandomPrograms(); }
    public static long mix(long digest, long value) { return (digest ^ digest >>> 29) * 0x9e3779b97f4a7c15L + value; }

    public static int callee(RandomPrograms object, int value) {
        object.J += value;
        return object.array[value & 7]++;
    }

    public static long digest(RandomPrograms o) {
        return mix(mix(mix(o.I, o.J), Double.doubleToLongBits(o.F + o.D)), Arrays.hashCode(o.array));
    }

    static final class Writer {
        final Random random;
        final Code code;
        final int variables, blocks;
        int labels;

        Writer(long seed, Code code) {
            this.random = new Random(mix(seed, seed) * 31);
            this.code = code;
            variables = 1 + pick(6);
            blocks = 2 + pick(10);
        }

        int pick(int bound) { return random.nextInt(bound); }
        int oneOf(int... choices) { return choices[pick(choices.length)]; }
        int anyType() { return oneOf(INT, INT, INT, LONG, LONG, FLOAT, DOUBLE); }
        int slot(int type, int variable) { return FIRST_NUMBER + 2 * (variable * TYPES.length + type); }
        int opcode(int type, int forInt) { return TYPES[type].getOpcode(forInt); }
        String anyBlock() { return "block".concat(Integer.toString(pick(blocks))); }
        String newLabel() { return Integer.toString(labels++); }
        Code object() { return code.local(ALOAD, FIRST_OBJECT + pick(OBJECTS)); }
        void field(int opcode, int type) { code.field(opcode, SELF, TYPES[type].getDescriptor(), TYPES[type].getDescriptor()); }

        void constant(int type) {
            long value = CONSTANTS[pick(CONSTANTS.length)];
            code.push(new Object[] {(int) value, value, value / 2f, value / 4d}[type]);
        }

        /** One index in eight is out of bounds. */
        void element(int depth) {
            object().field(GETFIELD, SELF, "array", "[I");
            expression(INT, depth).push(7).op(IAND);
        }

        void branch(String target, int depth) {
            int type = anyType();
            if (pick(8) == 0) {
                object();
                object().jump(oneOf(IF_ACMPEQ, IF_ACMPNE), target);
                return;
            }
            expression(type, depth);
            expression(type, depth);
            if (type == INT) code.jump(IF_ICMPEQ + pick(6), target);
            else code.op(type == LONG ? LCMP : (type == FLOAT ? FCMPL : DCMPL) + pick(2)).jump(IFEQ + pick(6), target);
        }

        Code expression(int type, int depth) {
            int choice = pick(depth == 0 ? 5 : 16);
            if (choice == 0) {
                constant(type);
            } else if (choice == 1) {
                object();
                field(GETFIELD, type);
            } else if (choice < 5) {
                code.local(opcode(type, ILOAD), slot(type, pick(variables)));
            } else if (choice < 7) {
                int from = anyType();
                expression(from, depth - 1).op(from == INT && type == INT ? oneOf(I2B, I2C, I2S, INEG) : CONVERSIONS[from][type]);
            } else if (choice == 7) {
                String otherwise = newLabel(), end = newLabel();
                branch(otherwise, depth - 1);
                expression(type, depth - 1).jump(GOTO, end).at(otherwise);
                expression(type, depth - 1).at(end);
            } else if (choice == 8 && type == INT) {
                element(depth - 1);
                code.op(IALOAD);
            } else if (choice == 9 && type == INT) {
                object();
                expression(INT, depth - 1).call(SELF, "callee", "(L" + SELF + ";I)I");
            } else if (choice == 10 && type <= LONG) {
                expression(type, depth - 1);
                expression(INT, depth - 1).op(opcode(type, oneOf(ISHL, ISHR, IUSHR)));
            } else {
                expression(type, depth - 1);
                expression(type, depth - 1).op(opcode(type, type <= LONG
                        ? oneOf(IADD, IADD, ISUB, IMUL, IAND, IOR, IXOR, IXOR, oneOf(IDIV, IREM)) : oneOf(IADD, ISUB, IMUL, IDIV)));
            }
            return code;
        }

        void statement() {
            int type = anyType();
            switch (pick(9)) {
                case 0 -> {
                    object();
                    expression(type, 2);
                    field(PUTFIELD, type);
                }
                case 1 -> {
                    element(1);
                    expression(INT, 2).op(IASTORE);
                }
                case 2 -> (pick(2) == 0 ? object() : code.call(SELF, "create", "()L" + SELF + ";"))
                        .local(ASTORE, FIRST_OBJECT + pick(OBJECTS));
                case 3 -> code.increment(slot(INT, pick(variables)), pick(400) - 200);
                default -> expression(type, pick(4)).local(opcode(type, ISTORE), slot(type, pick(variables)));
            }
        }

        /** Each block burns fuel before its handler's range begins, so every cycle ends. */
        void block(int number) {
            String start = newLabel(), end = newLabel(), handler = newLabel(), next = newLabel();
            code.handler(start, end, handler, "java/lang/RuntimeException");
            code.at("block".concat(Integer.toString(number))).increment(FUEL, -1).local(ILOAD, FUEL).jump(IFLT, "exit").at(start);
            for (int i = pick(4); i >= 0; i--) statement();
            if (pick(4) == 0) {
                expression(INT, 1).op(ICONST_3, IAND).visitTableSwitchInsn(0, 2, code.label(next), code.label(anyBlock()),
                        code.label(anyBlock()), code.label(anyBlock()));
            } else {
                branch(anyBlock(), 1);
                code.jump(GOTO, next);
            }
            code.at(end).at(handler).op(POP).jump(GOTO, anyBlock()).at(next);
        }

        void method() {
            code.push(16).local(ISTORE, FUEL);
            for (int i = 0; i < OBJECTS; i++) code.call(SELF, "create", "()L" + SELF + ";").local(ASTORE, FIRST_OBJECT + i);
            for (int i = 0; i < variables * TYPES.length; i++) {
                int type = i % TYPES.length;
                code.local(ILOAD, INPUT).push(random.nextInt() >> pick(32)).op(IMUL, CONVERSIONS[INT][type]);
                code.local(opcode(type, ISTORE), slot(type, i / TYPES.length));
            }
            for (int i = 0; i < blocks; i++) block(i);
            code.at("exit").op(LCONST_0);
            for (int i = 0; i < variables * TYPES.length; i++) {
                int type = i % TYPES.length;
                code.local(opcode(type, ILOAD), slot(type, i / TYPES.length)).op(CONVERSIONS[type][type <= LONG ? LONG : DOUBLE]);
                if (type > LONG) code.call("java/lang/Double", "doubleToLongBits", "(D)J");
                code.call(SELF, "mix", "(JJ)J");
            }
            for (int i = 0; i < OBJECTS; i++) {
                code.local(ALOAD, FIRST_OBJECT + i).call(SELF, "digest", "(L" + SELF + ";)J").call(SELF, "mix", "(JJ)J");
            }
            code.op(LRETURN);
        }
    }

    static long run(int seed) throws Throwable {
        Generated subject = new Generated();
        subject.method("random", "(I)J", code -> new Writer(seed, code).method());
        long digest = 0;
        for (int input = 0; input < CALLS; input++) digest = mix(digest, (Long) subject.call("random", input - CALLS / 2));
        return digest;
    }

    public static void main(String[] args) throws Throwable {
        checkOrPrint(args, EXPECTED, RandomPrograms::run);
    }

    interface Seeded {
        long run(int seed) throws Throwable;
    }

    /** Without arguments, checks the first seeds' digests. Given a first seed and a count, prints theirs. */
    static void checkOrPrint(String[] args, long[] expected, Seeded program) throws Throwable {
        if (args.length == 0) {
            for (int seed = 0; seed < expected.length; seed++) Check.that(expected[seed] == program.run(seed), "seed " + seed);
            return;
        }
        int first = Integer.parseInt(args[0]);
        for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) System.out.println(seed + " " + program.run(seed));
    }
}
