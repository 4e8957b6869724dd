# Reads the measurements that warm.sh describes, for the scripts that print them. `count` is the number of workloads.

function median(values, name, label,    sorted, n, i, j) {
    n = runs[name, label]
    for (i = 1; i <= n; i++) {
        for (j = i; j > 1 && sorted[j - 1] > values[name, label, i]; j--) sorted[j] = sorted[j - 1]
        sorted[j] = values[name, label, i]
    }
    return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function megabytes(name, label) {
    return median(kilobytes, name, label) / 1024
}

function ratio(kind, name, value) {
    if (name != "hello" || count == 1) {
        logs[kind] += log(value)
        terms[kind]++
    }
    return value
}

function mean(kind) {
    return exp(logs[kind] / terms[kind])
}

{
    if (!($1 in is_listed)) names[is_listed[$1] = ++name_count] = $1
    run = ++runs[$1, $2]
    seconds[$1, $2, run] = $3
    kilobytes[$1, $2, run] = $4
}
