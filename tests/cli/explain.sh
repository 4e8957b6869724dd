#!/bin/bash
# stock: skip
# --explain and --asm tell of the code that ran: fresh, cached, discarded or unloaded.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile shop/Cart.java <<'END'
package shop;
import java.net.*;
public class Cart {
    abstract static class Tax { abstract int rate(); }
    static class Flat extends Tax { public int rate() { return 7; } }
    static class Exempt extends Tax { public int rate() { return 0; } }
    static class Line { int price; Line(int price) { this.price = price; } }
    static Line last;
    static void remember(Line line) { last = line; }
    static int total(Tax tax, int price) {
        Line kept = new Line(price);
        remember(new Line(price));
        return kept.price * tax.rate();
    }
    static int once() { return 1; }
    static int never() { return 2; }
    public static void main(String[] args) throws Exception {
        Tax flat = new Flat();
        for (int i = 0; i < 3000; i++) total(flat, i);
        if (args.length > 0) total((Tax) Class.forName("shop.Cart$Exempt").getDeclaredConstructor().newInstance(), once());
        System.out.println(last.price);
    }
}
END
full=(-Xbatch --effort=full -cp classes)

expect_cart() {
    expect_contains "$1" "Cart.java:11: kept new Cart\$Line off the heap: never allocated"
    expect_contains "$1" "Cart.java:12: new Cart\$Line escapes: stored in static field Cart.last at Cart.java:9, called at Cart.java:12"
    expect_matches "$1" "^Cart.java:12: inlined Cart.remember: .*5 bytes"
    expect_contains "$1" "Cart.java:13: devirtualized Cart\$Flat.rate: "
}

vm "${full[@]}" --explain=shop.Cart shop.Cart second
expect_stdout 1
expect_cart stderr
expect_matches stderr "^Cart.java:13: discarded .* code: Cart.Exempt was loaded, and is a second implementation of Cart.Tax"
expect_contains stderr "shop.Cart.remember(Cart\$Line): "
expect_contains stderr "shop.Cart.once(): not optimized: it ran only in the interpreter"
expect_contains stderr "shop.Cart.never(): not optimized: it never ran"
vm -Xint -cp classes --explain=shop.Cart.total shop.Cart
expect_stderr "shop.Cart.total(Cart\$Tax, int): not optimized: -Xint turns the compiler off"

# Without a pattern: one screen, and in a file all the details too.
vm "${full[@]}" --explain shop.Cart
expect_contains stderr "Cart.java:12: new Cart\$Line escapes"
(($(wc -l <stderr) <= 24)) || fail "the summary is longer than a screen"
vm "${full[@]}" --explain-to=all.txt shop.Cart
expect_stderr ""
expect_cart all.txt

# Code that was saved by a run which asked for nothing is explained, and is the code that an explaining run makes.
vm "${full[@]}" --explain=shop.Cart --asm=shop.Cart.total shop.Cart
expect_matches stderr "^shop.Cart.total: optimized code, [0-9]+ bytes, [0-9]+ instructions"
expect_contains stderr "Cart.java:9 < Cart.java:12: static void remember(Line line) { last = line; }"
expect_contains stderr "<Cart\$Line>"
grep -E '^ +0x' stderr >explained
HEARTH_CACHE=$PWD/cache vm "${full[@]}" shop.Cart
HEARTH_CACHE=$PWD/cache vm "${full[@]}" --explain=shop.Cart --asm=shop.Cart.total shop.Cart
expect_contains stderr "shop.Cart.total(Cart\$Tax, int): optimized in an earlier run"
expect_contains stderr "shop.Cart.total: optimized code, from the cache"
expect_cart stderr
grep -E '^ +0x' stderr | cmp -s - explained || fail "explaining has changed the code"

# A class that is gone by the end.
compile Host.java <<'END'
import java.lang.ref.WeakReference;
import java.net.*;
public class Host {
    static WeakReference<Object> run() throws Exception {
        URLClassLoader loader = new URLClassLoader(new URL[] {new java.io.File("plugin").toURI().toURL()}, null);
        loader.loadClass("shop.Cart").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        return new WeakReference<>(loader);
    }
    public static void main(String[] args) throws Exception {
        WeakReference<Object> loader = run();
        for (int i = 0; i < 3; i++) System.gc();
        System.out.println(loader.get());
    }
}
END
mkdir plugin && cp -r classes/shop plugin
vm "${full[@]}" --explain=shop.Cart --asm=shop.Cart.total Host
expect_stdout $'2999\nnull'
expect_cart stderr
expect_contains stderr "<Cart\$Line>"

# Constants that lie after the code are not shown as instructions.
compile Scale.java <<'END'
class Scale {
    static double scale(double x) { return x * 1.2345; }
    public static void main(String[] args) { for (int i = 0; i < 3000; i++) scale(i); }
}
END
vm "${full[@]}" --asm=Scale.scale Scale
expect_matches stderr "8d976e1283c0f33f +data"

# The page holds no markup from the program.
compile 'Page.java' <<'END'
class Page {
    static int size(int x) { return x + "</script><img src=x>".length(); } // <!-- & </SCRIPT>
    public static void main(String[] args) { for (int i = 0; i < 3000; i++) size(i); }
}
END
vm "${full[@]}" --explain-to=page.html Page
expect_contains page.html '// \u003c!-- & \u003c/SCRIPT>'
expect_lacks page.html '<img'
expect_lacks page.html '<!--'

# Mistakes.
vm "${full[@]}" --explain=Cart.total,shop.Kart,nothing.Here --asm=shop.Cart.never shop.Cart
expect_status 0
expect_contains stderr "--explain=Cart.total matches no method that was loaded. Did you mean shop.Cart.total?"
expect_contains stderr "--explain=shop.Kart matches no method that was loaded. Did you mean shop.Cart?"
expect_contains stderr "--explain=nothing.Here matches no method that was loaded. A pattern is like"
expect_contains stderr "shop.Cart.never has no machine code of its own: it never ran"
for mistake in "--explian=A --explain=A" "-explain --explain" "--asm --asm=..." "--effort=ful --effort=full" "-Xbach -Xbatch"; do
    vm "${mistake% *}" -version
    expect_status 1
    expect_contains stderr "Did you mean ${mistake#* }?"
done
vm --help
(($(wc -l <stdout) <= 24 && $(wc -L <stdout) <= 80)) || fail "the help does not fit a screen"

# Advice goes by parts of reasons, so it would silently be lost if one were reworded.
while read -r part; do
    grep -rqF -- "$part" "$ROOT/src/compiler" "$ROOT/src/explain/findings.c" || fail "no reason says: $part"
done < <(sed -n 's/^{PASS_[A-Z]*, *"\([^"]*\)".*/\1/p' "$ROOT"/src/explain/*.inc)
