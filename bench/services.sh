# shellcheck shell=bash disable=SC2154
# The runtime's services beside HotSpot's. It is a part of bench/run, and reads that script's options.

SERVICES=$SAVED/services
NEW_SERVICES_RELEASE=25

# compile_services JDK MAIN: into a folder named after the main class.
compile_services() {
    local version sources=("$ROOT"/bench/services/{Timer,"$2"}.java)
    version=$(cat "${sources[@]}" "$ROOT/bench/services/services.c" | sha256sum)
    [[ ! -f $SERVICES/$2/version || $(<"$SERVICES/$2/version") != "$version" ]] || return 0
    JDK=$1 stock_tool javac -g -d "$SERVICES/$2" "${sources[@]}"
    gcc -O2 -shared -fPIC -I"$JDK/include" -I"$JDK/include/linux" -o "$SERVICES/$2/libservices.so" "$ROOT/bench/services/services.c"
    echo "$version" >"$SERVICES/$2/version"
}

# measure_services JDK MAIN VM [OPTION...]. With a heap that grows, HotSpot would be timed touching fresh memory.
measure_services() {
    JAVA_HOME=$1 timeout -k 5 "$TIMEOUT" "${@:3}" -Xms256m -Xmx256m -XX:+AlwaysPreTouch \
        --enable-native-access=ALL-UNNAMED "-Djava.library.path=$SERVICES/$2" -cp "$SERVICES/$2" "$2" "${names[@]}"
}

# services_on JDK MAIN: both VMs run on that JDK. Prints each service's name, the release, Hearth's time and HotSpot's.
services_on() {
    local round ours=$SERVICES/hearth theirs
    compile_services "$1" "$2"
    theirs=$SERVICES/hotspot-$(echo "$* ${common_options[*]} $repeat ${names[*]}" | cat - "$SERVICES/$2/version" | sha256sum | cut -c 1-16)
    rm -f "$ours" "$theirs.part"
    for ((round = 1; round <= repeat; round++)); do
        measure_services "$1" "$2" "${hearth[@]}" | keep_best "$ours" || return
        if $reuse && [[ -f $theirs ]]; then continue; fi
        measure_services "$1" "$2" "$1/bin/java" "${common_options[@]}" | keep_best "$theirs.part" || return
    done
    [[ ! -f $theirs.part ]] || mv "$theirs.part" "$theirs"
    paste -d ' ' "$ours" "$theirs" | awk -v release="$(feature_release "$1")" '{ print $1, release, $3, $6 }'
}

compare_services() {
    local newest times
    newest=$(reference_jdks | tail -n 1)
    times=$(services_on "$JAVA_HOME" Services)
    if (($(feature_release "$newest") >= NEW_SERVICES_RELEASE)); then
        times+=$'\n'$(services_on "$newest" NewServices)
    else
        echo "Skipped foreign calls and virtual threads, which need JDK $NEW_SERVICES_RELEASE in /usr/lib/jvm"
    fi
    printf '%-28s %3s %11s %11s %7s\n' service JDK "Hearth ns" "HotSpot ns" speed
    awk 'NF { print $0, $4 / $3 }' <<<"$times" | sort -g -k 5 | awk '
        { printf "%-28s %3d %11.1f %11.1f %6.2fx\n", $1, $2, $3, $4, $5; logs += log($5) }
        END { if (NR) printf "%-56s %6.2fx\n", "geometric mean", exp(logs / NR) }'
}
