# shellcheck shell=bash disable=SC2154
# Whole runs with the cache, beside HotSpot at its best. It is a part of bench/run, and reads that script's options.
#
# A measurement is a line: the workload, a label, seconds and kilobytes. warm.awk makes the table of them.

WARM=$ROOT/build/bench/warm
LEAN=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

# For --variants: a class that much of the program's compiled code depends on.
declare -A CHANGED_CLASS=(
    [clojure]=clojure/lang/PersistentHashMap
    [h2]=org/h2/command/Parser
    [jackson]=com/fasterxml/jackson/databind/deser/BeanDeserializer
    [lucene]=org/apache/lucene/index/TermsHashPerField
    [rhino]=org/mozilla/javascript/NativeArray
    [saxon]=net/sf/saxon/tree/tiny/TinyTree
    [xalan]=org/apache/xalan/transformer/TransformerImpl
)

# measure NAME LABEL VM [OPTION...]
measure() {
    local figures
    figures=$(run_workload "$1" "${@:3}") || return
    echo "$1 $2 $figures"
}

# ---- HotSpot ----

# train NAME VM OPTION...: one run that writes an archive.
train() (
    enter_workload "$1"
    "${@:2}" -Xlog:disable "${ARGS[@]}" </dev/null >stdout 2>stderr || die "cannot train $1: $(<stderr)"
    result >/dev/null
)

train_hotspot() {
    local name=$1
    rm -f "$WARM/aot-result"
    train "$name" "$JDK/bin/java" -XX:ArchiveClassesAtExit="$WARM/appcds"
    [[ $aot_jdk ]] || return 0
    train "$name" "$aot_jdk/bin/java" -XX:AOTCacheOutput="$WARM/aot"
    train "$name" "$aot_jdk/bin/java" -XX:AOTCacheOutput="$WARM/aot+C1" "${LEAN[@]}"
}

# Some programs write other bytes on the newest JDK, so its results are checked against its own first one.
measure_aot() {
    local EXPECTED=$WARM/aot-result RECORD=false
    # shellcheck disable=SC2034 # run_workload reads it.
    [[ -f $EXPECTED ]] || RECORD=true
    measure "$1" "AOT$2" "$aot_jdk/bin/java" "${@:3}" -XX:AOTMode=on -XX:AOTCache="$WARM/aot$2"
}

measure_setups() {
    local name=$1 suffix flags
    measure "$name" default "$JDK/bin/java"
    for suffix in '' +C1; do
        flags=(${suffix:+"${LEAN[@]}"})
        measure "$name" "AppCDS$suffix" "$JDK/bin/java" "${flags[@]}" -Xshare:on -XX:SharedArchiveFile="$WARM/appcds"
        [[ ! $aot_jdk ]] || measure_aot "$name" "$suffix" "${flags[@]}"
    done
}

# The file for HotSpot's measurements, keyed by all that they depend on.
saved_setups() {
    echo "$SAVED/warm-$1-$(cat "$PREPARED/$1/version" ${aot_jdk:+"$aot_jdk/release"} | sha256sum | cut -c 1-16)"
}

# ---- Hearth ----

# The same workload with another seed in its generator, if it has one.
on_other_input() {
    local WORKLOADS=$WARM/other/sources PREPARED=$WARM/other
    "$@"
}

prepare_other_input() {
    local copy=$WARM/other/sources/$1
    [[ -f $WORKLOADS/$1/Gen.java ]] || return 0
    rm -rf "$copy" && mkdir -p "$copy" && cp "$WORKLOADS/$1"/* "$copy"
    sed -i 's/new Random(/&1000 + /' "$copy/Gen.java"
    on_other_input prepare_workload "$1"
}

# Makes a folder with the class, in which one letter of the source file's name differs.
prepare_changed_class() (
    local class=${CHANGED_CLASS[$1]:-} jar jars
    [[ $class ]] || return 0
    enter_workload "$1"
    IFS=: read -ra jars <<<"${ARGS[1]}"
    rm -rf "$WARM/changed"
    for jar in "${jars[@]}"; do unzip -q -n "$jar" "$class.class" -d "$WARM/changed" 2>/dev/null || true; done
    LC_ALL=C sed -i "s/${class##*/}\.java/${class##*/}.Java/" "$WARM/changed/$class.class"
)

empty_cache() {
    rm -rf "$HEARTH_CACHE"
}

measure_variants() {
    local name=$1 other
    [[ ! -v CHANGED_CLASS[$name] ]] || FIRST_ON_PATH=$WARM/changed measure "$name" changed "${hearth[@]}"
    if [[ -f $WORKLOADS/$name/Gen.java ]]; then
        empty_cache
        for _ in 1 2 3; do on_other_input run_workload "$name" "${hearth[@]}" >/dev/null; done
        measure "$name" other-input "${hearth[@]}"
    fi
    other=$([[ $name == jackson ]] && echo h2 || echo jackson)
    prepare_workload "$other"
    empty_cache
    run_workload "$other" "${hearth[@]}" >/dev/null
    measure "$name" other-program "${hearth[@]}"
}

measure_hearth() {
    local name=$1 label
    local -x HEARTH_CACHE=$WARM/cache
    empty_cache
    for label in first second third warm; do measure "$name" $label "${hearth[@]}"; done
    echo "$name cache 0 $(du -sk "$HEARTH_CACHE" | cut -f 1)"
    ! $variants || measure_variants "$name"
}

measure_warm() {
    local name=$1 file is_saved=false i
    file=$(saved_setups "$name")
    if $reuse && [[ -f $file ]]; then is_saved=true; else train_hotspot "$name" && : >"$file.part"; fi
    if $variants; then prepare_other_input "$name" && prepare_changed_class "$name"; fi
    for ((i = 0; i < repeat; i++)); do
        $is_saved || measure_setups "$name" >>"$file.part"
        measure_hearth "$name"
    done
    $is_saved || mv "$file.part" "$file"
    cat "$file"
}

compare_warm() {
    local name aot_jdk
    aot_jdk=$(reference_jdks | tail -n 1)
    (($(feature_release "$aot_jdk") >= 25)) || aot_jdk=
    mkdir -p "$WARM"
    for name in "${names[@]}"; do measure_warm "$name"; done |
        awk -v count=${#names[@]} -f "$ROOT/bench/medians.awk" -f "$ROOT/bench/warm.awk"
}
