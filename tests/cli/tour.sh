#!/bin/bash
# stock: skip
# machine: x86_64
# Each command of docs/tour.md still prints the lines that are shown after it.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

ln -s "$ROOT/examples" .
# shellcheck disable=SC2317 # The page's commands call them.
{
    hearth() { "$VM" -Dmillis=0 "$@"; }
    javac() { stock_tool javac "$@"; }
}

# Keeps the words. Frames stay exact; elsewhere numbers, registers and the bytes of instructions may change.
blur() {
    sed -E '/ locals \[|^\tat /b
        s/^ +(0|0x[0-9a-f]+)  [0-9a-f.]+ +//
        s/\b([xy]mm[0-9]+|r[0-9]+[dwb]?|[re]([a-d]x|[sd]i|bp))\b/R/g
        s/\b(0x[0-9a-f]+|[0-9]+(\.[0-9]+)?)\b/N/g'
}

# shellcheck disable=SC2016 # These are the page's fences.
mapfile -t lines < <(sed -n '/^```console/,/^```$/p' "$ROOT/docs/tour.md")
for line in "${lines[@]}"; do
    case $line in
    '```'* | ... | '') ;;
    '$ '*)
        run eval "${line#$ }"
        expect_status 0
        cat stdout stderr | blur >printed
        ;;
    *)
        [[ $line != *ymm* ]] || grep -qw avx2 /proc/cpuinfo || continue
        grep -qxF -- "$(blur <<<"$line")" printed || fail "docs/tour.md shows a line that is no longer printed: $line"
        ;;
    esac
done
