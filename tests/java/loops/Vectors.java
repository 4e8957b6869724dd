// stress: gc
package loops;

import java.util.Arrays;
import java.util.Random;
import support.Check;
import support.NoInline;

/**
 * Vectorized loops agree with the same loops taken one iteration at a time: at every length from 0 to 70 and every offset,
 * and with one array as both arguments at every small distance.
 */
public class Vectors {
    static final int LENGTH = 1200;

    /** A loop over `from` to `to`. It takes a state and returns the next one, or null if it has left early. */
    interface Loop<T> {
        Long run(T in, T out, int from, int to, int shift, long state);
    }

    @NoInline static Long shifts(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[i + shift] = (byte) ((in[i] >> 3) ^ (in[i] >>> 2) ^ ((in[i] & 0xff) >> 7) ^ (in[i] << 5) ^ (in[i] >> 9));
        return state;
    }

    @NoInline static Long bitCounts(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) out[i + shift] = (byte) (Integer.bitCount(in[i]) + (in[i] >>> 27)); // done vectorize
        return state;
    }

    @NoInline static Long blur(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[i + shift] = (byte) (((in[i] & 0xff) + (in[i + 1] & 0xff) + (in[i + 2] & 0xff)) / 3);
        return state;
    }

    @NoInline static Long swapChannels(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize
            byte red = in[3 * i], green = in[3 * i + 1], blue = in[3 * i + 2];
            out[3 * i + shift] = blue;
            out[3 * i + 1 + shift] = green;
            out[3 * i + 2 + shift] = red;
        }
        return state;
    }

    @NoInline static Long dot(byte[] in, byte[] out, int from, int to, int shift, long state) {
        int sum = (int) state;
        for (int i = from; i < to; i++) sum += in[i] * out[i + shift]; // done vectorize
        return (long) sum;
    }

    @NoInline static Long copyUntil(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize: early exit
            if (in[i] == 77) return null;
            out[i + shift] = in[i];
        }
        return state;
    }

    /** The key is no byte at some shifts. */
    @NoInline static Long below(byte[] in, byte[] out, int from, int to, int shift, long state) {
        int key = shift * 5;
        for (int i = from; i < to; i++) state += in[i] < key ? 1 : 0; // done vectorize
        return state;
    }

    @NoInline static Long shortShifts(short[] in, short[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[i + shift] = (short) ((in[i] >>> 20) + ((char) in[i] >> 4) + (in[i] >> shift) + (in[i] << 17));
        return state;
    }

    @NoInline static Long hash(short[] in, short[] out, int from, int to, int shift, long state) {
        int hash = (int) state;
        for (int i = from; i < to; i++) hash = 31 * hash + in[i]; // done vectorize
        return (long) hash;
    }

    @NoInline static Long wideSum(int[] in, int[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) state += in[i]; // done vectorize
        return state;
    }

    @NoInline static Long positives(int[] in, int[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            if (in[i] > 0) out[i + shift] = in[i] / 7 + i;
        return state;
    }

    @NoInline static Long deltas(int[] in, int[] out, int from, int to, int shift, long state) {
        int previous = (int) state;
        for (int i = from; i < to; i++) { // done vectorize
            int value = in[i];
            out[i + shift] = value - previous;
            previous = value;
        }
        return (long) previous;
    }

    @NoInline static Long prefixSums(int[] in, int[] out, int from, int to, int shift, long state) {
        int sum = (int) state;
        for (int i = from; i < to; i++) out[i + shift] = sum += in[i]; // done vectorize
        return (long) sum;
    }

    @NoInline static Long reverse(int[] in, int[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) out[LENGTH - 1 - i - shift] = in[i]; // done vectorize
        return state;
    }

    @NoInline static Long chain(int[] in, int[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) out[i + 2] = out[i] + in[i]; // missed vectorize: shortly before
        return state;
    }

    /** A fused multiply-add would round differently. */
    @NoInline static Long axpy(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) out[i + shift] = in[i] * 1.1f + out[i + shift]; // done vectorize
        return state;
    }

    @NoInline static Long extremes(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[i + shift] = in[i + 2] < 1 ? Math.min(in[i], in[i + 1]) : Math.max(in[i], in[i + 1]);
        return state;
    }

    @NoInline static Long clamps(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize
            float x = in[i], below = in[i + 1] > 0 ? Math.max(0f, x) : Math.max(x, -0f), above = in[i + 1] > 0 ? Math.min(0f, x) : Math.min(x, -0f);
            out[i + shift] = in[i + 2] > 0 ? Math.min(below, 9f) : above;
        }
        return state;
    }

    @NoInline static Long greatest(float[] in, float[] out, int from, int to, int shift, long state) {
        float greatest = state == 0 ? -9 : Float.intBitsToFloat((int) (state >> 1));
        for (int i = from; i < to; i++) greatest = Math.max(greatest, -Math.abs(in[i])); // done vectorize
        return (long) Float.floatToIntBits(greatest) << 1 | 1;
    }

    @NoInline static Long truncate(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) state += (int) in[i] ^ (int) (in[i] * 3.0); // done vectorize
        return state;
    }

    @NoInline static Long orderedSum(float[] in, float[] out, int from, int to, int shift, long state) {
        float sum = Float.intBitsToFloat((int) state);
        for (int i = from; i < to; i++) sum += in[i]; // missed vectorize: order of the iterations
        return (long) Float.floatToIntBits(sum);
    }

    @NoInline static Long clearUntil(Object[] in, Object[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize: early exit
            if (in[i] == Vectors.class) return null;
            if (in[i] == null) state++;
            out[i + shift] = null;
        }
        return state;
    }

    static Object copyOf(Object array) {
        Object copy = java.lang.reflect.Array.newInstance(array.getClass().getComponentType(), LENGTH);
        System.arraycopy(array, 0, copy, 0, LENGTH);
        return copy;
    }

    @SuppressWarnings("unchecked")
    static <T> void compare(Loop<T> loop, T data, int from, int to, int shift, boolean isInPlace) {
        Object[] outcomes = new Object[4];
        for (int way = 0; way < 2; way++) {
            T in = (T) copyOf(data), out = isInPlace ? in : (T) copyOf(data);
            Long state = loop.run(in, out, from, way == 0 ? to : from, shift, 0);
            for (int i = from; way == 1 && i < to && state != null; i++) state = loop.run(in, out, i, i + 1, shift, state);
            outcomes[way] = state;
            outcomes[2 + way] = out;
        }
        if (!java.util.Objects.equals(outcomes[0], outcomes[1]) || !java.util.Objects.deepEquals(outcomes[2], outcomes[3]))
            Check.fail("from " + from + " to " + to + " shifted by " + shift + (isInPlace ? " in place" : ""));
    }

    @SafeVarargs
    @SuppressWarnings("unchecked")
    static <T> void check(T data, Loop<T>... loops) {
        for (Loop<T> loop : loops) {
            for (int round = 0; round < 40; round++) loop.run(data, (T) copyOf(data), 40, 240 + round, round - 20, 0);
            for (int length = 0; length <= 70; length++) {
                for (int offset = length % 8; offset < 32; offset += 8) compare(loop, data, offset, offset + length, 0, false);
            }
            for (int distance = -40; distance <= 140; distance += distance < 40 ? 1 : 3) compare(loop, data, 40, 200, distance, true);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        byte[] bytes = new byte[LENGTH];
        short[] shorts = new short[LENGTH];
        int[] ints = random.ints(LENGTH).toArray();
        float[] floats = new float[LENGTH], odd = {0f, -0f, 0f, -0f, 3e9f, -3e9f, 1e-40f, Float.POSITIVE_INFINITY};
        for (int i = 0; i < LENGTH; i++) {
            bytes[i] = i == 95 || i == 260 ? 77 : (byte) (ints[i] & ~8);
            shorts[i] = (short) ints[i];
            floats[i] = i % 61 == 60 ? Float.NaN : random.nextBoolean() ? odd[random.nextInt(odd.length)] : ints[i] / 1e8f;
        }
        check(bytes, Vectors::shifts, Vectors::bitCounts, Vectors::blur, Vectors::swapChannels, Vectors::dot, Vectors::below, Vectors::copyUntil);
        check(shorts, Vectors::shortShifts, Vectors::hash);
        check(ints, Vectors::wideSum, Vectors::positives, Vectors::deltas, Vectors::prefixSums, Vectors::chain);
        check(ints, (in, out, from, to, shift, state) -> reverse(in, out, from, to, shift + 860, state));
        check(floats, Vectors::axpy, Vectors::extremes, Vectors::clamps, Vectors::greatest, Vectors::truncate, Vectors::orderedSum);

        Object[] objects = new Object[LENGTH];
        Arrays.setAll(objects, i -> bytes[i] == 77 ? Vectors.class : bytes[i] < 0 ? null : "");
        check(objects, Vectors::clearUntil);

        // The sums of a strip's halves are at their limits.
        int[] many = new int[100_000];
        for (int value : new int[] {Integer.MAX_VALUE, Integer.MIN_VALUE, -1}) {
            Arrays.fill(many, value);
            Check.equal((long) value * many.length, (long) wideSum(many, null, 0, many.length, 0, 0));
        }
    }
}
