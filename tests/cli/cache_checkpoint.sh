#!/bin/bash
# A long run saves its code along the way, so a server that is killed still starts warm.
# stock: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Server.java <<'EOF'
public class Server {
    @interface NoInline {}

    @NoInline
    static int add(int a, int b) { return a + b; }

    public static void main(String[] args) throws Exception {
        int sum = 0;
        for (int i = 0; i < 10_000; i++) sum = add(sum, i);
        System.out.println(sum);
        if (args.length > 0) Thread.sleep(60_000);
    }
}
EOF
compile_variants

"$VM" -Xbatch -cp base app.Server stays >/dev/null &
until compgen -G 'cache/*.main' >/dev/null; do sleep 0.2; done
kill -9 $!
wait $! 2>/dev/null || true

vm -Xbatch --stats -verbose:cache -cp base app.Server
expect_success $SUM
expect_reused app.Server.add
