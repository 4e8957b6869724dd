#!/bin/bash
# Saved code follows whatever differs between two runs of the same classes.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Main.java <<'EOF'
import java.util.*;

public class Main {
    static final int NUMBER = Integer.getInteger("number", 1);
    static final boolean FLAG = System.getenv("FLAG") != null;
    static final String TEXT = System.getProperty("text", "a");
    static final Object CHOICE = Boolean.getBoolean("list") ? new ArrayList<>() : new HashSet<>();
    static final boolean IS_OPEN = String.class.getModule().isOpen("java.lang", Main.class.getModule());
    static final boolean IS_SMALL = Runtime.getRuntime().maxMemory() < 50 << 20;
    static final int HOURS = TimeZone.getDefault().getRawOffset() / 3_600_000;
    static final boolean IS_BELOW = System.getProperty("user.dir").endsWith("/below");

    static int number() { return NUMBER; }
    static int flag() { return FLAG ? 1 : 0; }
    static int text() { return TEXT.length() + TEXT.charAt(0) - 'a'; }
    static int choice() { return CHOICE instanceof List ? 1 : 0; }
    static int open() { return IS_OPEN ? 1 : 0; }
    static int small() { return IS_SMALL ? 1 : 0; }
    static int hours() { return HOURS; }
    static int below() { return IS_BELOW ? 1 : 0; }
    static int encoded() { return "é".getBytes().length; }
    static int hash(int i) { return Boolean.hashCode(i >= 0); }
    static int bits(int i) { return Integer.bitCount(i | 0xffff) + Integer.numberOfLeadingZeros(i | 0xffff); }

    static int asserts() {
        int count = 0;
        assert ++count > 0;
        return count;
    }

    public static void main(String[] args) {
        String[] names = "number flag text choice open small hours below encoded hash bits asserts".split(" ");
        int[] usual = {1, 0, 1, 0, 0, 0, 0, 0, 2, 1231, 32, 0};
        Set<String> differences = new TreeSet<>();
        int[] first = null;
        for (int i = 0; i < 2_000; i++) {
            int[] now = {number(), flag(), text(), choice(), open(), small(), hours(), below(), encoded(), hash(i), bits(i), asserts()};
            if (first == null) first = now;
            if (!Arrays.equals(now, first)) throw new AssertionError(Arrays.toString(now));
        }
        for (int k = 0; k < usual.length; k++) {
            if (first[k] != usual[k]) differences.add(names[k] + "=" + first[k]);
        }
        System.out.println(differences);
    }
}
EOF
compile_variants

export TZ=UTC
unset FLAG
MAIN=(-cp "$PWD/base" app.Main)
observe '[]' "${MAIN[@]}"
observe '[]' "${MAIN[@]}"
expect_reused app.Main.{number,flag,text,choice,open,small,hours,below,encoded,hash,bits,asserts}
mv cache filled

# differs OUTPUT OPTION...: a run from the filled cache. The output lists the values that are not the usual ones.
differs() {
    rm -rf "$HEARTH_CACHE" && cp -a "${HEARTH_CACHE%/*}/filled" "$HEARTH_CACHE"
    observe "$@" "${MAIN[@]}"
}

# Numbers and texts are not in saved code, so it still holds.
TZ=Asia/Tokyo differs '[encoded=1, hours=9, number=7, text=4]' -Dnumber=7 -Dtext=cc -Dfile.encoding=ISO-8859-1
expect_reused app.Main.{number,text,hours}

# Truth values and classes are.
mkdir below && cd below
FLAG=1 differs '[asserts=1, below=1, choice=1, flag=1, open=1, small=1]' \
    -ea -Dlist=true -Xmx32m --add-opens=java.base/java.lang=ALL-UNNAMED
expect_stale app.Main.{asserts,below,choice,flag,open,small}
expect_reused app.Main.number
cd ..

# A heap this large has references of another form.
differs '[]' -Xmx40g
expect_nothing_reused

if has_more_than_base_cpu; then
    differs '[]' "--cpu=$BASE_CPU"
    expect_nothing_reused
    observe '[]' "--cpu=$BASE_CPU" "${MAIN[@]}"
    expect_reused app.Main.bits
fi

[[ ! $EMULATOR ]] || exit 0 # That has one JDK only.

# The JDK is upgraded in place: Boolean.hashCode, `value ? 1231 : 1237`, gets another number.
mkdir jdk
cp -rs "$JDK"/{conf,lib,release} jdk
cp --remove-destination "$JDK"/lib/{modules,libjli.so} jdk/lib
export JAVA_HOME=$PWD/jdk
differs '[]'
expect_reused app.Main.hash
offset=$(LC_ALL=C grep -obUaP '\x11\x04\xcf(?=\xa7\x00\x06\x11\x04\xd5\xac)' jdk/lib/modules | cut -d : -f 1)
overwrite jdk/lib/modules $((offset + 2)) '\xd0'
touch -r "$JDK/lib/modules" jdk/lib/modules
observe '[hash=1232]' "${MAIN[@]}"
expect_stale app.Main.hash
expect_reused app.Main.number
