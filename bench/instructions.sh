# shellcheck shell=bash disable=SC2154
# Instructions per element of the loop kernels on AArch64, beside gcc's. It is a part of bench/run, and reads that script's options.
#
# qemu logs each block of code that it translates, and each time that it runs one. Both sides are held to Armv8.0.

COUNTED_LENGTH=1024
CODE_HEAP=0x14000000+0x10000000 # LOW_CODE_START and LOW_CODE_SIZE. The rest of the VM is not logged.

# traced COMMAND...: prints a line for each kernel, with its name, its checksum and its instructions per element.
traced() {
    QEMU_CPU=cortex-a57 QEMU_LOG=in_asm,exec,nochain timeout -k 5 "$TIMEOUT" "$@" --mark $COUNTED_LENGTH "${names[@]}" 2>&1 |
        awk -f "$ROOT/bench/trace.awk"
}

compare_instructions() {
    local ours theirs
    aarch64-linux-gnu-gcc -O3 -static -ffp-contract=off -fno-math-errno -o "$SAVED/loops-arm64" "$ROOT/bench/loops/loops.c" -lm
    theirs=$(traced qemu-aarch64 "$SAVED/loops-arm64")
    ours=$(QEMU_DFILTER=$CODE_HEAP traced "${hearth[@]}" -Xbatch --effort=full -cp "$BENCH_CLASSES" Loops)
    printf '%-16s %8s %8s %7s\n' kernel Hearth gcc ratio
    paste -d ' ' <(echo "$ours") <(echo "$theirs") | awk '
        $1 != $4 || $2 "" != $5 "" || $3 < 0.05 {
            print $1 ": the results differ, or compiled code did not run"
            failed = 1
            next
        }
        {
            printf "%-16s %8.2f %8.2f %6.2fx\n", $1, $3, $6, $3 / $6
            total += log($3 / $6)
            if ($3 / $6 > worst) worst = $3 / $6
        }
        END {
            if (!failed) printf "%-34s %6.2fx\n%-34s %6.2fx\n", "geometric mean", exp(total / NR), "worst", worst
            exit failed
        }'
}
