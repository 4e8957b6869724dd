#!/bin/bash
# Shutdown hooks, signal handlers, -Xrs and the thread dump.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile Main.java -XDignore.symbol.file <<'JAVA'
import java.nio.file.*;
import java.util.concurrent.CountDownLatch;
import sun.misc.Signal;

public class Main {
    static void send(String name) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -s $0 $PPID", name).start().waitFor();
    }

    static final CountDownLatch locked = new CountDownLatch(2);

    static Thread lockBoth(Object first, Object second) {
        Thread thread = new Thread(() -> {
            synchronized (first) {
                locked.countDown();
                while (locked.getCount() > 0) Thread.yield();
                synchronized (second) {}
            }
        }, first.toString());
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        switch (args[0]) {
            case "outlive" -> {
                Thread main = Thread.currentThread();
                new Thread(() -> {
                    while (main.isAlive()) Thread.yield();
                    System.out.println("last");
                }).start();
                throw new IllegalStateException("uncaught");
            }
            case "handle" -> {
                CountDownLatch handled = new CountDownLatch(1);
                Signal.handle(new Signal("USR1"), signal -> handled.countDown());
                Signal.raise(new Signal("USR1"));
                handled.await();
                Signal.handle(new Signal("SEGV"), signal -> {});
            }
            case "PIPE" -> send(args[0]);
            case "QUIT" -> {
                Thread[] stuck = {lockBoth("left", "right"), lockBoth("right", "left")};
                for (Thread thread : stuck)
                    while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
                send(args[0]);
                while (!Files.readString(Path.of("stdout")).contains("which is held by")) Thread.sleep(1);
            }
            default -> {
                send(args[0]);
                Thread.sleep(30_000);
            }
        }
    }
}
JAVA

vm -cp classes Main outlive
expect_status 1
expect_stdout $'last\nhook'
expect_contains stderr 'Exception in thread "main" java.lang.IllegalStateException: uncaught'

vm -cp classes Main TERM
expect_status 143
expect_stdout hook

vm -Xrs -cp classes Main TERM
expect_status 143
expect_stdout ""

vm -cp classes Main handle
expect_contains stderr "Signal already used by VM or OS: SIGSEGV"

vm -cp classes Main PIPE
expect_status 0

vm -cp classes Main QUIT
expect_status 0
expect_contains stdout "Full thread dump"
expect_matches stdout '^"main" '
expect_matches stdout 'at Main.main\(Main.java:[0-9]+\)'
expect_matches stdout '- waiting to lock <0x[0-9a-f]+> \(a java.lang.String\)'
expect_matches stdout '- locked <0x[0-9a-f]+> \(a java.lang.String\)'
expect_contains stdout "Found one Java-level deadlock:"
expect_contains stdout 'which is held by "left"'
