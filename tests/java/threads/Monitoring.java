// stress: gc deopt
package threads;

import com.sun.management.ThreadMXBean;
import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import support.Check;

/** ThreadMXBean: who holds and wants which lock, deadlocks, and the counts of each thread. */
public class Monitoring {
    static final ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static Object kept;

    static ThreadInfo describe(Thread thread) {
        return bean.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
    }

    static void expectDeadlocked(long[] found, Thread... threads) {
        Arrays.sort(found);
        Check.equal(Arrays.stream(threads).mapToLong(Thread::getId).sorted().toArray(), found);
    }

    static void lockBoth(Object first, Object second, CountDownLatch ready) throws InterruptedException {
        synchronized (first) {
            ready.countDown();
            ready.await();
            synchronized (second) {
                kept = second;
            }
        }
    }

    static void deadlocks() throws Exception {
        Check.same(null, bean.findDeadlockedThreads());
        Object a = new Object(), b = new Object(), c = new Object();
        CountDownLatch ready = new CountDownLatch(2);
        Thread one = Threads.start(() -> lockBoth(a, b, ready)), two = Threads.start(() -> lockBoth(b, a, ready));
        Threads.awaitState(one, Thread.State.BLOCKED);
        Threads.awaitState(two, Thread.State.BLOCKED);
        expectDeadlocked(bean.findDeadlockedThreads(), one, two);

        ThreadInfo info = describe(one);
        Check.equal(two.getId(), info.getLockOwnerId());
        Check.equal(System.identityHashCode(b), info.getLockInfo().getIdentityHashCode());
        Check.equal(1, info.getLockedMonitors().length);
        Check.equal(System.identityHashCode(a), info.getLockedMonitors()[0].getIdentityHashCode());
        Check.equal("lockBoth", info.getLockedMonitors()[0].getLockedStackFrame().getMethodName());
        Check.that(info.getBlockedCount() > 0);

        ReentrantLock lock = new ReentrantLock();
        CountDownLatch held = new CountDownLatch(2);
        Thread three = Threads.start(() -> {
            lock.lock();
            lockBoth(new Object(), c, held);
        });
        Thread four = Threads.start(() -> {
            synchronized (c) {
                held.countDown();
                held.await();
                lock.lock();
            }
        });
        Threads.awaitState(three, Thread.State.BLOCKED);
        while (bean.findDeadlockedThreads().length < 4) Thread.sleep(1);
        expectDeadlocked(bean.findDeadlockedThreads(), one, two, three, four);
        Check.equal(three.getId(), describe(four).getLockOwnerId());
        Check.equal(1, describe(three).getLockedSynchronizers().length);
        Check.equal(0, describe(four).getLockedSynchronizers().length);
        expectDeadlocked(bean.findMonitorDeadlockedThreads(), one, two);
    }

    static synchronized MonitorInfo[] ownMonitors(boolean asks) {
        return asks ? bean.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0].getLockedMonitors() : null;
    }

    /** The lambda adds a frame that some stack traces hide. */
    static synchronized MonitorInfo[] monitorsAroundLambda() {
        Supplier<ThreadInfo> asking = () -> bean.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0];
        return asking.get().getLockedMonitors();
    }

    static void waiting() throws Exception {
        Check.equal("monitorsAroundLambda", monitorsAroundLambda()[0].getLockedStackFrame().getMethodName());
        for (int i = 0; i < Check.HOT; i++) ownMonitors(false);
        Check.equal("ownMonitors", ownMonitors(true)[0].getLockedStackFrame().getMethodName());

        bean.setThreadContentionMonitoringEnabled(true);
        Object signal = new Object();
        Thread waiter = Threads.start(() -> {
            synchronized (signal) {
                Check.thrown(InterruptedException.class, signal::wait);
            }
        });
        Threads.awaitState(waiter, Thread.State.WAITING);
        while (bean.getThreadInfo(waiter.getId()).getWaitedTime() < 2) Thread.sleep(1);
        ThreadInfo info = describe(waiter);
        Check.equal(System.identityHashCode(signal), info.getLockInfo().getIdentityHashCode());
        Check.equal(-1, info.getLockOwnerId());
        Check.equal(1, info.getWaitedCount());
        Check.equal(2, bean.getThreadInfo(waiter.getId(), 2).getStackTrace().length);
        Check.that(bean.getThreadCpuTime(waiter.getId()) > 0);
        Check.that(bean.getThreadUserTime(waiter.getId()) >= 0);
        waiter.interrupt();
        Threads.join(waiter);
        while (bean.getThreadInfo(waiter.getId()) != null) Thread.sleep(1);
        Check.equal(-1, bean.getThreadCpuTime(waiter.getId()));
    }

    static void counts() throws Exception {
        long started = bean.getTotalStartedThreadCount();
        Threads.inParallel(3, () -> {
            long before = bean.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 100; i++) kept = new byte[1000];
            long bytes = bean.getCurrentThreadAllocatedBytes() - before;
            Check.that(bytes >= 101_600 && bytes < 200_000, "allocated " + bytes);
        });
        Check.equal(started + 3, bean.getTotalStartedThreadCount());
        Check.that(bean.getPeakThreadCount() >= bean.getThreadCount());
        Check.that(Arrays.stream(bean.dumpAllThreads(false, false)).anyMatch(info -> info.getThreadName().equals("main")));
    }

    public static void main(String[] args) throws Exception {
        counts();
        waiting();
        deadlocks();
    }
}
