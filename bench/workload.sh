# shellcheck shell=bash
# Prepares and runs the programs in workloads/. Source it after scripts/common.sh.

PREPARED=$ROOT/build/workloads
TIMEOUT=600

# Defines PACKAGES, ARGS, prepare and result, and enters the workload's folder. Call it in a subshell.
enter_workload() {
    export HERE=$ROOT/bench/workloads/$1 WORK=$PREPARED/$1
    [[ -f $HERE/workload.sh ]] || die "no workload is named $1"
    mkdir -p "$WORK" && cd "$WORK" || exit
    # shellcheck source=/dev/null
    . "$HERE/workload.sh"
}

# prepare_workload NAME: generates the inputs and HotSpot's result, unless neither the workload nor its
# packages have changed.
prepare_workload() (
    enter_workload "$1"
    read -ra debs <<<"$PACKAGES openjdk-17-jdk-headless"
    version=$({ cat "$HERE"/* && dpkg-query -W "${debs[@]}"; } | sha256sum)
    [[ ! -f version || $(<version) != "$version" ]] || return 0
    find . -mindepth 1 -delete
    if ! { prepare && "$JDK/bin/java" "${ARGS[@]}" >stdout && result >expected; } 2>stderr; then
        die "cannot prepare $1: $(<stderr)"
    fi
    echo "$version" >version
)

# run_workload NAME VM [OPTION...]: prints seconds and peak kilobytes, or fails if the result is not
# HotSpot's. The run's standard error stays in the file `stderr` of the workload's folder.
run_workload() (
    enter_workload "$1"
    status=0
    start=$EPOCHREALTIME
    timeout -k 5 $TIMEOUT /usr/bin/time -f %M -o peak "${@:2}" "${ARGS[@]}" </dev/null >stdout 2>stderr || status=$?
    end=$EPOCHREALTIME
    if [[ $(result 2>&1) != "$(<expected)" ]] || ((status != 0)); then
        echo "FAIL $1: wrong result from ${*:2}, with exit status $status" >&2
        head -n 25 stderr >&2
        return 1
    fi
    awk -v start="$start" -v end="$end" '{ print end - start, $1 }' peak
)
