#!/bin/bash
# --aot=DIR writes a folder that runs by itself, warm from its first start.
# stock: skip
# emulated: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Main.java <<'EOF'
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;

public class Main {
    @interface NoInline {}

    @NoInline
    static int add(int a, int b) { return a + b; }

    public static void main(String[] args) throws Exception {
        int sum = 0;
        for (int i = 0; i < 10_000; i++) sum = add(sum, Library.value());
        System.out.println(sum + " " + System.getProperty("text") + " " + String.join("|", args));
        switch (args.length > 0 ? args[0] : "") {
        case "exit" -> System.exit(Integer.parseInt(args[1]));
        case "serve" -> Thread.sleep(60_000);
        case "explore" -> explore();
        }
    }

    /** Does what the run that made the package did not. */
    static void explore() throws Exception {
        System.out.println(Class.forName("app.Untouched").getMethod("name").invoke(null));
        System.out.println(ServiceLoader.load(Runnable.class).findFirst().get().getClass().getName());
        System.out.println(String.format(Locale.GERMANY, "%.1f", 1.5) + " " + Class.forName("java.sql.Date").getModule());
        System.out.println(java.security.MessageDigest.getInstance("SHA-256").getDigestLength());
        System.out.println(Files.readString(Path.of("/proc/self/maps")).contains("/jvm/"));
        System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("--package"));
        String java = System.getProperty("java.home") + "/bin/java";
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "app.Child").inheritIO().start().waitFor();
    }
}

class Child {
    public static void main(String[] args) {
        System.out.println(System.getProperty("java.vm.vendor") + " " + System.getProperty("text") + " " + System.getenv().keySet());
    }
}
EOF
source_file Library.java <<<'public class Library { public static int value() { return 1; } }'
source_file Untouched.java <<<'public class Untouched implements Runnable { public static String name() { return "found"; } public void run() {} }'
variant changed 's/return 1;/return 2;/'
cp -r sources/base sources/modular
for folder in sources/*; do echo "module ${folder#*/} { requires java.management; }" >"$folder/module-info.java"; done
stock_tool javac -d . --module-source-path sources sources/*/app/*.java
rm {base,changed}/module-info.class

# A jar whose manifest leads to a folder by a relative path, and through a link to a jar by an absolute one.
mkdir -p project/{dist,'more things'/{app,META-INF/services}} elsewhere
mv base/app/Untouched.class 'project/more things/app'
echo app.Untouched >'project/more things/META-INF/services/java.lang.Runnable'
ln -s .. 'project/more things/app/loop'
stock_tool jar -cf elsewhere/library-1.jar -C base app/Library.class
ln -s library-1.jar elsewhere/library.jar
mv base/app/Library.class .
echo "Class-Path: ../more%20things/ absent.jar $PWD/elsewhere/library.jar" >manifest
stock_tool jar -cfme project/dist/app.jar manifest app.Main -C base app
mv Library.class base/app

# shellcheck disable=SC2016 # No shell may ever expand it.
TEXT='$(touch expanded) `x` "a'\'' \n \. é'$'\n''*'
vm --aot='new/my app' --stats "-Dtext=$TEXT" -jar project/dist/app.jar first run
expect_success "10000 $TEXT first|run"
expect_contains stderr 'Start it with new/my app/bin/run'
[[ ! -e cache ]] || fail "packaging used the ordinary cache"

# It needs nothing that it was made from.
mv 'new/my app' 'moved é'
RUN="$PWD/moved é/bin/run"
rm -r project
stock_tool jar -cf elsewhere/library-1.jar -C changed app/Library.class
[[ ! $(find 'moved é' -type l -o -name server -o ! -perm -o=r -o -type d ! -perm -o=x) ]] || fail "it has links, HotSpot or private files"
listing() {
    find 'moved é' -printf '%p %s %T@\n'
}
before=$(listing)

ln -s "$RUN" linked
run env -i LC_ALL=C.UTF-8 ./linked -server @absent '' --aot=x 'a b'
expect_success "10000 $TEXT -server|@absent||--aot=x|a b"
expect_stderr ''

run env -i JAVA_HOME=/absent LC_ALL=C.UTF-8 "$RUN" explore
expect_success "10000 $TEXT explore
found
app.Untouched
1,5 module java.sql
32
false
false
Hearth null [JAVA_HOME, LC_ALL]"

LD_LIBRARY_PATH=$JDK/lib/server run "$RUN" once
expect_success "10000 $TEXT once"

# observe_package OPTION...
observe_package() {
    JDK_JAVA_OPTIONS="-Xbatch --stats -verbose:cache $*" run "$RUN"
    expect_success "10000 $TEXT "
}
observe_package
expect_reused app.Main.add
[[ ! -e cache ]] || fail "the package used the ordinary cache"

# On a lesser processor it compiles again, into the ordinary cache.
if has_more_than_base_cpu; then
    observe_package "--cpu=$BASE_CPU"
    expect_nothing_reused
    observe_package "--cpu=$BASE_CPU"
    expect_reused app.Main.add
fi
[[ $(listing) == "$before" && ! -e expanded ]] || fail "a run wrote something"

# A run that fails leaves an older package as it was, and makes no new one.
vm --aot='moved é' -cp base app.Absent
expect_status 1
expect_contains stderr 'no package was written'
observe_package
vm --aot=never -Xint -cp base app.Main
expect_status 1
[[ ! -e never ]] || fail "a failed run left its folder"

# Any other folder with content is refused before the program runs.
mkdir -p mine/app && echo precious >mine/app/notes
for target in mine mine/app/notes; do
    vm --aot=$target -cp base app.Main
    expect_status 1
    expect_stdout ''
    [[ $(find mine | wc -l) == 3 && $(<mine/app/notes) == precious ]] || fail "the folder was changed"
done
vm --aot=never -version
expect_contains stderr 'needs a folder, and a program'
JAVA_TOOL_OPTIONS=--aot=never vm -cp base app.Main
expect_contains stderr 'Misplaced option'

# A package is replaced, and what its user has added stays. This one has modules, and code for any processor.
echo kept >'moved é/notes'
vm --aot='moved é' "--cpu=$BASE_CPU" -p modular -m modular/app.Main exit 3
expect_status 3
rm -r modular
sed -i /--cpu/d 'moved é/hearth-package'
TEXT=null observe_package
expect_reused app.Main.add
[[ -e 'moved é/notes' && ! -e 'moved é/app/project' ]] || fail "the wrong files were replaced"
rm -r 'moved é'

# A server is stopped by a signal. Its class path is the working folder, which holds the package.
cd base
mkdir .private && touch .private/key
"$VM" --aot=package/ app.Main serve >output 2>errors &
until [[ -s output ]]; do sleep 0.05; done
kill $!
wait $! || (($? == 143))
rm -r app
run package/bin/run
expect_success '10000 null '
[[ ! -e package/app/.private && ! -e package/app/package ]] || fail "too much was copied"

# A source file, with a wildcard.
echo 'class Script { public static void main(String[] a) { System.out.println(app.Library.value() + a[0]); } }' >Script.java
vm --aot=package -cp '../elsewhere/*' Script.java x
expect_success 2x
rm -r Script.java ../elsewhere
run package/bin/run y
expect_success 2y
