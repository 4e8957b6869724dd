// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// stress: gc deopt
package agents;

import java.util.concurrent.CountDownLatch;
import support.Check;

/** Frames finish on the code that they began with, while their calls go to the new code. */
public class RunningFrames {
    interface Step { void run() throws Exception; }

    static class Target1 {
        static int value() { return 1; }

        static String around(Step step) throws Exception {
            String before = "old " + value();
            step.run();
            int sum = 0;
            for (int i = 0; i < 10 * Check.HOT; i++)
                sum += value();
            return before + ", old " + sum / (10 * Check.HOT) + " at " + line(new Throwable());
        }

        static Throwable thrown() { return new Throwable(); }
    }

    static class Target2 {
        static Throwable thrown() { return new Throwable(); }
        static String around(Step step) throws Exception { return "new at " + line(new Throwable()); }
        static int value() { return 2; }
    }

    static class Spinning1 { static int value() { return 1; } }
    static class Spinning2 { static int value() { return 2; } }

    static int line(Throwable thrown) { return thrown.getStackTrace()[0].getLineNumber(); }

    static volatile long trips;

    static void spin(CountDownLatch isHot) {
        while (Spinning1.value() == 1)
            if (++trips == 30 * Check.HOT)
                isHot.countDown();
    }

    static class Loaded1 { static String name() { return Trigger.NAME + " old"; } }
    static class Loaded2 { static String name() { return String.valueOf(3.5f) + " new"; } }
    static class Trigger {
        static final String NAME = redefine();

        static String redefine() {
            try {
                Agent.redefineAs(Loaded1.class, Loaded2.class);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            return "trigger";
        }
    }

    public static void main(String[] args) throws Exception {
        Check.equal("old 1, old 1 at 21", Target1.around(() -> {}));
        Check.equal("old 1, old 2 at 21", Target1.around(() -> Agent.redefineAs(Target1.class, Target2.class)));
        Check.equal("new at 29", Target1.around(null));
        Check.equal(28, line(Target1.thrown()));

        // In the middle of resolving one of its instructions.
        Check.equal("trigger old", Loaded1.name());
        Check.equal("3.5 new", Loaded1.name());

        // Another thread's loop has it inlined, and ends only by the new code.
        CountDownLatch isHot = new CountDownLatch(1);
        Thread spinner = new Thread(() -> spin(isHot));
        spinner.start();
        isHot.await();
        Agent.redefineAs(Spinning1.class, Spinning2.class);
        spinner.join();
    }
}
