// stress: gc
package invoke;

import support.Check;

/** The order in which concatenation and the methods of records call into the program, and their results. */
public class TextAndRecords {
    static final StringBuilder CALLS = new StringBuilder();

    static class Noisy {
        final String text;

        Noisy(String text) { this.text = text; }

        @Override public String toString() { CALLS.append(text); return text; }

        @Override public int hashCode() { CALLS.append(text); return text.length(); }

        @Override public boolean equals(Object other) { CALLS.append(text); return true; }
    }

    record Empty() {}

    record Pair(Noisy first, Noisy second) {}

    record All(boolean z, char c, byte b, short s, int i, long j, float f, double d, String text) {}

    static void called(String expected) {
        Check.equal(expected, CALLS.toString());
        CALLS.setLength(0);
    }

    static All all(long j, double d) {
        return new All(true, 'c', (byte) -1, (short) 2, 3, j, Float.NaN, d, null);
    }

    public static void main(String[] args) {
        Noisy a = new Noisy("a"), b = new Noisy("\u20acb"), nothing = new Noisy(null);
        String empty = args.length > 0 ? null : "", word = "word";
        for (int i = 0; i < Check.HOT / 10; i++) {
            Check.equal("a\u20acb", "" + a + b);
            Check.equal("[\u20acb, null, -1, a]", "[" + b + ", " + nothing + ", " + (i - i - 1) + ", " + a + "]");
            called("a\u20acb\u20acbnulla");
            Check.equal("<null", "<" + nothing);
            Check.equal("a>", a + ">");
            called("nulla");
            Check.that(word + empty != word && "" + word != word, "the result is a new string");

            Pair pair = new Pair(a, b);
            Check.that(pair.equals(pair) && !pair.equals(null) && !pair.equals(new Empty()));
            called("");
            Check.that(pair.equals(new Pair(b, a)));
            called("\u20acba");
            Check.equal(33, pair.hashCode());
            Check.equal("Pair[first=null, second=a]", new Pair(nothing, a).toString());
            called("a\u20acbnulla");

            Check.equal(all(4, 0), all(4, 0));
            Check.that(!all(4, 0).equals(all(4, -0.0)) && !all(4, 0).equals(all(4 + (1L << 32), 0)));
            Check.equal(1009269644, all(1L << 40, 0.5).hashCode());
            Check.equal("All[z=true, c=c, b=-1, s=2, i=3, j=4, f=NaN, d=0.5, text=null]", all(4, 0.5).toString());
            Check.equal("Empty[]0true", new Empty().toString() + new Empty().hashCode() + new Empty().equals(new Empty()));
        }
    }
}
