#!/bin/bash
# Classes load, initialize and unload as they do without the cache, and generated classes find their code.
# stock: skip
# shellcheck disable=SC2016 # The dollar signs are those of class names.
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Order.java <<'EOF'
public class Order {
    static int say(String text) { System.out.println(text); return 1; }

    static class First { static final int X = say("first"); static int get() { return X; } }
    static class Second { static int x = say("second"); }
    static class Parent { static { say("parent"); } }
    static class Child extends Parent { static { say("child"); } }
    static class Unused { static { say("unused"); } }
    static class Broken { static int x = say("broken") / 0; }
    static class Thrown extends RuntimeException { static { say("thrown"); } }

    static int step(int which, Object object) {
        switch (which) {
        case 0: return First.get();
        case 1: return Second.x;
        case 2: return new Child() != object ? 1 : 0;
        case 3: return object instanceof Unused ? 0 : new Unused[1].length;
        case 4: try { throw new Thrown(); } catch (Thrown e) { return 1; }
        case 5: return ((java.util.function.IntSupplier) () -> 1).getAsInt();
        case 6: return Broken.x;
        default: return 1;
        }
    }

    public static void main(String[] args) {
        for (char which : args[0].toCharArray()) {
            say("step " + which);
            int sum = 0;
            for (int i = 0; i < 1_000; i++) {
                try {
                    sum += step(i < 500 ? 9 : which - '0', args);
                } catch (LinkageError e) {
                    if (i < 502) say(e.getClass().getName());
                }
            }
            say("sum " + sum);
        }
    }
}
EOF

source_file Generated.java <<'EOF'
import java.lang.reflect.Proxy;
import java.util.function.*;

public class Generated {
    static <T> T proxy(Class<T> type, Object result) {
        return type.cast(Proxy.newProxyInstance(Generated.class.getClassLoader(), new Class<?>[] {type}, (p, m, a) -> result));
    }

    static int callsLambda(IntUnaryOperator lambda, int i) { return lambda.applyAsInt(i); }
    static int callsProxy(IntSupplier proxy) { return proxy.getAsInt(); }

    public static void main(String[] args) {
        if (args.length > 0) { // Takes the next serial numbers.
            proxy(Runnable.class, null).run();
            proxy(LongSupplier.class, 1L).getAsLong();
            ((IntUnaryOperator) i -> i + 3).applyAsInt(0);
        }
        IntUnaryOperator lambda = args.length > 1 ? i -> i + 2 : i -> i + 1;
        IntSupplier proxy = proxy(IntSupplier.class, 5 + args.length);
        int a = 0, b = 0;
        for (int i = 0; i < 2_000; i++) {
            a = callsLambda(lambda, a);
            b += callsProxy(proxy);
        }
        System.out.println(a + " " + b + " " + proxy.getClass().getSimpleName());
    }
}
EOF

source_file Unloading.java <<'EOF'
import java.lang.ref.WeakReference;
import java.net.*;
import java.util.function.IntSupplier;

/** Its own code inlines a class that is then unloaded, and defined again by another loader. */
public class Unloading {
    public static class Plugin implements IntSupplier {
        static int count;
        public int getAsInt() { return ++count; }
    }

    static int call(IntSupplier plugin) { return plugin.getAsInt(); }

    static IntSupplier load() throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {new java.io.File("base").toURI().toURL()}, null);
        return (IntSupplier) loader.loadClass("app.Unloading$Plugin").getConstructor().newInstance();
    }

    static WeakReference<Object> use(IntSupplier plugin) {
        int last = 0;
        for (int i = 0; i < 2_000; i++) {
            last = call(plugin);
            if (i == 1_000) System.gc();
        }
        System.out.print(last + ";");
        return new WeakReference<>(plugin.getClass());
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 3; round++) {
            WeakReference<Object> used = use(load());
            System.gc();
            System.out.print(used.get() + ";");
        }
    }
}
EOF

source_file Forms.java <<'EOF'
import java.lang.invoke.*;

/** A handle that is called often gets a hidden class of the boot loader, which is unloaded with it. */
public class Forms {
    static int use() throws Throwable {
        MethodHandle sum = MethodHandles.lookup().findStatic(Integer.class, "sum", MethodType.methodType(int.class, int.class, int.class));
        int total = 0;
        for (int i = 0; i < 1_000; i++) total = (int) sum.invokeExact(total, 1);
        return total;
    }

    public static void main(String[] args) throws Throwable {
        int total = 0;
        for (int round = 0; round < 20; round++) {
            total += use();
            System.gc();
        }
        System.out.println(total);
    }
}
EOF
compile_variants

# The lines of -verbose:class, without times and addresses, among those of the program. While the VM
# boots, its threads race.
events() {
    vm "${OBSERVED[@]}" -verbose:class -cp base app.Order "$1"
    expect_status 0
    sed -E '1,/ app.Order /d; s/^\[[0-9.]+s\]//; s,/0x[0-9a-f]+,,g' stdout
}

events 0123456 >/dev/null
events 0123456 >/dev/null
for steps in 0123456 6543210 20; do
    HEARTH_CACHE=off events $steps >expected
    events $steps >actual
    expect_reused app.Order.step
    expect_event early app.Order.step
    expect_lacks actual unused
    diff expected actual || fail "the steps $steps load or initialize in another order"
done

observe '2000 10000 $Proxy0' -cp base app.Generated
observe '2000 12000 $Proxy2' -cp base app.Generated shifted
expect_reused app.Generated.calls{Lambda,Proxy}
expect_no_event compiled 'app.Generated.calls.*'
observe '4000 14000 $Proxy2' -cp base app.Generated another lambda

for _ in 1 2 3; do observe '2000;null;2000;null;2000;null;' -cp base app.Unloading; done
expect_reused app.Unloading.use app.Unloading.Plugin.getAsInt
expect_no_event compiled app.Unloading.Plugin.getAsInt
expect_matches stderr '^classes: .* [3-9] unloaded'

vm -Xbatch --stats -verbose:cache -cp base app.Forms
expect_success 20000
expect_event compiled 'java.lang.invoke.LambdaForm.*'
expect_matches stderr '^classes: .* [1-9][0-9]+ unloaded'
