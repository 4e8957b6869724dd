# shellcheck shell=bash
# Prepares and runs the programs in workloads/. Source it after scripts/common.sh.

WORKLOADS=$ROOT/bench/workloads
PREPARED=$ROOT/build/workloads
BENCH_CLASSES=$ROOT/build/bench/classes
TIMEOUT=600

# Runs its arguments, and leaves their peak memory and then their start and end in the file `peak`.
# shellcheck disable=SC2016
TIMER='start=$EPOCHREALTIME && /usr/bin/time -f %M -o peak "$@" && echo "$start $EPOCHREALTIME" >>peak'

# Defines PACKAGES, ARGS, prepare and result, and enters the workload's folder. Call it in a subshell.
enter_workload() {
    export HERE=$WORKLOADS/$1 WORK=$PREPARED/$1
    [[ -f $HERE/workload.sh ]] || die "no workload is named $1"
    mkdir -p "$WORK" && cd "$WORK" || exit
    # shellcheck source=/dev/null
    . "$HERE/workload.sh"
}

# The file with HotSpot's result on the JDK of JAVA_HOME. That of javac, for one, differs by release.
expected_file() {
    if [[ $JAVA_HOME == "$JDK" ]]; then echo expected; else echo "expected-$(sha256sum <"$JAVA_HOME/release" | cut -c 1-16)"; fi
}

# prepare_workload NAME: generates the inputs and HotSpot's result, unless neither the workload nor its
# packages have changed.
prepare_workload() (
    enter_workload "$1"
    read -ra debs <<<"$PACKAGES openjdk-17-jdk-headless"
    version=$({ cat "$HERE"/* && dpkg-query -W "${debs[@]}"; } | sha256sum)
    if [[ ! -f version || $(<version) != "$version" ]]; then
        find . -mindepth 1 -delete
        prepare 2>stderr || die "cannot prepare $1: $(<stderr)"
        echo "$version" >version
    fi
    expected=$(expected_file)
    [[ ! -f $expected ]] || return 0
    { "$JAVA_HOME/bin/java" "${ARGS[@]}" >stdout && result >digest; } 2>stderr || die "cannot prepare $1: $(<stderr)"
    mv digest "$expected"
)

# run_workload NAME VM [OPTION...]: prints seconds and peak kilobytes, or fails if the result is not
# HotSpot's. The run's standard error stays in the file `stderr` of the workload's folder. EXPECTED may name another
# file with the result, and FIRST_ON_PATH a folder to put before the class path.
run_workload() (
    enter_workload "$1"
    arguments=("${ARGS[@]}")
    [[ ! -v FIRST_ON_PATH ]] || arguments[1]=$FIRST_ON_PATH:${arguments[1]}
    status=0
    rm -f stdout stderr peak # A file system may flush a file that is truncated and written again.
    timeout -k 5 $TIMEOUT bash -c "$TIMER" - "${@:2}" "${arguments[@]}" </dev/null >stdout 2>stderr || status=$?
    if [[ $(result 2>&1) != "$(<"${EXPECTED:-$(expected_file)}")" ]] || ((status != 0)); then
        echo "FAIL $1: wrong result from ${*:2}, with exit status $status" >&2
        head -n 25 stderr >&2
        return 1
    fi
    awk 'NR == 1 { peak = $1 } NR == 2 { print $2 - $1, peak }' peak
)

# repeat_workload NAME COUNT VM [OPTION...]: runs the program COUNT times in one VM, and prints the seconds of each
# run. Fails if a result is not HotSpot's; or, if OTHER_JDK is true, not that of the first run.
repeat_workload() (
    local name=$1 count=$2 launch entry expected='' actual seconds i
    enter_workload "$name"
    case ${ARGS[0]} in
    -cp) launch=(-cp "${ARGS[1]}:$BENCH_CLASSES:.") entry=("${ARGS[2]}" main "${ARGS[@]:3}") ;;
    -m) launch=(-cp "$BENCH_CLASSES:.") entry=("${ARGS[1]#*/}" main "${ARGS[@]:2}") ;;
    *) die "the ARGS of $name must start with -cp or -m" ;;
    esac
    [[ ! -v ENTRY ]] || entry=("${ENTRY[@]}" "${entry[@]:2}")
    ${OTHER_JDK:-false} || expected=$(<"$(expected_file)")
    coproc timeout -k 5 $TIMEOUT "${@:3}" "${launch[@]}" Steady "${entry[@]}" 2>stderr
    # Bash closes a coprocess's own descriptors as soon as it ends, so use copies. The driver exits when its input does.
    exec 3<&"${COPROC[0]}"- 4>&"${COPROC[1]}"-
    trap 'exec 4>&-; wait' EXIT
    for ((i = 1; i <= count; i++)); do
        : >stdout
        (echo >&4) || true # A VM that has died is reported below.
        read -r seconds <&3 || seconds=''
        actual=$(result 2>&1) || true
        if [[ ! $seconds || $actual != "${expected:=$actual}" ]]; then
            echo "FAIL $name: wrong result from ${*:3} in iteration $i" >&2
            head -n 25 stderr >&2
            return 1
        fi
        echo "$seconds"
    done
)
