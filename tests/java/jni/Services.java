// stress: gc
package jni;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import support.Check;

/** The functions of JNI that do not come in one version for each type. */
public class Services {
    static native int registered();
    static native int unbound();
    static native void register(String name);
    static native void unregister();
    static native int overloaded(int value);
    static native int overloaded(String[] strings, long value);
    static native int odd_name$\u00e9\u4e2d();

    static native Class<?> find(String name);
    static native Class<?> define(ClassLoader loader, byte[] bytes);
    static native Class<?> superclass(Class<?> sub);
    static native boolean assignable(Class<?> sub, Class<?> sup);
    static native boolean instance(Object object, Class<?> type);
    static native Module moduleOf(Object object);
    static native <T> T allocate(Class<T> type);
    static native <T> T construct(Class<T> type, int value, boolean fromArray);
    static native Executable sameMethod(Executable method);
    static native Field intField(Class<?> type, String name);

    static native Object raise(Throwable throwable);
    static native void raiseNew(Class<?> type);
    static native Throwable caught(Runnable action);
    static native void despite(Throwable pending, Consumer<String> action);
    static native void describe(Runnable action);
    static native void call(Runnable action);

    static native long keep(Object object, boolean weak);
    static native Object kept(long reference);
    static native int release(long reference);
    static native long churn(Object object, int rounds);
    static native Object throughFrames(Runnable collect);

    static native String throughUtf8(String string);
    static native String throughUtf16(String string);
    static native String region(String string, int start, int count);
    static native Object[] filled(Class<?> element, int length, Object value);
    static native Object exchange(Object[] array, int index, Object value);
    static native ByteBuffer wrapped();
    static native int lastByte(Object buffer);

    static native int lock(Object object);
    static native int unlock(Object object);
    static native boolean runInNativeThread(Runnable action, boolean asDaemon);

    static class Box {
        int value = -1;

        Box(int value) {
            if (value < 0) throw new IllegalArgumentException("negative");
            this.value = value;
        }
    }

    static int plain() { return 0; }

    public static void main(String[] args) throws Exception {
        Check.thrown(UnsatisfiedLinkError.class, () -> System.loadLibrary("absent"));
        Check.thrown(UnsatisfiedLinkError.class, () -> overloaded(1));
        System.loadLibrary("jni_services");
        binding();
        classes();
        members();
        exceptions();
        references();
        data();
        threads();
        if (System.getProperty("java.vm.name").startsWith("Hearth")) attachingThreadsAreNotShown();
        fromCompiledCode();
    }

    /** Compiled code calls by way of stubs, which must notice each unusual ending. */
    static void fromCompiledCode() {
        RuntimeException failure = new RuntimeException();
        Object[] array = {"first"};
        for (int i = 0; i < Check.HOT; i++) {
            Object fresh = new int[] {i};
            Check.same(array[0], exchange(array, 0, i % 3 == 0 ? null : fresh));
            Check.that(instance(fresh, int[].class) && instance(null, String.class) && !instance(fresh, String.class));
            try {
                call(() -> { throw failure; });
                Check.that(false);
            } catch (RuntimeException thrown) {
                Check.same(failure, thrown);
            }
            churn(fresh, 2);
        }
        call(() -> Check.equal("call", new Throwable().getStackTrace()[1].getMethodName()));
    }

    static void binding() {
        Check.equal(42, registered());
        Check.equal(1, overloaded(0));
        Check.equal(2, overloaded(null, 0));
        Check.equal((int) Map.of(17, 0xa0000, 21, 0x150000, 25, 0x180000).get(Runtime.version().feature()), odd_name$\u00e9\u4e2d());
        Check.thrown(UnsatisfiedLinkError.class, "'int jni.Services.unbound()'", () -> unbound());
        register("unbound");
        Check.equal(42, unbound());
        Check.thrown(NoSuchMethodError.class, "Method 'int jni.Services.plain()' is not declared as native",
                () -> register("plain"));
        Check.thrown(NoSuchMethodError.class, "Method 'int jni.Services.absent()' name or signature does not match",
                () -> register("absent"));
        unregister();
        Check.thrown(UnsatisfiedLinkError.class, () -> registered());
        Check.equal(1, overloaded(0));
    }

    static void classes() throws Exception {
        Check.same(Box.class, find("jni/Services$Box"));
        Check.same(String[][].class, find("[[Ljava/lang/String;"));
        Check.same(int[].class, find("[I"));
        Check.thrown(NoClassDefFoundError.class, "no/Such", () -> find("no/Such"));
        Check.thrown(NoClassDefFoundError.class, () -> find("java.lang.String"));

        ClassLoader loader = new ClassLoader() {};
        byte[] bytes = Services.class.getResourceAsStream("Services$Box.class").readAllBytes();
        Check.same(loader, define(loader, bytes).getClassLoader());
        Check.thrown(ClassFormatError.class, () -> define(loader, new byte[3]));

        Check.same(Number.class, superclass(Integer.class));
        Check.same(Object.class, superclass(int[].class));
        for (Class<?> root : List.of(Object.class, Runnable.class, int.class)) Check.same(null, superclass(root));
        Check.that(assignable(String.class, CharSequence.class) && assignable(int.class, int.class));
        Check.that(!assignable(Object.class, String.class) && !assignable(int.class, Object.class));
        Check.that(instance("", Comparable.class) && instance(null, String.class) && !instance("", Integer.class));
        Check.same(Object.class.getModule(), moduleOf(""));
    }

    static void members() throws Exception {
        Check.equal(0, allocate(Box.class).value);
        Check.thrown(InstantiationException.class, "java.lang.Number", () -> allocate(Number.class));
        Check.thrown(InstantiationException.class, () -> allocate(int[].class));
        Check.equal(7, construct(Box.class, 7, false).value);
        Check.equal(8, construct(Box.class, 8, true).value);
        Check.thrown(IllegalArgumentException.class, "negative", () -> construct(Box.class, -1, false));
        Check.thrown(NoSuchMethodError.class, () -> construct(Object.class, 0, false));

        for (Executable method : List.of(Object.class.getMethod("toString"), Box.class.getDeclaredConstructor(int.class)))
            Check.equal(method, sameMethod(method));
        Check.equal(Box.class.getDeclaredField("value"), intField(Box.class, "value"));
        Check.thrown(NoSuchFieldError.class, () -> intField(Box.class, "absent"));
        Check.thrown(NoSuchFieldError.class, () -> intField(Integer.class, "MAX_VALUE"));
    }

    static void recurse() {
        call(Services::recurse);
    }

    static void exceptions() {
        RuntimeException problem = new IllegalStateException("problem");
        Runnable failing = () -> { throw problem; };
        Check.same(problem, Check.thrown(IllegalStateException.class, () -> raise(problem)));
        Check.same(problem, caught(failing));
        Check.same(null, caught(() -> {}));
        Throwable made = Check.thrown(java.io.IOException.class, "from C", () -> raiseNew(java.io.IOException.class));
        Check.equal("jni.Services.raiseNew(Native Method)", made.getStackTrace()[0].toString());
        Check.thrown(StackOverflowError.class, Services::recurse);

        List<String> seen = new ArrayList<>();
        Check.same(problem, Check.thrown(IllegalStateException.class, () -> despite(problem, text -> {
            System.gc();
            seen.add(text);
        })));
        Check.equal(List.of("made"), seen);
        Check.thrown(NumberFormatException.class, () -> despite(problem, Integer::parseInt));

        PrintStream err = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true));
        describe(failing);
        System.setErr(err);
        Check.contains(printed.toString(), "java.lang.IllegalStateException: problem\n\tat jni.Services.exceptions");
    }

    static void references() {
        Object live = new Object();
        long strong = keep(new Box(5), false), weak = keep(new Box(6), true), weakButLive = keep(live, true);
        System.gc();
        Check.equal(5, ((Box) kept(strong)).value);
        Check.same(null, kept(weak));
        Check.same(live, kept(weakButLive));
        Check.equal(2, release(strong));
        Check.equal(3, release(weak));
        Check.equal(0, keep(null, false));

        long span = churn(live, 100_000);
        Check.that(span >= 0 && span < 1024, "deleted local references are not used again");
        Check.equal("inner", throughFrames(System::gc));
    }

    static void data() {
        for (String text : List.of("", "plain", "caf\u00e9", "zero\0", "\u4e2d\ud83d\ude00\ud800")) {
            Check.equal(text, throughUtf8(text));
            Check.equal(text, throughUtf16(text));
        }
        Check.equal("bc", region("abcd", 1, 2));
        Check.thrown(StringIndexOutOfBoundsException.class, () -> region("abcd", 3, 2));

        Object[] strings = filled(String.class, 2, "old");
        Check.same(String[].class, strings.getClass());
        Check.equal("old", exchange(strings, 1, "new"));
        Check.equal(new String[] {"old", "new"}, strings);
        Check.thrown(NegativeArraySizeException.class, () -> filled(String.class, -1, null));
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Index 2 out of bounds for length 2",
                () -> exchange(strings, 2, null));
        Check.thrown(ArrayStoreException.class, "type mismatch: can not store java.lang.Integer to java.lang.String[0]",
                () -> exchange(strings, 0, 1));

        Check.equal(ByteBuffer.wrap(new byte[] {1, 2, 3}), wrapped());
        Check.equal(9, lastByte(ByteBuffer.allocateDirect(4).put(3, (byte) 9)));
        Check.equal(-1, lastByte(ByteBuffer.allocate(4)));
        Check.equal(-1, lastByte("not a buffer"));
    }

    static void threads() {
        Object monitor = new Object();
        Check.equal(0, lock(monitor));
        Check.that(Thread.holdsLock(monitor));
        Check.equal(0, unlock(monitor));
        Check.thrown(IllegalMonitorStateException.class, () -> unlock(monitor));

        for (boolean daemon : new boolean[] {false, true}) {
            List<Thread> seen = new ArrayList<>();
            Check.that(runInNativeThread(() -> {
                seen.add(Thread.currentThread());
                lock(monitor); // Detaching releases it.
                System.gc();
            }, daemon));
            Check.equal("visitor", seen.get(0).getName());
            Check.equal(daemon, seen.get(0).isDaemon());
            Check.equal(Thread.State.TERMINATED, seen.get(0).getState());
            synchronized (monitor) {
                Check.that(Thread.holdsLock(monitor));
            }
        }
    }

    /** Such a thread has an object before that is constructed. HotSpot sometimes shows it. */
    static void attachingThreadsAreNotShown() {
        var bean = ManagementFactory.getThreadMXBean();
        bean.dumpAllThreads(false, false, 0);
        Thread attacher = new Thread(() -> {
            for (int i = 0; i < 100; i++) runInNativeThread(() -> {}, true);
        });
        attacher.start();
        while (attacher.isAlive())
            for (ThreadInfo info : bean.dumpAllThreads(false, false, 0))
                Check.that(info == null || info.getThreadId() > 0 && info.getThreadState() != Thread.State.NEW);
    }
}
