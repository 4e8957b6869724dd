#!/bin/bash
# The boot image makes itself, holds nothing of the run that made it, and changes nothing that a program sees.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

compile Main.java <<'END'
import java.util.concurrent.*;

public class Main {
    static final String[] NAMES = {
        "java.util.jar.JarFile", "java.util.zip.ZipFile$Source", "java.util.zip.Inflater", "java.util.jar.Manifest",
    };

    // Threads race to load classes that a launch from a folder has left dormant.
    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            System.out.println("zip " + (Package.getPackage("java.util.zip") != null));
            return;
        }
        var seen = ConcurrentHashMap.newKeySet();
        var start = new Phaser(4);
        var threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                start.arriveAndAwaitAdvance();
                for (String name : NAMES) seen.add(Class.forName(Object.class.getModule(), name));
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println("classes " + seen.size() + " " + new java.util.jar.JarFile(args[0]).getEntry("Main.class"));
    }
}
END
stock_tool jar --create --file main.jar -C classes .

# launch STATE CLASS_PATH [OPTION...]
launch() {
    vm --stats -verbose:class "${@:3}" -cp "$2" Main
    expect_status 0
    expect_contains stderr "boot image: $1"
}

# Earlier in the boot, the JDK's own threads race to load a few.
loaded() {
    sed -En '/LauncherHelper/,$s/^.*\[class,load\] ([^ /]+).*/\1/p' stdout
}

launch "none yet" classes
loaded >folder-order
cp -a cache planned
launch made classes
launch read classes
loaded | diff - folder-order || fail "the order of classes differs"

# Two processes, with other addresses, arguments and variables, make the same bytes.
SECRET=hunter2 HEARTH_CACHE=$PWD/planned launch made "$PWD/classes" -Dsecret=hunter2
cmp cache/*.boot planned/*.boot || fail "the image depends on the run that made it"

# A jar needs many more classes, so they join the image.
launch read main.jar
loaded >jar-order
launch made main.jar
launch read main.jar
loaded | diff - jar-order || fail "the order of classes differs"
expect_matches stdout '^zip true$'

# They stay unseen in a run that does not need them.
launch read classes
loaded | diff - folder-order || fail "the order of classes differs"
expect_matches stdout '^zip false$'
vm -verbose:class -cp classes Main main.jar
expect_matches stdout '^classes 4 Main.class$'
(($(grep -c ' java.util.jar.JarFile source' stdout) == 1)) || fail "JarFile was not loaded once"

image=$(echo cache/*.boot)
overwrite "$image" $(($(stat -c %s "$image") / 2)) '\x55\xaa\x55\xaa'
launch made main.jar
launch read main.jar

# A patch may hide any class of the image.
mkdir patch
launch "not used" main.jar --patch-module java.base=patch
