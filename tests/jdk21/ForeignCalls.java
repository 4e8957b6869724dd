import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

/** Values of every shape cross between Java and C in both directions, interpreted and compiled. */
public class ForeignCalls {
    static final int HOT = 3_000;
    static final Linker LINKER = Linker.nativeLinker();
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_INT, JAVA_FLOAT, JAVA_DOUBLE);
    static final StructLayout POINT = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final StructLayout PAIR = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
    static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));
    static final FunctionDescriptor INT_TO_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);

    static void check(Object expected, Object actual) {
        if (!expected.equals(actual)) throw new AssertionError("expected " + expected + ", got " + actual);
    }

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        var symbol = SymbolLookup.loaderLookup().find(name).or(() -> LINKER.defaultLookup().find(name));
        return LINKER.downcallHandle(symbol.orElseThrow(), type, options);
    }

    /** The function itself, and the same by way of an upcall, which then has to take and return that shape. */
    static List<MethodHandle> bothWays(String name, FunctionDescriptor type) {
        var direct = link(name, type);
        var target = type.returnLayout().get() instanceof GroupLayout ? direct.bindTo(Arena.ofAuto()) : direct;
        return List.of(direct, LINKER.downcallHandle(LINKER.upcallStub(target, type, Arena.ofAuto()), type));
    }

    static void primitives() throws Throwable {
        var many = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_DOUBLE, JAVA_SHORT, JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE,
                JAVA_LONG, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE, JAVA_LONG,
                JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_DOUBLE);
        for (var weigh : bothWays("weigh", many))
            for (int i = 0; i < HOT; i++)
                check(2868.0, (double) weigh.invokeExact((byte) -1, 2.0, (short) 3, 4f, 5, 6.0, 7L, 8.0, 9L, 10.0, 11L, 12.0,
                        13L, 14.0, 15L, 16.0, 17, 18f, 19L, 20.0));
        for (var negate : bothWays("negate_byte", FunctionDescriptor.of(JAVA_BYTE, JAVA_BYTE)))
            for (int i = 0; i < HOT; i++) check((byte) -i, (byte) negate.invokeExact((byte) i));
        for (var halve : bothWays("halve", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT)))
            for (int i = 0; i < HOT; i++) check(i / 2f, (float) halve.invokeExact((float) i));
    }

    static MemorySegment longs(Arena arena, long... values) {
        return arena.allocate(8L * values.length, 8).copyFrom(MemorySegment.ofArray(values));
    }

    static void checkWords(Object segment, long... expected) {
        check(Arrays.toString(expected), Arrays.toString(((MemorySegment) segment).toArray(JAVA_LONG)));
    }

    static void structures(Arena arena) throws Throwable {
        var mixed = arena.allocate(MIXED);
        mixed.set(JAVA_INT, 0, -5);
        mixed.set(JAVA_FLOAT, 4, 1.5f);
        mixed.set(JAVA_DOUBLE, 8, 0.25);
        for (var step : bothWays("step_mixed", FunctionDescriptor.of(MIXED, MIXED))) {
            var result = (MemorySegment) step.invoke(arena, mixed);
            check(List.of(-4, 3.5f, 3.25), List.of(result.get(JAVA_INT, 0), result.get(JAVA_FLOAT, 4), result.get(JAVA_DOUBLE, 8)));
        }
        long one = Double.doubleToLongBits(1), two = Double.doubleToLongBits(2);
        for (var swap : bothWays("swap_point", FunctionDescriptor.of(POINT, POINT)))
            for (int i = 0; i < HOT; i++) checkWords(swap.invoke(arena, longs(arena, one, two)), two, one);
        for (var swap : bothWays("swap_pair", FunctionDescriptor.of(PAIR, PAIR)))
            checkWords(swap.invoke(arena, longs(arena, -1, 1L << 40)), 1L << 40, -1);
        for (var shift : bothWays("shift_large", FunctionDescriptor.of(LARGE, JAVA_INT, LARGE)))
            checkWords(shift.invoke(arena, 9, longs(arena, 1, 2, 3, 4, 5)), 9, 1, 2, 3, 9);
    }

    static void variadics(Arena arena) throws Throwable {
        var type = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE);
        var format = arena.allocate(32).copyFrom(MemorySegment.ofArray("%d %.2f %ld %.1f".getBytes()));
        var text = arena.allocate(64);
        int length = (int) link("snprintf", type, Linker.Option.firstVariadicArg(3)).invokeExact(text, 64L, format, -7, 2.5, 1L << 33, 0.5);
        check("-7 2.50 8589934592 0.5", new String(text.toArray(JAVA_BYTE), 0, length, StandardCharsets.US_ASCII));
    }

    static void errno(Arena arena) throws Throwable {
        var fail = link("fail_with", INT_TO_INT, Linker.Option.captureCallState("errno"));
        var state = arena.allocate(Linker.Option.captureStateLayout());
        for (int i = 0; i < HOT; i++) {
            check(-1, (int) fail.invokeExact(state, i));
            check(i, state.get(JAVA_INT, 0));
        }
    }

    static void critical(Arena arena) throws Throwable {
        var type = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT);
        boolean allowsHeap = Runtime.version().feature() > 21;
        var option = (Linker.Option) (allowsHeap ? Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true)
                : Linker.Option.class.getMethod("isTrivial").invoke(null));
        var sum = link("sum_and_clear", type, option);
        check(5, (int) sum.invokeExact(longs(arena, 2L << 32 | 3), 2));
        if (!allowsHeap) return;
        var fail = link("fail_with", INT_TO_INT, option, Linker.Option.captureCallState("errno"));
        for (int i = 0; i < HOT; i++) {
            int[] values = {1, i, 10, 100};
            if (i % 1000 == 0) System.gc();
            check(i + 10, (int) sum.invokeExact(MemorySegment.ofArray(values).asSlice(4), 2));
            check(-1, (int) fail.invokeExact(MemorySegment.ofArray(values).asSlice(8), 22));
            check("[1, 0, 22, 100]", Arrays.toString(values));
        }
    }

    static final Set<Thread> callers = Collections.synchronizedSet(new HashSet<>());

    static int tripleAndCollect(int value) {
        callers.add(Thread.currentThread());
        if (value % 1000 == 7) System.gc();
        if (value < 0) throw new IllegalStateException("negative");
        Thread.yield(); // A virtual thread has to stay where it is.
        return 3 * value;
    }

    static int callBack(String function, int value, int times) throws Throwable {
        var call = link(function, FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
        var target = MethodHandles.lookup().findStatic(ForeignCalls.class, "tripleAndCollect", INT_TO_INT.toMethodType());
        try (var arena = Arena.ofConfined()) {
            var stub = LINKER.upcallStub(target, INT_TO_INT, arena);
            int sum = 0;
            for (int i = 0; i < times; i++) {
                int[] kept = {value + i};
                sum += (int) call.invokeExact(stub, value + i) - kept[0];
            }
            return sum;
        }
    }

    static void upcalls() throws Throwable {
        check(HOT * HOT, callBack("call_back", 0, HOT));
        check(Set.of(Thread.currentThread()), callers);

        callers.clear();
        check(63 - 7, callBack("call_twice_in_new_thread", 7, 1));
        check(1, callers.size());
        Thread foreign = callers.iterator().next();
        check(List.of(true, false), List.of(foreign.isDaemon(), foreign.isAlive()));

        var task = new java.util.concurrent.FutureTask<>(() -> {
            try {
                return callBack("call_back", 7, 1);
            } catch (Throwable failure) {
                throw new AssertionError(failure);
            }
        });
        Thread.startVirtualThread(task);
        check(15, task.get());
    }

    static void exceptionEndsProcess() throws Exception {
        Path folder = Files.createTempDirectory("foreign"), file = folder.resolve("ForeignCalls.class");
        Files.copy(ForeignCalls.class.getResourceAsStream("ForeignCalls.class"), file);
        var child = new ProcessBuilder(ProcessHandle.current().info().command().orElseThrow(), "--enable-preview",
                "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", folder.toString(), "ForeignCalls", "throw")
                .redirectErrorStream(true).start();
        String output = new String(child.getInputStream().readAllBytes());
        check(1, child.waitFor());
        check(true, output.contains("IllegalStateException: negative") && output.contains("ForeignCalls.callBack"));
        Files.delete(file);
        Files.delete(folder);
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("foreign_functions");
        if (args.length > 0) callBack("call_back", -1, 1);
        try (var arena = Arena.ofConfined()) {
            primitives();
            structures(arena);
            variadics(arena);
            errno(arena);
            critical(arena);
        }
        upcalls();
        exceptionEndsProcess();
    }
}
