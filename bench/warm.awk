# Prints the medians of the measurements that warm.sh makes. It follows medians.awk.

function time_of(name, label) {
    return runs[name, label] ? sprintf("%.3f", median(seconds, name, label)) : "-"
}

function print_row(name,    best, i) {
    best = "default"
    for (i in setups)
        if (runs[name, setups[i]] && median(seconds, name, setups[i]) < median(seconds, name, best)) best = setups[i]
    printf "%-10s %8s %8s %-10s %7s %7s %7s %6.2fx %6.2fx %7.0f %7.0f %6.2fx %8.1f\n", name, time_of(name, "default"),
        time_of(name, best), best, time_of(name, "first"), time_of(name, "second"), time_of(name, "warm"),
        ratio("first", name, median(seconds, name, "default") / median(seconds, name, "first")),
        ratio("warm", name, median(seconds, name, best) / median(seconds, name, "warm")),
        megabytes(name, "default"), megabytes(name, "warm"),
        ratio("memory", name, megabytes(name, "warm") / megabytes(name, "default")), megabytes(name, "cache")
}

END {
    if (!runs[names[count], "default"]) exit 1
    split("default AppCDS AppCDS+C1 AOT AOT+C1", setups)
    printf "%-10s %-28s %-23s %-15s %-23s %8s\n", "", " HotSpot s", "  Hearth s", "  speed", "  peak MB", "cache"
    printf "%-10s %8s %8s %-10s %7s %7s %7s %7s %7s %7s %7s %7s %8s\n", "workload", "default", "best", "", "first", "second",
        "warm", "first", "warm", "default", "warm", "share", "MB"
    for (row = 1; row <= count; row++) print_row(names[row])
    printf "%-63s %6.2fx %6.2fx %22.2fx\n", "geometric mean", mean("first"), mean("warm"), mean("memory")

    if (!runs[names[1], "other-program"]) exit
    printf "\n%-10s %18s %22s %24s\n", "Hearth s", "one class changed", "warmed on other input", "first, after another one"
    for (row = 1; row <= count; row++)
        printf "%-10s %18s %22s %24s\n", names[row], time_of(names[row], "changed"), time_of(names[row], "other-input"),
            time_of(names[row], "other-program")
}
