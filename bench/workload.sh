# shellcheck shell=bash
# Prepares and runs the programs in workloads/. Source it after scripts/common.sh.

WORKLOADS=$ROOT/bench/workloads
PREPARED=$ROOT/build/workloads
BENCH_CLASSES=$ROOT/build/bench/classes
TIMEOUT=600
SIZE=100 # Of the input, as a percentage of the usual.

# Runs its arguments, and leaves their peak memory and then their start and end in the file `peak`.
# shellcheck disable=SC2016
TIMER='start=$EPOCHREALTIME && /usr/bin/time -f %M -o peak "$@" && echo "$start $EPOCHREALTIME" >>peak'

# ---- For the workloads' own scripts ----

# scaled COUNT: what a count in the usual input is at this size.
scaled() {
    echo $(($1 * SIZE / 100))
}

# generate ARGUMENT...: runs the workload's Gen.java.
generate() {
    "$JDK/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "$HERE/Gen.java" "$@"
}

# build_driver CLASS [CLASS_PATH]: makes driver.jar from the workload's source for that class.
build_driver() {
    stock_tool javac --release 17 -cp "${2:-.}" -d classes "$HERE/$1.java" && stock_tool jar cf driver.jar -C classes .
}

# ---- Running ----

# at_size SIZE COMMAND...: the command finds each workload at that size.
at_size() {
    local SIZE=$1 PREPARED=$PREPARED
    ((SIZE == 100)) || PREPARED+=/size-$SIZE
    "${@:2}"
}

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

# prepare_inputs NAME: generates them, unless neither the workload nor its packages have changed.
prepare_inputs() (
    enter_workload "$1"
    read -ra debs <<<"$PACKAGES openjdk-17-jdk-headless"
    version=$({ cat "$HERE"/* && dpkg-query -W "${debs[@]}"; } | sha256sum)
    [[ ! -f version || $(<version) != "$version" ]] || return 0
    find . -mindepth 1 -delete
    prepare 2>stderr || die "cannot prepare $1: $(<stderr)"
    echo "$version" >version
)

# prepare_workload NAME: provides the inputs and the expected result.
prepare_workload() {
    prepare_inputs "$1" || exit
    [[ -f $PREPARED/$1/$(expected_file) ]] || RECORD=true run_workload "$1" "$JAVA_HOME/bin/java" >/dev/null || exit
}

# run_workload NAME VM [OPTION...]: prints seconds and peak kilobytes, or fails if the result is not
# HotSpot's. The run's standard error stays in the file `stderr` of the workload's folder. EXPECTED may name another
# file with the result, and FIRST_ON_PATH a folder to put before the class path. If RECORD is true, that file is written.
run_workload() (
    enter_workload "$1"
    arguments=("${ARGS[@]}")
    [[ ! -v FIRST_ON_PATH ]] || arguments[1]=$FIRST_ON_PATH:${arguments[1]}
    status=0
    rm -f stdout stderr peak # A file system may flush a file that is truncated and written again.
    timeout -k 5 $TIMEOUT bash -c "$TIMER" - "${@:2}" "${arguments[@]}" </dev/null >stdout 2>stderr || status=$?
    actual=$(result 2>&1) || status=1
    expected=${EXPECTED:-$(expected_file)}
    if ${RECORD:-false} && ((status == 0)); then echo "$actual" >"$expected"; fi
    if ((status != 0)) || [[ $actual != "$(<"$expected")" ]]; then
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
