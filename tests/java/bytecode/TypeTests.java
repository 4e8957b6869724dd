// stress: deopt
// options: -XX:-OmitStackTraceInFastThrow
package bytecode;

import static support.Opaque.opaque;

import java.io.Serializable;
import support.Check;

/** instanceof and checkcast over deep hierarchies, many interfaces and covariant arrays. */
public class TypeTests {
    interface Base {}
    interface Middle extends Base {}
    interface I0 {} interface I1 {} interface I2 {} interface I3 {} interface I4 {} interface I5 {}
    interface I6 {} interface I7 {} interface I8 {} interface I9 {} interface I10 {} interface I11 {}
    interface I12 {} interface I13 {} interface I14 {} interface I15 {} interface I16 {} interface I17 {}
    interface I18 {} interface I19 {} interface I20 {} interface I21 {} interface I22 {} interface I23 {}
    interface I24 {} interface I25 {} interface I26 {} interface I27 {} interface I28 {} interface I29 {}
    interface I30 {} interface I31 {} interface I32 {} interface I33 {} interface I34 {} interface I35 {}

    static class C0 {}
    static class C1 extends C0 {}
    static class C2 extends C1 {}
    static class C3 extends C2 {}
    static class C4 extends C3 {}
    static class C5 extends C4 {}
    static class C6 extends C5 {}
    static class C7 extends C6 {}
    static class C8 extends C7 {}
    static class C9 extends C8 implements Middle {}
    static class C10 extends C9 {}
    static class C11 extends C10 {}
    static class C12 extends C11 {}
    static class C13 extends C12 {}
    static class C14 extends C13 {}
    static class C15 extends C14 {}
    static class C16 extends C15 {}
    static class C17 extends C16 {}
    static class C18 extends C17 {}
    static class C19 extends C18 {}
    static final class Sibling extends C17 {}
    static class Many implements I0, I1, I2, I3, I4, I5, I6, I7, I8, I9, I10, I11, I12, I13, I14, I15, I16, I17,
            I18, I19, I20, I21, I22, I23, I24, I25, I26, I27, I28, I29, I30, I31, I32, I33, I34 {}

    static String classes(Object o) {
        return bits(o instanceof C0, o instanceof C7, o instanceof C8, o instanceof C16, o instanceof C18, o instanceof C19,
                o instanceof Sibling, o instanceof Base, o instanceof Middle);
    }

    static String interfaces(Object o) {
        return bits(o instanceof I0, o instanceof I9, o instanceof I17, o instanceof I31, o instanceof I34, o instanceof I35);
    }

    static String arrays(Object o) {
        return bits(o instanceof Object[], o instanceof Object[][], o instanceof C0[], o instanceof C18[], o instanceof Base[],
                o instanceof Base[][], o instanceof int[], o instanceof int[][], o instanceof Cloneable,
                o instanceof Serializable[]);
    }

    static String bits(boolean... values) {
        char[] text = new char[values.length];
        for (int i = 0; i < text.length; i++) text[i] = values[i] ? '1' : '0';
        return new String(text);
    }

    static void instanceOf() {
        Check.equal("000000000", classes(opaque(null)));
        Check.equal("000000000", classes(opaque("text")));
        Check.equal("110000000", classes(opaque(new C7())));
        Check.equal("111000011", classes(opaque(new C15())));
        Check.equal("111111011", classes(opaque(new C19())));
        Check.equal("111100111", classes(opaque(new Sibling())));
        Check.equal("111100111", classes(new Sibling()));
        Check.equal("111110", interfaces(opaque(new Many())));
        Check.equal("000000", interfaces(opaque(new C19())));
        Check.equal("1000000010", arrays(opaque(new Object[0])));
        Check.equal("1011100010", arrays(opaque(new C19[0])));
        Check.equal("1010000010", arrays(opaque(new C8[0])));
        Check.equal("1000100010", arrays(opaque(new Middle[0])));
        Check.equal("1100010011", arrays(opaque(new C9[0][])));
        Check.equal("0000001010", arrays(opaque(new int[0])));
        Check.equal("0000000010", arrays(opaque(new float[0])));
        Check.equal("1000000111", arrays(opaque(new int[0][])));
        Check.equal("1000000111", arrays(new int[0][]));
    }

    static C18 toClass(Object o) { return (C18) o; }
    static Base toInterface(Object o) { return (Base) o; }
    static C0[] toArray(Object o) { return (C0[]) o; }

    static void failedCasts() {
        Check.thrown(ClassCastException.class, () -> toClass(new Sibling()));
        Check.thrown(ClassCastException.class, () -> toInterface(new Many()));
        Check.thrown(ClassCastException.class, () -> toArray(new Object[0]));
        Check.thrown(ClassCastException.class, "class java.lang.String cannot be cast to class java.lang.Integer (java.lang.String"
                + " and java.lang.Integer are in module java.base of loader 'bootstrap')", () -> opaque((Integer) opaque((Object) "")));
    }

    public static void main(String[] args) {
        failedCasts();
        Object object = new C19(), array = new C3[0];
        for (int i = 0; i < Check.HOT; i++) {
            instanceOf();
            Check.same(toClass(opaque(object)), toInterface(opaque(object)));
            Check.same(array, toArray(opaque(array)));
        }
        Check.that(toClass(null) == null && toInterface(null) == null && toArray(null) == null);
        failedCasts();
    }
}
