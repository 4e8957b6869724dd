// jdk: 17
// stress: gc
package threads;

import support.Check;

/** Threads start, fail, overflow their stacks and end as Java says. */
public class Lifecycle {
    static volatile Throwable uncaught;
    static volatile boolean stop;
    static int depth;

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        Check.equal("Thread[main,5,main]", main.toString());
        Check.equal("system", main.getThreadGroup().getParent().getName());
        Check.equal(1, main.getThreadGroup().activeCount());
        Check.that(Thread.getAllStackTraces().containsKey(main));

        Thread failing = new Thread(() -> Check.fail("on purpose"));
        failing.setUncaughtExceptionHandler((thread, thrown) -> uncaught = thrown);
        Check.equal(Thread.State.NEW, failing.getState());
        failing.start();
        failing.join();
        Check.equal("on purpose", uncaught.getMessage());
        Check.equal(Thread.State.TERMINATED, failing.getState());
        Check.that(!failing.isAlive() && failing.getThreadGroup() == null);
        Check.thrown(IllegalThreadStateException.class, failing::start);

        Check.that(depthWithStack(1) < depthWithStack(16 << 20));

        Thread huge = new Thread(null, () -> {}, "huge", 1L << 50);
        Check.thrown(OutOfMemoryError.class, huge::start);
        Check.that(!huge.isAlive());

        Thread spinner = Threads.start(() -> {
            while (!stop) {}
        });
        for (int i = 0; i < 5; i++) System.gc();
        stop = true;
        Threads.join(spinner);
    }

    static int depthWithStack(long size) throws InterruptedException {
        depth = 0;
        uncaught = null;
        Thread thread = new Thread(null, Lifecycle::recurse, "deep", size);
        thread.setUncaughtExceptionHandler((ended, thrown) -> uncaught = thrown);
        thread.start();
        thread.join();
        Check.same(StackOverflowError.class, uncaught.getClass());
        Check.equal("recurse", uncaught.getStackTrace()[1].getMethodName());
        return depth;
    }

    static synchronized void recurse() {
        depth++;
        recurse();
    }
}
