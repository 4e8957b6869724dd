#!/bin/bash
# The program's data reaches no file of the cache, wherever hot code finds it.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Main.java <<'EOF'
import java.lang.invoke.*;
import java.nio.file.*;
import java.util.*;
import java.util.function.*;

public class Main {
    record Secret(String text, int small, long large) {
        static Secret parse(String line) {
            String[] parts = line.split(",");
            return new Secret(parts[0], Integer.parseUnsignedInt(parts[1], 16), Long.parseUnsignedLong(parts[2], 16));
        }
    }

    static String argument;

    static class Hot {
        static final Secret A = Secret.parse(System.getenv("SECRET")), B = Secret.parse(System.getProperty("secret")),
            C = Secret.parse(argument), D = Secret.parse(new Scanner(System.in).nextLine());
        static final String TEXT = A.text.intern();
        static final int INT = A.small;
        static final long LONG = A.large;
        static final float FLOAT = Float.intBitsToFloat(B.small);
        static final double DOUBLE = Double.longBitsToDouble(B.large);
        static final Integer BOXED_INT = C.small;
        static final Long BOXED_LONG = C.large;
        static final long[] ARRAY = {D.small, D.large};
        static final List<Object> LIST = List.of(D.text, D.small, D.large);
        static final LongUnaryOperator LAMBDA = capture(B.text, C.small, D.large);
        static final MethodHandle BOUND, CONSTANT, CONCATENATION;

        static {
            try {
                MethodHandles.Lookup lookup = MethodHandles.lookup();
                MethodType type = MethodType.methodType(long.class, String.class, int.class, long.class, long.class);
                BOUND = MethodHandles.insertArguments(lookup.findStatic(Hot.class, "mix", type), 0, C.text, D.small, A.large);
                CONSTANT = MethodHandles.constant(long.class, B.large);
                CONCATENATION = StringConcatFactory.makeConcatWithConstants(lookup, "concat",
                    MethodType.methodType(String.class, long.class), "\2\1\2\2" + A.text, D.text, A.small, C.large).dynamicInvoker();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }

        static LongUnaryOperator capture(String text, int small, long large) { return x -> mix(text, small, large, x); }
        static long mix(String text, int small, long large, long x) { return (x ^ small) * 3 ^ large ^ text.hashCode() ^ text.charAt(1); }

        static long statics(long x) { return mix(TEXT, INT, LONG, x) ^ 0x1122334455667788L; }
        static long floats(long x) { return (long) (x * FLOAT) ^ (long) (x * DOUBLE); }
        static long boxes(long x) { return (x ^ BOXED_INT) * 3 ^ BOXED_LONG; }
        static long records(long x) { return mix(B.text, B.small, B.large, x) * 3 ^ C.hashCode(); }
        static long elements(long x) { return (x ^ ARRAY[1]) * 3 ^ (Long) LIST.get(2) ^ LIST.get(0).hashCode(); }
        static long lambdas(long x) { return LAMBDA.applyAsLong(x); }
        static long handles(long x) throws Throwable { return (long) BOUND.invokeExact(x) * 3 ^ (long) CONSTANT.invokeExact(); }
        static long texts(long x) throws Throwable { return ((String) CONCATENATION.invokeExact(x)).hashCode() + (TEXT + x + INT).hashCode(); }

        @interface NoInline {}

        @NoInline
        static long spin(long x) {
            for (int i = 0; i < 10_000; i++) x = (x ^ INT) * 3 ^ LONG;
            return x;
        }
    }

    public static void main(String[] args) throws Throwable {
        argument = args[0];
        long x = 0;
        for (int i = 0; i < 2_000; i++)
            x += Hot.statics(x) + Hot.floats(x) + Hot.boxes(x) + Hot.records(x) + Hot.elements(x) + Hot.lambdas(x) + Hot.handles(x) + Hot.texts(x);
        System.out.println(Hot.spin(x));
        while (args.length > 1 && !Files.readString(Path.of("stderr")).contains(args[1]))
            for (int i = 0; i < 1_000; i++) x = Hot.spin(x);
    }
}
EOF
compile_variants

FIRST=({environment-swordfish,5ec1a7d3,1badc0de7e57ab1e} {property-hunter2,4b1dface,40e5ca1ab1e5eed5}
    {argument-letmein,7a11b0a7,2c0ffee5ca77e12d} {input-opensesame,6d15ea5e,3f1a55e5b16da7a1})
# shellcheck disable=SC2034 # `launch` takes it by name.
OTHER=(one 11 12 two 13 14 three 15 16 four 17 18)

# launch LIST ARGUMENT [OPTION...]: gives the program that list's four secrets, each by another way.
launch() {
    local -n words=$1
    local secrets
    mapfile -t secrets < <(printf '%s,%s,%s\n' "${words[@]}")
    SECRET=${secrets[0]} vm "${@:3}" -Dsecret="${secrets[1]}" -cp base app.Main "${secrets[2]}" ${2:+"$2"} <<<"${secrets[3]}"
    expect_status 0
}

# hex TEXT
hex() {
    printf %s "$1" | od -An -v -tx1 | tr -d ' \n'
}

reversed() {
    fold -w 2 <<<"$1" | tac | tr -d '\n'
}

# Texts in one and two bytes a character, and their hashes. Numbers as texts, and each half in both byte orders.
forms_of_secrets() {
    local word half hash i
    for word in "${FIRST[@]}"; do
        hex "$word" && echo
        if [[ $word == *-* ]]; then
            hex "$word" | sed 's/../&00/g' && echo
            for ((i = 0, hash = 0; i < ${#word}; i++)); do hash=$(((hash * 31 + $(printf %d "'${word:i:1}")) & 0xffffffff)); done
            reversed "$(printf %08x $hash)" && echo
        else
            hex $((16#$word)) && echo
            for half in $(fold -w 8 <<<"$word"); do echo "$half" && reversed "$half" && echo; done
        fi
    done | sed 's/../\\x&/g' | paste -sd '|'
}

# as_moves HALF: a pattern for the two AArch64 instructions that hold 16 of its bits each, from their bit 5.
as_moves() {
    local part top
    for part in $((16#${1:4})) $((16#${1:0:4})); do
        printf '[\\x%02x-\\x%02x]\\x%02x[' $((part % 8 * 32)) $((part % 8 * 32 + 31)) $((part / 8 % 256))
        for top in 128 160 192 224; do printf '\\x%02x' $((top + part / 2048)); done
        printf '][\\x52\\x72\\xd2\\xf2]'
    done
}

forms=$(forms_of_secrets)
known='\x88\x77\x66\x55\x44\x33\x22\x11'
if [[ $MACHINE == aarch64 ]]; then
    known=$(as_moves 55667788)$(as_moves 11223344)
    for half in $(printf '%s\n' "${FIRST[@]}" | grep -v -- - | fold -w 8); do forms+="|$(as_moves "$half")"; done
fi
expect_no_secrets() {
    LC_ALL=C grep -qaP "$known" cache/* || fail "the search misses a constant of the class file"
    run env LC_ALL=C grep -laP "$forms" cache/*
    ((status == 1)) || fail "the cache holds a secret"
    rm -r cache
}

HOT='app.Main.Hot.'
launch FIRST '' -Xint
first=$(<stdout)
launch OTHER '' -Xint
other=$(<stdout)

for effort in quick full; do
    OBSERVED[1]=--effort=$effort
    launch FIRST '' "${OBSERVED[@]}"
    expect_stdout "$first"
    expect_event compiled "$HOT"{handles,texts}
    launch OTHER '' "${OBSERVED[@]}"
    expect_stdout "$other"
    expect_reused "$HOT"{statics,floats,boxes,records,elements,lambdas}
    expect_no_secrets
done

# Code that is very hot does get the constants, and is then not saved. The program goes on until it reads of that.
launch FIRST "[cache] private app.Main\$Hot.spin" -Xbatch --stats -verbose:cache
expect_stdout "$first"
launch OTHER '' -Xbatch --stats -verbose:cache
expect_stdout "$other"
expect_reused ${HOT}spin
expect_no_secrets
