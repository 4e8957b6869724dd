# shellcheck shell=bash disable=SC2154
# Whole runs at three sizes of input. It is a part of bench/run, and reads that script's options.
#
# Measurements have the form that warm.sh gives them, with the size before the label. sizes.awk makes the table of them.

# The warm runs at the other sizes start from what three runs at the usual size have saved, as inputs vary in real use.
measure_sizes() {
    local name=$1 size i
    local -x HEARTH_CACHE=$WARM/cache
    for size in 10 100 1000; do at_size $size prepare_inputs "$name"; done
    for ((i = 0; i < repeat; i++)); do
        for size in 10 1000 100; do
            RECORD=true at_size $size measure "$name" $size/default "$JAVA_HOME/bin/java"
            empty_cache
            at_size $size measure "$name" $size/first "${hearth[@]}"
        done
        for _ in 2 3; do run_workload "$name" "${hearth[@]}" >/dev/null; done
        for size in 100 10 1000; do at_size $size measure "$name" $size/warm "${hearth[@]}"; done
    done
}

compare_sizes() {
    local name
    mkdir -p "$WARM"
    for name in "${names[@]}"; do measure_sizes "$name"; done |
        awk -v count=${#names[@]} -f "$ROOT/bench/medians.awk" -f "$ROOT/bench/sizes.awk"
}
