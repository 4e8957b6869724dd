import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Usage: NewServices [PATTERN...]. The services that need JDK 25: foreign functions and memory, and virtual threads. */
public class NewServices {
    static {
        System.loadLibrary("services");
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "1"); // So that a switch is all there is to time.
    }

    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor BINARY = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle ADD = link("add", BINARY);
    static final MethodHandle CRITICAL_ADD = link("add", BINARY, Linker.Option.critical(false));
    static final MethodHandle CALL_BACK = link("call_back", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
    }

    static int increment(int value) {
        return value + 1;
    }

    static void foreign(Timer timer) throws Throwable {
        timer.time("foreign/Downcall", count -> {
            int sum = 0;
            for (int i = 0; i < count; i++) sum = (int) ADD.invokeExact(sum, 1);
            return sum;
        });
        timer.time("foreign/CriticalDowncall", count -> {
            int sum = 0;
            for (int i = 0; i < count; i++) sum = (int) CRITICAL_ADD.invokeExact(sum, 1);
            return sum;
        });
        var unary = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        var increment = MethodHandles.lookup().findStatic(NewServices.class, "increment", unary.toMethodType());
        MemorySegment stub = LINKER.upcallStub(increment, unary, Arena.global());
        timer.time("foreign/Upcall", count -> {
            int sum = 0;
            for (int i = 0; i < count; i++) sum = (int) CALL_BACK.invokeExact(stub, sum);
            return sum;
        });
        MemorySegment ints = Arena.ofShared().allocate(JAVA_INT, 1024);
        timer.time("foreign/FillAndSum1024", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += fillAndSum(ints, 1024) / (1023 * 512);
            return sum;
        });
        timer.time("foreign/ConfinedArena", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) {
                try (Arena arena = Arena.ofConfined()) {
                    sum += arena.allocateFrom(JAVA_INT, 1).get(JAVA_INT, 0);
                }
            }
            return sum;
        });
    }

    static int fillAndSum(MemorySegment ints, int length) {
        int sum = 0;
        for (int i = 0; i < length; i++) ints.setAtIndex(JAVA_INT, i, i);
        for (int i = 0; i < length; i++) sum += ints.getAtIndex(JAVA_INT, i);
        return sum;
    }

    interface Side {
        void run(int count, int side, Thread[] threads) throws InterruptedException;
    }

    static volatile int turn;

    /** Two virtual threads each do half of the count. */
    static long inTwoThreads(int count, Side work) throws InterruptedException {
        Thread[] threads = new Thread[2];
        int[] done = new int[2];
        turn = 0;
        for (int side : new int[] {0, 1}) {
            threads[side] = Thread.ofVirtual().unstarted(new FutureTask<>(() -> {
                work.run(count / 2, side, threads);
                return done[side] = count / 2;
            }));
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        return done[0] + done[1];
    }

    static void takeTurns(int depth, int turns, int side, Thread[] threads) {
        if (depth > 0) takeTurns(depth - 1, turns, side, threads);
        for (int i = 0; depth == 0 && i < turns; i++) {
            while (turn != side) LockSupport.park();
            turn = 1 - side;
            LockSupport.unpark(threads[1 - side]);
        }
    }

    static void virtualThreads(Timer timer) throws Throwable {
        timer.time("virtual/Yield", count -> inTwoThreads(count, (turns, side, threads) -> {
            for (int i = 0; i < turns; i++) Thread.yield();
        }));
        timer.time("virtual/ParkAndUnpark", count -> inTwoThreads(count, (turns, side, threads) -> takeTurns(0, turns, side, threads)));
        timer.time("virtual/ParkAtDepth100", count -> inTwoThreads(count, (turns, side, threads) -> takeTurns(100, turns, side, threads)));
        timer.time("virtual/WaitNotify", count -> inTwoThreads(count, (turns, side, threads) -> {
            synchronized (threads) {
                for (int i = 0; i < turns; i++) {
                    while (turn != side) threads.wait();
                    turn = 1 - side;
                    threads.notify();
                }
            }
        }));
        timer.time("virtual/Start", count -> {
            var done = new CountDownLatch(count);
            for (int i = 0; i < count; i++) Thread.startVirtualThread(done::countDown);
            done.await();
            return count;
        });
    }

    public static void main(String[] args) throws Throwable {
        Timer timer = new Timer(args);
        foreign(timer);
        virtualThreads(timer);
    }
}
