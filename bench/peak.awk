# Prints Hearth's measurements beside HotSpot's; peak.sh gives their format. HotSpot's files come first, each with `release` set.
# The release "C" is shown too, but does not count.

function smaller(a, b) {
    return a == "" || b < a ? b : a
}

release != "" {
    if (FNR == 1) releases[++release_count] = release
    checksum[release, $1] = $2
    time[release, $1] = $3
    if (release == "C") next
    best[$1] = smaller(best[$1], $3)
    best_second[$1] = smaller(best_second[$1], $4)
    next
}

FNR == 1 {
    unit = suite == "steady" ? "s" : "ns"
    second = suite == "kernels" ? "by hand" : "first run"
    printf "%-32s %9s", "", "Hearth " unit
    for (i = 1; i <= release_count; i++) printf " %9s", (releases[i] == "C" ? "" : "C2 ") releases[i] " " unit
    printf((NF < 4 ? " %7s\n" : " %7s   %17s %8s\n"), "speed", second ": Hearth", "C2")
}

{
    speed = best[$1] / $3
    printf "%-32s %9.3f", $1, $3
    for (i = 1; i <= release_count; i++) printf " %9.3f", time[releases[i], $1]
    printf((NF < 4 ? " %6.2fx\n" : " %6.2fx   %17.3f %8.3f\n"), speed, $4, best_second[$1])
    # As strings: a checksum may have more digits than a double.
    for (i = 1; i <= release_count; i++) {
        if ((i > 1 && releases[i] != "C") || $2 "" == checksum[releases[i], $1] "") continue
        print "FAIL " $1 ": the result is " $2 ", not " checksum[releases[i], $1]
        failed = 1
    }

    split($1, name, "/")
    group = name[1]
    if (!count[group]++) groups[++group_count] = group
    logs[group] += log(speed)
    if (count[group] == 1 || speed < worst[group]) {
        worst[group] = speed
        worst_name[group] = name[2]
    }
}

END {
    for (i = 1; i <= group_count; i++) {
        group = groups[i]
        printf "%s: geometric mean %.2fx of %d, worst %.2fx (%s)\n", group, exp(logs[group] / count[group]), count[group],
            worst[group], worst_name[group]
    }
    exit failed
}
