package exceptions;

import java.lang.invoke.MethodHandles;
import java.util.concurrent.FutureTask;
import support.Check;

/** Recursion that passes between compiled and interpreted code at every level goes as deep as on HotSpot. */
public class MixedRecursion {
    static final int DEPTH = 4000;

    interface Step {
        int descend(Step[] steps, int left);
    }

    public static class Cold implements Step {
        public int descend(Step[] steps, int left) {
            return left == 0 ? 0 : hot(steps, left - 1) + 1;
        }
    }

    static int hot(Step[] steps, int left) {
        return steps[left % steps.length].descend(steps, left);
    }

    /** Copies of one class, none of which is called often enough to be compiled. */
    static Step[] copies(int count) throws Exception {
        byte[] bytes = MixedRecursion.class.getResourceAsStream("MixedRecursion$Cold.class").readAllBytes();
        Step[] steps = new Step[count];
        for (int i = 0; i < count; i++)
            steps[i] = (Step) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance();
        return steps;
    }

    public static void main(String[] args) throws Exception {
        Step[] warming = copies(8), cold = copies(400);
        for (int i = 0; i < Check.HOT; i++) Check.equal(8, hot(warming, 8));
        FutureTask<Integer> task = new FutureTask<>(() -> hot(cold, DEPTH));
        new Thread(null, task, "deep", 1 << 20).start();
        Check.equal(DEPTH, (int) task.get());
    }
}
