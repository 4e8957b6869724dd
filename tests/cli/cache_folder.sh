#!/bin/bash
# Where the cache lies, how large it grows, and the options that inspect and empty it.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

compile_sum
unset XDG_CACHE_HOME

# keeps_cache_in FOLDER: two runs in the present environment.
keeps_cache_in() {
    observe $SUM -cp base app.Sum
    compgen -G "$1/hearth-*.main" >/dev/null || fail "there is no cache in $1"
    observe $SUM -cp base app.Sum
    expect_reused app.Sum.add
}

# has_no_cache REASON
has_no_cache() {
    observe $SUM -cp base app.Sum
    expect_contains stderr "cache: none, as $1"
}

mkdir home
export HOME=$PWD/home
HEARTH_CACHE=off has_no_cache 'HEARTH_CACHE is off'
[[ ! $(ls -A home) && ! -e off ]] || fail "a cache that is off was written"
HEARTH_CACHE='new folders/é 中/' keeps_cache_in 'new folders/é 中'
HEARTH_CACHE='' XDG_CACHE_HOME="$PWD/xdg é" keeps_cache_in 'xdg é/hearth'
HEARTH_CACHE='' XDG_CACHE_HOME=relative keeps_cache_in home/.cache/hearth
HEARTH_CACHE='' HOME=$PWD/absent has_no_cache 'there is no home folder'
HEARTH_CACHE='' HOME='' has_no_cache 'there is no home folder'
[[ ! -e absent && ! -e relative ]] || fail "a folder was made that nobody asked for"
HEARTH_CACHE=base/app/Sum.class observe $SUM -cp base app.Sum
expect_contains stderr 'failed: Not a directory'

vm --cache-info
expect_success "$PWD/cache holds 0.0 MB in 0 files, of at most 512 MB."

# Without --stats the cache says nothing. Another program finds the code of the JDK's methods.
vm -Xbatch -cp base app.Sum
expect_success $SUM
expect_stderr ''
vm -Xbatch --stats -verbose:cache -cp base app.Other
expect_reused 'java\..*'
expect_no_event reused app.Sum.add

FOREIGN=(notes.txt hearth-notes.main hearth-0123456789abcdef.main)
(cd cache && touch "${FOREIGN[@]}" && mkdir hearth-0123456789abcdef0123456789abcdef.main)
vm --cache-info
expect_status 0
expect_matches stdout ' in 4 files'
expect_matches stdout ' records  [0-9-]{10}  app.Sum \(main\)$'
expect_matches stdout ' records  [0-9-]{10}  all programs \(jdk\)$'
vm --cache-clear
expect_status 0
expect_matches stdout '^Removed [0-9.]+ MB from '
[[ $(find cache -mindepth 1 | wc -l) == 4 ]] || fail "--cache-clear did not leave exactly what is foreign"

# The files that were used longest ago make room, and a run counts as a use.
observe $SUM -cp base app.Sum
touch -d '3 days ago' cache/*
observe $SUM -cp base app.Sum
for days in 1 2; do
    old=cache/hearth-$(printf %032d $days).main
    truncate -s 30M "$old"
    touch -d "$days days ago" "$old"
done
truncate -s 90M cache/notes.txt
HEARTH_CACHE_MB=50 observe $SUM -cp base app.Other
[[ -e ${old/2.main/1.main} && ! -e $old && -e cache/notes.txt ]] || fail "the wrong files were evicted"
observe $SUM -cp base app.Sum
expect_reused app.Sum.add
HEARTH_CACHE_MB=50 vm --cache-info
expect_contains stdout 'of at most 50 MB'
