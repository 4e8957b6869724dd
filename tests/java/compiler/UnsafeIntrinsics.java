// jdk: 17
// stress: gc deopt
package compiler;

import static support.Opaque.opaque;

import jdk.internal.misc.Unsafe;
import support.Check;

/** Unsafe's accesses and atomics, mixed with ordinary accesses to the same memory. */
public class UnsafeIntrinsics {
    static final Unsafe U = Unsafe.getUnsafe();
    static final long INT = offset("anInt"), LONG = offset("aLong"), BYTE = offset("aByte"), OBJECT = offset("anObject");
    static final long STRING_VALUE = U.objectFieldOffset(String.class, "value");

    int anInt;
    long aLong;
    byte aByte;
    Object anObject;

    static long offset(String name) {
        return U.objectFieldOffset(UnsafeIntrinsics.class, name);
    }

    void aliases() {
        anInt = 1;
        U.putInt(this, INT, 2);
        Check.equal(2, anInt);
        anInt = 3;
        Check.equal(3, U.getIntVolatile(this, opaque(INT)));
        U.putLongRelease(this, opaque(LONG), -1L << 32);
        Check.equal(-1L << 32, aLong);
        U.putReferenceVolatile(this, OBJECT, "text");
        Check.same("text", anObject);
        aByte = -1;
        Check.equal(-1, U.getByte(this, BYTE));
    }

    void atomics() {
        anInt = 5;
        Check.that(!U.compareAndSetInt(this, INT, 4, 6) && U.compareAndSetInt(this, INT, 5, -7));
        Check.equal(-7, U.compareAndExchangeInt(this, INT, 0, 1));
        Check.equal(-7, U.getAndAddInt(this, INT, 10));
        Check.equal(3, U.getAndSetInt(this, INT, 4));
        Check.equal(4, anInt);
        aLong = 1L << 32;
        Check.that(!U.compareAndSetLong(this, LONG, 0, 1));
        Check.equal(1L << 32, U.getAndAddLong(this, LONG, -1));
        Check.equal(0xffffffffL, U.compareAndExchangeLong(this, LONG, 0xffffffffL, 8));
        Check.equal(8, aLong);
        aByte = -2;
        Check.that(U.compareAndSetByte(this, BYTE, (byte) -2, (byte) -3));
        Check.equal(-3, aByte);
        Object fresh = new Object();
        anObject = null;
        Check.that(U.compareAndSetReference(this, OBJECT, null, fresh) && !U.compareAndSetReference(this, OBJECT, null, this));
        Check.same(fresh, U.compareAndExchangeReference(this, OBJECT, fresh, this));
        Check.same(this, U.getAndSetReference(this, OBJECT, null));
        U.fullFence();
    }

    /** The base is an array or null, so one compiled method serves the heap and native memory. */
    static void widths(Object base, long at) {
        U.putLongUnaligned(base, at + 1, 0xbff08899aabbccddL);
        Check.equal(-35, U.getByte(base, at + 1));
        Check.equal(0xbbcc, U.getChar(base, at + 2));
        Check.equal(-17460, U.getShort(base, at + 2));
        Check.equal(0xaabbccdd, U.getIntUnaligned(base, at + 1));
        Check.equal(0xddccbbaa, U.getIntUnaligned(base, at + 1, true));
        U.putDouble(base, at + 8, -1.0);
        Check.equal(-1.875, U.getFloat(base, at + 12));
    }

    static void arrays() {
        byte[] bytes = new byte[16];
        widths(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET);
        Check.equal(-35, bytes[1]);
        U.putInt(bytes, (long) Unsafe.ARRAY_BYTE_BASE_OFFSET, 0x04030201);
        Check.equal(2, bytes[1]);
        String[] strings = {"a", "b"};
        Check.same("b", U.getReferenceAcquire(strings, Unsafe.ARRAY_OBJECT_BASE_OFFSET + opaque(1L) * Unsafe.ARRAY_OBJECT_INDEX_SCALE));
    }

    static String published;

    /** As libraries do that make a string without a copy. */
    static void rewrittenString() {
        String text = new String();
        published = text;
        U.putReference(text, STRING_VALUE, new byte[] {'a', 'b', 'c'});
        Check.equal(3, text.length());
    }

    public static void main(String[] args) throws InstantiationException {
        long address = U.allocateMemory(16);
        for (int i = 0; i < Check.HOT; i++) {
            UnsafeIntrinsics subject = (UnsafeIntrinsics) U.allocateInstance(UnsafeIntrinsics.class);
            subject.aliases();
            subject.atomics();
            arrays();
            rewrittenString();
            widths(null, address);
            Check.equal(-1.0, U.getDouble(address + 8));
        }
        U.freeMemory(address);
    }
}
