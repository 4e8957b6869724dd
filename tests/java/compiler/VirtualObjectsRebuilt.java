// stress: gc deopt
package compiler;

import java.util.Arrays;
import support.Check;
import support.NoInline;

/** Code that deoptimizes gets the objects that it never allocated, with their identities, contents and locks. */
public class VirtualObjectsRebuilt {
    static final class Mixed {
        boolean flag;
        byte small;
        char letter;
        short medium;
        int number;
        long wide;
        float single;
        double precise;
        Object link;

        synchronized int divideLocked(int divisor) { return ++number / divisor; }
    }

    record Pair(int number, Object item) {}

    static class Base {
        int value() { return 1; }
    }

    static class Late extends Base {
        @Override int value() { return 2; }
    }

    static final Pair CONSTANT = new Pair(7, "constant");
    static Base base = new Base();
    static Object last;

    @NoInline static Object allTypes(int i, boolean leaves) {
        Mixed mixed = new Mixed(); // done escape: never allocated
        long[] longs = {i, 0, -1L << 40}; // done escape: never allocated
        mixed.flag = true;
        mixed.small = (byte) i;
        mixed.letter = (char) -i;
        mixed.medium = (short) (i * 1000);
        mixed.number = -i;
        mixed.wide = (long) i << 33;
        mixed.single = i / 2f;
        mixed.precise = i / 8.0;
        mixed.link = new Object[] {mixed, longs, new byte[] {(byte) -i, 1}};
        return leaves ? mixed : null;
    }

    @NoInline static Object[] boxes(int value, boolean leaves) {
        Integer box = value, same = box, equal = value; // done escape: never allocated
        Long wide = (long) value;
        Character letter = (char) value;
        return leaves ? new Object[] {box, same, equal, wide, letter} : null;
    }

    @NoInline static Object[] merged(int i, boolean leaves) {
        Pair orConstant = i % 2 == 0 ? new Pair(i, "fresh") : CONSTANT;
        Mixed orNull = i % 3 == 0 ? new Mixed() : null;
        Pair published = new Pair(i, null);
        if (i % 5 == 0) last = published;
        return leaves ? new Object[] {orConstant, orNull, published} : null;
    }

    @NoInline static Pair carried(Pair pair, int trips, int leavesAt) {
        for (int i = 0; i < trips; i++) {
            if (i == leavesAt) return pair;
            pair = new Pair((pair == null ? 0 : pair.number) + 1, "carried");
        }
        return null;
    }

    @NoInline static boolean locked(boolean leaves) {
        Object outer = new Object(), inner = new Object();
        boolean held = true;
        synchronized (outer) { // done lock: no other thread
            synchronized (inner) {
                synchronized (outer) {
                    if (leaves) held = Thread.holdsLock(outer) && Thread.holdsLock(inner);
                }
                if (leaves) held &= Thread.holdsLock(outer);
            }
        }
        return held && !(leaves && (Thread.holdsLock(outer) || Thread.holdsLock(inner)));
    }

    @NoInline static int thrownWhileLocked(int divisor) {
        Mixed mixed = new Mixed(); // done escape: never allocated
        mixed.number = 41;
        try {
            return mixed.divideLocked(divisor);
        } catch (ArithmeticException e) {
            return Thread.holdsLock(mixed) ? -1 : -mixed.number;
        }
    }

    @NoInline static void maybeThrow(boolean throwing) {
        if (throwing) throw new IllegalStateException();
    }

    @NoInline static int caught(int i, boolean throwing) {
        int[] progress = {i}; // done escape: never allocated
        try {
            progress[0]++;
            maybeThrow(throwing);
            progress[0]++;
        } catch (IllegalStateException e) {
            return -progress[0];
        }
        return progress[0];
    }

    @NoInline static String maybeLoad(boolean loads) throws Exception {
        if (loads) base = (Base) Class.forName("compiler.VirtualObjectsRebuilt$Late").getDeclaredConstructor().newInstance();
        return loads ? new String("loaded") : "";
    }

    @NoInline static int invalidated(int i, boolean loads) throws Exception {
        Pair pair = new Pair(i, new int[] {base.value()}); // done escape: never allocated
        int length = maybeLoad(loads).length();
        return pair.number + 10 * ((int[]) pair.item)[0] + 100 * base.value() + 1000 * length;
    }

    @NoInline static int outOfBounds(int index) {
        int[] values = {1, 2};
        return index < 2 ? values[0] : values[2];
    }

    static void warmUp() throws Exception {
        for (int i = 0; i < Check.HOT; i++) {
            Check.same(null, allTypes(i, false));
            Check.same(null, boxes(i % 300, false));
            Check.same(null, merged(i, false));
            Check.same(null, carried(CONSTANT, i % 4, -1));
            Check.that(locked(false));
            Check.equal(42, thrownWhileLocked(1));
            Check.equal(i + 2, caught(i, false));
            Check.equal(i + 110, invalidated(i, false));
            Check.equal(1, outOfBounds(0));
        }
    }

    public static void main(String[] args) throws Exception {
        warmUp();

        Mixed mixed = (Mixed) allTypes(200, true);
        Check.equal("true -56 65336 3392 -200 1717986918400 100.0 25.0", mixed.flag + " " + mixed.small + " " + (int) mixed.letter
            + " " + mixed.medium + " " + mixed.number + " " + mixed.wide + " " + mixed.single + " " + mixed.precise);
        Object[] links = (Object[]) mixed.link;
        Check.same(mixed, links[0]);
        Check.equal("[200, 0, -1099511627776][56, 1]", Arrays.toString((long[]) links[1]) + Arrays.toString((byte[]) links[2]));

        for (int value : new int[] {0, 127, 128, -128, -129}) {
            Object[] boxes = boxes(value, true);
            boolean isSmall = value == (byte) value;
            Check.equal(Arrays.asList(value, value, value, (long) value, (char) value), Arrays.asList(boxes));
            Check.same(boxes[0], boxes[1]);
            Check.equal(isSmall, boxes[0] == boxes[2]);
            Check.equal(isSmall, boxes[3] == Long.valueOf(value));
            Check.equal(isSmall && value >= 0, boxes[4] == Character.valueOf((char) value));
        }

        for (int i = 0; i < 6; i++) {
            Object[] objects = merged(i, true);
            Check.equal(i % 2 == 0 ? new Pair(i, "fresh") : CONSTANT, objects[0]);
            Check.equal(i % 2 != 0, objects[0] == CONSTANT);
            Check.equal(i % 3 == 0, objects[1] != null);
            Check.equal(new Pair(i, null), objects[2]);
            Check.equal(i % 5 == 0, objects[2] == last);
        }

        Check.same(CONSTANT, carried(CONSTANT, 3, 0));
        Check.equal(new Pair(9, "carried"), carried(CONSTANT, 3, 2));
        for (int i = 0; i < 100; i++) Check.equal(new Pair(2, "carried"), carried(null, 3, 2));

        Check.that(locked(true));
        Check.equal(-42, thrownWhileLocked(0));
        Check.equal(-6, caught(5, true));
        Check.equal(6215, invalidated(5, true));
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Index 2 out of bounds for length 2", () -> outOfBounds(2));
    }
}
