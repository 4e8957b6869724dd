// options: -Xmx32m
// modes: int tiered
// stock: skip
package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import support.Check;

/** Neither definitions that fail nor classes that were dropped make metadata grow without bound. */
public class Footprint {
    static final int MB = 1 << 20;

    static long metadata() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
                .findFirst().get().getUsage().getUsed();
    }

    static byte[] largeClass(String superName, String... interfaces) {
        return new Draft(ACC_PUBLIC, "Large", superName, interfaces).m(ACC_PUBLIC, "x".repeat(60_000)).bytes();
    }

    static void failAgainAndAgain(Forge forge, Class<? extends Throwable> error, String name, byte[] bytes) {
        long before = metadata();
        for (int i = 0; i < 200; i++) Check.thrown(error, () -> forge.define(name, bytes));
        Check.that(metadata() - before < 4 * MB, error.getName());
    }

    public static void main(String[] args) throws Exception {
        Forge forge = new Forge();
        byte[] good = largeClass(OBJECT, "java/io/Serializable");
        failAgainAndAgain(forge, ClassFormatError.class, "Large", Arrays.copyOf(good, good.length - 1));
        failAgainAndAgain(forge, NoClassDefFoundError.class, "Other", good);
        failAgainAndAgain(forge, NoClassDefFoundError.class, "Large", largeClass("Missing", "java/io/Serializable"));
        failAgainAndAgain(forge, IncompatibleClassChangeError.class, "Large", largeClass("java/lang/String"));
        Class<?> large = forge.define("Large", good);
        failAgainAndAgain(forge, LinkageError.class, "Large", good);
        Check.equal("x".repeat(60_000), large.getMethod("m").invoke(large.getConstructor().newInstance()));

        long before = metadata(), peak = before;
        for (int i = 0; i < 1000; i++) {
            new Forge().define("Large", good.clone());
            if (i % 20 == 0) peak = Math.max(peak, metadata());
        }
        Check.that(peak - before < 48 * MB, "dropped classes took " + (peak - before) / MB + " MB");
    }
}
