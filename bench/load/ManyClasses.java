import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/** Defines so many different classes, each in a loader of its own, runs each until it is compiled, and drops it. */
public class ManyClasses {
    public static class Plugin0000000 implements IntUnaryOperator {
        static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};

        public int applyAsInt(int x) {
            return x * 31 + TABLE[x & 7];
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] file = ManyClasses.class.getResourceAsStream("ManyClasses$Plugin0000000.class").readAllBytes();
        String template = new String(file, StandardCharsets.ISO_8859_1);
        int count = Integer.parseInt(args[0]), sum = 0;
        for (int i = 1; i <= count; i++) {
            byte[] bytes = template.replace("0000000", "%07d".formatted(i)).getBytes(StandardCharsets.ISO_8859_1);
            var plugin = (IntUnaryOperator) new Loader().define(bytes).getConstructor().newInstance();
            for (int call = 0; call < 400; call++) sum = plugin.applyAsInt(sum);
        }
        System.gc();
        System.out.println(sum + " " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > count * 0.9));
    }
}
