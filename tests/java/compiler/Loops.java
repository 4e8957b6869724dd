// stress: deopt
package compiler;

import static support.Opaque.opaque;

import support.Check;

/** Phi cycles, values that outlive their update, and induction variables at the limits of int. */
public class Loops {
    static int swap(int a, int b, int trips) {
        for (int i = 0; i < trips; i++) {
            int t = a; a = b; b = t;
        }
        return a * 10 + b;
    }

    static String rotate(int trips) {
        long a = 1, b = 2, c = 3;
        double x = 4, y = 5;
        float u = 6, v = 7, w = 8;
        String p = "p", q = "q";
        for (int i = 0; i < trips; i++) {
            long l = a; a = b; b = c; c = l;
            double d = x; x = y; y = d;
            float f = w; w = v; v = u; u = f;
            if (i % 2 == 0) continue;
            String s = p; p = q; q = s;
        }
        return new StringBuilder().append(a).append(b).append(c).append((int) x).append((int) y).append((int) u).append((int) v)
                .append((int) w).append(p).append(q).toString();
    }

    static int lostCopy(int limit) {
        int previous, current = 1;
        do {
            previous = current;
            current *= 3;
        } while (current < limit);
        return previous;
    }

    static long fibonacci(int n) {
        long a = 0, b = 1;
        while (n-- > 0) b = a + (a = b);
        return a;
    }

    static int count(int from, int to, int step) {
        int trips = 0;
        for (int i = from; i <= to && trips < 20; i += step) trips++;
        return trips;
    }

    static int untilWrapped(int from) {
        int trips = 0;
        for (int i = from; i > 0; i++) trips++;
        return trips;
    }

    static int labelled(int size) {
        int sum = 0;
        outer:
        for (int i = 0; ; i++) {
            for (int j = size; j > 0; j--) {
                if (j == i) continue outer;
                if (i > size) break outer;
                for (byte k = 126; k > 0; k++) sum += i * j;
            }
        }
        return sum;
    }

    /** The type and constancy of a variable at the loop's entry say nothing of later trips. */
    static int widening(int trips) {
        Object value = "text";
        int flag = 0, sum = 0;
        int[] array = new int[3];
        for (int i = 0; i < trips; i++) {
            sum = sum * 10 + (value instanceof String ? 1 : value == null ? 2 : 3) + flag + array.length;
            value = i == 0 ? null : array;
            flag = 1;
            array = new int[i];
        }
        return sum;
    }

    static int guardedIndex(int[] array, int index) {
        return index >= 0 && index + 1 <= array.length ? array[index] : -1;
    }

    public static void main(String[] args) {
        String[] rotations = {"12345678pq", "23154867pq", "31245786qp", "12354678qp", "23145867pq"};
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(i % 2 == 0 ? 12 : 21, swap(1, 2, i % 6));
            Check.equal(rotations[i % 5], rotate(i % 5));
            Check.equal(81, lostCopy(opaque(100)));
            Check.equal(12586269025L, fibonacci(opaque(50)));
            Check.equal(0, count(opaque(1), 0, 1));
            Check.equal(4, count(opaque(0), 9, 3));
            Check.equal(20, count(opaque(Integer.MAX_VALUE - 2), Integer.MAX_VALUE, 1));
            Check.equal(3, count(opaque(Integer.MIN_VALUE + 2), 0, -1));
            Check.equal(3, untilWrapped(opaque(Integer.MAX_VALUE - 2)));
            Check.equal(70, labelled(opaque(4)));
            Check.equal(435, widening(opaque(3)));
            Check.equal(i % 4 == 1 ? 7 : -1, guardedIndex(new int[] {7}, i % 4 - 1));
        }
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> guardedIndex(new int[1], Integer.MAX_VALUE));
    }
}
