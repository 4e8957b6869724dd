// modes: tiered batch full
// emulated: skip
package threads;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import support.Check;

/**
 * Litmus tests. Two threads race over fresh states, and no state may end as the memory model forbids.
 *
 * <p>An argument gives the number of rounds, for a long run. That also prints how often a race that is allowed to go wrong
 * did so, which tells whether the threads really overlapped.
 */
public class MemoryModel {
    static final int STATES = 2000, STRIDE = 4, PATIENT_SPINS = 200;
    static final VarHandle X = field("x"), Y = field("y"), INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static int rounds = 4;

    static final class Frozen {
        final int number;
        final int[] numbers;

        Frozen(int number) {
            this.number = number;
            numbers = new int[] {number};
        }
    }

    record Pair(long first, Frozen second) {}

    static final class State {
        int x, y, first, second;
        volatile int u, v;
        volatile long wide;
        Frozen frozen;
        Pair pair;
        State self = this;
        final int[] ints = new int[2];
        final byte[] bytes = new byte[64];
    }

    static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(State.class, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** The threads stay close to each other while both have a processor, and never wait for one that has none. */
    static void act(Consumer<State> actor, State[] states, AtomicInteger own, AtomicInteger other) {
        for (int start = 0; start < states.length; start += STRIDE) {
            own.set(start);
            for (int spins = 0; other.get() < start && spins < PATIENT_SPINS * (start == 0 ? 50 : 1); spins++) Thread.onSpinWait();
            for (int i = start; i < start + STRIDE; i++) actor.accept(states[i]);
        }
    }

    static int count(Consumer<State> left, Consumer<State> right, Predicate<State> outcome) throws InterruptedException {
        int count = 0;
        for (int round = 0; round < rounds; round++) {
            State[] states = new State[STATES];
            for (int i = 0; i < STATES; i++) states[i] = new State();
            AtomicInteger leftPlace = new AtomicInteger(-1), rightPlace = new AtomicInteger(-1);
            Thread thread = new Thread(() -> act(right, states, rightPlace, leftPlace));
            thread.start();
            act(left, states, leftPlace, rightPlace);
            thread.join();
            for (State state : states) count += outcome.test(state) ? 1 : 0;
        }
        return count;
    }

    static void never(String name, Predicate<State> outcome, Consumer<State> left, Consumer<State> right) throws InterruptedException {
        int count = count(left, right, outcome);
        Check.that(count == 0, name + " went wrong " + count + " times");
    }

    static boolean sawNeither(State s) {
        return s.first == 0 && s.second == 0;
    }

    /** Each thread writes, and then reads what the other writes. */
    static void storeBuffering() throws InterruptedException {
        Predicate<State> bad = MemoryModel::sawNeither;
        never("volatile fields", bad, s -> { s.u = 1; s.first = s.v; }, s -> { s.v = 1; s.second = s.u; });
        never("volatile mode", bad,
                s -> { X.setVolatile(s, 1); s.first = (int) Y.getVolatile(s); },
                s -> { Y.setVolatile(s, 1); s.second = (int) X.getVolatile(s); });
        never("volatile elements", bad,
                s -> { INTS.setVolatile(s.ints, 0, 1); s.first = (int) INTS.getVolatile(s.ints, 1); },
                s -> { INTS.setVolatile(s.ints, 1, 1); s.second = (int) INTS.getVolatile(s.ints, 0); });
        never("full fences", bad,
                s -> { s.first = s.y; s.x = 1; VarHandle.fullFence(); s.first = s.y; },
                s -> { s.second = s.x; s.y = 1; VarHandle.fullFence(); s.second = s.x; });
        never("atomic updates", bad,
                s -> { X.compareAndSet(s, 0, 1); s.first = (int) Y.getVolatile(s); },
                s -> { Y.getAndAdd(s, 1); s.second = (int) X.getVolatile(s); });
        never("locks", bad,
                s -> { synchronized (s) { s.x = 1; } synchronized (s) { s.first = s.y; } },
                s -> { synchronized (s) { s.y = 1; } synchronized (s) { s.second = s.x; } });
    }

    /** Who sees the flag sees the data. The reader has read the data before, and the writer writes it twice. */
    static void messagePassing() throws InterruptedException {
        Predicate<State> bad = s -> s.first == 1 && s.second == 0;
        never("a volatile flag", bad, s -> { s.x = 1; s.u = 1; s.x = 2; }, s -> { s.second = s.x; s.first = s.u; s.second = s.x; });
        never("release and acquire", bad,
                s -> { s.x = 1; Y.setRelease(s, 1); s.x = 2; },
                s -> { s.second = s.x; s.first = (int) Y.getAcquire(s); s.second = s.x; });
        never("release and acquire of elements", bad,
                s -> { s.ints[0] = 1; INTS.setRelease(s.ints, 1, 1); },
                s -> { s.second = s.ints[0]; s.first = (int) INTS.getAcquire(s.ints, 1); s.second = s.ints[0]; });
        never("fences", bad,
                s -> { s.x = 1; VarHandle.releaseFence(); Y.setOpaque(s, 1); s.x = 2; },
                s -> { s.second = s.x; s.first = (int) Y.getOpaque(s); VarHandle.acquireFence(); s.second = s.x; });
        never("exchanges", bad,
                s -> { s.x = 1; Y.getAndSetRelease(s, 1); s.x = 2; },
                s -> { s.second = s.x; s.first = (int) Y.compareAndExchangeAcquire(s, 5, 6); s.second = s.x; });
        never("a flag under a lock", bad,
                s -> { s.x = 1; synchronized (s) { s.y = 1; } s.x = 2; },
                s -> { s.second = s.x; synchronized (s) { s.first = s.y; } s.second = s.x; });
    }

    static void causalityAndCoherence() throws InterruptedException {
        never("load buffering", s -> s.first == 1 && s.second == 1,
                s -> { s.first = (int) X.getAcquire(s); Y.setRelease(s, 1); },
                s -> { s.second = (int) Y.getAcquire(s); X.setRelease(s, 1); });
        never("opaque reads through two references", s -> s.first == 1 && s.second == 0,
                s -> X.setOpaque(s, 1),
                s -> { State same = s.self; s.second = (int) X.getOpaque(s); s.first = (int) X.getOpaque(same); s.second = (int) X.getOpaque(s); });
    }

    /** Objects are published by a race. Escape analysis has moved their allocation past the ends of their constructors. */
    static void finalFields() throws InterruptedException {
        never("final fields", s -> s.first != 0,
                s -> s.frozen = new Frozen(7),
                s -> { Frozen seen = s.frozen; s.first = seen == null ? 0 : seen.number + seen.numbers[0] - 14; });
        never("records", s -> s.first != 0,
                s -> { Pair pair = new Pair(-1, new Frozen(7)); if (s.x == 0) s.pair = pair; },
                s -> { Pair seen = s.pair; s.first = seen == null || seen.first() == -1 && seen.second().numbers[0] == 7 ? 0 : 1; });
    }

    static void fillEvery(byte[] bytes, int parity) {
        for (int i = 0; i < bytes.length; i++) if ((i & 1) == parity) bytes[i] = 1;
    }

    static boolean hasZero(byte[] bytes) {
        for (byte each : bytes) if (each == 0) return true;
        return false;
    }

    static void atomicity() throws InterruptedException {
        Consumer<State> locked = s -> { synchronized (s) { s.x++; } }, added = s -> X.getAndAdd(s, 1);
        never("counting under a lock", s -> s.x != 2, locked, locked);
        never("atomic counting", s -> s.x != 2, added, added);
        never("one winner", s -> s.first + s.second != 1,
                s -> s.first = X.compareAndSet(s, 0, 1) ? 1 : 0, s -> s.second = X.compareAndSet(s, 0, 2) ? 1 : 0);
        never("a torn long", s -> s.first != s.second,
                s -> s.wide = -1, s -> { long seen = s.wide; s.first = (int) seen; s.second = (int) (seen >> 32); });
        never("neighbors of stored bytes", s -> hasZero(s.bytes), s -> fillEvery(s.bytes, 0), s -> fillEvery(s.bytes, 1));
    }

    /** The loop is compiled while it waits. It ends only if its load has stayed inside, and must then see the data. */
    static void progress(Consumer<State> waiter) throws InterruptedException {
        State state = new State();
        Thread thread = new Thread(() -> waiter.accept(state));
        thread.start();
        // The count of trips is a race. A VM that keeps it in a register is waited for only so long.
        for (int naps = 0; naps < 200 && (int) INTS.getOpaque(state.ints, 0) < 50 * Check.HOT; naps++) Thread.sleep(1);
        state.x = 1;
        synchronized (state) {
            Y.setVolatile(state, 1);
            state.u = 1;
        }
        thread.join();
        Check.equal(1, state.second);
    }

    static boolean isSetUnderLock(State s) {
        synchronized (s) {
            return s.y != 0;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        if (args.length > 0) {
            rounds = Integer.parseInt(args[0]);
            int count = count(s -> { s.x = 1; s.first = s.y; }, s -> { s.y = 1; s.second = s.x; }, MemoryModel::sawNeither);
            System.out.println("plain fields were reordered in " + count + " of " + rounds * STATES + " races");
        }
        storeBuffering();
        messagePassing();
        causalityAndCoherence();
        finalFields();
        atomicity();
        progress(s -> { for (; s.u == 0; s.ints[0]++) s.first += s.x; s.second = s.x; });
        progress(s -> { for (; (int) Y.getAcquire(s) == 0; s.ints[0]++) s.first += s.x; s.second = s.x; });
        progress(s -> { for (; !isSetUnderLock(s); s.ints[0]++) s.first += s.x; s.second = s.x; });
        progress(s -> { while ((int) Y.getOpaque(s) == 0) s.ints[0]++; s.second = 1; });
    }
}
