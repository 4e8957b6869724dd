// options: -Xmx96m
package gc;

import support.Check;

/** Large arrays start zeroed, and keep the young objects that are stored, copied or cloned into them. */
public class BigArrays {
    static final int LENGTH = 2_000_000, STRIDE = 997;

    static void verify(Object[] array, int shift) {
        for (int i = 0; i + shift < LENGTH; i += STRIDE) Check.equal(i, ((int[]) array[i + shift])[0]);
    }

    public static void main(String[] args) {
        Object[] stored = new Object[LENGTH];
        Object[] copied = new Object[LENGTH];
        System.gc();
        for (int i = 0; i < LENGTH; i += STRIDE) stored[i] = new int[] {i};
        System.arraycopy(stored, 0, copied, 3, LENGTH - 3);
        Object[] cloned = stored.clone();
        for (int round = 0; round < 3; round++) {
            Garbage.make(30);
            verify(stored, 0);
            verify(copied, 3);
            verify(cloned, 0);
            if (round == 1) System.gc();
        }

        for (int round = 0; round < 20; round++) {
            long[] large = new long[2_000_000 + round];
            for (int i = 0; i < large.length; i += STRIDE) {
                Check.equal(0, large[i]);
                large[i] = -1;
            }
        }
    }
}
