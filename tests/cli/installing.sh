#!/bin/bash
# An installed Hearth needs nothing of its build, and lends itself to the JDK's commands through --java-home.
# stock: skip
# emulated: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

run cmake --install "$(dirname "$VM")/.." --prefix "$PWD/first place"
expect_status 0
mv "first place" "pré fix"
VM="$PWD/pré fix/bin/hearth"
[[ -s "pré fix/share/man/man1/hearth.1" && -s "pré fix/share/doc/hearth/docs/limits.md" ]] || fail "there is no manual"

export XDG_DATA_HOME="$PWD/my data"
vm --java-home
expect_status 0
home=$(<stdout)
vm --java-home
expect_stdout "$home"
JAVA_HOME=$home vm --java-home
expect_stdout "$home"

cat >Parent.java <<'END'
public class Parent {
    public static void main(String[] args) throws Exception {
        String home = System.getProperty("java.home");
        System.out.println(System.getProperty("java.vm.name").split(" ")[0] + " in " + home);
        if (args.length > 0) System.exit(new ProcessBuilder(home + "/bin/java", "Parent").inheritIO().start().waitFor());
    }
}
END
run "$home/bin/javac" -J--stats Parent.java
expect_status 0
expect_contains stderr "quick compiled"
run "$home/bin/java" Parent child
expect_stdout "Hearth in $home"$'\n'"Hearth in $home"

XDG_DATA_HOME='' HOME='' vm --java-home
expect_status 1
expect_contains stderr "Set HOME or XDG_DATA_HOME"

rm "$home/release"
echo 'JAVA_VERSION="11.0.2"' >"$home/release"
run "$home/bin/java" -version
expect_status 1
expect_contains stderr "is JDK 11, but Hearth supports JDK 17, 21 and 25"
