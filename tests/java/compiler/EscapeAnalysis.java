// stress: gc deopt
package compiler;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import support.Check;
import support.NoInline;

/** Objects stay off the heap where they can, and the remarks say why where they cannot. */
public class EscapeAnalysis {
    record Point(int x, int y) {
        static final Point ORIGIN = new Point(0, 0);

        Point plus(int dx, int dy) {
            // done escape in carried: never allocated // done escape in carriedFromConstant: never allocated
            return new Point(x + dx, y + dy);
        }
    }

    static final class Cell {
        int value;
        Cell link;

        Cell(int value) { this.value = value; }
    }

    static final class Finalized {
        int value;

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() { last = null; }
    }

    static Object last;
    Object kept;

    @NoInline static int opaque(Cell cell) { return cell.value++; }

    // ---- Objects that are never allocated ----

    @NoInline static int local(int i) {
        Point point = new Point(i, 2); // done escape: new compiler.EscapeAnalysis$Point: never allocated
        return point.x * point.y;
    }

    @NoInline static int cyclic(int i) {
        Cell a = new Cell(i), b = new Cell(1); // done escape: never allocated
        a.link = b;
        b.link = a;
        return a.link.link.value + b.link.link.value;
    }

    @NoInline static int merged(int i) {
        Cell cell = i % 2 == 0
            ? new Cell(i) // done escape: never allocated
            : new Cell(-i); // done escape: never allocated
        cell.value++;
        return cell.value;
    }

    @NoInline static int mergedWithNull(int i) {
        Cell cell = i % 2 == 0 ? new Cell(i) : null; // done escape: never allocated
        return cell == null ? -1 : cell.value;
    }

    @NoInline static int mergedWithConstant(int i) {
        Point point = i % 2 == 0 ? new Point(i, 1) : Point.ORIGIN; // done escape: never allocated
        return point.x + (point == Point.ORIGIN ? 100 : point.y);
    }

    sealed interface Result {}
    record Success(int value) implements Result {}
    record Failure(String message) implements Result {}

    static Result parse(int i) {
        return i % 2 == 0
            ? new Success(i) // done escape in sealedResult: never allocated
            : new Failure("odd"); // done escape in sealedResult: never allocated
    }

    @NoInline static int sealedResult(int i) {
        Result result = parse(i);
        return result instanceof Success success ? success.value : -((Failure) result).message.length();
    }

    @NoInline static int carried(int trips) {
        Point point = new Point(0, 1); // done escape: never allocated
        for (int i = 0; i < trips; i++) point = point.plus(i, 2);
        return point.x * point.y;
    }

    @NoInline static int carriedFromConstant(int trips) {
        Point point = Point.ORIGIN;
        for (int i = 0; i < trips; i++) point = point.plus(i, 2);
        return point == Point.ORIGIN ? -1 : point.x * point.y;
    }

    @NoInline static int carriedFromNull(int[] values) {
        Cell best = null;
        for (int value : values)
            if (best == null || value > best.value) best = new Cell(value); // done escape: never allocated
        return best == null ? -1 : best.value;
    }

    @NoInline static long boxed(int trips) {
        Long total = 0L; // done escape: never allocated
        for (int i = 0; i < trips; i++) total += 100 * i; // done escape: never allocated
        return total;
    }

    @NoInline static int varargs(int i) {
        return Objects.hash(i, 1000, 2); // done escape: Object;: never allocated // done escape: Integer: never allocated
    }

    @NoInline static int copied(int i) {
        int[] values = {i, 2, 3}; // done escape: never allocated
        int[] longer = Arrays.copyOf(values.clone(), 4);
        return longer[0] + longer[2] + longer[3] + longer.length;
    }

    @NoInline static int lambda(int i) {
        IntUnaryOperator scale = x -> x * i; // done escape: never allocated
        return scale.applyAsInt(3);
    }

    @NoInline static int atomic(int trips) {
        AtomicInteger count = new AtomicInteger(); // done escape: never allocated
        for (int i = 0; i < trips; i++) count.addAndGet(i);
        return count.compareAndSet(3, 7) ? count.get() : -count.get();
    }

    @NoInline static int optional(Integer value) {
        return Optional.ofNullable(value).map(x -> x * 1000).filter(x -> x > 0).orElse(-1); // done escape: Integer: never allocated
    }

    @NoInline static int stream(List<Point> points, int limit) {
        return points.stream().filter(point -> point.x > limit).mapToInt(Point::y).sum(); // done escape: never allocated
    }

    @NoInline static int range(int count, int factor) {
        return IntStream.range(0, count).map(i -> i * factor).sum(); // done escape: never allocated
    }

    // ---- Objects that are allocated on some paths ----

    @NoInline static int rarelyKept(int i) {
        Point point = new Point(i, 1); // done escape: allocated only where it is stored in static field EscapeAnalysis.last
        if (i % 50 == 0) last = point;
        return point.x + (point == last ? 1000 : 0);
    }

    @NoInline static int rarelyPassed(int i) {
        Cell cell = new Cell(i); // done escape: allocated only where it is passed to EscapeAnalysis.opaque
        return i % 50 == 0 ? opaque(cell) + cell.value : cell.value;
    }

    // ---- Objects that must be allocated ----

    @NoInline static void stored(int i) {
        Cell inner = new Cell(i); // missed escape: held by a new compiler.EscapeAnalysis$Cell from EscapeAnalysis.java:
        Cell outer = new Cell(0); // missed escape: stored in static field EscapeAnalysis.last at EscapeAnalysis.java:172
        outer.link = inner;
        inner.link = outer;
        last = outer;
    }

    @NoInline void storedInField(int i) {
        kept = new Cell(i); // missed escape: stored in field EscapeAnalysis.kept
    }

    @NoInline static Cell returned(int i) {
        return new Cell(i); // missed escape: returned
    }

    @NoInline static int passedInLoop(int trips) {
        Cell cell = new Cell(0); // missed escape: passed to EscapeAnalysis.opaque, which is not inlined
        for (int i = 0; i < trips; i++) opaque(cell);
        return cell.value;
    }

    @NoInline static int aliased(int i) {
        Cell a = new Cell(1); // missed escape: known by two references
        Cell b = i % 2 == 0 ? a : new Cell(2);
        b.value += 10;
        return a.value;
    }

    @NoInline static int indexed(int i) {
        int[] values = {1, 2, 3, 4}; // missed escape: accessed by an index that is not a constant
        return values[i & 3] + new int[i & 3].length; // missed escape: its length is not a constant
    }

    @NoInline static boolean watched(Object referent) {
        return new WeakReference<>(referent).get() == referent; // missed escape: the VM watches
    }

    /** The constructor assigns the field after the object has met a fresh one. */
    static final class Unfinished {
        final int value, seen;
        final double half;

        Unfinished(int value) {
            this.value = seen = value;
            half = value / 2.0;
        }

        @NoInline Unfinished(int value, boolean isOwn) {
            Unfinished chosen = isOwn ? this : new Unfinished(-1);
            this.value = value;
            half = value / 2.0;
            seen = chosen.value + (int) (2 * chosen.half);
        }

        @NoInline Unfinished(int value, int trips) {
            Unfinished newest = this;
            for (int i = 0; i < trips; i++) newest = new Unfinished(newest.value - 1);
            this.value = value;
            half = value / 2.0;
            seen = newest.value + (int) (2 * newest.half);
        }
    }

    @NoInline static int finalized(boolean wanted) {
        return wanted ? new Finalized().value : 1; // missed escape: it has a finalizer
    }

    // ---- The identity of boxes ----

    @NoInline static boolean sameBoxes(int a, int b) { return Integer.valueOf(a) == Integer.valueOf(b); }
    @NoInline static boolean isCached(long value, Long box) { return Long.valueOf(value) == box; }
    @NoInline static Character escapingBox(char value) { return value; }

    @NoInline static boolean sameBox(int value, boolean copies) {
        Integer box = value, other = copies ? box : Integer.valueOf(value);
        return box == other;
    }

    public static void main(String[] args) {
        List<Point> points = new ArrayList<>(List.of(new Point(1, 10), new Point(2, 20), new Point(3, 30)));
        EscapeAnalysis instance = new EscapeAnalysis();
        int[][] arrays = {{}, {3, 9, 4}};
        for (int i = 0; i < Check.HOT; i++) {
            int few = i % 4, triangle = few * (few - 1) / 2;
            boolean isEven = i % 2 == 0;
            Check.equal(2 * i, local(i));
            Check.equal(i + 1, cyclic(i));
            Check.equal(isEven ? i + 1 : 1 - i, merged(i));
            Check.equal(isEven ? i : -1, mergedWithNull(i));
            Check.equal(isEven ? i + 1 : 100, mergedWithConstant(i));
            Check.equal(isEven ? i : -3, sealedResult(i));
            Check.equal(triangle * (1 + 2 * few), carried(few));
            Check.equal(few == 0 ? -1 : triangle * 2 * few, carriedFromConstant(few));
            Check.equal(isEven ? -1 : 9, carriedFromNull(arrays[i % 2]));
            Check.equal(100 * triangle, boxed(few));
            Check.equal(((31 + i) * 31 + 1000) * 31 + 2, varargs(i));
            Check.equal(i + 7, copied(i));
            Check.equal(3 * i, lambda(i));
            Check.equal(few == 3 ? 7 : -triangle, atomic(few));
            Check.equal(few < 2 ? -1 : 1000 * (few - 1), optional(few == 0 ? null : few - 1));
            Check.equal(new int[] {60, 50, 30, 0}[few], stream(points, few));
            Check.equal(triangle * i, range(few, i));

            Check.equal(i % 50 == 0 ? i + 1000 : i, rarelyKept(i));
            Check.equal(i % 50 == 0 ? 2 * i + 1 : i, rarelyPassed(i));

            stored(i);
            Check.equal(i, ((Cell) last).link.value);
            Check.same(last, ((Cell) last).link.link);
            instance.storedInField(i);
            Check.equal(i, ((Cell) instance.kept).value);
            Check.equal(i, returned(i).value);
            Check.equal(few, passedInLoop(few));
            Check.equal(isEven ? 11 : 1, aliased(i));
            Check.equal(2 * few + 1, indexed(i));
            Check.that(watched(points));
            Check.equal(i == 0 ? 0 : 1, finalized(i == 0));
            Check.equal(isEven ? 2 * i : -2, new Unfinished(i, isEven).seen);
            Check.equal(few == 0 ? 2 * i : -2 * few, new Unfinished(i, few).seen);

            int value = i % 300 - 150;
            boolean isSmall = value >= -128 && value <= 127;
            Check.equal(isSmall, sameBoxes(value, value));
            Check.equal(false, sameBoxes(value, value + 1));
            Check.equal(isSmall, isCached(value, (long) value));
            Check.equal(false, isCached(value + (1L << 32), (long) value));
            Check.equal(isSmall || isEven, sameBox(value, isEven));
            Check.equal(i % 200 < 128, escapingBox((char) (i % 200)) == escapingBox((char) (i % 200)));
        }
    }
}
