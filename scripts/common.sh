# shellcheck shell=bash
# What the project's scripts share. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The stock JDK: it compiles the tests, lends Hearth its class library, and is the reference for results.
JDK=/usr/lib/jvm/java-17-openjdk-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
export ROOT JDK JAVA_HOME=$JDK LC_ALL=C.UTF-8
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS CLASSPATH

# A test or a measurement must not depend on the runs before it, unless it names a cache.
export HEARTH_CACHE=${HEARTH_CACHE:-off}

# Those programs of bench/workloads that `make test` checks. The packages of the rest are large.
# shellcheck disable=SC2034 # Other scripts read it.
TESTED_WORKLOADS=(clojure derby h2 jackson javac lucene rhino saxon xalan)

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# Prints the comment that opens the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    exit "${1:-0}"
}

# absolute_command NAME: a path to the command that holds in any folder.
absolute_command() {
    local path
    path=$(command -v "$1") || die "cannot run $1"
    realpath --no-symlinks "$path"
}

# shellcheck disable=SC2034 # It is for the scripts.
OTHER_RELEASES=(21 25)

feature_release() {
    sed -En 's/^JAVA_VERSION="([0-9]+).*/\1/p' "$1/release"
}

# find_jdk RELEASE: prints the home of such a JDK, from $OTHER_JDKS or where packages, conda, SDKMAN and IDEs put them.
find_jdk() {
    local home
    for home in ${OTHER_JDKS:-} /usr/lib/jvm/* /opt/* "${CONDA_PREFIX:-}/lib/jvm" ~/.sdkman/candidates/java/* ~/.jdks/*; do
        if [[ -x $home/bin/javac && -f $home/release && $(feature_release "$home") == "$1" ]]; then
            echo "$home"
            return
        fi
    done
    return 1
}

# javac and jar are short runs, which C1 alone serves best.
stock_tool() {
    "$JDK/bin/$1" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC "${@:2}"
}
