# Counts instructions in qemu's log of `in_asm,exec,nochain`, between the marks of `Loops --mark`.
#
# A kernel runs at two lengths, the longer one first. The difference leaves out what a call costs whatever its length.
# The median at each length is used, since the VM may take a method back for a moment to profile it again.

function median(key,    i, j, below) {
    for (i = 1; i <= runs[key]; i++) {
        below = 0
        for (j = 1; j <= runs[key]; j++) below += counts[key, j] < counts[key, i] || (counts[key, j] == counts[key, i] && j < i)
        if (below == int(runs[key] / 2)) return counts[key, i]
    }
}

/^Trace / {
    if (name) {
        split($4, fields, "/")
        executed += sizes[fields[2]]
    }
    next
}

/^IN:/ { block = "" }

/^0x[0-9a-f]+: / {
    if (!block) {
        block = substr($1, 3, length($1) - 3)
        while (length(block) < 16) block = "0" block
        sizes[block] = 0
    }
    sizes[block]++
}

$1 == "@" && NF == 4 {
    name = $2
    elements = $3
    checksum = $4
    executed = 0
}

$0 == "@" {
    if (!(name in long_length)) {
        names[++name_count] = name
        long_length[name] = elements
    }
    key = name "/" elements
    counts[key, ++runs[key]] = executed
    short_length[name] = elements
    checksums[name] = checksum
    name = ""
}

END {
    for (i = 1; i <= name_count; i++) {
        name = names[i]
        extra = median(name "/" long_length[name]) - median(name "/" short_length[name])
        print name, checksums[name], extra / (long_length[name] - short_length[name])
    }
}
