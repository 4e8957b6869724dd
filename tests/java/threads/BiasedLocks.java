// stress: gc deopt
package threads;

import java.util.concurrent.atomic.AtomicReference;
import support.Check;

/** Locks that one thread has had to itself still exclude others, whenever those arrive. */
public class BiasedLocks {
    static final class Counter {
        int value;
    }

    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        wantedWhileInterleaved();
        waitWhileInterleaved();
        racedFor();
        // The main thread now allocates nothing, so this one takes its place.
        Threads.join(Threads.start(() -> {
            for (int i = 0; i < 3; i++) System.gc();
            wantedWhileInterleaved();
            racedFor();
        }));
        racedFor();
    }

    static void wantedWhileInterleaved() throws Exception {
        Counter a = new Counter(), b = new Counter();
        Thread contender;
        synchronized (a) {
            synchronized (b) {
                synchronized (a) {
                    contender = Threads.start(() -> {
                        synchronized (a) {
                            Check.equal(3, a.value);
                        }
                    });
                    Threads.awaitState(contender, Thread.State.BLOCKED);
                    a.value++;
                }
                Check.that(Thread.holdsLock(a) && Thread.holdsLock(b));
                a.value++;
            }
            Check.that(Thread.holdsLock(a) && !Thread.holdsLock(b));
            a.value++;
        }
        Check.that(!Thread.holdsLock(a));
        Threads.join(contender);
    }

    static void waitWhileInterleaved() throws Exception {
        Counter a = new Counter(), b = new Counter();
        synchronized (a) {
            synchronized (b) {
                synchronized (a) {
                    a.wait(1);
                }
            }
            Check.that(Thread.holdsLock(a) && !Thread.holdsLock(b));
        }
        Check.that(!Thread.holdsLock(a));
    }

    static void increment(Counter counter) {
        for (int i = 0; i < 100; i++) {
            synchronized (counter) {
                counter.value++;
            }
        }
    }

    static void racedFor() throws Exception {
        AtomicReference<Counter> shared = new AtomicReference<>();
        Counter[] counters = new Counter[300];
        int[] visits = new int[counters.length];
        for (int i = 0; i < counters.length; i++) counters[i] = new Counter();
        shared.set(counters[0]);
        Thread other = Threads.start(() -> {
            int index = 0;
            for (Counter counter; (counter = shared.get()) != null; visits[index]++) {
                while (counters[index] != counter) index++;
                increment(counter);
            }
        });
        for (Counter counter : counters) {
            increment(counter);
            shared.set(counter);
            for (int i = 0; i < 4; i++) increment(counter);
            garbage = new int[100];
        }
        shared.set(null);
        Threads.join(other);
        for (int i = 0; i < counters.length; i++) Check.equal(100 * (5 + visits[i]), counters[i].value);
    }
}
