// jdk: 17
// stress: gc deopt
package unsafe;

import jdk.internal.misc.Unsafe;
import support.Check;

/** Values of every type, in fields, arrays and native memory. */
public class Accesses {
    static final Unsafe U = Unsafe.getUnsafe();
    static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    static final long REFERENCE = U.objectFieldOffset(Accesses.class, "reference");
    static final long NUMBER = U.objectFieldOffset(Accesses.class, "number");
    static final long WIDE = U.objectFieldOffset(Accesses.class, "wide");

    Object reference;
    int number;
    long wide;

    public static void main(String[] args) {
        Accesses old = new Accesses();
        System.gc();
        long memory = U.allocateMemory(32);
        for (int i = 0; i < Check.HOT; i++) {
            values(null, memory);
            values(new byte[32], BYTES);
            atomics(old);
        }
        blocks(U.reallocateMemory(memory, 4096));

        // Only the card mark keeps this young object alive.
        U.putReference(old, REFERENCE, new int[] {42});
        for (int i = 0; i < 1000; i++) Check.equal(0, (new byte[30_000])[i]);
        Check.equal(new int[] {42}, old.reference);
    }

    static void values(Object base, long at) {
        U.putLong(base, at, 0x8182838485868788L);
        Check.equal(0x8182838485868788L, U.getLongVolatile(base, at));
        Check.equal(0x85868788, U.getInt(base, at));
        Check.equal(0x84858687, U.getIntUnaligned(base, at + 1));
        Check.equal((short) 0x8788, U.getShort(base, at));
        Check.equal(0x8788, U.getCharVolatile(base, at));
        Check.equal((byte) 0x88, U.getByteVolatile(base, at));
        U.putByte(base, at, (byte) -1);
        U.putShortVolatile(base, at + 2, (short) -2);
        U.putBoolean(base, at + 4, true);
        Check.equal(0x81828301fffe87ffL, U.getLong(base, at));
        Check.that(U.getBoolean(base, at + 4));
        U.putFloat(base, at + 8, -1.5f);
        U.putDoubleVolatile(base, at + 16, Math.PI);
        Check.equal(-1.5f, U.getFloatVolatile(base, at + 8));
        Check.equal(Math.PI, U.getDouble(base, at + 16));
    }

    static void atomics(Accesses holder) {
        holder.number = -1;
        holder.wide = 1L << 40;
        holder.reference = null;
        Check.that(!U.compareAndSetInt(holder, NUMBER, 1, 2) && U.compareAndSetInt(holder, NUMBER, -1, -2));
        Check.equal(-2, U.compareAndExchangeInt(holder, NUMBER, 0, 5));
        Check.that(!U.compareAndSetLong(holder, WIDE, 0, 2) && U.compareAndSetLong(holder, WIDE, 1L << 40, -7));
        Check.equal(-7, U.getAndAddLong(holder, WIDE, 8));
        Check.equal(1, holder.wide);
        Check.that(U.compareAndSetReference(holder, REFERENCE, null, "a"));
        Check.same("a", U.compareAndExchangeReference(holder, REFERENCE, "a", "b"));
        Check.same("b", U.getReferenceVolatile(holder, REFERENCE));
    }

    static void blocks(long memory) {
        byte[] bytes = {1, 2, 3, 4, 5, 6, 7, 8};
        U.copySwapMemory(bytes, BYTES, null, memory + 1, 8, 4);
        U.setMemory(memory + 8, 1, (byte) -9);
        U.copyMemory(null, memory + 1, bytes, BYTES, 8);
        Check.equal(new byte[] {4, 3, 2, 1, 8, 7, 6, -9}, bytes);
        U.copySwapMemory(bytes, BYTES, bytes, BYTES + 2, 4, 2);
        Check.equal(new byte[] {4, 3, 3, 4, 1, 2, 6, -9}, bytes);
        U.freeMemory(memory);
    }
}
