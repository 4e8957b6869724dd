// options: -XX:-OmitStackTraceInFastThrow
// stress: gc deopt
package loops;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import support.Check;
import support.Generated;
import support.Generated.Code;

/**
 * Random loops over arrays of every primitive type give the interpreter's results. Each is first trained on arguments that
 * are in range, and then meets empty runs, overlapping arrays and indices that are out of bounds.
 *
 * <p>With the arguments FIRST and COUNT it prints the digests of those seeds instead, to compare with -Xint at length.
 */
public class RandomLoops implements Opcodes {
    static final int SEEDS = 40;
    static final long EXPECTED = 2767123890165410192L;

    static final String SELF = "loops/RandomLoops";
    static final int INT = 0, LONG = 1, FLOAT = 2, DOUBLE = 3, BYTE = 4, SHORT = 5, CHAR = 6;
    static final Type[] TYPES = {
        Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, Type.BYTE_TYPE, Type.SHORT_TYPE, Type.CHAR_TYPE,
    };
    static final int[][] THEMES = {
        {BYTE}, {BYTE}, {SHORT}, {CHAR}, {BYTE, CHAR}, {BYTE, SHORT}, {INT}, {INT}, {INT, BYTE}, {INT, SHORT}, {LONG}, {LONG, INT},
        {FLOAT}, {DOUBLE}, {FLOAT, INT}, {DOUBLE, FLOAT}, {DOUBLE, INT}, {FLOAT, BYTE}, {LONG, BYTE}, {LONG, DOUBLE},
    };
    static final int[][] CONVERSIONS = {{NOP, I2L, I2F, I2D}, {L2I, NOP, L2F, L2D}, {F2I, F2L, NOP, F2D}, {D2I, D2L, D2F, NOP}};
    static final long[] CONSTANTS = {0, 1, -1, 2, 3, 5, 7, 8, 15, 16, 31, 48, 100, 127, 128, 255, -100, 1000, 65535, 1L << 31, 1L << 40};
    static final double[] ODD_NUMBERS = {Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, -3e9, 3e9, 0.5, -1.5};

    // The slots of the generated method. Two arrays of each of two types follow the arguments, and then the variables.
    static final int FROM = 4, TO = 5, OFFSET = 6, NUMBER = 7, COUNTER = 8, OTHER_COUNTER = 10, FIRST_VARIABLE = 12, VARIABLES = 2;
    static final int MARGIN = 8, TRIALS = 48;
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    public static int field;

    public static long mix(long digest, long value) { return (digest ^ digest >>> 29) * 0x9e3779b97f4a7c15L + value; }
    public static long mix(long digest, double value) { return mix(digest, Double.doubleToLongBits(value)); }

    public static int getInt(byte[] bytes, int at) { return (int) INTS.get(bytes, at); }
    public static void putInt(byte[] bytes, int at, int value) { INTS.set(bytes, at, value); }

    static int computed(int type) { return type > DOUBLE ? INT : type; }

    static final class Writer {
        final Random random;
        final int[] theme;
        final boolean isWild, countsInLong, hasViews, stepVaries;
        final int step, longest, length;
        Code code;
        int labels;

        Writer(long seed) {
            random = new Random(mix(seed, seed) * 31);
            theme = THEMES[pick(THEMES.length)];
            isWild = pick(6) == 0;
            countsInLong = pick(12) == 0;
            step = oneOf(1, 1, 1, 1, 1, 1, -1, -1, 2, 3, 4, -2);
            hasViews = pick(3) == 0;
            stepVaries = !countsInLong && pick(12) == 0;
            longest = pick(8) == 0 ? 1500 : 150;
            length = 4 * (longest + 3 * MARGIN);
        }

        int pick(int bound) { return random.nextInt(bound); }
        int oneOf(int... choices) { return choices[pick(choices.length)]; }
        int arrayType(int array) { return theme[array / 2 % theme.length]; }
        int anyType() { return computed(oneOf(theme)); }
        int opcode(int type, int forInt) { return TYPES[type].getOpcode(forInt); }
        int slot(int type, int variable) { return FIRST_VARIABLE + 2 * (variable * 4 + type); }
        String newLabel() { return Integer.toString(labels++); }
        String math(int type, int arguments) { return "(" + TYPES[type].getDescriptor().repeat(arguments) + ")" + TYPES[type]; }
        Code counter() { return countsInLong ? code.local(LLOAD, COUNTER).op(L2I) : code.local(ILOAD, COUNTER); }

        String descriptor() {
            return "([" + TYPES[arrayType(0)] + "[" + TYPES[arrayType(1)] + "[" + TYPES[arrayType(2)] + "[" + TYPES[arrayType(3)] + "IIII)J";
        }

        Code constant(int type) {
            long value = CONSTANTS[pick(CONSTANTS.length)];
            return code.push(new Object[] {(int) value, value, value / 2f, value / 4d}[type]);
        }

        void index(boolean isStore) {
            switch (pick(isStore && !isWild ? 9 : 15)) {
                case 0 -> counter().push(pick(5) - 2).op(IADD);
                case 1 -> counter().local(ILOAD, OFFSET).op(IADD);
                case 2 -> code.local(ILOAD, OTHER_COUNTER);
                case 9 -> counter().push(2 + pick(3)).op(IMUL).push(pick(3)).op(IADD);
                case 10 -> counter().op(INEG).local(ILOAD, TO).op(IADD).push(MARGIN).op(IADD);
                case 11 -> code.local(ILOAD, OFFSET).push(MARGIN).op(IADD);
                case 12 -> (isWild ? expression(INT, 1).push(63).op(IAND) : counter()).op(NOP);
                case 13 -> counter().local(ILOAD, NUMBER).push(3).op(IAND, IMUL);
                default -> counter();
            }
        }

        Code viewIndex() { return counter().push(Math.abs(step) == 4 ? 1 : 4).op(IMUL).push(oneOf(0, 0, 0, 1, 4, -4)).op(IADD); }

        Code load(int type) {
            int array = pick(4), element = arrayType(array);
            code.local(ALOAD, array);
            if (element == BYTE && hasViews && pick(2) == 0) return viewIndex().call(SELF, "getInt", "([BI)I").op(CONVERSIONS[INT][type]);
            index(false);
            code.op(opcode(element, IALOAD));
            if (element == BYTE && pick(2) == 0) code.push(255).op(IAND);
            return code.op(CONVERSIONS[computed(element)][type]);
        }

        /** Jumps if a random condition holds. */
        void branch(String target, int depth) {
            int type = anyType();
            if (pick(10) == 0) {
                code.local(ILOAD, NUMBER).push(1).op(IAND).jump(IFEQ, target);
                return;
            }
            expression(type, depth);
            expression(type, pick(2) * depth);
            if (type == INT) code.jump(IF_ICMPEQ + pick(6), target);
            else code.op(type == LONG ? LCMP : (type == FLOAT ? FCMPL : DCMPL) + pick(2)).jump(IFEQ + pick(6), target);
        }

        void either(Runnable first, Runnable second) {
            String other = newLabel(), end = newLabel();
            branch(other, pick(2));
            first.run();
            code.jump(GOTO, end).at(other);
            second.run();
            code.at(end);
        }

        Code leaf(int type) {
            return switch (pick(16)) {
                case 0, 1 -> constant(type);
                case 2 -> code.local(ILOAD, NUMBER).op(CONVERSIONS[INT][type]);
                case 3 -> counter().op(CONVERSIONS[INT][type]);
                case 4, 6 -> code.local(opcode(type, ILOAD), slot(type, pick(VARIABLES)));
                case 5 -> isWild ? code.field(GETSTATIC, SELF, "field", "I").op(CONVERSIONS[INT][type]) : load(type);
                default -> load(type);
            };
        }

        void integerOperation(int type, int depth) {
            String box = type == INT ? "java/lang/Integer" : "java/lang/Long", letter = TYPES[type].getDescriptor();
            switch (pick(12)) {
                case 0, 1, 2 -> code.push(oneOf(1, 2, 3, 4, 7, 8, 9, 16, 24, 31, 33)).op(opcode(type, oneOf(ISHL, ISHR, ISHR, IUSHR)));
                case 3 -> leaf(INT).op(opcode(type, oneOf(ISHL, ISHR, IUSHR)));
                case 4 -> code.push(oneOf(3, 4, 7, 9, 10, 255, -5)).op(CONVERSIONS[INT][type], opcode(type, oneOf(IDIV, IREM)));
                case 5 -> code.op(CONVERSIONS[type][INT], oneOf(I2B, I2S, I2C), CONVERSIONS[INT][type]);
                case 6 -> code.call(box, pick(2) == 0 ? "bitCount" : "numberOfLeadingZeros", "(" + letter + ")I").op(CONVERSIONS[INT][type]);
                case 7 -> (pick(2) == 0 ? code.call(box, "reverseBytes", math(type, 1))
                                        : code.push(pick(70)).call(box, "rotateLeft", "(" + letter + "I)" + letter)).op(NOP);
                default -> expression(type, depth).op(opcode(type, oneOf(IAND, IOR, IXOR)));
            }
        }

        void floatingOperation(int type, int depth) {
            if (pick(3) == 0) expression(type, depth).op(opcode(type, IDIV));
            else if (pick(6) == 0) leaf(type).op(type == FLOAT ? DUP : DUP2).call("java/lang/Math", "fma", math(type, 3));
            else code.op(CONVERSIONS[type][DOUBLE]).call("java/lang/Math", new String[] {"sqrt", "floor", "ceil", "rint"}[pick(4)], "(D)D")
                .op(CONVERSIONS[DOUBLE][type]);
        }

        Code expression(int type, int depth) {
            int choice = depth == 0 ? 0 : pick(14);
            if (choice < 2) return leaf(type);
            if (choice == 2) {
                int from = anyType();
                return expression(from, depth - 1).op(CONVERSIONS[from][type]);
            }
            if (choice == 3) {
                either(() -> expression(type, depth - 1), () -> expression(type, depth - 1));
                return code;
            }
            expression(type, depth - 1);
            if (choice == 4) return pick(2) == 0 ? code.op(opcode(type, INEG)) : code.call("java/lang/Math", "abs", math(type, 1));
            if (choice == 5) return expression(type, depth - 1).call("java/lang/Math", pick(2) == 0 ? "min" : "max", math(type, 2));
            if (choice < 10) return expression(type, depth - 1).op(opcode(type, oneOf(IADD, IADD, ISUB, IMUL)));
            if (type <= LONG) integerOperation(type, depth - 1);
            else floatingOperation(type, depth - 1);
            return code;
        }

        void store(int array, Runnable index) {
            code.local(ALOAD, array);
            if (arrayType(array) == BYTE && hasViews && pick(2) == 0) {
                viewIndex();
                expression(INT, pick(3)).call(SELF, "putInt", "([BII)V");
                return;
            }
            index.run();
            expression(computed(arrayType(array)), pick(4)).op(opcode(arrayType(array), IASTORE));
        }

        void reduce() {
            int type = pick(3) == 0 ? anyType() : oneOf(INT, INT, LONG), slot = slot(type, 0), from = pick(3) == 0 ? type : Math.min(anyType(), type);
            int choice = type > LONG ? oneOf(0, 7, 8) : pick(10);
            code.local(opcode(type, ILOAD), slot);
            if (choice == 9) constant(type).op(opcode(type, IMUL));
            expression(from, pick(3)).op(CONVERSIONS[from][type]);
            if (choice == 7 || choice == 8) code.call("java/lang/Math", choice == 7 ? "min" : "max", math(type, 2));
            else code.op(opcode(type, choice < 5 || choice == 9 ? oneOf(IADD, IADD, ISUB) : oneOf(IAND, IOR, IXOR, IMUL)));
            if (type == INT && pick(10) == 0) code.op(oneOf(I2B, I2C));
            code.local(opcode(type, ISTORE), slot);
        }

        /** It leaves about one run in two. */
        void exit() {
            load(INT).push(oneOf(63, 127, 255)).op(IAND).local(ILOAD, NUMBER).push(63).op(IAND).jump(IF_ICMPEQ, oneOf(0, 1) == 0 ? "end" : "found");
        }

        void statement() {
            int array = pick(4), type = anyType();
            switch (pick(isWild ? 19 : 17)) {
                case 0, 1, 2, 3 -> store(array, () -> index(true));
                case 4 -> either(() -> store(array, this::counter), () -> store(array, this::counter));
                case 5 -> either(() -> store(array, this::counter), () -> {});
                case 6 -> {
                    int stride = Math.abs(step) > 1 ? Math.abs(step) : 2 + pick(3), scale = Math.abs(step) > 1 ? 1 : stride;
                    for (int part : pick(2) == 0 ? new int[] {0, 1, 2, 3} : new int[] {3, 1, 2, 0})
                        if (part < stride) store(array, () -> counter().push(scale).op(IMUL).push(part).op(IADD));
                }
                case 7, 8, 9 -> reduce();
                case 10 -> either(this::reduce, () -> {});
                case 11 -> expression(type, pick(2)).local(opcode(type, ISTORE), slot(type, 1));
                case 12, 13 -> exit();
                case 14 -> {
                    code.field(GETSTATIC, SELF, "field", "I");
                    expression(INT, pick(2)).op(IADD).field(PUTSTATIC, SELF, "field", "I");
                }
                case 15 -> {
                    String skip = newLabel();
                    load(INT).push(255).op(IAND).push(77).jump(IF_ICMPNE, skip);
                    statement();
                    statement();
                    code.at(skip);
                }
                case 16 -> {
                    int back = pick(2) * step;
                    Runnable index = () -> (back == 0 ? code.push(MARGIN) : counter()).op(NOP);
                    code.local(ALOAD, array);
                    index.run();
                    code.op(DUP2).push(back).op(ISUB, opcode(arrayType(array), IALOAD));
                    expression(computed(arrayType(array)), 1).op(opcode(arrayType(array), IADD), opcode(arrayType(array), IASTORE));
                }
                case 17 -> {
                    String skip = newLabel();
                    branch(skip, 1);
                    advance();
                    code.at(skip);
                }
                default -> innerLoop();
            }
        }

        void innerLoop() {
            String top = newLabel(), end = newLabel();
            int slot = slot(INT, VARIABLES) + labels;
            code.push(0).local(ISTORE, slot).at(top).local(ILOAD, slot);
            (pick(2) == 0 ? code.push(pick(5)) : code.local(ILOAD, NUMBER).push(7).op(IAND)).jump(IF_ICMPGE, end);
            int array = pick(4), type = computed(arrayType(array));
            code.local(opcode(type, ILOAD), slot(type, 0)).local(ALOAD, array);
            counter().local(ILOAD, slot).op(IADD, opcode(arrayType(array), IALOAD), opcode(type, IADD)).local(opcode(type, ISTORE), slot(type, 0));
            code.increment(slot, 1).jump(GOTO, top).at(end);
        }

        void advance() {
            if (countsInLong) code.local(LLOAD, COUNTER).push((long) step).op(LADD).local(LSTORE, COUNTER);
            else if (!stepVaries) code.increment(COUNTER, step);
            else counter().local(ILOAD, NUMBER).push(2).op(IAND).push(1).op(IADD, step > 0 ? IADD : ISUB).local(ISTORE, COUNTER);
            code.increment(OTHER_COUNTER, 1).jump(GOTO, "top");
        }

        void write(Code target) {
            code = target;
            for (int type = INT; type <= DOUBLE; type++) {
                for (int variable = 0; variable < VARIABLES; variable++)
                    (pick(2) == 0 ? constant(type) : code.local(ILOAD, NUMBER).op(CONVERSIONS[INT][type])).local(opcode(type, ISTORE), slot(type, variable));
            }
            code.local(ILOAD, OFFSET).push(MARGIN).op(IADD).local(ISTORE, OTHER_COUNTER).local(ILOAD, step > 0 ? FROM : TO);
            (countsInLong ? code.op(I2L).local(LSTORE, COUNTER) : code.local(ISTORE, COUNTER)).at("top");
            int leaves = Math.abs(step) == 1 && pick(6) == 0 ? IFEQ : step > 0 ? oneOf(IFGE, IFGE, IFGT) : oneOf(IFLE, IFLT);
            if (leaves == IFEQ) counter().push(length).call("java/util/Objects", "checkIndex", "(II)I").op(POP);
            if (countsInLong) code.local(LLOAD, COUNTER).local(ILOAD, step > 0 ? TO : FROM).op(I2L, LCMP).jump(leaves, "end");
            else counter().local(ILOAD, step > 0 ? TO : FROM).jump(leaves - IFEQ + IF_ICMPEQ, "end");
            for (int count = oneOf(1, 1, 1, 2, 2, 3); count > 0; count--) statement();
            advance();

            code.at("found").increment(OTHER_COUNTER, 1000).at("end").local(ILOAD, OTHER_COUNTER).op(I2L);
            counter().op(I2L).call(SELF, "mix", "(JJ)J");
            for (int slot = 0; slot < 4 * VARIABLES; slot++) {
                int type = slot % 4, wide = type | 1;
                code.local(opcode(type, ILOAD), slot(type, slot / 4)).op(CONVERSIONS[type][wide]).call(SELF, "mix", "(J" + TYPES[wide] + ")J");
            }
            code.op(LRETURN);
        }
    }

    static Object newArray(int type, int length, Random random) {
        Class<?>[] classes = {int.class, long.class, float.class, double.class, byte.class, short.class, char.class};
        Object array = java.lang.reflect.Array.newInstance(classes[type], length);
        for (int i = 0; i < length; i++) {
            long bits = random.nextLong() >> (random.nextBoolean() ? 56 : 0);
            double number = random.nextInt(12) == 0 ? ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)] : (short) bits / 8.0;
            switch (type) {
                case INT -> ((int[]) array)[i] = (int) bits;
                case LONG -> ((long[]) array)[i] = bits;
                case FLOAT -> ((float[]) array)[i] = (float) number;
                case DOUBLE -> ((double[]) array)[i] = number;
                case BYTE -> ((byte[]) array)[i] = (byte) bits;
                case SHORT -> ((short[]) array)[i] = (short) bits;
                default -> ((char[]) array)[i] = (char) bits;
            }
        }
        return array;
    }

    static int hash(Object array) {
        return Arrays.deepHashCode(new Object[] {array});
    }

    static long digestOf(long seed) throws Throwable {
        Writer writer = new Writer(seed);
        Generated generated = new Generated();
        generated.method("run", writer.descriptor(), writer::write);
        Random random = writer.random;
        int length = writer.length, longest = writer.longest, training = 9000 / longest;
        Object[] arrays = new Object[4], originals = new Object[4];
        for (int i = 0; i < 4; i++) {
            arrays[i] = newArray(writer.arrayType(i), length, random);
            originals[i] = newArray(writer.arrayType(i), length, random);
        }

        long digest = field = 0;
        for (int call = 0; call < training + TRIALS; call++) {
            boolean isTrial = call >= training, isHostile = call >= training + TRIALS / 2;
            int from = MARGIN + random.nextInt(MARGIN), to = from + random.nextInt(longest - MARGIN), offset = random.nextInt(2 * MARGIN) - MARGIN;
            Object[] chosen = arrays.clone();
            if (isTrial && random.nextBoolean()) chosen[random.nextInt(2) + 2] = chosen[3 - random.nextInt(2)];
            if (isTrial && random.nextBoolean()) chosen[1] = chosen[0];
            if (isTrial && random.nextInt(4) == 0) offset = random.nextInt(longest);
            switch (isHostile ? random.nextInt(8) : -1) {
                case 0 -> from = -random.nextInt(3);
                case 1 -> to += (from = length - random.nextInt(longest)) - MARGIN;
                case 2 -> to = from - random.nextInt(3);
                case 3 -> chosen[random.nextInt(4)] = null;
                case 4 -> offset = random.nextBoolean() ? length - to + offset : Integer.MAX_VALUE - from;
                default -> { }
            }
            for (int i = 0; i < 4; i++) System.arraycopy(originals[i], 0, arrays[i], 0, length);
            try {
                digest = mix(digest, (long) generated.call("run", chosen[0], chosen[1], chosen[2], chosen[3], from, to, offset, random.nextInt(200) - 50));
            } catch (IndexOutOfBoundsException e) {
                digest = mix(digest, e instanceof ArrayIndexOutOfBoundsException ? e.getMessage().hashCode() : 2);
            } catch (NullPointerException e) {
                digest++;
            }
            for (int i = 0; isTrial && i < 4; i++) digest = mix(digest, hash(arrays[i]));
            digest = mix(digest, field);
        }
        return digest;
    }

    public static void main(String[] args) throws Throwable {
        long all = 0;
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 0 ? Integer.parseInt(args[1]) : SEEDS;
        for (int seed = first; seed < first + count; seed++) {
            long digest = digestOf(seed);
            if (args.length > 0) System.out.println(seed + " " + digest);
            all = mix(all, digest);
        }
        if (args.length == 0) Check.equal(EXPECTED, all);
    }
}
