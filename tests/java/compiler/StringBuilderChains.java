// stress: gc deopt
package compiler;

import java.nio.charset.StandardCharsets;
import support.Check;
import support.NoInline;

/** Appends that are put off until toString give the same text and capacity, however the builder is used in between. */
public class StringBuilderChains {
    static StringBuilder last;

    @NoInline static String chain(String name, char separator, int number, long wide) {
        // done escape: StringBuilder: never allocated
        return new StringBuilder().append(name).append(separator).append(number).append("/").append(wide).toString();
    }

    @NoInline static String buffer(String name, boolean isLeft) {
        StringBuffer buffer = new StringBuffer(); // done escape: StringBuffer: never allocated
        buffer.append(isLeft ? "<" : ">");
        if (isLeft) buffer.append(name);
        else buffer.append("(" + name + ")");
        String first = buffer.toString();
        return first + buffer.append(buffer.length()).toString();
    }

    @NoInline static String unequalPaths(String name, boolean hasNumber) {
        StringBuilder builder = new StringBuilder().append(name);
        if (hasNumber) builder.append(0);
        return builder.append('\0').reverse().toString();
    }

    @NoInline static String looped(int count) {
        StringBuilder builder = new StringBuilder(4).append("list");
        for (int i = 0; i < count; i++) builder.append(',').append(i);
        return builder.toString();
    }

    @NoInline static int capacity(String first, String second) {
        return new StringBuilder().append(first).append(second).append('!').capacity();
    }

    @NoInline static String leaves(String name, long number, boolean escapes) {
        StringBuilder builder = new StringBuilder().append(name).append('\u00e9').append(number).append('\0').append("");
        if (escapes) last = builder;
        return builder.append(0).toString();
    }

    /** The append and getBytes share one load of the string's array, which later JDKs clone. */
    @NoInline static Object bytesAfterAppend(String name) {
        return new StringBuilder().append(name).length() > 0 ? name.getBytes(StandardCharsets.ISO_8859_1) : null;
    }

    public static void main(String[] args) {
        long[] numbers = {0, -1, 9, 10, 99, -100, 1000, 99999, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
        String ten = "0123456789";
        for (int i = 0; i < Check.HOT; i++) {
            long number = numbers[i % numbers.length];
            Check.equal(String.join("", ten, ":", Integer.toString((int) number), "/", Long.toString(number)), chain(ten, ':', (int) number, number));
            Check.equal(i % 2 == 0 ? "<ab<ab3" : ">(ab)>(ab)5", buffer("ab", i % 2 == 0));
            Check.equal(i % 2 == 0 ? "\0000ba" : "\0ba", unequalPaths("ab", i % 2 == 0));
            Check.equal("list,0,1,2".substring(0, 4 + 2 * (i % 4)), looped(i % 4));
            Check.equal(new int[] {16, 34, 34, 70, 82}[i % 5], capacity(ten.repeat(i % 5), ten.substring(i % 5 == 1 ? 4 : 5)));
            Check.equal("ab\u00e9-5\0000", leaves("ab", -5, false));
            Check.equal(new byte[] {'a', 'b'}, bytesAfterAppend("ab"));
        }

        Check.equal(ten + ten + "\u00e9-9223372036854775808\0000", leaves(ten + ten, Long.MIN_VALUE, true));
        Check.equal(70, last.capacity());
        Check.equal("\u00e90\0000", leaves("", 0, true));
        Check.equal(16, last.capacity());
        for (int i = 0; i < 100; i++) {
            Check.equal("null:1/2", chain(null, ':', 1, 2));
            Check.equal("\u20ac:1/2", chain("\u20ac", ':', 1, 2));
            Check.equal("a\u20ac1/2", chain("a", '\u20ac', 1, 2));
            Check.equal(ten.repeat(500).concat(":1/2"), chain(ten.repeat(500), ':', 1, 2));
        }
    }
}
