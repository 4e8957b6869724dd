// options: -Xss512k
package exceptions;

import support.Check;

/** StackOverflowError can be caught again and again, from frames of any size, with locks released and finally blocks run. */
public class StackOverflow {
    static int depth, unwound;

    static int plain(int n) {
        depth++;
        return plain(n + 1) + 1;
    }

    static double large(long a, long b, long c, long d, long e, long f, long g, double x, double y, Object o) {
        depth++;
        return large(b, c, d, e, f, g, a + 1, y, x, o) + a + b + c + d + e + f + g + x + y + o.hashCode();
    }

    static void locked(Object lock) {
        synchronized (lock) {
            depth++;
            try {
                locked(lock);
            } finally {
                unwound++;
            }
        }
    }

    static class Chain {
        final Chain next;

        Chain() {
            depth++;
            next = new Chain();
        }
    }

    /** Catches the error at the deepest frame, where there is hardly room for anything else. */
    static int catchAtOnce() {
        try {
            return catchAtOnce() + 1;
        } catch (StackOverflowError e) {
            return 0;
        }
    }

    static void overflow(Check.Action action) {
        depth = unwound = 0;
        StackOverflowError error = Check.thrown(StackOverflowError.class, null, action);
        Check.that(depth > 500);
        Check.that(error.getStackTrace().length > 500);
    }

    static void all() {
        Object lock = new Object();
        for (int i = 0; i < 3; i++) {
            overflow(() -> plain(0));
            overflow(() -> large(1, 2, 3, 4, 5, 6, 7, 8, 9, lock));
            overflow(Chain::new);
            overflow(() -> locked(lock));
            Check.equal(depth, unwound);
            Check.that(!Thread.holdsLock(lock));
            Check.that(catchAtOnce() > 500);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        all();
        boolean[] finished = {false};
        Thread thread = new Thread(() -> {
            all();
            finished[0] = true;
        });
        thread.start();
        thread.join();
        Check.that(finished[0]);
    }
}
