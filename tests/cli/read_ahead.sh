#!/bin/bash
# Classes that are read ahead load in the same order as ever, and never stand in for other bytes.
# stock: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

mkdir classes
compile Main.java <<'END'
public class Main {
    public static void main(String[] args) throws Exception {
        String.format("%s", java.util.stream.Stream.of(args).count()); // Makes the list worth a thread.
        Thread.sleep(30); // Lets the reader get ahead.
        System.out.println(args.length > 0 ? "none" : Later.text());
    }
}

class Later {
    static String text() { return "first"; }
}
END
pack() {
    stock_tool jar --create --file "my app.jar" "$@" -C classes .
}
start() {
    vm -XX:ActiveProcessorCount=2 --stats -verbose:class -cp "my app.jar" Main "$@"
}
# Earlier in the boot, the JDK's own threads race to load a few.
loaded() {
    sed -En '/LauncherHelper/,$s/^.*\[class,load\] ([^ /]+).*/\1/p' stdout
}

pack
start
loaded >order
export HEARTH_CACHE=$PWD/cache
start
expect_contains stderr "read ahead: 0 of"
start
expect_matches stderr "read ahead: [1-9][0-9]* of"
expect_matches stdout "^first$"
loaded | diff - order || fail "the order of classes differs"
! grep -rqF "$PWD" cache || fail "the cache names the jar's folder"

LC_ALL=C sed -i 's/first/other/' classes/Later.class
for method in "" --no-compress; do
    pack $method
    start
    expect_matches stdout "^other$"
done

# A damaged class is an error only for a run that loads it.
truncate -s 100 classes/Later.class
pack
start unused
expect_status 0
expect_lacks stdout "Later source"
start
expect_contains stderr "java.lang.ClassFormatError: Truncated class file"
