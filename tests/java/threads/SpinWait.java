package threads;

import support.Check;
import support.NoInline;

/** A loop around onSpinWait sees what another thread writes, as on HotSpot, even to a plain field. */
public class SpinWait {
    static int level;

    @NoInline
    static int spinUntil(int wanted, int mostTurns) {
        for (int turns = 0; level < wanted && turns != mostTurns; turns += 2) Thread.onSpinWait(); // done inline: intrinsic
        return level;
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) Check.equal(0, spinUntil(i & 1, 4));
        new Thread(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            level = 7;
        }).start();
        Check.equal(7, spinUntil(7, -1));
    }
}
