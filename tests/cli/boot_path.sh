#!/bin/bash
# The boot loader finds classes in appended folders and jars, and in patches of its modules.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

cat >Main.java <<'END'
public class Main {
    public static void main(String[] args) throws Exception {
        Class<?> found = Class.forName(args[0], true, null);
        System.out.println(found.getPackage() + " in " + found.getModule().getName());
    }
}
END
echo 'package extra; class Appended {}' >Appended.java
mkdir -p source/java/util
echo 'package java.util; class Patched {}' >source/java/util/Patched.java
"$JDK/bin/javac" -d classes Main.java Appended.java
"$JDK/bin/javac" -d patch --patch-module java.base=source source/java/util/Patched.java
"$JDK/bin/jar" cf extra.jar -C classes extra

for path in classes missing.jar:Main.java:extra.jar; do
    vm "-Xbootclasspath/a:$path" -cp classes Main extra.Appended
    expect_contains stdout "package extra in null"
done

vm --patch-module java.base=patch -cp classes Main java.util.Patched
expect_contains stdout "package java.util in java.base"

vm -verbose:class -cp classes Main extra.Appended
expect_status 1
expect_contains stdout "Main source: file:"
expect_contains stderr "java.lang.ClassNotFoundException: extra/Appended"
