#!/bin/bash
# Lambdas, concatenation and records do without java.lang.invoke, and hashes are the same in every run.
# stock: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

mkdir classes
compile Main.java <<'END'
import java.util.Set;
import java.util.function.Supplier;

public class Main {
    record Point(int x, String label) {}

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 200_000; i++) sum = sum * 31 + new Object().hashCode();
        Point point = new Point(args.length, "p");
        Supplier<String> text = () -> "at " + point + ", " + point.hashCode() + ", " + point.equals(point);
        System.out.println(text.get());
        System.out.println(sum + " " + Main.class.hashCode() + " " + Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9));
        new Thread(() -> System.out.println(new Object().hashCode())).start();
    }
}
END

vm -verbose:class -cp classes Main
expect_contains stdout "at Point[x=0, label=p], 112, true"
expect_matches stdout 'Main[$][$]Lambda[$]1/0x[0-9a-f]{16} source: Main$'
expect_lacks stdout java.lang.invoke.LambdaForm

vm -Xint -cp classes Main
expected=$(<stdout)
for option in -Xmixed -Xbatch -Xmx16m; do
    vm $option -cp classes Main
    expect_stdout "$expected"
    HEARTH_CACHE=$PWD/cache vm $option -cp classes Main
    expect_stdout "$expected"
done

# The JDK's switch for looking at lambda classes hands them back to it.
mkdir dump
vm -Djdk.internal.lambda.dumpProxyClasses=dump -cp classes Main
[[ -f dump/Main\$\$Lambda\$1.class ]] || fail "no class was dumped"
