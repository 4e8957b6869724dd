#!/bin/bash
# A crash names the Java frames, and the process dies by its signal.
# stock: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile Crash.java -XDignore.symbol.file <<'JAVA'
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Crash {
    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((Unsafe) field.get(null)).putInt(16, 1);
    }
}
JAVA

ulimit -c 0
vm -Xint -cp classes Crash
expect_status 139
expect_matches stderr 'crashed: SIGSEGV at pc 0x[0-9a-f]+, address 0x10$'
expect_contains stderr "C frames:"
expect_contains stderr "at Crash.main(Crash.java:8)"
