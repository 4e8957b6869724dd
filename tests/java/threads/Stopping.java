// stock: skip
package threads;

import support.Check;

/** Stopping and suspending are refused, and leave the thread as it was. */
public class Stopping {
    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) {
        Thread self = Thread.currentThread();
        Check.thrown(UnsupportedOperationException.class, self::stop);
        Check.thrown(UnsupportedOperationException.class, self::suspend);
        Check.thrown(UnsupportedOperationException.class, self::resume);
        Check.equal(Thread.State.RUNNABLE, self.getState());
    }
}
