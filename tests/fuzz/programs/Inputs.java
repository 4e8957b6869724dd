package programs;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import sun.misc.Unsafe;

/**
 * What a random program reads in each of its rounds, and a digest of all that it has done.
 *
 * <p>The first rounds are tame, so that the compiler speculates: no index is out of range, nothing is null, and
 * {@code rare} is false. Then wild rounds are mixed in, often enough for the code to be replaced.
 */
public final class Inputs {
    /** In a tame round, an array has room for four times a counter, and this much on either side. */
    private static final int MARGIN = 8;

    /** By then a method without loops is compiled. */
    private static final int COMPILED_ROUNDS = 200;

    private static final int POOL_SIZE = 8192, RUN_LENGTH = 512;
    private static final long[] EDGES = {
        0, 1, -1, 2, 7, 8, 31, 32, 63, 64, 127, 128, -128, -129, 255, 256, 32767, 32768, -32768, 65535, 65536, Integer.MAX_VALUE,
        Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 1L << 32, (1L << 36) + 1, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    private static final double[] ODD_NUMBERS = {Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, -1e300, -3e9, 3e9, 1e19, 0.5, -2.5};
    private static final Map<Class<?>, Object> POOLS = new HashMap<>();
    private static final boolean TRACES = Boolean.getBoolean("trace");
    private static final Unsafe UNSAFE = findUnsafe();

    public int x, y, from, to, offset;
    public int kind; // Chooses among classes: from few at first, and from 0 to 7 in the end.
    public long w;
    public double real;
    public boolean rare;
    public Object a0, a1, b0, b1;

    private final CRC32 checksum = new CRC32();
    private final Object[] arrays = new Object[4], pools = new Object[2];
    private byte[] bytes;
    private long state, digest;
    private int round, rounds, tameRounds, wildness, kinds, longest, length;

    Inputs(long seed) {
        state = seed * 0x9e3779b97f4a7c15L;
    }

    private static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static VarHandle field(MethodHandles.Lookup lookup, Class<?> holder, String name) {
        try {
            return lookup.findVarHandle(holder, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** The samples give the types of the arrays a and b. A loop from `from` to `to` has at most `longest` trips. */
    public void prepare(Object sampleA, Object sampleB, int longest, int rounds) {
        this.longest = longest;
        this.rounds = rounds;
        tameRounds = below(4) == 0 ? 0 : rounds < COMPILED_ROUNDS ? rounds * 2 / 5 : COMPILED_ROUNDS;
        wildness = 1 + below(6);
        kinds = 1 + below(3);
        length = 4 * (longest + 3 * MARGIN);
        bytes = new byte[length * Long.BYTES];
        for (int i = 0; i < arrays.length; i++) {
            Class<?> element = (i < 2 ? sampleA : sampleB).getClass().getComponentType();
            if (!POOLS.containsKey(element)) POOLS.put(element, new Inputs(1).makePool(element));
            pools[i / 2] = POOLS.get(element);
            arrays[i] = Array.newInstance(element, length);
        }
    }

    /** Records the arrays, and starts the next round if there is one. */
    public boolean advance() {
        if (round > 0) {
            recordArray(a0);
            recordArray(a1);
            recordArray(b0);
            recordArray(b1);
        }
        boolean isWild = round >= tameRounds && below(8) < wildness;
        x = (int) number(isWild);
        y = (int) number(isWild);
        w = number(isWild);
        real = isWild && below(3) == 0 ? ODD_NUMBERS[below(ODD_NUMBERS.length)] : below(2000) / 8.0 - 100;
        rare = isWild && below(2) == 0;
        kind = below(!isWild ? kinds : round > (tameRounds + rounds) / 2 ? 8 : 6);
        from = MARGIN + below(MARGIN);
        to = from + (below(4) == 0 ? below(longest + 1) : longest - below(longest / 3 + 1));
        offset = below(2 * MARGIN + 1) - MARGIN;
        if (isWild && below(3) == 0) moveBounds();
        a0 = array(0, isWild);
        a1 = below(4) == 0 ? a0 : array(1, isWild);
        b0 = pools[0] == pools[1] && below(6) == 0 ? a1 : array(2, isWild);
        b1 = below(4) == 0 ? b0 : array(3, isWild);
        return round++ < rounds;
    }

    public void record(long value) {
        digest = (digest ^ digest >>> 29) * 0x9e3779b97f4a7c15L + value;
        if (TRACES) System.out.println("round " + round + ": " + value);
    }

    public void record(Throwable thrown) {
        if (TRACES) System.out.println("round " + round + ": " + thrown);
        if (thrown instanceof VerifyError) throw (VerifyError) thrown;
        record(thrown.getClass().getName().hashCode());
        if (round % 8 != 0 || thrown instanceof Error) return; // The rest is slow.
        // The message of a failed cast has the address of a class loader in it.
        if (!(thrown instanceof ClassCastException)) record(String.valueOf(thrown.getMessage()).hashCode());
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().startsWith(Runner.PACKAGE_PREFIX)) record(frame.getLineNumber());
        }
    }

    long digest() {
        return digest;
    }

    private int below(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) ((state >>> 32) * bound >>> 32);
    }

    private long number(boolean isWild) {
        if (!isWild) return 1 + below(100);
        return below(2) == 0 ? EDGES[below(EDGES.length)] : state >> below(64);
    }

    private void moveBounds() {
        int trips = to - from;
        switch (below(8)) {
            case 0 -> from = below(3) - 1;
            case 1 -> from = length - trips + below(5) - 2;
            case 2 -> from = Integer.MAX_VALUE - trips - below(3);
            case 3 -> from = Integer.MIN_VALUE + below(3);
            case 4 -> offset = (int) number(true);
            case 5 -> offset = below(4 * longest) - longest;
            default -> trips = below(4) - 2;
        }
        to = from + trips < from && trips > 0 || from + trips > from && trips < 0 ? from : from + trips;
    }

    private Object array(int index, boolean isWild) {
        Object array = arrays[index], pool = pools[index / 2];
        int size = length;
        if (isWild && below(12) == 0) {
            if (below(6) == 0) return null;
            size = Math.max(0, Math.min(length, below(3) == 0 ? below(length) : to + below(5) - 2));
            array = Array.newInstance(pool.getClass().getComponentType(), size);
        }
        for (int at = 0; at < size; at += POOL_SIZE / 2) {
            System.arraycopy(pool, below(POOL_SIZE / 2), array, at, Math.min(size - at, POOL_SIZE / 2));
        }
        return array;
    }

    /** Runs of small numbers, of any bits, and of edge cases. */
    private Object makePool(Class<?> element) {
        Object pool = Array.newInstance(element, POOL_SIZE);
        for (int i = 0; i < POOL_SIZE; i++) {
            int run = i / RUN_LENGTH % 4;
            long value = run == 0 ? below(100) : run == 1 ? below(256) - 128 : run == 2 ? number(true) : (long) below(1 << 30) * state >> 7;
            double number = run == 2 && below(16) == 0 ? ODD_NUMBERS[below(ODD_NUMBERS.length)] : (int) value / 4.0;
            if (pool instanceof byte[] array) array[i] = (byte) value;
            else if (pool instanceof short[] array) array[i] = (short) value;
            else if (pool instanceof char[] array) array[i] = (char) value;
            else if (pool instanceof int[] array) array[i] = (int) value;
            else if (pool instanceof long[] array) array[i] = value;
            else if (pool instanceof float[] array) array[i] = (float) number;
            else if (pool instanceof double[] array) array[i] = number;
            else ((boolean[]) pool)[i] = (value & 1) != 0;
        }
        return pool;
    }

    /** A loop over the elements would cost an interpreter more than the program does. Only the bits of a NaN need one. */
    private void recordArray(Object array) {
        if (array instanceof float[] || array instanceof double[]) {
            if (round % 4 != 0 && longest < 100) return;
            if (array instanceof float[] floats) {
                for (int i = 0; i < floats.length; i++) if (floats[i] != floats[i]) floats[i] = Float.NaN;
            } else if (array instanceof double[] doubles) {
                for (int i = 0; i < doubles.length; i++) if (doubles[i] != doubles[i]) doubles[i] = Double.NaN;
            }
        }
        if (array == null) return;
        int size = Array.getLength(array) * UNSAFE.arrayIndexScale(array.getClass());
        UNSAFE.copyMemory(array, UNSAFE.arrayBaseOffset(array.getClass()), bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, size);
        checksum.update(bytes, 0, size);
        record(checksum.getValue());
    }
}
