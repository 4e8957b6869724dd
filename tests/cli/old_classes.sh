#!/bin/bash
# A class without stack maps is verified once, and again when a class that the verdict rests on has changed.
# stock: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

mkdir classes
compile Main.java --release 8 <<'END'
import java.nio.file.Files;
import java.nio.file.Paths;

public class Main {
    public static void main(String[] args) throws Exception {
        System.out.println(((Base) new Derived()).value);
        System.out.println(new String(Files.readAllBytes(Paths.get("/proc/self/maps"))).contains("libverify"));
    }
}

class Base {
    int value = 7;
}

class Derived extends Base {}
END
printf '\61' | dd of=classes/Main.class bs=1 seek=7 conv=notrunc status=none # Version 49.

export HEARTH_CACHE=$PWD/cache
vm -cp classes Main
expect_stdout $'7\ntrue'
vm -cp classes Main
expect_stdout $'7\nfalse'

compile Derived.java <<<'class Derived {}'
vm -cp classes Main
expect_status 1
expect_contains stderr "java.lang.VerifyError"
