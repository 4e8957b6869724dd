#!/bin/bash
# The options that act when the heap is exhausted.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile Hoard.java <<'EOF'
public class Hoard {
    public static void main(String[] args) {
        System.out.println("pid " + ProcessHandle.current().pid());
        for (int round = 0; round < 2; round++) {
            try {
                for (Object[] chain = null; ; ) chain = new Object[] {chain, new long[1000]};
            } catch (OutOfMemoryError error) {
                System.out.println("caught");
            }
        }
    }
}
EOF

hoard() {
    vm -Xmx16m "$@" -cp classes Hoard
    pid=$(sed -n 's/^pid //p' stdout)
}

hoard -XX:+ExitOnOutOfMemoryError
expect_status 3
expect_contains stdout 'Terminating due to java.lang.OutOfMemoryError: Java heap space'
expect_lacks stdout caught

mkdir dumps
hoard -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps -XX:OnOutOfMemoryError='ls dumps >>seen; echo %p >>seen'
expect_status 0
expect_contains stdout "Dumping heap to dumps/java_pid$pid.hprof ..."
[[ $(<seen) == "java_pid$pid.hprof"$'\n'$pid ]] || fail "the commands did not run once, after the dump"
(($(stat -c %s "dumps/java_pid$pid.hprof") > 8000000)) || fail "the dump lacks the hoard"

hoard -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=absent/heap.hprof
expect_status 0
expect_contains stdout 'Unable to create absent/heap.hprof: No such file or directory'

ulimit -c 0
hoard -XX:+CrashOnOutOfMemoryError
expect_status 134
expect_contains stdout 'Aborting due to java.lang.OutOfMemoryError: Java heap space'
