# shellcheck shell=bash disable=SC2154
# Warm runs on each supported JDK, beside those on 17. It is a part of bench/run, and reads that script's options.

WARMING_RUNS=3

# warm_run NAME HOME: one run on that JDK, with the cache that is kept for it.
warm_run() {
    JAVA_HOME=$2 HEARTH_CACHE=$WARM/release-$(feature_release "$2") run_hearth "$1"
}

# release_times NAME HOME...: prints the name, and the median seconds on each JDK.
release_times() {
    local name=$1 home i
    local -A times
    shift
    rm -rf "$WARM"/release-*
    for home; do
        JAVA_HOME=$home prepare_workload "$name"
        for ((i = 0; i < WARMING_RUNS; i++)); do warm_run "$name" "$home" >/dev/null; done
    done
    for ((i = 0; i < repeat; i++)); do
        for home; do times[$home]+=$(warm_run "$name" "$home")$'\n'; done
    done
    echo "$name" "$(for home; do median 1 <<<"${times[$home]}"; done | xargs)"
}

compare_releases() {
    local release home name homes=("$JDK")
    for release in "${OTHER_RELEASES[@]}"; do
        if home=$(find_jdk "$release"); then homes+=("$home"); else echo "skipped JDK $release, which is not installed"; fi
    done
    printf '%-16s %9s' workload "JDK 17 s"
    for home in "${homes[@]:1}"; do printf ' %9s %7s' "JDK $(feature_release "$home") s" speed; done
    echo
    for name in "${names[@]}"; do release_times "$name" "${homes[@]}"; done | awk -v count=${#names[@]} '
        {
            printf "%-16s %9.3f", $1, $2
            for (i = 3; i <= NF; i++) {
                printf " %9.3f %6.2fx", $i, $2 / $i
                logs[i] += log($2 / $i)
            }
            print ""
            fflush()
        }
        END {
            if (NR != count) exit 1
            printf "%-26s", "geometric mean"
            for (i = 3; i in logs; i++) printf " %16.2fx", exp(logs[i] / NR)
            print ""
        }'
}
