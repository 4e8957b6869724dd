#!/bin/bash
# stock: skip
# --explain-to writes valid JSON whatever the names are, and --disable turns a pass off.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile 'Odd"\.java' -encoding UTF-8 <<'END'
class Main {
    static int größe𝒳(int x) { return x + 1; }
    static int twice(int x) { return x < 0 ? 0 : größe𝒳(größe𝒳(x)); }
    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) twice(i);
        System.out.println(twice(-1));
    }
}
END
place='{"file": "Odd\"\\.java", "line": 3, "method": "Main.twice", "root": "Main.twice"'
subject='"subject": "Main.gr\u00f6\u00dfe\ud835\udcb3"'

vm -Xbatch --explain-to=all.jsonl -cp classes Main
expect_stdout 0
expect_contains all.jsonl "$place, \"pass\": \"inline\", \"done\": true, $subject"
expect_contains all.jsonl "$place, \"pass\": \"deopt\", \"done\": true, \"subject\": \"unreached\""

vm -Xbatch --explain-to=all.jsonl --disable=escape,inline -cp classes Main
expect_stdout 0
expect_contains all.jsonl "\"done\": false, $subject, \"reason\": \"inlining is disabled"
expect_lacks all.jsonl "\"done\": true, $subject"

vm --disable=inline,inlining -version
expect_status 1
expect_contains stderr "Unrecognized pass 'inlining'"
expect_contains stderr "Did you mean 'inline'?"
expect_contains stderr "The passes are: inline devirtualize"
vm --explain-to=missing/all.jsonl -version
expect_status 1
expect_contains stdout "Cannot write missing/all.jsonl: No such file or directory"
