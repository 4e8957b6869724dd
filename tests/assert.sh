# shellcheck shell=bash
# Helpers for the tests in cli/. A test runs in an empty folder, and ends at its first failed expectation.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

# run COMMAND...: keeps the exit status in $status and the output in the files `stdout` and `stderr`.
run() {
    last_command=$*
    status=0
    "$@" >stdout 2>stderr || status=$?
}

# vm ARGUMENT...: runs the VM under test.
vm() {
    run "$VM" "$@"
}

# compile FILE [JAVAC_OPTION...]: saves standard input as FILE and compiles it into `classes`.
compile() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
    stock_tool javac -cp classes -d classes "$@"
}

# Makes JAVA_HOME one whose commands run on the VM under test, and sets $vm_name to that VM's java.vm.name.
lend_java_home() {
    $STOCK || JAVA_HOME=$(XDG_DATA_HOME=$PWD/data "$VM" --java-home)
    vm -XshowSettings:properties -version
    # shellcheck disable=SC2034 # It is for the test.
    vm_name=$(sed -n 's/^ *java.vm.name = //p' stderr)
}

fail() {
    echo "${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}: $*"
    echo "after: ${last_command:-}"
    tail -n 10 stdout stderr
    exit 1
}

expect_status() {
    ((status == $1)) || fail "exit status $status, not $1"
}

# The whole output, apart from final newlines.
expect_stdout() {
    [[ $(<stdout) == "$1" ]] || fail "standard output is not: $1"
}

expect_stderr() {
    [[ $(<stderr) == "$1" ]] || fail "standard error is not: $1"
}

# expect_contains FILE TEXT
expect_contains() {
    grep -qF -- "$2" "$1" || fail "$1 lacks: $2"
}

# expect_lacks FILE TEXT
expect_lacks() {
    ! grep -qF -- "$2" "$1" || fail "$1 contains: $2"
}

# expect_matches FILE EXTENDED_REGEX
expect_matches() {
    grep -qE -- "$2" "$1" || fail "no line of $1 matches: $2"
}
