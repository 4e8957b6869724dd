# Counts instructions in qemu's log of `in_asm,exec,nochain`, between the marks of `Loops --mark`.
#
# A kernel runs at two lengths, the longer one first. The difference leaves out what a call costs whatever its length.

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
    if (name == longer_name) print name, checksum, (longer_executed - executed) / (longer_elements - elements)
    longer_name = name
    longer_elements = elements
    longer_executed = executed
    name = ""
}
