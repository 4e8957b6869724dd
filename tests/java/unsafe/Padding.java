// options: -XX:-RestrictContended
// stress: gc
package unsafe;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;
import support.Check;

/** A @Contended field shares a cache line only with the fields of its group. */
public class Padding {
    static class Grouped {
        Object plain = "plain";
        @Contended Object alone = new StringBuilder("alone");
        @Contended long also;
        @Contended("pair") int first;
        @Contended("pair") Object second = new StringBuilder("second");
    }

    @Contended
    static class Whole {
        int value;
    }

    static class Heir extends Whole {
        int more;
    }

    static long offset(Class<?> holder, String name) {
        return Unsafe.getUnsafe().objectFieldOffset(holder, name);
    }

    static boolean areApart(String one, String other) {
        return Math.abs(offset(Grouped.class, one) - offset(Grouped.class, other)) >= 128;
    }

    public static void main(String[] args) throws Exception {
        Check.that(areApart("plain", "alone") && areApart("alone", "also") && areApart("also", "first"));
        Check.that(!areApart("first", "second"));
        Check.that(offset(Whole.class, "value") >= 128);
        Check.that(offset(Heir.class, "more") - offset(Whole.class, "value") >= 128);
        Check.that(offset(Class.forName("java.util.concurrent.atomic.Striped64$Cell"), "value") >= 128);

        Grouped grouped = new Grouped();
        System.gc();
        Check.equal("plain alone second", grouped.plain + " " + grouped.alone + " " + grouped.second);
    }
}
