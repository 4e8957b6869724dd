import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.Arrays;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/** Usage: Services [PATTERN...]. What programs ask of a VM besides running their code. */
public class Services {
    static final ExecutorService PARTNER = Executors.newSingleThreadExecutor();
    static final int COLLECTING = 400, CONTENDING = 60; // The milliseconds of a round.
    static Timer timer;
    static Object sink;
    static volatile boolean isOn = true;

    /** Runs each half of the count in a thread of its own. Both are running when they start, or one could finish before the other wakes. */
    static long inTwoThreads(int count, Timer.Service own, Timer.Service other) throws Throwable {
        var hasStarted = new AtomicBoolean();
        Future<Long> result = PARTNER.submit(() -> {
            try {
                hasStarted.set(true);
                return other.run(count / 2);
            } catch (Throwable failure) {
                throw new ExecutionException(failure);
            }
        });
        while (!hasStarted.get()) Thread.onSpinWait();
        return own.run(count / 2) + result.get();
    }

    // ---- Memory ----

    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? null : new Tree(of(depth - 1), of(depth - 1));
        }
    }

    static void memory() throws Throwable {
        Object[] recent = new Object[64];
        timer.time("memory/SmallObject", count -> {
            for (int i = 0; i < count; i++) recent[i & 63] = new Tree(null, null);
            return count;
        }, COLLECTING);
        timer.time("memory/KilobyteArray", count -> {
            for (int i = 0; i < count; i++) recent[i & 63] = new byte[1024];
            return count;
        }, COLLECTING);
        Tree[] cache = new Tree[1 << 15];
        int[] next = {0};
        Timer.Service replaceTrees = count -> {
            for (int i = 0; i < count; i++) cache[next[0]++ * 40503 & cache.length - 1] = Tree.of(5);
            return count;
        };
        if (timer.selects("memory/SurvivingTree")) replaceTrees.run(1_000_000); // Until the heap has stopped growing.
        timer.time("memory/SurvivingTree", replaceTrees, COLLECTING);
    }

    // ---- Locks and threads ----

    static final class Shared {
        long total, turn;

        synchronized long add() {
            total++;
            return 1;
        }

        /** The volatile read keeps a compiler from merging the locked regions. */
        long addAll(int count) {
            long added = 0;
            for (int i = 0; i < count && isOn; i++) added += add();
            return added;
        }

        synchronized long takeTurns(int count, int side) throws InterruptedException {
            for (int i = 0; i < count; i++) {
                while ((turn & 1) != side) wait();
                turn++;
                notify();
            }
            return count;
        }
    }

    static void threads() throws Throwable {
        Shared[] many = new Shared[16];
        Arrays.setAll(many, i -> new Shared());
        Timer.Service lockEach = count -> {
            long added = 0;
            for (int i = 0; i < count; i++) added += many[i & 15].add();
            return added;
        };
        timer.time("locks/Uncontended", lockEach);
        for (Shared shared : many) {
            synchronized (shared) {
                shared.wait(1);
            }
        }
        timer.time("locks/AfterWait", lockEach);
        Shared awaited = new Shared();
        Future<Long> waiter = PARTNER.submit(() -> awaited.takeTurns(1, 1));
        timer.time("locks/WithWaiter", count -> awaited.addAll(count));
        awaited.takeTurns(1, 0);
        waiter.get();
        Shared contended = new Shared(), turns = new Shared();
        timer.time("locks/Contended", count -> inTwoThreads(count, contended::addAll, contended::addAll), CONTENDING);
        timer.time("locks/WaitNotify", count -> inTwoThreads(count, n -> turns.takeTurns(n, 0), n -> turns.takeTurns(n, 1)), CONTENDING);

        ReentrantLock lock = new ReentrantLock();
        Timer.Service lockOften = count -> {
            for (int i = 0; i < count; i++) {
                lock.lock();
                contended.total++;
                lock.unlock();
            }
            return count;
        };
        timer.time("locks/ContendedReentrant", count -> inTwoThreads(count, lockOften, lockOften), CONTENDING);
        BlockingQueue<Integer> there = new ArrayBlockingQueue<>(16), back = new ArrayBlockingQueue<>(16);
        timer.time("threads/RoundTrip", count -> inTwoThreads(count, n -> {
            for (int i = 0; i < n; i++) {
                there.put(1);
                back.take();
            }
            return n;
        }, n -> {
            for (int i = 0; i < n; i++) back.put(there.take());
            return n;
        }), CONTENDING);
        timer.time("threads/StartAndJoin", count -> {
            Shared started = new Shared();
            for (int i = 0; i < count; i++) {
                Thread thread = new Thread(started::add);
                thread.start();
                thread.join();
            }
            return started.total;
        });
    }

    // ---- Exceptions and stacks ----

    static final class Signal extends RuntimeException {
        Signal() {
            super(null, null, false, false);
        }
    }

    /** Calls the service from that many frames further down. */
    static long below(int depth, int count, Timer.Service service) throws Throwable {
        return depth == 0 ? service.run(count) : below(depth - 1, count, service);
    }

    static void timeDeep(String name, Timer.Service service) throws Throwable {
        timer.time(name, count -> below(20, count, service));
    }

    static int throwFrom(int depth, boolean hasTrace) {
        if (depth == 0) throw hasTrace ? new IllegalStateException("no") : new Signal();
        return throwFrom(depth - 1, hasTrace) + 1;
    }

    static long catchAll(int count, boolean hasTrace) {
        long caught = 0;
        for (int i = 0; i < count; i++) {
            try {
                throwFrom(5, hasTrace);
            } catch (RuntimeException expected) {
                caught++;
            }
        }
        return caught;
    }

    static void exceptions() throws Throwable {
        timeDeep("exceptions/Explicit", count -> catchAll(count, true));
        timeDeep("exceptions/WithoutTrace", count -> catchAll(count, false));
        String[] texts = {"a", null};
        timeDeep("exceptions/Null", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) {
                try {
                    right += texts[i & 1].length();
                } catch (NullPointerException expected) {
                    right++;
                }
            }
            return right;
        });
        int[] numbers = {1, 0};
        timeDeep("exceptions/Divide", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) {
                try {
                    right += 1 / numbers[i & 1];
                } catch (ArithmeticException expected) {
                    right++;
                }
            }
            return right;
        });
        timeDeep("exceptions/Bounds", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) {
                try {
                    right += numbers[i & 2];
                } catch (ArrayIndexOutOfBoundsException expected) {
                    right++;
                }
            }
            return right;
        });
        timeDeep("stacks/GetStackTrace", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) right += new Throwable().getStackTrace()[9].getMethodName().equals("below") ? 1 : 0;
            return right;
        });
        timeDeep("stacks/WalkToCaller", count -> {
            long right = 0;
            for (int i = 0; i < count; i++)
                right += StackWalker.getInstance().walk(frames -> frames.skip(3).findFirst()).get().getLineNumber() > 0 ? 1 : 0;
            return right;
        });
    }

    // ---- Reflection, classes and strings ----

    public static class Bean {
        public int size = 1;

        public int size(int extra) {
            return size + extra;
        }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    static void classes() throws Throwable {
        Bean bean = new Bean();
        Method method = Bean.class.getMethod("size", int.class);
        Field field = Bean.class.getField("size");
        Constructor<Bean> constructor = Bean.class.getConstructor();
        timer.time("reflection/Use", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) right += (Integer) method.invoke(sink = constructor.newInstance(), 1) - field.getInt(bean);
            return right;
        });
        timer.time("reflection/LookUp", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) right += Class.forName("Services$Bean").getMethod("size", int.class).getParameterCount();
            return right;
        });
        byte[] code = Services.class.getResourceAsStream("Services$Bean.class").readAllBytes();
        timer.time("classes/DefineAndUse", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) right += new Loader().define(code).getConstructor().newInstance() instanceof Bean ? 0 : 1;
            return right;
        }, COLLECTING);
        String[] words = {"alpha", "beta", "gamma", "delta"};
        timer.time("strings/Concatenate", count -> {
            for (int i = 0; i < count; i++) sink = words[i & 3] + '=' + (i & 4095) + ", " + words[i + 1 & 3];
            return count;
        });
        timer.time("strings/Intern", count -> {
            long right = 0;
            for (int i = 0; i < count; i++) right += new String(words[i & 3]).intern() == words[i & 3] ? 1 : 0;
            return right;
        });
    }

    // ---- Input and output ----

    /** One thread serves both ends. With two, the time would be that of the kernel waking a processor. */
    static long exchange(int count, Socket... ends) throws IOException {
        byte[] message = new byte[64];
        long right = 0;
        for (int i = 0; i < count; i++) {
            ends[i & 1].getOutputStream().write(message);
            right += ends[~i & 1].getInputStream().readNBytes(message, 0, message.length) / message.length;
        }
        return right;
    }

    static void inputAndOutput() throws Throwable {
        Path path = Files.write(Files.createTempFile("services", null), new byte[4096]);
        try (var file = new RandomAccessFile(path.toFile(), "rw"); FileChannel channel = FileChannel.open(path)) {
            byte[] block = new byte[512];
            timer.time("io/FileWriteAndRead", count -> {
                long right = 0;
                for (int i = 0; i < count; i++) {
                    file.seek(0);
                    file.write(block);
                    right += file.read(block) / block.length;
                }
                return right;
            });
            ByteBuffer buffer = ByteBuffer.allocateDirect(512);
            timer.time("io/ChannelRead", count -> {
                long right = 0;
                for (int i = 0; i < count; i++) right += channel.read(buffer.clear(), 0) / buffer.capacity();
                return right;
            });
            timer.time("io/OpenAndClose", count -> {
                long right = 0;
                for (int i = 0; i < count; i++) right += Files.readAllBytes(path).length / 4096;
                return right;
            });
        } finally {
            Files.delete(path);
        }
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var client = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket accepted = server.accept()) {
            timer.time("io/LoopbackMessage", count -> exchange(count, client, accepted));
        }
    }

    // ---- JNI ----

    static native int add(int a, int b);

    native int lastOf(int[] array);

    static native int callBack(int value);

    static int increment(int value) {
        return value + 1;
    }

    static void jni() throws Throwable {
        System.loadLibrary("services");
        timer.time("jni/Call", count -> {
            int sum = 0;
            for (int i = 0; i < count; i++) sum = add(sum, 1);
            return sum;
        });
        Services receiver = new Services();
        int[] array = {3, 2, 1};
        timer.time("jni/ReadArray", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += receiver.lastOf(array);
            return sum;
        });
        timer.time("jni/CallBack", count -> {
            int sum = 0;
            for (int i = 0; i < count; i++) sum = callBack(sum);
            return sum;
        });
    }

    public static void main(String[] args) throws Throwable {
        timer = new Timer(args);
        try {
            jni();
            threads();
            exceptions();
            inputAndOutput();
            memory();
            classes();
        } finally {
            PARTNER.shutdown();
        }
    }
}
