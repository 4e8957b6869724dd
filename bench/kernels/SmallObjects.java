import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** Short-lived objects that need not reach the heap. */
class SmallObjects {
    static final class LoopCarried extends Kernel {
        record Vector(double x, double y) {
            Vector plus(Vector other) { return new Vector(x + other.x, y + other.y); }
            Vector times(double factor) { return new Vector(x * factor, y * factor); }
        }

        double step = 0.25;

        long idiomatic() {
            Vector position = new Vector(0, 0);
            for (int i = 0; i < xs.length; i++)
                position = position.plus(new Vector(xs[i], ys[i]).times(step));
            return (long) (position.x() - position.y());
        }

        long byHand() {
            double x = 0, y = 0;
            for (int i = 0; i < xs.length; i++) {
                x += xs[i] * step;
                y += ys[i] * step;
            }
            return (long) (x - y);
        }
    }

    /** Objects from two allocations meet after a branch. */
    static final class Merged extends Kernel {
        record Range(int low, int high) {
            static Range between(int a, int b) { return a <= b ? new Range(a, b) : new Range(b, a); }
            int length() { return high - low; }
        }

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += Range.between(xs[i], ys[i]).length();
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += xs[i] <= ys[i] ? ys[i] - xs[i] : xs[i] - ys[i];
            return sum;
        }
    }

    /** One reading in a hundred is kept. */
    static final class RareEscape extends Kernel {
        record Reading(int sensor, int value, int error) {
            int corrected() { return value - error; }
        }

        int threshold = 990;
        Reading lastAlarm;

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) {
                Reading reading = new Reading(i, xs[i], ys[i]);
                if (reading.value() >= threshold)
                    lastAlarm = reading;
                sum += reading.corrected();
            }
            return sum + lastAlarm.sensor();
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) {
                if (xs[i] >= threshold)
                    lastAlarm = new Reading(i, xs[i], ys[i]);
                sum += xs[i] - ys[i];
            }
            return sum + lastAlarm.sensor;
        }
    }

    static final class BoxedSum extends Kernel {
        final List<Integer> amounts = listOf(i -> xs[i]);

        long idiomatic() {
            Long total = 0L;
            for (Integer amount : amounts)
                total += amount;
            return total;
        }

        long byHand() {
            long total = 0;
            for (int amount : xs)
                total += amount;
            return total;
        }
    }

    static final class GenericPair extends Kernel {
        record Pair<A, B>(A first, B second) {}

        static Pair<Integer, Integer> divide(int dividend, int divisor) { return new Pair<>(dividend / divisor, dividend % divisor); }

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) {
                Pair<Integer, Integer> time = divide(xs[i] * ys[i], 3600);
                sum += time.first() + time.second();
            }
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) {
                int seconds = xs[i] * ys[i];
                sum += seconds / 3600 + seconds % 3600;
            }
            return sum;
        }
    }

    static final class VarargsBoxed extends Kernel {
        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += Objects.hash(xs[i], ys[i], i);
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += ((31 + xs[i]) * 31 + ys[i]) * 31 + i;
            return sum;
        }
    }

    static final class VarargsInts extends Kernel {
        static int max(int first, int... rest) {
            for (int value : rest)
                first = Math.max(first, value);
            return first;
        }

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += max(0, xs[i], ys[i], i);
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += Math.max(Math.max(0, xs[i]), Math.max(ys[i], i));
            return sum;
        }
    }

    static final class FluentBuilder extends Kernel {
        record Request(String path, int timeout, int retries) {
            int budget() { return path.length() + timeout * (retries + 1); }
        }

        static class Builder {
            private String path = "/";
            private int timeout = 30, retries;

            Builder path(String path) { this.path = Objects.requireNonNull(path); return this; }
            Builder timeout(int timeout) { this.timeout = timeout; return this; }
            Builder retries(int retries) { this.retries = retries; return this; }
            Request build() { return new Request(path, timeout, retries); }
        }

        String path = "/orders";

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) {
                Builder builder = new Builder().path(path).timeout(xs[i]);
                if (ys[i] > 800)
                    builder.retries(3);
                sum += builder.build().budget();
            }
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += path.length() + xs[i] * (ys[i] > 800 ? 4 : 1);
            return sum;
        }
    }

    /** An Iterable of the program's own, whose elements are fresh objects. */
    static final class CustomIterator extends Kernel {
        record Cell(int row, int column) {}

        record Grid(int rows, int columns) implements Iterable<Cell> {
            public Iterator<Cell> iterator() {
                return new Iterator<>() {
                    private int row, column;

                    public boolean hasNext() { return row < rows; }

                    public Cell next() {
                        Cell cell = new Cell(row, column);
                        if (++column == columns) {
                            column = 0;
                            row++;
                        }
                        return cell;
                    }
                };
            }
        }

        final Grid grid = new Grid(32, SIZE / 32);

        long idiomatic() {
            long sum = 0;
            for (Cell cell : grid)
                sum += xs[cell.row()] * ys[cell.column()];
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int row = 0; row < grid.rows; row++)
                for (int column = 0; column < grid.columns; column++)
                    sum += xs[row] * ys[column];
            return sum;
        }
    }

    /** A thread-safe class, used by one thread. */
    static final class LocalLock extends Kernel {
        static class Statistics {
            private long total;
            private int count;

            synchronized void add(int value) { total += value; count++; }
            synchronized long mean() { return total / count; }
        }

        long idiomatic() {
            Statistics statistics = new Statistics();
            for (int x : xs)
                statistics.add(x);
            return statistics.mean();
        }

        long byHand() {
            long total = 0;
            for (int x : xs)
                total += x;
            return total / xs.length;
        }
    }
}
