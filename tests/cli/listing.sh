#!/bin/bash
# stock: skip
# --bytecode lists types without running anything, and --trace shows values.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile a/Mix.java -g <<'END'
package a;
public class Mix {
    static double mix(long big, float small, String text, int[][] grid) {
        java.util.List<String> list = big > 0 ? new java.util.ArrayList<>() : new java.util.LinkedList<>();
        try {
            return big * small + text.length() + grid[2].length;
        } catch (RuntimeException e) {
            return -0.5;
        }
    }
    static int next(int x) { return x + 1; }
    public static void main(String[] args) {
        System.out.println(mix(1L << 40, 1.5f, "a\n", new int[2][]));
        int x = 0;
        while (x < 2000) x = next(x);
    }
}
END
stock_tool jar cfe app.jar a.Mix -C classes .

for source in "--bytecode=a.Mix.mix -cp classes a.Mix" "--bytecode=*.mix -jar app.jar" --bytecode=app.jar --bytecode=classes/a/Mix.class; do
    read -ra words <<<"$source"
    vm "${words[@]}"
    expect_status 0
    expect_contains stdout "descriptor (JFLjava/lang/String;[[I)D, max stack 4, max locals 7,"
    expect_contains stdout "Mix.java:6:"
    expect_matches stdout "astore 5 +locals \[big: long, small: float, text: String, grid: int\[\]\[\]\] stack \[List\]"
    expect_matches stdout "lcmp .* stack \[long, long\]"
    expect_matches stdout "ldc2_w -0.5 .*list: List, e: RuntimeException\] stack \[\]"
    expect_contains stdout "catches java.lang.RuntimeException"
    [[ $(head -n 1 stdout) != -0.5 ]] || fail "the program has run"
done
vm --bytecode=java.lang.String.isEmpty
expect_contains stdout "public boolean java.lang.String.isEmpty()"
vm --bytecode=Mix.mix -cp classes
expect_status 1
expect_contains stderr "Did you mean a.Mix.mix?"

# Version 45 has no stack map: `static void m()` is jsr 4; return; astore_0; ret 0. Then the same with a pop first.
old_class() {
    printf '\xca\xfe\xba\xbe\0\0\0\x2d\0\x08\1\0\3Old\7\0\1\1\0\x10java/lang/Object\7\0\3\1\0\1m\1\0\3()V\1\0\4Code'
    printf '\0\x21\0\2\0\4\0\0\0\0\0\1\0\x08\0\5\0\6\0\1\0\7\0\0\0\x13\0\1\0\1\0\0\0\7%b\0\0\0\0\0\0' "$1"
}
old_class '\xa8\x00\x04\xb1\x4b\xa9\x00' >Old.class
vm --bytecode=Old.class
expect_matches stdout "5  ret 0 +locals \[returnAddress\] stack \[\]"
old_class '\x57\xb2\x7f\x7f\xbc\x63\xb1' >Old.class
vm --bytecode=Old.class
expect_contains stdout "getstatic #32639"
expect_contains stdout "the types are incomplete"

# Nor has this one, in which a handler covers a constructor's call.
compile b/Make.java <<'END'
package b;
class Make {
    static Object make() {
        try {
            return new Object();
        } catch (Error e) {
            return e;
        }
    }
}
END
printf '\x31' | dd of=classes/b/Make.class bs=1 seek=7 conv=notrunc status=none
vm --bytecode=classes/b/Make.class
expect_matches stdout "areturn +locals \[\] stack \[Object\]"

head -c 100 classes/a/Mix.class >Cut.class
vm --bytecode=Cut.class
expect_status 1
expect_contains stderr "cannot list Cut.class: Truncated"

vm -Xbatch --trace=a.Mix.mix,a.Mix.next -cp classes a.Mix
expect_stdout -0.5
expect_matches stderr '^Mix.java:4: +2  lcmp +locals \[big: 1099511627776, small: 1.5, text: "a\\n", grid: int\[2\]\[\]\] stack \[1099511627776, 0\]'
expect_matches stderr "^Mix.java:7: .* stack \[ArrayIndexOutOfBoundsException\]"
(($(grep -c ' iadd ' stderr) == 2000)) || fail "a hot method is no longer traced"
