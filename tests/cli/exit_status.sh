#!/bin/bash
# How a program ends: its status, its shutdown hooks and its other threads.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile End.java <<'EOF'
public class End extends Thread {
    End(String name) { super(name); }

    public void run() {
        try {
            if (!getName().equals("hook")) sleep(isDaemon() ? 600_000 : 200);
            System.out.println(getName());
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new End("hook"));
        Thread other = new End("other");
        other.setDaemon(!args[0].equals("wait"));
        other.start();
        switch (args[0]) {
            case "exit" -> System.exit(7);
            case "halt" -> Runtime.getRuntime().halt(9);
            case "throw" -> throw new IllegalStateException("broken");
        }
    }
}
EOF

# ends HOW STATUS OUTPUT
ends() {
    vm -cp classes End "$1"
    expect_status "$2"
    expect_stdout "$3"
}

ends return 0 hook
ends wait 0 $'other\nhook'
ends exit 7 hook
ends halt 9 ''
ends throw 1 hook
expect_contains stderr 'Exception in thread "main" java.lang.IllegalStateException: broken'
