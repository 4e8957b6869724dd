// stress: gc deopt
package compiler;

import static support.Opaque.opaque;

import java.util.List;
import support.Check;

/** Each method is called once, so only on-stack replacement can move its loop into compiled code. */
public class OnStackReplacement {
    static final int TRIPS = 100000;

    static void everyType(byte b, char c, Object kept) {
        boolean z = false;
        short s = 0;
        int i = 0;
        long l = 1L << 40, untouched = opaque(-1L);
        float f = 0.5f;
        double d = 0.25;
        int[] array = {0};
        Object nothing = null;
        for (; i < TRIPS; i++) {
            z = !z;
            b++;
            c--;
            s += 3;
            l += i;
            f += 1;
            d -= 2;
            if (i % 1000 == 0) array = new int[] {array[0] + 1};
        }
        Check.equal(List.of(false, (byte) -95, (char) 31074, (short) -27680, TRIPS, 1104511577776L, -1L, 100000.5f, -199999.75, 100, "kept"),
                List.of(z, b, c, s, i, l, untouched, f, d, array[0], kept));
        Check.same(null, nothing);
    }

    /** Entering at the innermost loop makes the outer ones irreducible. */
    static long nested(int size) {
        long sum = 0;
        for (int i = 0; i < 3; i++) {
            double scale = i + 1;
            for (int j = 0; j < 2; j++) {
                for (int k = 0; k < size; k++) sum += (long) scale + j;
                sum *= 2;
            }
        }
        return sum;
    }

    synchronized int locked(Object outer, boolean leaveByThrow) {
        int sum = 0;
        synchronized (outer) {
            Object inner = new Object();
            synchronized (inner) {
                for (int i = 0; i < TRIPS; i++) sum += i & 3;
                Check.that(Thread.holdsLock(this) && Thread.holdsLock(outer) && Thread.holdsLock(inner));
                if (leaveByThrow) throw new IllegalStateException();
            }
            Check.that(!Thread.holdsLock(inner));
        }
        return sum;
    }

    static int leftByException(int[] array) {
        int i = 0;
        try {
            while (true) array[i] = i++;
        } catch (ArrayIndexOutOfBoundsException e) {
            return i;
        }
    }

    static double inSequence() {
        double result = 0;
        {
            String reference = opaque("abc");
            for (int i = 0; i < TRIPS; i++) result += reference.length();
        }
        {
            long sameSlot = opaque(2L);
            for (int i = 0; i < TRIPS; i++) result += sameSlot;
        }
        return result;
    }

    static int recursive(int depth) {
        int sum = 0;
        for (int i = 0; i < TRIPS / 4; i++) sum += i == TRIPS / 5 && depth > 0 ? recursive(depth - 1) : 1;
        return sum;
    }

    /** Operands wait beneath this loop, and must outlast it. */
    static long amidOperands(long first, String second) {
        return first + second.concat(switch (opaque(0)) {
            default -> {
                int sum = 0;
                for (int i = 0; i < TRIPS; i++) sum += i & 3;
                yield Integer.toString(sum);
            }
        }).hashCode();
    }

    static class Initializer {
        static int sum;

        static {
            for (int i = 0; i < TRIPS; i++) sum += 2;
        }
    }

    public static void main(String[] args) {
        Check.equal((1L << 40) + "n150000".hashCode(), amidOperands(1L << 40, "n"));
        everyType((byte) 1, (char) 2, "kept");
        Check.equal(10200000, nested(50000));
        OnStackReplacement receiver = new OnStackReplacement();
        Object lock = new Object();
        Check.equal(150000, receiver.locked(lock, false));
        Check.thrown(IllegalStateException.class, () -> receiver.locked(lock, true));
        Check.that(!Thread.holdsLock(receiver) && !Thread.holdsLock(lock));
        Check.equal(TRIPS + 1, leftByException(new int[TRIPS]));
        Check.equal(500000.0, inSequence());
        Check.equal(99997, recursive(3));
        Check.equal(200000, Initializer.sum);
    }
}
