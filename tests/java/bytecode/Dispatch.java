// stress: deopt
package bytecode;

import static support.Opaque.opaque;

import support.Check;

/** Virtual, interface, default, super and private calls, at sites that see one receiver class or many. */
public class Dispatch {
    interface Named {
        default String name() { return secret(); }
        private String secret() { return "named"; }
        static String kind() { return "static"; }
    }

    interface Left extends Named {
        default String name() { return "left"; }
    }

    interface Right extends Named {}

    interface Sized {
        int size();
    }

    static class Plain implements Right {}
    static class Diamond implements Right, Left {}
    static class Supplied { public String name() { return "class"; } }
    static class ClassWins extends Supplied implements Left {}
    static class Explicit implements Left, Right { public String name() { return Left.super.name().toUpperCase(); } }
    abstract static class Unfinished implements Sized { int twice() { return 2 * size(); } }

    static class One extends Unfinished {
        public int size() { return 1; }
        private int hidden() { return 10; }
        int reveal() { return hidden(); }
        Object covariant() { return "one"; }
    }

    static class Two extends One {
        public int size() { return super.size() + 1; }
        int hidden() { return 20; }
        String covariant() { return "two"; }
    }

    static class StillTwo extends Two {}
    static class Three extends StillTwo { public int size() { return super.size() + 1; } }

    /** Enough selectors to collide in a hashed method table. */
    interface Wide {
        default int m0() { return 0; } default int m1() { return 1; } default int m2() { return 2; }
        default int m3() { return 3; } default int m4() { return 4; } default int m5() { return 5; }
        default int m6() { return 6; } default int m7() { return 7; } default int m8() { return 8; }
        default int m9() { return 9; } default int m10() { return 10; } default int m11() { return 11; }
        default int m12() { return 12; } default int m13() { return 13; } default int m14() { return 14; }
        default int m15() { return 15; } default int m16() { return 16; } default int m17() { return 17; }
        default int m18() { return 18; } default int m19() { return 19; } default int m20() { return 20; }
        default int m21() { return 21; } default int m22() { return 22; } default int m23() { return 23; }
        default int m24() { return 24; } default int m25() { return 25; } default int m26() { return 26; }
        default int m27() { return 27; } default int m28() { return 28; } default int m29() { return 29; }
        default int m30() { return 30; } default int m31() { return 31; } default int m32() { return 32; }
        default int m33() { return 33; } default int m34() { return 34; } default int m35() { return 35; }
        default int m36() { return 36; } default int m37() { return 37; } default int m38() { return 38; }
        default int m39() { return 39; }
    }

    static class Narrow implements Wide {}
    static class Seventh implements Wide { public int m7() { return 1007; } }
    static class Last extends Seventh { public int m39() { return 2039; } }

    static int sum(Wide w) {
        return w.m0() + w.m1() + w.m2() + w.m3() + w.m4() + w.m5() + w.m6() + w.m7() + w.m8() + w.m9() +
                w.m10() + w.m11() + w.m12() + w.m13() + w.m14() + w.m15() + w.m16() + w.m17() + w.m18() + w.m19() +
                w.m20() + w.m21() + w.m22() + w.m23() + w.m24() + w.m25() + w.m26() + w.m27() + w.m28() + w.m29() +
                w.m30() + w.m31() + w.m32() + w.m33() + w.m34() + w.m35() + w.m36() + w.m37() + w.m38() + w.m39();
    }

    static int size(Sized sized) {
        return sized.size();
    }

    public static void main(String[] args) {
        Named[] named = {new Plain(), new Diamond(), new ClassWins(), new Explicit()};
        String[] names = {"named", "left", "class", "LEFT"};
        Sized[] sized = {new One(), new Two(), new Three(), () -> 4};
        Wide[] wide = {new Narrow(), new Seventh(), new Last(), new Wide() {}};
        int[] sums = {780, 1780, 3780, 780};
        for (int receivers = 1; receivers <= 4; receivers++) {
            for (int i = 0; i < Check.HOT; i++) {
                int which = i % receivers;
                Check.equal(names[which], named[which].name());
                Check.equal(which + 1, size(sized[which]));
                Check.equal(sums[which], sum(wide[which]));
                Check.equal("static", Named.kind());
                if (sized[which] instanceof One one) {
                    Check.equal(2 * which + 2, one.twice());
                    Check.equal(10, one.reveal());
                    Check.equal(which == 0 ? "one" : "two", one.covariant());
                }
                Object array = opaque(names);
                Check.that(array.equals(names) && array.hashCode() == System.identityHashCode(names));
            }
        }
        Check.thrown(NullPointerException.class, () -> size(null));
        Check.thrown(NullPointerException.class, () -> opaque((One) null).hidden());
    }
}
