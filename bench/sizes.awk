# Prints the medians of the measurements that sizes.sh makes, and fails if a cost outgrows the input. It follows medians.awk.

# A step is ten times the input. The rest allows for sorting, and for noise.
BEGIN { MOST_GROWTH = 12 }

# Names the costs of the run that grew too much since the size before.
function outgrown(name, size, run,    before, now, text) {
    before = size / 10 "/" run
    now = size "/" run
    if (!runs[name, before]) return ""
    if (median(seconds, name, now) > MOST_GROWTH * median(seconds, name, before)) text = " " run " time"
    if (megabytes(name, now) > MOST_GROWTH * megabytes(name, before)) text = text " " run " memory"
    return text
}

function print_row(name, size,    hotspot, first, warm, excess) {
    hotspot = median(seconds, name, size "/default")
    first = median(seconds, name, size "/first")
    warm = median(seconds, name, size "/warm")
    excess = outgrown(name, size, "first") outgrown(name, size, "warm")
    if (excess) failed = 1
    printf "%-10s %4gx %8.3f %7.3f %7.3f %6.2fx %6.2fx %7.0f %7.0f %7.0f %6.2fx%s\n", name, size / 100, hotspot, first, warm,
        ratio(size "first", name, hotspot / first), ratio(size "warm", name, hotspot / warm), megabytes(name, size "/default"),
        megabytes(name, size "/first"), megabytes(name, size "/warm"),
        ratio(size "memory", name, megabytes(name, size "/warm") / megabytes(name, size "/default")), excess ? "  OUTGROWN:" excess : ""
}

END {
    if (!runs[names[count], "1000/warm"]) exit 1
    printf "%-16s %-24s %-15s %s\n", "", " seconds", "  speed", "peak MB"
    printf "%-10s %5s %8s %7s %7s %7s %7s %7s %7s %7s %7s\n", "workload", "input", "HotSpot", "first", "warm", "first", "warm",
        "HotSpot", "first", "warm", "share"
    for (row = 1; row <= count; row++)
        for (size = 10; size <= 1000; size *= 10) print_row(names[row], size)
    for (size = 10; size <= 1000; size *= 10)
        printf "%-10s %4gx %31.2fx %6.2fx %30.2fx\n", "mean", size / 100, mean(size "first"), mean(size "warm"), mean(size "memory")
    exit failed
}
