# shellcheck shell=bash
# Helpers for the tests of the cache, beside those of assert.sh. Each test has a cache of its own.
# shellcheck source=tests/assert.sh
. "$(dirname "${BASH_SOURCE[0]}")/assert.sh"

export HEARTH_CACHE=$PWD/cache

# With these the same methods are compiled at the same points of every run, and the cache says what it does.
OBSERVED=(-Xbatch --effort=full --stats -verbose:cache)

# observe OUTPUT ARGUMENT...: runs the VM, which must succeed with that output.
observe() {
    vm "${OBSERVED[@]}" "${@:2}"
    expect_success "$1"
}

expect_success() {
    expect_status 0
    expect_stdout "$1"
}

# expect_event EVENT METHOD...: -verbose:cache has reported it of each. A METHOD is a regular expression.
expect_event() {
    local method
    for method in "${@:2}"; do expect_matches stderr "^\[cache\] $1 $method \("; done
}

expect_no_event() {
    ! grep -qE "^\[cache\] $1 $2 \(" stderr || fail "$2 was $1"
}

expect_reused() {
    expect_matches stderr '^  reused: .*[1-9][0-9]* KB of code'
    expect_event reused "$@"
}

expect_stale() {
    expect_matches stderr '^  [1-9][0-9]* units were stale'
    expect_event stale "$@"
}

expect_nothing_reused() {
    expect_matches stderr '^  reused: 0 quick and 0 full units|^cache: none'
}

# source_file NAME: saves standard input as a source file of the package `app`, in the variant `base`.
source_file() {
    mkdir -p sources/base/app
    { echo 'package app;' && cat; } >"sources/base/app/$1"
}

# variant NAME SED_SCRIPT: the sources of `base`, with a change.
variant() {
    cp -r sources/base "sources/$1"
    sed -i -E "$2" "sources/$1"/app/*.java
    ! diff -rq sources/base "sources/$1" >/dev/null || fail "the variant $1 changes nothing"
}

# Compiles each variant into a folder of its name. As modules they need only one start of javac.
compile_variants() {
    local folder
    for folder in sources/*; do echo "module ${folder#*/} {}" >"$folder/module-info.java"; done
    stock_tool javac -encoding UTF-8 -d . --module-source-path sources sources/*/app/*.java
    rm ./*/module-info.class
}

# A program for the tests in which the program does not matter. It prints $SUM.
# shellcheck disable=SC2034
SUM=49995000
compile_sum() {
    source_file Sum.java <<'EOF'
public class Sum {
    @interface NoInline {}

    @NoInline
    static int add(int a, int b) { return a + b; }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 10_000; i++) sum = add(sum, i);
        System.out.println(sum);
    }
}

class Other {
    public static void main(String[] args) { Sum.main(args); }
}
EOF
    compile_variants
}

# overwrite FILE OFFSET BYTES: BYTES is as for printf's %b.
overwrite() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# unprivileged COMMAND...: permissions hold for it, even if this user is root.
unprivileged() {
    if ((EUID == 0)); then setpriv --bounding-set=-dac_override --inh-caps=-dac_override "$@"; else "$@"; fi
}

has_more_than_base_cpu() {
    [[ $EMULATOR ]] || grep -qwE 'sse4_1|atomics' /proc/cpuinfo
}
