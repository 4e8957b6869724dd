#!/bin/bash
# jshell runs its snippets in a second VM, which it can stop in a loop.
# emulated: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"
lend_java_home

compile Session.java <<'EOF'
import jdk.jshell.*;
public class Session {
    public static void main(String[] args) throws Exception {
        try (JShell shell = JShell.builder().executionEngine("jdi:hostname(127.0.0.1),timeout(100000)").build()) {
            shell.eval("int kept = 42;");
            new Thread(() -> {
                while (!new java.io.File("started").exists()) Thread.yield();
                shell.stop();
            }).start();
            shell.eval("{ new java.io.File(\"started\").createNewFile(); while (kept > 0); }");
            System.out.println(shell.eval("kept").get(0).value());
        }
    }
}
EOF
run "$JAVA_HOME/bin/java" -cp classes Session
expect_stdout 42

cat >script.jsh <<'EOF'
System.out.println(System.getProperty("java.vm.name") + ", " + System.getProperty("where"))
System.out.println(Class.forName("Session"))
int twice(int x) { return x + 2; }
int four(int x) { return twice(twice(x)); }
int twice(int x) { return x * 2; }
System.out.println(four(10))
/exit 7
EOF
run "$JAVA_HOME/bin/jshell" -J-Djava.util.prefs.userRoot=. --execution 'jdi:hostname(127.0.0.1),timeout(100000)' \
    -R-Dwhere=remote --class-path classes script.jsh
expect_status 7
expect_stdout "$vm_name, remote"$'\n'"class Session"$'\n'40
