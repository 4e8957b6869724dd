import java.util.List;

/** Loops as programs have them, from image, text, numeric and parsing code. loops.c has the same ones in C. */
final class LoopKernels {
    static final List<Class<? extends Loops.Kernel>> ALL = List.of(
        Grey.class, Brighten.class, AlphaBlend.class, Threshold.class, BoxBlur.class, Difference.class, Unpack.class, Mirror.class,
        Histogram.class, UpperCase.class, CountLines.class, FindQuote.class, Widen.class, CountWords.class, StringVowels.class,
        Hash.class, Replace.class, Mismatch.class, Sum.class, LongSum.class, CountIf.class, Select.class, Maximum.class,
        ArgMax.class, Stencil.class, ByteDot.class, Saxpy.class, Norm.class, Complex.class, Quantize.class, PopCount.class,
        PrefixSum.class, FloatDot.class, ValidDigits.class, ParseNumbers.class, Crc.class, BigEndian.class, Filter.class);

    // ---- Images ----

    static final class Grey extends Loops.Kernel {
        final byte[] rgb = bytes(3 * n), grey = output(new byte[n]);

        long run() {
            for (int i = 0; i < grey.length; i++)
                grey[i] = (byte) ((77 * (rgb[3 * i] & 255) + 150 * (rgb[3 * i + 1] & 255) + 29 * (rgb[3 * i + 2] & 255)) >> 8);
            return 0;
        }
    }

    static final class Brighten extends Loops.Kernel {
        final byte[] in = bytes(n), out = output(new byte[n]);
        int amount = 40;

        long run() {
            for (int i = 0; i < in.length; i++) out[i] = (byte) Math.min(255, Math.max(0, (in[i] & 255) + amount));
            return 0;
        }
    }

    static final class AlphaBlend extends Loops.Kernel {
        final byte[] front = bytes(n), back = bytes(n), alpha = bytes(n), out = output(new byte[n]);

        long run() {
            for (int i = 0; i < out.length; i++) {
                int a = alpha[i] & 255;
                out[i] = (byte) (((front[i] & 255) * a + (back[i] & 255) * (255 - a)) / 255);
            }
            return 0;
        }
    }

    static final class Threshold extends Loops.Kernel {
        final byte[] in = bytes(n), out = output(new byte[n]);

        long run() {
            for (int i = 0; i < in.length; i++) {
                if ((in[i] & 255) > 100) out[i] = -1;
                else out[i] = 0;
            }
            return 0;
        }
    }

    static final class BoxBlur extends Loops.Kernel {
        final byte[] in = bytes(n + 2), out = output(new byte[n + 2]);

        long run() {
            for (int i = 1; i < in.length - 1; i++) out[i] = (byte) (((in[i - 1] & 255) + (in[i] & 255) + (in[i + 1] & 255)) / 3);
            return 0;
        }
    }

    static final class Difference extends Loops.Kernel {
        final byte[] a = bytes(n), b = bytes(n);

        long run() {
            int sum = 0;
            for (int i = 0; i < a.length; i++) sum += Math.abs((a[i] & 255) - (b[i] & 255));
            return sum;
        }
    }

    static final class Unpack extends Loops.Kernel {
        final int[] pixels = ints(n);
        final byte[] rgb = output(new byte[3 * n]);

        long run() {
            int at = 0;
            for (int pixel : pixels) {
                rgb[at++] = (byte) (pixel >> 16);
                rgb[at++] = (byte) (pixel >> 8);
                rgb[at++] = (byte) pixel;
            }
            return at;
        }
    }

    static final class Mirror extends Loops.Kernel {
        final int[] row = output(ints(n));

        long run() {
            for (int i = 0, j = row.length - 1; i < j; i++, j--) {
                int pixel = row[i];
                row[i] = row[j];
                row[j] = pixel;
            }
            return 0;
        }
    }

    static final class Histogram extends Loops.Kernel {
        final byte[] in = bytes(n);
        final int[] counts = output(new int[256]);

        long run() {
            for (byte value : in) counts[value & 255]++;
            return 0;
        }
    }

    // ---- Text ----

    static final class UpperCase extends Loops.Kernel {
        final char[] in = chars(text(n)), out = output(new char[n]);

        long run() {
            for (int i = 0; i < in.length; i++) {
                char c = in[i];
                out[i] = c >= 'a' && c <= 'z' ? (char) (c - 32) : c;
            }
            return 0;
        }
    }

    static final class CountLines extends Loops.Kernel {
        final byte[] in = text(n);

        long run() {
            int lines = 0;
            for (byte c : in)
                if (c == '\n') lines++;
            return lines;
        }
    }

    static final class FindQuote extends Loops.Kernel {
        final byte[] in = text(n);

        { in[n - 1] = '"'; }

        long run() {
            for (int i = 0; i < in.length; i++)
                if (in[i] == '"' || in[i] == '\\') return i;
            return -1;
        }
    }

    static final class Widen extends Loops.Kernel {
        final byte[] in = text(n);
        final char[] out = output(new char[n]);

        long run() {
            int i = 0;
            for (; i < in.length && in[i] >= 0; i++) out[i] = (char) in[i];
            return i;
        }
    }

    static final class CountWords extends Loops.Kernel {
        final byte[] in = text(n);

        long run() {
            int words = 0;
            boolean inWord = false;
            for (byte c : in) {
                boolean isLetter = c > ' ';
                if (isLetter && !inWord) words++;
                inWord = isLetter;
            }
            return words;
        }
    }

    static final class StringVowels extends Loops.Kernel {
        final String in = new String(chars(text(n)));

        long run() {
            int vowels = 0;
            for (int i = 0; i < in.length(); i++) {
                char c = in.charAt(i);
                if (c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u') vowels++;
            }
            return vowels;
        }
    }

    static final class Hash extends Loops.Kernel {
        final char[] in = chars(text(n));

        long run() {
            int hash = 0;
            for (char c : in) hash = 31 * hash + c;
            return hash;
        }
    }

    static final class Replace extends Loops.Kernel {
        final byte[] in = output(text(n));
        byte from = ' ', to = '_';

        long run() {
            byte old = from, replacement = to;
            for (int i = 0; i < in.length; i++)
                if (in[i] == old) in[i] = replacement;
            from = replacement;
            to = old;
            return 0;
        }
    }

    static final class Mismatch extends Loops.Kernel {
        final char[] a = chars(text(n)), b = a.clone();

        { b[n - 1]++; }

        long run() {
            for (int i = 0; i < a.length; i++)
                if (a[i] != b[i]) return a[i] - b[i];
            return 0;
        }
    }

    // ---- Numbers ----

    static final class Sum extends Loops.Kernel {
        final int[] a = ints(n);

        long run() {
            int sum = 0;
            for (int i = 0; i < a.length; i++) sum += a[i];
            return sum;
        }
    }

    static final class LongSum extends Loops.Kernel {
        final int[] a = ints(n);

        long run() {
            long sum = 0;
            for (int value : a) sum += value;
            return sum;
        }
    }

    static final class CountIf extends Loops.Kernel {
        final int[] a = ints(n);
        int limit = 1000;

        long run() {
            int count = 0;
            for (int value : a)
                if (value > limit) count++;
            return count;
        }
    }

    static final class Select extends Loops.Kernel {
        final int[] a = ints(n), b = ints(n), out = output(new int[n]);

        long run() {
            for (int i = 0; i < out.length; i++) out[i] = a[i] > 0 ? a[i] + b[i] : b[i] - 1;
            return 0;
        }
    }

    static final class Maximum extends Loops.Kernel {
        final int[] a = ints(n);

        long run() {
            int max = Integer.MIN_VALUE;
            for (int value : a)
                if (value > max) max = value;
            return max;
        }
    }

    static final class ArgMax extends Loops.Kernel {
        final float[] a = floats(n);

        long run() {
            int best = 0;
            float max = a[0];
            for (int i = 1; i < a.length; i++) {
                if (a[i] > max) {
                    max = a[i];
                    best = i;
                }
            }
            return best;
        }
    }

    static final class Stencil extends Loops.Kernel {
        final float[] in = floats(n + 2), out = output(new float[n + 2]);

        long run() {
            for (int i = 1; i < in.length - 1; i++) out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
            return 0;
        }
    }

    static final class ByteDot extends Loops.Kernel {
        final byte[] a = bytes(n), b = bytes(n);

        long run() {
            int sum = 0;
            for (int i = 0; i < a.length; i++) sum += a[i] * b[i];
            return sum;
        }
    }

    static final class Saxpy extends Loops.Kernel {
        final float[] x = floats(n), y = floats(n), z = output(new float[n]);
        float k = 1.5f;

        long run() {
            for (int i = 0; i < z.length; i++) z[i] = k * x[i] + y[i];
            return 0;
        }
    }

    static final class Norm extends Loops.Kernel {
        final float[] x = floats(n), y = floats(n);
        final double[] out = output(new double[n]);

        long run() {
            for (int i = 0; i < out.length; i++) out[i] = Math.sqrt((double) x[i] * x[i] + (double) y[i] * y[i]);
            return 0;
        }
    }

    static final class Complex extends Loops.Kernel {
        final float[] a = floats(2 * n), b = floats(2 * n), out = output(new float[2 * n]);

        long run() {
            for (int i = 0; i < out.length; i += 2) {
                float real = a[i] * b[i] - a[i + 1] * b[i + 1], imaginary = a[i] * b[i + 1] + a[i + 1] * b[i];
                out[i] = real;
                out[i + 1] = imaginary;
            }
            return 0;
        }
    }

    static final class Quantize extends Loops.Kernel {
        final float[] in = floats(n);
        final short[] out = output(new short[n]);

        long run() {
            for (int i = 0; i < in.length; i++) out[i] = (short) Math.max(-32768, Math.min(32767, (int) (in[i] * 300)));
            return 0;
        }
    }

    static final class PopCount extends Loops.Kernel {
        final long[] a = longs(n), b = longs(n);

        long run() {
            int bits = 0;
            for (int i = 0; i < a.length; i++) bits += Long.bitCount(a[i] & b[i]);
            return bits;
        }
    }

    static final class PrefixSum extends Loops.Kernel {
        final int[] in = ints(n), out = output(new int[n]);

        long run() {
            int sum = 0;
            for (int i = 0; i < in.length; i++) out[i] = sum += in[i];
            return sum;
        }
    }

    static final class FloatDot extends Loops.Kernel {
        final float[] a = floats(n), b = floats(n);

        long run() {
            float sum = 0;
            for (int i = 0; i < a.length; i++) sum += a[i] * b[i];
            return Float.floatToRawIntBits(sum);
        }
    }

    // ---- Parsing ----

    static final class ValidDigits extends Loops.Kernel {
        final byte[] in = digits(n, false);

        long run() {
            for (byte c : in)
                if (c < '0' || c > '9') return 0;
            return 1;
        }
    }

    static final class ParseNumbers extends Loops.Kernel {
        final byte[] in = digits(n, true);

        long run() {
            long total = 0;
            int number = 0;
            for (byte c : in) {
                if (c == ',') {
                    total += number;
                    number = 0;
                } else {
                    number = 10 * number + c - '0';
                }
            }
            return total + number;
        }
    }

    static final class Crc extends Loops.Kernel {
        final byte[] in = bytes(n);
        final int[] table = ints(256);

        long run() {
            int crc = -1;
            for (byte value : in) crc = table[(crc ^ value) & 255] ^ crc >>> 8;
            return crc;
        }
    }

    static final class BigEndian extends Loops.Kernel {
        final byte[] in = bytes(4 * n);
        final int[] out = output(new int[n]);

        long run() {
            for (int i = 0, at = 0; i < out.length; i++, at += 4)
                out[i] = in[at] << 24 | (in[at + 1] & 255) << 16 | (in[at + 2] & 255) << 8 | in[at + 3] & 255;
            return 0;
        }
    }

    static final class Filter extends Loops.Kernel {
        final int[] in = ints(n), out = output(new int[n]);

        long run() {
            int count = 0;
            for (int value : in)
                if (value > 0) out[count++] = value;
            return count;
        }
    }
}
