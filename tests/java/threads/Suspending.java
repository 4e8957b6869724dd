// jdk: 17
// stock: skip
package threads;

import support.Check;

/** Suspending is refused, and leaves the thread as it was. */
public class Suspending {
    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) {
        Thread self = Thread.currentThread();
        Check.thrown(UnsupportedOperationException.class, self::suspend);
        self.resume();
        Check.equal(Thread.State.RUNNABLE, self.getState());
    }
}
