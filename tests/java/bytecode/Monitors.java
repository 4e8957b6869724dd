// stress: gc deopt
package bytecode;

import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;

/** Locks are counted, released on every way out, and exclude other threads. */
public class Monitors implements Opcodes {
    int count;

    synchronized int recurse(int depth) {
        Check.that(Thread.holdsLock(this));
        return depth == 0 ? 0 : 1 + recurse(depth - 1);
    }

    static synchronized double fromStatic(double value) {
        Check.that(Thread.holdsLock(Monitors.class));
        return value * 2;
    }

    static int nested(Object a, Object b, int exit) {
        for (int i = 0; i < 3; i++) {
            synchronized (a) {
                synchronized (b) {
                    Check.that(Thread.holdsLock(a) && Thread.holdsLock(b));
                    if (exit == 0) return 10;
                    if (exit == 1) break;
                    if (exit == 2) continue;
                }
                Check.equal(a == b, Thread.holdsLock(b));
            }
        }
        return exit;
    }

    static void hashWhileLocked() {
        Object lock = new Object();
        int hash;
        synchronized (lock) {
            hash = lock.hashCode();
            lock.notifyAll();
        }
        Check.equal(hash, lock.hashCode());
    }

    static void contend() throws InterruptedException {
        Monitors shared = new Monitors();
        Runnable work = () -> {
            for (int i = 0; i < 50000; i++) {
                synchronized (shared) {
                    shared.count++;
                }
            }
        };
        Thread other = new Thread(work);
        other.start();
        work.run();
        other.join();
        Check.equal(100000, shared.count);
    }

    static void unusualBytecode() throws Throwable {
        Generated subject = new Generated();
        subject.method("crossed", "(Ljava/lang/Object;Ljava/lang/Object;)V", code -> code.local(ALOAD, 0).op(MONITORENTER)
                .local(ALOAD, 1).op(MONITORENTER).local(ALOAD, 0).op(MONITOREXIT).local(ALOAD, 1).op(MONITOREXIT, RETURN));
        subject.method("unowned", "(Ljava/lang/Object;)V", code -> code.local(ALOAD, 0).op(MONITOREXIT, RETURN));
        Object a = new Object(), b = new Object();
        for (int i = 0; i < Check.HOT; i++) subject.call("crossed", a, b);
        Check.that(!Thread.holdsLock(a) && !Thread.holdsLock(b));
        Check.thrown(IllegalMonitorStateException.class, () -> subject.call("unowned", a));
    }

    public static void main(String[] args) throws Throwable {
        Monitors a = new Monitors(), b = new Monitors();
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(i % 5, a.recurse(i % 5));
            Check.equal(2.0 * i, fromStatic(i));
            Check.equal(i % 4 == 0 ? 10 : i % 4, nested(a, i % 3 == 0 ? a : b, i % 4));
            Check.that(!Thread.holdsLock(a) && !Thread.holdsLock(b) && !Thread.holdsLock(Monitors.class));
            hashWhileLocked();
        }
        Check.equal(1000, a.recurse(1000));
        Check.thrown(NullPointerException.class, () -> nested(a, null, 0));
        Check.that(!Thread.holdsLock(a));
        contend();
        unusualBytecode();
    }
}
