// options: -Xmx64m
package compiler;

import static support.Opaque.opaque;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;
import support.Check;

/** Every way that compiled code can store a young object into an old one keeps it alive. */
public class WriteBarriers {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long FIELD = UNSAFE.objectFieldOffset(Holder.class, "field");
    static final int WAYS = 7;

    static class Holder {
        Object field;
        final Object[] array = new Object[300];
    }

    static Object latest;

    static void store(Holder holder, int way, Object young) {
        switch (way) {
            case 0 -> holder.field = young;
            case 1 -> UNSAFE.putReference(holder, FIELD, young);
            case 2 -> UNSAFE.compareAndSetReference(holder, FIELD, holder.field, young);
            case 3 -> UNSAFE.getAndSetReference(holder, FIELD, young);
            case 4 -> holder.array[299] = young;
            case 5 -> System.arraycopy(new Object[] {young}, 0, holder.array, 299, 1);
            default -> Arrays.fill(holder.array, 290, 300, young);
        }
        latest = new int[] {way};
    }

    public static void main(String[] args) {
        Holder[] holders = new Holder[WAYS * 100];
        for (int i = 0; i < holders.length; i++) holders[i] = new Holder();
        System.gc();
        for (int round = 0; round < 12; round++) {
            for (int i = 0; i < holders.length; i++) store(holders[i], i % WAYS, new int[] {round, i});
            for (int i = 0; i < 4000; i++) opaque(new byte[4000]);
            for (int i = 0; i < holders.length; i++) {
                Check.equal(new int[] {round, i}, i % WAYS < 4 ? holders[i].field : holders[i].array[299]);
            }
            Check.equal(new int[] {WAYS - 1}, latest);
        }
    }
}
