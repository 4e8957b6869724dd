#!/bin/bash
# Saved code is never stale: each part fills the cache, changes a class, and expects the new answer.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Main.java <<'EOF'
public class Main {
    static int inlines() { return Callee.value(); }
    static int reads(Derived derived) { return derived.own; }
    static int dispatches(Shape shape) { return shape.sides(); }
    static int untouched(int i) { return i & 1; }

    public static void main(String[] args) throws Exception {
        Shape shape = args.length == 0 ? new Shape() : (Shape) Class.forName(args[0]).getConstructor().newInstance();
        Derived derived = new Derived();
        int[] sums = new int[4];
        Callee.value();
        for (int i = 0; i < 10_000; i++) {
            if (i == 5_000 && Boolean.getBoolean("late")) shape = (Shape) Class.forName("app.Square").getConstructor().newInstance();
            sums[0] += inlines();
            sums[1] += reads(derived);
            sums[2] += dispatches(shape);
            sums[3] += untouched(i);
        }
        System.out.println(java.util.Arrays.toString(sums));
    }
}

class Callee { static int value() { return 1; } }
class Base { int inherited = 9; }
class Derived extends Base { int own = 5; }
class Shape { int sides() { return 3; } }
EOF
source_file Square.java <<<'public class Square extends Shape { int sides() { return 4; } }'

source_file Loaders.java <<'EOF'
import java.net.*;
import java.util.function.IntSupplier;

/** Runs the same class in a loader for each folder. Only what it calls differs. */
public class Loaders {
    public static class Plugin implements IntSupplier {
        public int getAsInt() { return Callee.value(); }
    }

    public static void main(String[] folders) throws Exception {
        for (String folder : folders) {
            ClassLoader loader = new URLClassLoader(new URL[] {new java.io.File(folder).toURI().toURL()}, null);
            IntSupplier plugin = (IntSupplier) loader.loadClass("app.Loaders$Plugin").getConstructor().newInstance();
            Class.forName("app.Callee", true, loader);
            int sum = 0;
            for (int i = 0; i < 10_000; i++) sum += plugin.getAsInt();
            System.out.print(sum + ";");
        }
    }
}
EOF

source_file Verified.java <<'EOF'
public class Verified {
    static Base widen(Derived derived) { return derived; }
    public static void main(String[] args) { System.out.println(widen(new Derived()).inherited); }
}
EOF
source_file Generated.java <<'EOF'
public class Generated {
    public static void main(String[] args) throws Exception {
        Task task = (Task) Class.forName(args[0]).getConstructor().newInstance();
        int sum = 0;
        for (int i = 0; i < 10_000; i++) sum += task.run() + task.run_20240101();
        System.out.println(sum);
    }

    public static class Job_20240101 extends Task {
        int run() { return "Job_20240101".charAt(11) - '0'; }
    }

    public static class Heir_20240101 extends Task {
        int run_20240101() { return 10; }
    }
}
EOF
source_file Task.java <<<'public class Task { int run() { return 0; } int run_20240101() { return 0; } }'
variant later '/^    public static class Job/,$ s/20240101/20240102/g'
variant callee 's/value\(\) \{ return 1/value() { return 2/'
variant field 's/int inherited = 9;/& long first = -1, second = -1;/'
variant unrelated 's/Derived extends Base/Derived/; s/static Base widen.*/static Base widen(Derived d) { return null; }/'
compile_variants

USUAL='[10000, 50000, 30000, 5000]'
OTHER_CALLEE='[20000, 50000, 30000, 5000]'

fill() {
    rm -rf cache
    observe "$USUAL" "$@"
    observe "$USUAL" "$@"
    expect_reused app.Main.{inlines,reads,dispatches,untouched}
}

for effort in quick full; do
    OBSERVED[1]=--effort=$effort

    # An inlined callee changes, and no size or time tells of it.
    rm -rf work && cp -a base work
    fill -cp work app.Main
    cat callee/app/Callee.class >work/app/Callee.class
    touch -r base/app/Callee.class work/app/Callee.class
    observe "$OTHER_CALLEE" -cp work app.Main
    expect_stale app.Main.inlines
    expect_reused app.Main.untouched

    # A superclass gains fields.
    cp base/app/Callee.class field/app/Base.class work/app
    observe "$USUAL" -cp work app.Main
    expect_stale app.Main.reads

    # A subclass appears: before the code is bound, and while it runs.
    fill -cp base app.Main
    cp -a cache filled
    observe '[10000, 50000, 40000, 5000]' -cp base app.Main app.Square
    expect_reused app.Main.untouched
    rm -r cache && mv filled cache
    observe '[10000, 50000, 35000, 5000]' -cp base -Dlate=true app.Main
    expect_reused app.Main.dispatches
done

# The same change in a jar.
stock_tool jar -c -0 -f app.jar -e app.Main -C base app
stock_tool jar -c -0 -f changed.jar -e app.Main -C callee app
(($(stat -c %s app.jar) == $(stat -c %s changed.jar))) || fail "the jars differ in size"
fill -jar app.jar
touch -r app.jar changed.jar
cat changed.jar >app.jar
touch -r changed.jar app.jar
observe "$OTHER_CALLEE" -jar app.jar
expect_stale app.Main.inlines
expect_reused app.Main.untouched

# The class path is reordered. It does not matter whether a class comes from a folder or a jar.
fill -cp base:changed.jar app.Main
observe "$OTHER_CALLEE" -cp changed.jar:base app.Main
expect_stale app.Main.inlines
expect_reused app.Main.untouched

# Two loaders define different classes of one name.
observe '10000;' -cp base app.Loaders base
observe '20000;10000;20000;' -cp base app.Loaders callee base changed.jar
expect_stale 'app.Loaders.Plugin.getAsInt'
expect_reused 'app.Loaders.Plugin.getAsInt'
observe '10000;20000;' -cp base app.Loaders base callee
expect_no_event compiled 'app.Loaders.Plugin.getAsInt'

# A class whose name has a date in it is known again under another date, but not if that changes what it overrides.
observe 10000 -cp base app.Generated "app.Generated\$Job_20240101"
observe 20000 -cp later app.Generated "app.Generated\$Job_20240102"
expect_matches stderr '^\[cache\] (reused|stale) app.Generated.Job_20240102.run '
observe 100000 -cp base app.Generated "app.Generated\$Heir_20240101"
observe 0 -cp later app.Generated "app.Generated\$Heir_20240102"

# A class that was verified is refused once another class has changed under it.
observe 9 -cp base app.Verified
observe 9 -cp base app.Verified
expect_matches stderr 'verification: reused for [1-9][0-9]* classes, done for 0$'
cp unrelated/app/Derived.class base/app
vm -cp base app.Verified
expect_status 1
expect_contains stderr java.lang.VerifyError
