// stress: gc
package invoke;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import support.Check;

/** The call sites that javac emits: lambdas, string concatenation and the methods of records. */
public class Lambdas {
    record Point(int x, double y, String label) {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Check.HOT; i++) {
            long wide = i * 0x100000000L;
            int narrow = i;
            LongSupplier sum = () -> wide + narrow;
            Check.equal(i * 0x100000001L, sum.getAsLong());
            Function<CharSequence, Integer> length = CharSequence::length;
            Check.equal(3, (int) length.apply("abc"));
            IntFunction<int[]> make = int[]::new;
            Check.equal(2, make.apply(2).length);
            Check.equal("<-1|c|true|2.5|null|8589934592>", concatenate((byte) -1, 'c', true, 2.5f, null, 1L << 33));
        }
        Check.equal("Point[x=1, y=2.0, label=p]", new Point(1, 2, "p").toString());
        Check.equal(new Point(1, 2, "p"), new Point(1, 2, "p"));

        Supplier<String> supplier = (Supplier<String> & Serializable) () -> "kept";
        Check.that(supplier.getClass().isHidden());
        Check.same(Lambdas.class, supplier.getClass().getNestHost());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(supplier);
        }
        Check.equal("kept", ((Supplier<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).get());
    }

    static String concatenate(byte b, char c, boolean z, float f, Object object, long j) {
        return "<" + b + "|" + c + "|" + z + "|" + f + "|" + object + "|" + j + ">";
    }
}
