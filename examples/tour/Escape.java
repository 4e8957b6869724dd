/** Step 4: an object that never reaches the heap, and a lock that is never taken. */
public class Escape {
    static final class Tally {
        private int total;

        synchronized void add(int amount) { total += amount; }
    }

    static Tally last;

    @NoInline static int sum(int a, int b) {
        Tally tally = new Tally();
        tally.add(a);
        tally.add(b);
        return tally.total;
    }

    @NoInline static int leak(int a) {
        Tally tally = new Tally();
        tally.total = a;
        last = tally;
        return a;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1_000_000; i++) leak(i);
        Timer.measure("sum", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += sum(i, 7);
            return sum;
        });
    }
}
