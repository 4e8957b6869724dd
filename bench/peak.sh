# shellcheck shell=bash disable=SC2154
# Peak speed, of the kernels or of programs repeated in one VM. It is a part of bench/run, and reads that script's options.
#
# A suite is a function `measure_SUITE VM [OPTION...]`. It prints a line for each benchmark: GROUP/NAME, a checksum, the time
# that counts, and perhaps a second time that is shown beside it.

PASSES=(inline devirtualize typecheck storecheck escape lock branch load hoist bounds widen unroll vectorize)
SAVED=$ROOT/build/bench
LOOP_LENGTHS=(8 100 4096 10000000)

compile_drivers() {
    local version sources=("$ROOT"/bench/*.java "$ROOT"/bench/{kernels,loops}/*.java)
    version=$(cat "${sources[@]}" | sha256sum)
    [[ ! -f $BENCH_CLASSES/version || $(<"$BENCH_CLASSES/version") != "$version" ]] || return 0
    rm -rf "$BENCH_CLASSES"
    stock_tool javac -g -d "$BENCH_CLASSES" "${sources[@]}"
    echo "$version" >"$BENCH_CLASSES/version"
}

# The second time is that of the by-hand form.
measure_kernels() {
    timeout -k 5 "$TIMEOUT" "$@" -cp "$BENCH_CLASSES" Harness "${harness_options[@]}" "${names[@]}"
}

measure_intrinsics() {
    timeout -k 5 "$TIMEOUT" "$@" -cp "$BENCH_CLASSES" Intrinsics "${harness_options[@]}" "${names[@]}"
}

# Each length has a VM, and so a profile, of its own.
measure_loops() {
    local length
    for length in "${LOOP_LENGTHS[@]}"; do
        timeout -k 5 "$TIMEOUT" "$@" -cp "$BENCH_CLASSES" Loops "${harness_options[@]}" "$length" "${names[@]}" || return
    done
}

# Prints the name of a file with the times of the same loops in C.
measure_loops_in_c() {
    local length file
    file=$SAVED/loops-c-$(echo "${names[*]}" | cat - "$ROOT/bench/loops/loops.c" | sha256sum | cut -c 1-16)
    if ! $reuse || [[ ! -f $file ]]; then
        gcc -O3 -march=native -ffp-contract=off -fno-math-errno -o "$SAVED/loops" "$ROOT/bench/loops/loops.c" -lm || return
        for length in "${LOOP_LENGTHS[@]}"; do "$SAVED/loops" "$length" "${names[@]}" || return; done >"$file.part"
        mv "$file.part" "$file"
    fi
    echo "$file"
}

# The time is the best of the later half of the iterations, and the second time that of the first iteration.
measure_steady() {
    local name times
    for name in "${names[@]}"; do
        times=$(repeat_workload "$name" "$repeat" "$@") || return
        echo "programs/$name - $(tail -n $(((repeat + 1) / 2)) <<<"$times" | sort -g | head -n 1) ${times%%$'\n'*}"
    done
}

# Prints the stock JDK, then the newest installed one if that is newer.
reference_jdks() {
    local release
    echo "$JDK"
    for release in /usr/lib/jvm/*/release; do
        echo "$(feature_release "${release%/*}") ${release%/*}"
    done | sort -n | tail -n 1 | awk -v stock="$(feature_release "$JDK")" '$1 > stock { print $2 }'
}

# keep_best FILE: merges the measurements on standard input into the file, which keeps each benchmark's least times.
keep_best() {
    touch "$1"
    cat "$1" - | awk '
        !($1 in best) { names[++count] = $1; sums[$1] = $2; best[$1] = $3; beside[$1] = $4 }
        $2 != sums[$1] { print "the checksum of " $1 " changed between rounds" >"/dev/stderr"; failed = 1 }
        $3 < best[$1] { best[$1] = $3 }
        $4 < beside[$1] { beside[$1] = $4 }
        END {
            for (i = 1; i <= count; i++) print names[i], sums[names[i]], best[names[i]], beside[names[i]]
            exit failed
        }' >"$1.next" && mv "$1.next" "$1"
}

# hotspot_file JDK: the name of the file with its measurements. It is keyed by all that they depend on.
hotspot_file() {
    echo "$SAVED/$suite-$({
        echo "$1 ${common_options[*]} $repeat ${harness_options[*]} ${names[*]}"
        cat "$1/release" "$BENCH_CLASSES/version" "$ROOT"/bench/workloads/*/*
    } | sha256sum | cut -c 1-16)"
}

measure_hotspot() {
    local command=("$1/bin/java" "${common_options[@]}") OTHER_JDK=false
    [[ $suite != steady ]] || command+=(-XX:+UseParallelGC)
    # shellcheck disable=SC2034 # repeat_workload reads it.
    [[ $1 == "$JDK" ]] || OTHER_JDK=true
    "measure_$suite" "${command[@]}"
}

# take_turns NAME...: measures those on each VM, into the files of compare_peak.
take_turns() {
    local jdk names=("$@")
    "measure_$suite" "${hearth[@]}" | keep_best "$ours"
    for jdk in "${jdks[@]}"; do
        if ! $reuse || [[ ! -f ${theirs[$jdk]} ]]; then measure_hotspot "$jdk" | keep_best "${theirs[$jdk]}.part"; fi
    done
}

# A shared machine's speed drifts, so the VMs take turns, and each keeps its best.
compare_peak() {
    local jdk jdks file ours=$SAVED/hearth.part name inputs=()
    local -A theirs
    mapfile -t jdks < <(reference_jdks)
    for jdk in "${jdks[@]}"; do theirs[$jdk]=$(hotspot_file "$jdk"); done
    rm -f "$SAVED"/*.part
    if [[ $suite == steady ]]; then
        for name in "${names[@]}"; do take_turns "$name"; done
    else
        for _ in $(seq "$repeat"); do take_turns "${names[@]}"; done
    fi
    for jdk in "${jdks[@]}"; do
        file=${theirs[$jdk]}
        [[ ! -f $file.part ]] || mv "$file.part" "$file"
        inputs+=("release=$(feature_release "$jdk")" "$file")
    done
    if [[ $suite == loops ]]; then
        file=$(measure_loops_in_c)
        inputs+=(release=C "$file")
    fi
    awk -v suite="$suite" -f "$ROOT/bench/peak.awk" "${inputs[@]}" release= "$ours"
}

# For each pass, prints how many times slower each group runs without it, and the benchmark that loses most.
compare_passes() {
    local pass with without
    with=$("measure_$suite" "${hearth[@]}")
    for pass in "${PASSES[@]}"; do
        without=$("measure_$suite" "${hearth[@]}" "--disable=$pass")
        paste -d ' ' <(echo "$with") <(echo "$without") | awk -v pass="$pass" '
            {
                split($1, name, "/")
                if (!count[name[1]]++) groups[++group_count] = name[1]
                logs[name[1]] += log($7 / $3)
                if ($7 / $3 > most) { most = $7 / $3; loser = name[2] }
            }
            END {
                printf "%-13s", pass
                for (i = 1; i <= group_count; i++) printf " %s %5.2fx  ", groups[i], exp(logs[groups[i]] / count[groups[i]])
                printf " most %5.2fx %s\n", most, loser
            }'
    done
}
