#!/bin/bash
# A program goes on, and is right, when there is no room for more compiled code.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

compile Main.java <<'END'
import java.util.stream.*;

public class Main {
    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            System.out.println(IntStream.range(0, 3_000).mapToObj(i -> String.format("%05x", i).replaceAll("0+", "-"))
                    .collect(Collectors.groupingBy(String::length, Collectors.counting())));
            System.gc();
        }
    }
}
END
expected=$("$JDK/bin/java" -cp classes Main)

vm -Xbatch -cp classes Main
expect_success "$expected"
expect_stderr ""

# Fresh code and saved code both meet the limit.
for cache in off "$HEARTH_CACHE"; do
    HEARTH_CACHE=$cache vm -Xbatch -XX:ReservedCodeCacheSize=40k -cp classes Main
    expect_success "$expected"
    expect_stderr "Hearth warning: the 40 KB for compiled code are full, so some methods stay interpreted"
done
