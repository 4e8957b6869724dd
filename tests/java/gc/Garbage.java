package gc;

import java.util.function.BooleanSupplier;
import support.Check;

/** Ways to make the collector run. */
final class Garbage {
    static volatile Object sink;

    private Garbage() {}

    /** Allocates short-lived objects, which brings on young collections. */
    static void make(int megabytes) {
        for (int i = 0; i < megabytes * 256; i++) sink = new byte[4080];
    }

    static void collectUntil(BooleanSupplier done) throws InterruptedException {
        for (int attempt = 0; !done.getAsBoolean(); attempt++) {
            Check.that(attempt < 200, "collections did not bring it about");
            System.gc();
            Thread.sleep(attempt);
        }
    }
}
