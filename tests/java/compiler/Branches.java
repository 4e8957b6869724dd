// stress: deopt
package compiler;

import support.Check;
import support.NoInline;

/** Branches that fold, that become guards, and that become conditional moves. */
public class Branches {
    @NoInline static int dominated(int x) {
        if (x < 10) return 0;
        if (x > 5) return 1; // done branch: its outcome is known
        return 2;
    }

    @NoInline static int oneWay(int x) {
        if (x < 0) return -1; // done branch: always gone one way // done deopt: unreached
        return x;
    }

    @NoInline static int exactClass(Object object) {
        return object.getClass() == String.class ? 1 : 2; // done branch: always gone one way
    }

    @NoInline static long collatz(long n, int steps) {
        if ((n & 1) == 0) { // done branch: conditional move
            n >>= 1;
        } else {
            n = 3 * n + 1;
            steps++;
        }
        return n * 100 + steps;
    }

    @NoInline static int lopsided(int x) {
        return x % 50 == 0 ? x + 1 : x - 1; // missed branch: mostly goes one way // never branch: conditional move
    }

    @NoInline static int guarded(int x, int divisor) {
        return divisor != 0 ? x / divisor : -1; // never branch: conditional move
    }

    static int[] table;

    @NoInline static int lazily(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            if (table == null) table = new int[] {i + 1}; // done branch: all but once
            sum += table[0];
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(i % 20 < 10 ? 0 : 1, dominated(i % 20));
            Check.equal(i, oneWay(i));
            Check.equal(1, exactClass("text"));
            Check.equal(i % 2 == 0 ? i * 50L + 7 : i * 300L + 108, collatz(i, 7));
            Check.equal(i % 50 == 0 ? i + 1 : i - 1, lopsided(i));
            Check.equal(i % 2 == 0 ? -1 : i, guarded(i, i % 2));
            Check.equal(100, lazily(100));
        }
        Check.equal(-1, oneWay(-5));
        Check.equal(2, exactClass(1));
        table = null;
        Check.equal(100, lazily(100));
    }
}
