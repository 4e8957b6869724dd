package threads;

import java.util.concurrent.atomic.AtomicReference;
import support.Check;

/** Starts threads whose failures fail the test. */
final class Threads {
    private static final AtomicReference<Throwable> failure = new AtomicReference<>();

    private Threads() {}

    static Thread start(Check.Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                failure.compareAndSet(null, thrown);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void join(Thread... threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
        if (failure.get() != null) throw new AssertionError("a thread failed", failure.get());
    }

    static void inParallel(int count, Check.Action action) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) threads[i] = start(action);
        join(threads);
    }

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        for (int tries = 0; thread.getState() != state; tries++) {
            if (tries == 20_000) Check.equal(state, thread.getState());
            Thread.sleep(1);
        }
    }
}
