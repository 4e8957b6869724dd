// stress: deopt
package compiler;

import static support.Opaque.opaque;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import support.Check;

/** String and Arrays searches and comparisons, at every length and position around the vector widths, in both encodings. */
public class StringIntrinsics {
    static String text(int length, char filler, int at, char mark) {
        char[] chars = new char[length];
        Arrays.fill(chars, filler);
        chars[at] = mark;
        return new String(chars);
    }

    static void strings(int length, int at, char filler, char mark) {
        String plain = text(length, filler, at, filler), marked = text(length, filler, at, mark);
        Check.equal(mark, marked.charAt(at));
        Check.that(marked.equals(text(length, filler, at, mark)) && !marked.equals(plain));
        Check.equal(mark - filler, marked.compareTo(plain));
        Check.equal(filler - mark, plain.compareTo(marked));
        Check.equal(length - at, marked.compareTo(plain.substring(0, at)));
        Check.equal(at, marked.indexOf(mark));
        Check.equal(-1, marked.indexOf(mark, at + 1));
        Check.equal(-1, plain.indexOf(mark));
        Check.equal(at, marked.indexOf(marked.substring(at)));
        Check.equal(0, marked.indexOf(marked.substring(0, at + 1)));
        Check.equal(-1, plain.indexOf(marked.substring(at / 2)));
        Check.equal(-1, marked.indexOf(marked.substring(at) + filler));
        Check.equal(at > 0 ? at - 1 : 0, (marked + '\u20ac').indexOf(marked.substring(Math.max(at - 1, 0), at + 1)));
        int hash = 0;
        for (char c : marked.toCharArray()) hash = 31 * hash + c;
        Check.equal(hash, marked.hashCode());
        Check.equal(marked, new String(marked.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
        Check.equal(mark > 0xff ? '?' : (byte) mark, marked.getBytes(StandardCharsets.ISO_8859_1)[at]);
        Check.equal(mark > 0x7f ? '?' : mark, marked.getBytes(StandardCharsets.US_ASCII)[at]);
        Check.equal(mark, new StringBuilder("\u20ac").append(marked).charAt(at + 1));
    }

    static void arrays(int length, int at) {
        byte[] bytes = new byte[length];
        char[] chars = new char[length];
        long[] longs = new long[length];
        Check.that(Arrays.equals(bytes, new byte[length]) && !Arrays.equals(chars, new char[length + 1]));
        Arrays.fill(bytes, at, length, (byte) -128);
        chars[at] = 0x100;
        longs[at] = Long.MIN_VALUE;
        Check.that(!Arrays.equals(bytes, new byte[length]) && !Arrays.equals(chars, new char[length]));
        Check.equal(at, Arrays.mismatch(bytes, new byte[length]));
        Check.equal(at, Arrays.mismatch(chars, new char[length]));
        Check.equal(at, Arrays.mismatch(longs, new long[length]));
        Check.equal(-1, Arrays.mismatch(bytes, 0, at, new byte[length], length - at, length));
    }

    static char charAt(String text, int index) {
        return text.charAt(index);
    }

    public static void main(String[] args) {
        char[][] pairs = {{'a', 'b'}, {'a', '\u00e9'}, {'a', '\u0161'}, {'\u0161', '\u6101'}, {'\uffff', 'a'}};
        for (int length = 1; length <= 330; length += length < 70 ? 1 : 37) {
            for (int at = 0; at < length; at += at < 2 || length - at < 4 ? 1 : 5) {
                for (char[] pair : pairs) {
                    strings(length, at, pair[0], pair[1]);
                    arrays(length, at);
                    Check.equal(pair[1], charAt(String.valueOf(pair), 1));
                }
            }
        }
        Check.that("".equals(new String()) && !"".equals(null) && !"1".equals(opaque((Object) 1)));
        Check.that(!"a\u0001".equals("\u0161"), "the same bytes in different encodings");
        Check.equal(2, "ab".indexOf("", opaque(9)));
        Check.equal(0, "ab".indexOf('a', opaque(-9)));
        Check.equal(-1, "ab".indexOf(opaque(0x161)));
        Check.equal(1, "a\ud83d\ude00".indexOf(opaque(0x1f600)));
        Check.that(Arrays.equals((byte[]) null, null) && !Arrays.equals(new byte[0], null));
        Check.thrown(StringIndexOutOfBoundsException.class, () -> charAt("ab", 2));
        Check.thrown(StringIndexOutOfBoundsException.class, () -> charAt("a\u0161", 2));
        Check.thrown(StringIndexOutOfBoundsException.class, () -> charAt("a\u0161", Integer.MIN_VALUE));
    }
}
