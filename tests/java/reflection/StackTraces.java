// stress: gc
package reflection;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import support.Check;

/** Traces of throwables and of other threads, and StackWalker. */
public class StackTraces {
    static class Custom extends RuntimeException {
        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static class Holder {
        final Throwable made = new Custom();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Check.HOT; i++) Check.equal(3, descend(1, Custom::new).getStackTrace().length);
        Check.equal(1024, descend(1500, Custom::new).getStackTrace().length);
        Check.equal("reflection.StackTraces$Holder.<init>(StackTraces.java:22)", new Holder().made.getStackTrace()[0].toString());

        StackTraceElement[] trace = Check.thrown(ArrayStoreException.class,
                () -> System.arraycopy("", 0, "", 0, 0)).getStackTrace();
        Check.equal("java.base/java.lang.System.arraycopy(Native Method)", trace[0].toString());
        Check.equal("app", trace[1].getClassLoaderName());
        Check.same(null, trace[1].getModuleName());
        Check.equal("thrown", trace[2].getMethodName());

        walker();
        otherThread();
    }

    static <T> T descend(int depth, Supplier<T> bottom) {
        return depth == 0 ? bottom.get() : descend(depth - 1, bottom);
    }

    static List<StackFrame> frames(StackWalker walker) {
        return descend(100, () -> walker.walk(stream -> stream.toList()));
    }

    static void walker() {
        StackWalker walker = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);
        Check.same(StackTraces.class, walker.getCallerClass());
        List<StackFrame> frames = frames(walker);
        Check.equal(105, frames.size());
        Check.equal(106, frames(StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES)).size());
        StackFrame frame = frames.get(1);
        Check.same(StackTraces.class, frame.getDeclaringClass());
        Check.equal("(ILjava/util/function/Supplier;)Ljava/lang/Object;", frame.getDescriptor());
        Check.equal("reflection.StackTraces.descend(StackTraces.java:42)", frame.toString());
        Check.equal(5, frame.getByteCodeIndex());
        Check.equal("main", frames.get(104).getMethodName());
    }

    static void waitFor(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void otherThread() throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        Thread thread = new Thread(() -> waitFor(latch));
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        Check.that(Arrays.stream(thread.getStackTrace()).anyMatch(element -> element.getMethodName().equals("waitFor")));
        Check.that(Thread.getAllStackTraces().containsKey(thread));
        latch.countDown();
        thread.join();
        Check.equal(0, thread.getStackTrace().length);
    }
}
