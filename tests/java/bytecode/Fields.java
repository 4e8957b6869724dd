// stress: gc deopt
package bytecode;

import static support.Opaque.opaque;

import support.Check;

/** Fields of every width keep apart from their neighbours, and a load sees a store made through any alias. */
public class Fields {
    static class Base {
        byte b;
        long j;
        boolean z;
        Object o;
        int shadowed;
    }

    static class Derived extends Base {
        short s;
        double d;
        char c;
        float f;
        volatile byte flag;
        volatile long counter;
        int shadowed;
    }

    static byte staticByte;
    static char staticChar;
    static volatile double staticDouble;
    static Object staticObject;

    static void widths(int minusOne) {
        Derived o = opaque(new Derived());
        Check.that(o.b + o.j + o.s + o.d + o.c + o.f + o.flag + o.counter == 0 && !o.z && o.o == null);
        o.b = o.flag = staticByte = (byte) minusOne;
        o.c = staticChar = (char) minusOne;
        o.s = (short) (minusOne << 15);
        o.j = o.counter = (long) minusOne << 33;
        o.d = staticDouble = o.f = minusOne / 4f;
        o.o = staticObject = new int[] {minusOne};
        o.shadowed = 1;
        ((Base) o).shadowed = 2;
        o = opaque(o);
        Check.equal(-3, o.b + o.flag + staticByte);
        Check.equal(131070, o.c + staticChar);
        Check.equal(-32768, o.s);
        Check.equal(-1L << 34, o.j + o.counter);
        Check.equal(-0.75, o.d + staticDouble + o.f);
        Check.equal(false, o.z);
        Check.equal(-1, ((int[]) staticObject)[0]);
        Check.same(staticObject, o.o);
        Check.equal(12, o.shadowed * 10 + ((Base) o).shadowed);
    }

    static long aliasedFields(Base a, Derived b) {
        a.j = 1;
        b.j = 2;
        return a.j;
    }

    static int aliasedElements(int[] a, int[] b, int i, int j) {
        a[i] = 1;
        b[j] = 2;
        return a[i];
    }

    static Object aliasedCovariantly(String[] strings, Object[] objects) {
        strings[0] = "first";
        objects[0] = "second";
        return strings[0];
    }

    static long storedOnOnePath(Base a, Base b, int trips) {
        a.j = 5;
        long sum = 0;
        for (int i = 0; i < trips; i++) {
            sum += a.j;
            if (i == 1) b.j = 100;
        }
        return sum + a.j;
    }

    static long storedByCallee(Base a, Runnable callee) {
        a.j = 1;
        callee.run();
        return a.j;
    }

    static long storedBeforeThrow(Base a, int divisor) {
        try {
            a.j = 1;
            a.j = 10 / divisor;
        } catch (ArithmeticException e) {
            return -a.j;
        }
        return a.j;
    }

    public static void main(String[] args) {
        Derived x = new Derived(), y = new Derived();
        int[] ints = new int[2];
        String[] strings = new String[1];
        for (int i = 0; i < Check.HOT; i++) {
            widths(opaque(-1));
            boolean same = i > Check.HOT / 2;
            Derived other = opaque(same ? x : y);
            Check.equal(same ? 2 : 1, aliasedFields(x, other));
            Check.equal(same ? 2 : 1, aliasedElements(ints, opaque(ints), 0, same ? 0 : 1));
            Check.equal(same ? "second" : "first", aliasedCovariantly(strings, same ? strings : new Object[1]));
            Check.equal(same ? 310 : 25, storedOnOnePath(x, other, opaque(4)));
            Check.equal(same ? 9 : 1, storedByCallee(x, () -> other.j = 9));
            Check.equal(same ? -1 : 5, storedBeforeThrow(x, same ? 0 : 2));
        }
    }
}
