// options: --stress=ir
// modes: full
// stock: skip
package loops;

import support.Check;
import support.NoInline;

/** An unrolled loop holds the addresses of its arrays, so no collection may happen in it. The checker of stack maps sees to that. */
public class InnerPolls {
    /** The inner loop never runs, so only the safepoint at its head is compiled. */
    @NoInline
    static void scramble(int[] values, int[] table) {
        for (int i = 0; i < values.length; i++) { // done widen
            int index = values[i];
            while (index >= table.length) index -= table.length;
            values[i] = table[index];
        }
    }

    public static void main(String[] args) {
        int[] values = new int[100];
        for (int i = 0; i < Check.HOT; i++) scramble(values, new int[] {1, 2, 3, 4, 5, 6, 0});
        Check.equal(Check.HOT % 7, values[99]);
    }
}
