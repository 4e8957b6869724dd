// options: -XX:SoftRefLRUPolicyMSPerMB=0 -XX:+UseSerialGC
// modes: int tiered
package gc;

import java.lang.ref.SoftReference;
import support.Check;

/** A soft reference that goes unused is cleared although memory is plentiful, and one in use is not. */
public class SoftExpiry {
    public static void main(String[] args) throws Exception {
        System.gc();
        SoftReference<Object> idle = new SoftReference<>(new Object()), busy = new SoftReference<>(new Object());
        for (int i = 0; i < 3; i++) {
            Thread.sleep(3);
            Check.that(busy.get() != null);
            System.gc();
        }
        Check.that(idle.refersTo(null) && !busy.refersTo(null));
    }
}
