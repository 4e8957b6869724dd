package loops;

import static loops.Vectors.LENGTH;
import static loops.Vectors.check;

import java.util.Random;
import support.NoInline;

/** As Vectors, for loops that mix widths or interleave their elements, which some processors do in one instruction. */
public class VectorWidths {
    @NoInline static Long grey(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[i + shift] = (byte) (77 * (in[3 * i] & 255) + 150 * (in[3 * i + 1] & 255) + 29 * (in[3 * i + 2] & 255) >> 8);
        return state;
    }

    @NoInline static Long greyBackward(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[700 - i - shift] = (byte) (in[900 - 3 * i] * 5 - (in[902 - 3 * i] & 255) * in[901 - 3 * i] >> 5);
        return state;
    }

    @NoInline static Long rotateChannels(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize
            int pixel = in[4 * i] << 24 | (in[4 * i + 1] & 255) << 16 | (in[4 * i + 2] & 255) << 8 | in[4 * i + 3] & 255;
            pixel = Integer.rotateLeft(pixel, 3) + i;
            out[4 * i + shift] = (byte) (pixel >> 24);
            out[4 * i + 1 + shift] = (byte) (pixel >> 16);
            out[4 * i + 2 + shift] = (byte) (pixel >> 8);
            out[4 * i + 3 + shift] = (byte) pixel;
        }
        return state;
    }

    @NoInline static Long longChannels(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize
            long mixed = ((long) in[2 * i + 1] << 40) + in[2 * i] * 1_000_003L;
            out[2 * i + shift] = (byte) (mixed >> 37);
            out[2 * i + 1 + shift] = (byte) (mixed >>> 9);
        }
        return state;
    }

    @NoInline static Long clamp(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) out[i + shift] = (byte) Math.min(255, Math.max(0, in[i] * 3 + shift)); // done vectorize
        return state;
    }

    @NoInline static Long distances(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) state += Math.abs((in[i] & 255) - (out[i + 1] & 255)); // done vectorize
        return state;
    }

    @NoInline static Long mixedSigns(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize
            int a = in[i], b = in[i + 1] & 255, c = in[i + 2] & 255;
            out[i + shift] = (byte) ((b > c ? Math.abs(a - in[i + 3]) * b : Math.max(b, c) * Math.min(a, b) - (a ^ c)) >> 3);
        }
        return state;
    }

    @NoInline static Long unsignedDot(byte[] in, byte[] out, int from, int to, int shift, long state) {
        int sum = (int) state;
        for (int i = from; i < to; i++) sum += (in[i] & 255) * (out[i + 1] & 255); // done vectorize
        return (long) sum;
    }

    @NoInline static Long saturate(short[] in, short[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) // done vectorize
            out[i + shift] = (short) Math.max(-32768, Math.min(32767, in[i] * 2 - in[i + 1]));
        return state;
    }

    @NoInline static Long shortDot(short[] in, short[] out, int from, int to, int shift, long state) {
        int sum = (int) state;
        for (int i = from; i < to; i++) sum += in[i] * out[i + 2]; // done vectorize
        return (long) sum;
    }

    /** The hash code has narrower lanes than the product. */
    @NoInline static Long hashOfProducts(int[] in, int[] out, int from, int to, int shift, long state) {
        int hash = (int) state;
        for (int i = from; i < to; i++) hash = 31 * hash + (int) ((long) in[i] * in[i + 1] >>> 29); // done vectorize
        return (long) hash;
    }

    /** More vectors are live than there are registers. */
    @NoInline static Long crowded(int[] in, int[] out, int from, int to, int shift, long state) {
        int total = (int) state;
        for (int i = from; i < to; i++) { // done vectorize
            int a0 = in[4 * i + 0], a1 = in[4 * i + 1], a2 = in[4 * i + 2], a3 = in[4 * i + 3];
            int b0 = in[4 * i + 4], b1 = in[4 * i + 5], b2 = in[4 * i + 6], b3 = in[4 * i + 7];
            int c0 = in[4 * i + 8], c1 = in[4 * i + 9], c2 = in[4 * i + 10], c3 = in[4 * i + 11];
            int d0 = in[4 * i + 12], d1 = in[4 * i + 13], d2 = in[4 * i + 14], d3 = in[4 * i + 15];
            int e0 = in[4 * i + 16], e1 = in[4 * i + 17], e2 = in[4 * i + 18], e3 = in[4 * i + 19];
            int f0 = in[4 * i + 20], f1 = in[4 * i + 21], f2 = in[4 * i + 22], f3 = in[4 * i + 23];
            int g0 = in[4 * i + 24], g1 = in[4 * i + 25], g2 = in[4 * i + 26], g3 = in[4 * i + 27];
            int h0 = in[4 * i + 28], h1 = in[4 * i + 29], h2 = in[4 * i + 30], h3 = in[4 * i + 31];
            int sum = a0 + a1 + a2 + a3 + b0 + b1 + b2 + b3 + c0 + c1 + c2 + c3 + d0 + d1 + d2 + d3
                + e0 + e1 + e2 + e3 + f0 + f1 + f2 + f3 + g0 + g1 + g2 + g3 + h0 + h1 + h2 + h3;
            total += sum ^ h3 ^ h2 ^ h1 ^ h0 ^ g3 ^ g2 ^ g1 ^ g0 ^ f3 ^ f2 ^ f1 ^ f0 ^ e3 ^ e2 ^ e1 ^ e0
                ^ d3 ^ d2 ^ d1 ^ d0 ^ c3 ^ c2 ^ c1 ^ c0 ^ b3 ^ b2 ^ b1 ^ b0 ^ a3 ^ a2 ^ a1 ^ a0;
        }
        return (long) total;
    }

    @NoInline static Long complex(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) { // done vectorize
            float real = in[2 * i], imaginary = in[2 * i + 1];
            out[2 * i + shift] = real * real - imaginary * imaginary;
            out[2 * i + 1 + shift] = 2 * real * imaginary;
        }
        return state;
    }

    @NoInline static Long norm(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) out[i + shift] = (float) Math.sqrt((double) in[i] * in[i] + i); // done vectorize
        return state;
    }

    @NoInline static Long orderedDot(float[] in, float[] out, int from, int to, int shift, long state) {
        float sum = Float.intBitsToFloat((int) state);
        for (int i = from; i < to; i++) sum += in[5 + i] * in[900 - i]; // done vectorize
        return (long) Float.floatToIntBits(sum);
    }

    @NoInline static Long orderedBackward(float[] in, float[] out, int from, int to, int shift, long state) {
        double sum = Double.longBitsToDouble(state);
        for (int i = from; i < to; i++) sum += Math.sqrt(Math.abs(in[900 - i])) / 3; // done vectorize
        return Double.doubleToLongBits(sum);
    }

    // Whether these are vectorized depends on the processor.

    @NoInline static Long replace(byte[] in, byte[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++)
            if (in[i] > shift * 4 - 60) out[i + shift] = (byte) (in[i] + 1);
        return state;
    }

    @NoInline static Long byWayOfLongs(float[] in, float[] out, int from, int to, int shift, long state) {
        for (int i = from; i < to; i++) {
            long whole = (long) (in[i] * 1e12f);
            out[i + shift] = (whole >> shift) + Long.numberOfLeadingZeros(whole) + Math.max(whole, i) * 0x1234_5678_9abcL;
        }
        return state;
    }

    public static void main(String[] args) {
        Random random = new Random(2);
        byte[] bytes = new byte[LENGTH];
        short[] shorts = new short[LENGTH];
        int[] ints = random.ints(LENGTH).toArray();
        float[] floats = new float[LENGTH];
        random.nextBytes(bytes);
        for (int i = 0; i < LENGTH; i++) {
            shorts[i] = i % 7 < 2 ? Short.MIN_VALUE : (short) ints[i];
            floats[i] = ints[i] / 1e8f / (i % 5);
        }
        check(bytes, VectorWidths::grey, VectorWidths::greyBackward, VectorWidths::rotateChannels, VectorWidths::longChannels);
        check(bytes, VectorWidths::clamp, VectorWidths::distances, VectorWidths::mixedSigns, VectorWidths::unsignedDot, VectorWidths::replace);
        check(shorts, VectorWidths::saturate, VectorWidths::shortDot);
        check(ints, VectorWidths::hashOfProducts, VectorWidths::crowded);
        check(floats, VectorWidths::complex, VectorWidths::norm, VectorWidths::byWayOfLongs);
        for (int i = 0; i < LENGTH; i++) floats[i] = ints[i] / 1e8f;
        check(floats, VectorWidths::orderedDot, VectorWidths::orderedBackward);
    }
}
