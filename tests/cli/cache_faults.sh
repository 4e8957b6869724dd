#!/bin/bash
# A cache that is damaged, foreign or cannot be written costs time and nothing else.
# stock: skip
# emulated: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

compile_sum
sum() {
    observe $SUM -cp base app.Sum
}

# The run after a fault saves its code again.
expect_recovery() {
    sum
    sum
    expect_reused app.Sum.add
}

restore() {
    rm -rf cache && cp -a filled cache
}

expect_recovery
[[ $(stat -c %a cache cache/* | sort -u | xargs) == '600 700' ]] || fail "others may read the cache"
rm -r cache && sum && cp -a cache filled
main=$(echo cache/*.main)
size=$(stat -c %s "$main")

for length in 0 100 $((size / 2)) $((size - 1)); do
    restore
    truncate -s $length "$main"
    sum
    expect_no_event reused app.Sum.add
done
expect_recovery

# Damage all over the records costs those that it hits. tests/unit/cache_segment.c tries far more of it.
RANDOM=1
for _ in 1 2 3; do
    restore
    for _ in {1..12}; do overwrite "$main" $((200 + (RANDOM << 15 | RANDOM) % (size - 200))) "\\x$((RANDOM % 90 + 10))"; done
    sum
    expect_matches stderr '^cache: [1-9][0-9]* KB for this program'
done
expect_recovery

for make in mkfifo mkdir "ln -s $PWD/filled/${main#*/}"; do
    restore
    rm "$main" && $make "$main"
    sum
    expect_no_event reused app.Sum.add
done

# Read-only: it is still used.
restore
chmod -R a-w cache
run unprivileged "$VM" "${OBSERVED[@]}" -cp base app.Sum
expect_success $SUM
expect_reused app.Sum.add
run unprivileged "$VM" "${OBSERVED[@]}" -cp base app.Other
expect_success $SUM
expect_contains stderr 'failed: Permission denied'
chmod -R u+w cache
diff -r filled cache

# A full disk leaves no part of a file, and no word unless --stats asks.
rm -r cache
(
    ulimit -f 16
    vm -Xbatch --stats -cp base app.Sum
    expect_success $SUM
    expect_contains stderr 'failed: File too large'
    vm -Xbatch -cp base app.Sum
    expect_success $SUM
    expect_stderr ''
)
[[ ! $(ls cache) ]] || fail "a failed write left a file"

# What another user could have written is not run.
restore
chmod o+w cache
sum
expect_contains stderr 'cache: none, as another user owns its folder or may write to it'
diff -r filled cache
restore
chmod g+w cache/*
sum
expect_nothing_reused
if ((EUID == 0)); then
    for owned in cache 'cache/*'; do
        restore
        # shellcheck disable=SC2086 # It is a pattern.
        chown nobody $owned
        sum
        expect_nothing_reused
    done
fi

# Another build has other files, and does not take this build's under their names.
mkdir -p other/bin other/lib/hearth
cp "$VM" other/bin
cp "$(dirname "$VM")/../lib/hearth/libjvm.so" other/lib/hearth
build_id=$(LC_ALL=C grep -obUaP -m 1 '\x03\x00\x00\x00GNU\x00' other/lib/hearth/libjvm.so | cut -d : -f 1 | head -n 1)
overwrite other/lib/hearth/libjvm.so $((build_id + 8)) other
restore
VM=other/bin/hearth sum
expect_nothing_reused
for file in cache/*; do cp filled/*."${file##*.}" "$file"; done
VM=other/bin/hearth sum
expect_nothing_reused

# kill -9 during a write. Its draft goes once it is old.
rm -r cache
for step in seek rename; do
    run env KILL_AT=$step LD_PRELOAD="$NATIVE/libkilled_writer.so" "$VM" "${OBSERVED[@]}" -cp base app.Sum 2>/dev/null
    expect_status 137
done
[[ $(ls cache) == *.draft-*.draft-* ]] || fail "the writers were not killed at work"
touch -d yesterday cache/*
sum
expect_nothing_reused
[[ $(ls cache) != *draft* ]] || fail "old drafts remain"
expect_recovery

# Sixteen runs at once, before there is a folder.
rm -r cache
for i in {1..16}; do "$VM" "${OBSERVED[@]}" -cp base app.Sum >"out$i" 2>/dev/null || echo failed >"out$i" & done
wait
[[ $(cat out* | uniq -c | xargs) == "16 $SUM" ]] || fail "not all runs were right"
[[ $(ls cache) != *draft* ]] || fail "drafts remain"
sum
expect_reused app.Sum.add
