// options: -XX:-OmitStackTraceInFastThrow
// stress: gc deopt
package loops;

import java.lang.ref.WeakReference;
import support.Check;
import support.NoInline;

/** What moves out of a loop gives the same results, also where the loop would not have got to it. */
public class Hoisting {
    int scale = 3, total, position;
    int[] data = new int[100];

    @NoInline int scaled(int to) {
        int sum = 0;
        for (int i = 0; i < to; i++) sum += data[i] * scale; // done hoist: loads
        return sum;
    }

    @NoInline int aliased(Hoisting other) {
        int sum = 0;
        for (int i = 0; i < 100; i++) { // missed hoist: the same field
            sum += scale;
            other.scale = i;
        }
        return sum;
    }

    @NoInline void accumulate(int to) {
        for (int i = 0; i < to; i++) total += data[i]; // done hoist: not read again // done vectorize
    }

    @NoInline void skip(int value) {
        while (data[position] == value) position++; // done vectorize
    }

    @NoInline static int quotients(int[] a, int dividend, int divisor) {
        int sum = 0;
        for (int value : a)
            if (value > 0) sum += dividend / divisor;
        return sum;
    }

    @NoInline static int either(int[] a, Object maybeHoisting) {
        int sum = 0;
        for (int value : a) // done hoist: unswitched
            sum += maybeHoisting instanceof Hoisting h ? h.data.length + value : value;
        return sum;
    }

    static class Link {
        Link next = this;
        int number = 2;
    }

    /** Has numbers that are no addresses where a Link has its reference. */
    static class Numbers {
        int first = -16, second = -16;
    }

    /** Only the class of the array tells that of the value. */
    @NoInline static int ofElement(Object[] array, boolean isFirst) {
        Object value = isFirst ? array[0] : array[1];
        int sum = 0;
        for (int i = 0; i < 100; i++) // missed hoist: tests the object first
            sum += array instanceof Link[] ? ((Link) value).next.number : i;
        return sum;
    }

    @NoInline static int ofStored(Object[] array, Object value) {
        int sum = 0;
        for (int i = 0; i < 100; i++) { // missed hoist: tests the object first
            array[0] = value;
            sum += array instanceof Link[] links ? links[0].next.number : i;
        }
        return sum;
    }

    /** The choice leaves the outer loop in one round of hoisting, and the inner loop brings on another. */
    @NoInline static int ofChosen(Link a, Link b, boolean isFirst, int[] terms, boolean adds) {
        int sum = 0;
        for (int i = 0; i < 10; i++) {
            if (a != null && b != null) sum += (isFirst ? a : b).number;
            for (int term : terms) {
                if (adds) sum += term;
                else terms[0] = 0;
            }
        }
        return sum;
    }

    /** The class is read before the loop, but only the test inside says that it has a component type. */
    @NoInline static int ofClass(Object object, Object[] found) {
        Class<?> type = object.getClass();
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            if (object instanceof Object[]) found[0] = type.getComponentType();
            for (int j = 0; j < i; j++) sum += j;
        }
        return sum;
    }

    static class Last extends Link {}

    /** The test of the class leaves the loop, and the branch on its result stays. */
    @NoInline static int ofTestedTwice(Object[] array, Object[] other, boolean isFirst) {
        Object value = isFirst ? array[0] : array[1];
        int sum = 0;
        for (int i = 0; i < 100; i++)
            if (array != other && array instanceof Link[] && ((Link) value).next instanceof Last) sum++;
        return sum;
    }

    /** Only the check of the store tells the class of the value. */
    @NoInline static int ofReadBack(Link[][] rows, Object value) {
        int sum = 0;
        for (Link[] row : rows) {
            ((Object[]) row)[0] = value;
            if (row[0].next instanceof Last) sum++;
        }
        return sum;
    }

    /** Here it tells the class of the array that the value came from. */
    @NoInline static int ofCopied(Link[][][] cubes, Object[] array) {
        Object value = array[0];
        int sum = 0;
        for (Link[][] rows : cubes) {
            ((Object[]) rows)[0] = array;
            Link[] row = rows[0];
            ((Object[]) row)[1] = value;
            if (row[1].next instanceof Last) sum++;
        }
        return sum;
    }

    static void put(Object[] array, Object value) { array[0] = value; }

    static long[][] spare = new long[1][];

    /** Nor may the element before the first be read ahead of that check. */
    @NoInline static void ofForwarded(long[][] rows, Object value, int from) {
        for (int i = from; i < from + 99; i++) {
            long[][] chosen = i % 2 == 0 ? rows : spare;
            put(chosen, value);
            long[] row = chosen[0];
            row[i] = row[i - 1] + 1;
        }
    }

    /** `isArray` reads the class of the elements, which a class that is no array lacks. */
    @NoInline static int ofComponent(Object object, Object value) {
        Class<?> type = object.getClass(), other = value.getClass();
        int sum = type.isArray() ? 1 : 0;
        for (int i = 0; i < 100; i++)
            if (object instanceof Object[] && type.getComponentType().isAssignableFrom(other)) sum += i;
        return sum;
    }

    @NoInline static int joined(int[] a) {
        int length = 0;
        boolean isFirst = true;
        for (int value : a) { // done hoist: peeled
            length += isFirst ? value : value + 2;
            isFirst = false;
        }
        return length;
    }

    @NoInline static int window(int[] a, int at) {
        int sum = 0;
        for (int i = -1; i <= 1; i++) sum += a[at + i]; // done unroll: fully
        return sum;
    }

    @NoInline static void runningSum(long[] a) {
        for (int i = 1; i < a.length; i++) a[i] = Math.max(a[i] + a[i - 1], 0); // done load // done unroll: times // done widen
    }

    @NoInline static int lastPeak(float[] a) {
        int best = -1;
        float peak = 0;
        for (int i = 0; i < a.length; i++) { // done hoist: rare paths // done vectorize: early exit
            if (a[i] > peak) {
                peak = a[i];
                best = i;
            }
        }
        return best;
    }

    @NoInline static long spin(WeakReference<Object> reference, long limit) {
        long trips = 0;
        while (reference.get() != null && trips < limit) trips++;
        return trips;
    }

    static void fields() {
        Hoisting a = new Hoisting(), b = new Hoisting();
        java.util.Arrays.fill(a.data, 0, 99, 1);
        for (int round = 0; round < 100; round++) {
            Check.equal(297, a.scaled(100));
            Check.equal(300, a.aliased(b));
            a.total = a.position = 0;
            a.accumulate(100);
            a.skip(1);
            Check.equal(198, a.total + a.position);
        }
        Check.equal(99 + 4851, b.aliased(b));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> a.accumulate(101));
        Check.equal(198, a.total);
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> b.skip(0));
        Check.equal(100, b.position);
        b.data = null;
        Check.equal(0, b.scaled(0));
        Check.thrown(NullPointerException.class, () -> b.scaled(1));
    }

    static void copies() {
        int[] ones = new int[100];
        java.util.Arrays.fill(ones, 1, 100, 1);
        float[] peaks = new float[1000];
        peaks[3] = 1;
        peaks[500] = Float.NaN;
        peaks[777] = peaks[778] = 2;
        for (int round = 0; round < Check.HOT; round++) Check.equal(2, window(ones, 1));
        for (int round = 0; round < 100; round++) {
            Check.equal(297, quotients(ones, 7, 2));
            Check.equal(10099, either(ones, new Hoisting()));
            Check.equal(99, either(ones, round % 2 == 0 ? "" : null));
            Check.equal(200, ofElement(new Link[] {new Link(), new Link()}, round % 2 == 0));
            Check.equal(4950, ofElement(new Object[] {new Link(), new Link()}, round % 2 == 0));
            Check.equal(200, ofStored(new Link[1], new Link()));
            Check.equal(4950, ofStored(new Object[1], new Link()));
            Check.equal(297, joined(ones));
            Check.equal(777, lastPeak(peaks));
            long[] sums = new long[50];
            sums[0] = sums[20] = 5;
            runningSum(sums);
            Check.equal(15, sums[19] + sums[49]);
        }
        Check.equal(4950, ofElement(new Object[] {new Numbers(), new Numbers()}, true));
        Check.equal(4950, ofStored(new Object[1], new Numbers()));
        Check.equal(0, quotients(new int[9], 7, 0));
        Check.thrown(ArithmeticException.class, () -> quotients(ones, 7, 0));
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Index 100 out of bounds for length 100", () -> window(ones, 99));
        runningSum(new long[0]);
    }

    static void derived() {
        Link link = new Link();
        int[] zeros = new int[20];
        Object[] objects = {new String[0], "", new Link[0], link, new Object[0]};
        for (int round = 0; round < Check.HOT; round++) {
            Link a = round % 5 == 0 ? null : link, b = round % 7 == 0 ? null : link;
            Check.equal(a == null || b == null ? 0 : 20, ofChosen(a, b, round % 2 == 0, zeros, round % 3 == 0));
            Object[] found = {null};
            Object object = objects[round % objects.length];
            Check.equal(1140, ofClass(object, found));
            Check.equal(object.getClass().getComponentType(), found[0]);
        }
    }

    static void implied() {
        Link[][] rows = new Link[100][];
        Link[][][] cubes = new Link[100][][];
        for (int i = 0; i < 100; i++) {
            rows[i] = i % 2 == 0 ? new Link[1] : new Last[1];
            cubes[i] = i % 2 == 0 ? new Link[1][] : new Last[1][];
        }
        Last last = new Last();
        last.next = new Last() {}; // With a subclass, a test for Last reads the class too.
        Object[] links = new Last[] {last, last}, objects = {last, last}, numbers = {new Numbers(), new Numbers()};
        for (int round = 0; round < 100; round++) {
            boolean isEven = round % 2 == 0;
            Check.equal(100, ofTestedTwice(links, null, isEven));
            Check.equal(0, ofTestedTwice(objects, round % 3 == 0 ? objects : null, isEven));
            Check.equal(100, ofReadBack(rows, last));
            Check.equal(100, ofCopied(cubes, links));
            for (int i = 0; i < 100; i++) put(i % 2 == 0 ? links : objects, last);
            long[] counts = new long[100];
            ofForwarded(new long[1][], counts, 1);
            Check.equal(99, counts[99]);
            Check.equal(isEven ? 4951 : 1, ofComponent(new String[0], isEven ? "" : last));
            Check.equal(isEven ? 0 : 1, ofComponent(isEven ? "" : new int[0], ""));
        }
        Check.equal(0, ofTestedTwice(numbers, null, true));
        Check.thrown(ArrayStoreException.class, () -> ofReadBack(rows, numbers[0]));
        Check.thrown(ArrayStoreException.class, () -> ofCopied(cubes, numbers));
        Check.thrown(ArrayStoreException.class, () -> ofForwarded(spare, numbers[0], 2_000_000_000));
    }

    /** Another thread's collection ends the loop. */
    static void referent() throws InterruptedException {
        for (int round = 0; round < 100; round++) Check.equal(100, spin(new WeakReference<>(""), 100));
        WeakReference<Object> reference = new WeakReference<>(new Object());
        Thread spinner = new Thread(() -> spin(reference, Long.MAX_VALUE));
        spinner.start();
        do {
            spinner.join(10);
            System.gc();
        } while (spinner.isAlive());
    }

    public static void main(String[] args) throws InterruptedException {
        fields();
        copies();
        derived();
        implied();
        referent();
    }
}
