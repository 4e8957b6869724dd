#!/bin/bash
# stock: skip
# machine: x86_64
# Loops give the same results with each level of vector instructions, and without each loop pass.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

tests=$ROOT/tests/java
asm=/usr/share/java/asm.jar
stock_tool javac -cp "$asm" -d classes "$tests"/support/*.java "$tests"/loops/{RandomLoops,Vectors}.java

for option in --cpu=avx2 --cpu=sse4 --cpu=sse2 --disable=hoist --disable=bounds,widen --disable=unroll --disable=vectorize; do
    vm -Xbatch --effort=full "$option" --explain-to="${option#*=}.jsonl" -cp "classes:$asm" loops.RandomLoops
    expect_status 0
done
for level in avx2 sse4; do
    vm -Xbatch --effort=full --cpu=$level -cp classes loops.Vectors
    expect_status 0
done

expect_contains sse4.jsonl '"reason": "16 lanes'
expect_lacks sse4.jsonl '"reason": "32 lanes'
expect_contains sse2.jsonl 'the processor lacks SSE 4.2'
for pass in hoist unroll vectorize; do
    expect_contains avx2.jsonl "\"pass\": \"$pass\", \"done\": true"
    expect_lacks $pass.jsonl "\"pass\": \"$pass\", \"done\": true"
done
expect_lacks bounds,widen.jsonl '"pass": "bounds", "done": true'
expect_lacks bounds,widen.jsonl '"pass": "widen", "done": true'

vm --cpu=mmx Main
expect_status 1
expect_contains stderr "Unrecognized processor level in --cpu=mmx"
