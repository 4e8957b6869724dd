// stress: deopt
// options: -XX:-OmitStackTraceInFastThrow
package exceptions;

import static support.Opaque.opaque;

import support.Check;

/** The VM's own exceptions arise in program order, with earlier effects done and later ones not, however hot the site. */
public class Implicit {
    static class Node {
        int value;
        Node next;

        final int constant() { return 1; }
    }

    static int progress;

    static int gauntlet(Node node, int[] array, int divisor, Object text, Object[] store, int length, Error error) {
        progress = 1;
        int unusedField = node.value;
        progress = 2;
        node.next.constant();
        progress = 3;
        int unusedElement = array[1];
        progress = 4;
        int unusedQuotient = 1 / divisor;
        progress = 5;
        String unusedCast = (String) text;
        progress = 6;
        store[0] = node;
        progress = 7;
        Object unusedArray = new long[length];
        progress = 8;
        if (length == 5) throw error;
        return progress = 9;
    }

    static final Class<?>[] THROWN = {null, NullPointerException.class, NullPointerException.class,
        ArrayIndexOutOfBoundsException.class, ArithmeticException.class, ClassCastException.class, ArrayStoreException.class,
        NegativeArraySizeException.class, NullPointerException.class, null};

    static void failAt(int step) {
        Node node = new Node();
        node.next = step == 2 ? null : node;
        Class<?> thrown = null;
        try {
            gauntlet(step == 1 ? null : node, new int[step == 3 ? 1 : 2], step - 4, step == 5 ? node : "",
                    step == 6 ? new String[1] : new Node[1], step == 7 ? -1 : step - 3 & 7, null);
        } catch (RuntimeException e) {
            thrown = e.getClass();
            Check.equal("gauntlet", e.getStackTrace()[0].getMethodName());
        }
        Check.same(THROWN[step], thrown);
        Check.equal(step, progress);
    }

    /** A check must not be hoisted out of a loop that never runs, nor ahead of the iterations that succeed. */
    static void fill(int[] array, int from, int to, Node node) {
        for (int i = from; i < to; i++) array[i] = node.value / node.next.value;
    }

    static void loops() {
        Node node = new Node();
        node.next = node;
        node.value = 7;
        for (int i = 0; i < Check.HOT; i++) fill(new int[8], 0, opaque(8), node);
        fill(null, 0, 0, null);
        int[] array = new int[4];
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Index -1 out of bounds for length 4", () -> fill(array, -1, 4, node));
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Index 4 out of bounds for length 4", () -> fill(array, 1, 9, node));
        Check.equal(new int[] {0, 1, 1, 1}, array);
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) failAt(opaque(9));
        for (int i = 0; i < Check.HOT; i++) failAt(1 + i % 9);
        loops();
    }
}
