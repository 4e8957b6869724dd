#!/bin/bash
# stock: skip
# machine: aarch64
# Emulation shows no fault of ordering, so this reads the barriers in the code. It also checks the choice of instructions.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

EXPORTS=--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
compile Code.java "$EXPORTS" <<'END'
import jdk.internal.misc.Unsafe;

public class Code {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long COUNT = UNSAFE.objectFieldOffset(Code.class, "count"), NEXT = UNSAFE.objectFieldOffset(Code.class, "next");
    volatile int count;
    volatile byte flag;
    volatile double real;
    Object next;
    long a, b;

    static final class Frozen {
        final Object content;
        Frozen(Object content) { this.content = content; }
    }

    int dekker() { count = 1; return flag; }
    void copyReal(Code other) { real = other.real; }
    void release() { UNSAFE.putIntRelease(this, COUNT, 2); }
    void releaseThenFence() { UNSAFE.putIntRelease(this, COUNT, 2); UNSAFE.fullFence(); }
    int fences() { UNSAFE.storeFence(); a = 1; UNSAFE.fullFence(); int seen = count; UNSAFE.loadFence(); return seen; }
    boolean swap(Object old, Object fresh) { return UNSAFE.compareAndSetReference(this, NEXT, old, fresh); }
    int add() { return UNSAFE.getAndAddInt(this, COUNT, 5) + UNSAFE.getAndSetInt(this, COUNT, 0); }
    synchronized void locked() { a++; }
    void publishArray(int length) { next = new int[length]; }
    void publishFinal() { next = new Frozen(new Frozen(this)); }
    void publishTwice(Code other) { next = new Object(); other.next = new Object(); }
    long plain() { return a * b; }
    static int choose(int x, int y) { return Math.max(x, y); }
    static long combine(long x, long y, int z) { return (x * y + x ^ y >>> 7) + z; }
    static long mix(long x) { do x = x * 0x9e3779b97f4a7c15L + 1; while ((x & 31) != 0); return x; }
    static int bits(int x) { return x >> 5 & 15; }

    static final Runnable[] TASKS = {() -> {}, () -> {}, () -> {}, () -> {}, () -> {}, () -> {}, () -> {}, () -> {}, () -> {}, () -> {}};
    static void dispatch(Runnable task) { task.run(); }

    static class Early {
        static int value;
        static { for (int i = 0; i < 1000; i++) peek(); }
    }
    static int peek() { return Early.value; }

    public static void main(String[] args) {
        Code code = new Code();
        for (int i = 0; i < 1000; i++) {
            code.dekker(); code.copyReal(code); code.release(); code.releaseThenFence(); code.fences();
            code.swap(code.next, code); code.add(); code.locked(); code.publishArray(i & 7); code.publishFinal();
            code.publishTwice(code); code.plain(); choose(i, 1); combine(i, 2, 3); bits(i); mix(i); dispatch(TASKS[i % TASKS.length]); peek();
        }
    }
}
END

# listing OPTION...
listing() {
    vm "$EXPORTS" -Xbatch "$@" '--asm=Code.*' -cp classes Code
    expect_status 0
    cat stdout stderr >listing
}

# expect_order METHOD NAMES SEQUENCE: of the method's instructions whose name matches, in the order of the listing.
expect_order() {
    local found
    found=$(awk -v method="Code.$1" -v names="^($2)\$" '
        /bytes, [0-9]+ instructions$/ { is_inside = index($0, method "(") || index($0, method ":") }
        is_inside && /^ +(0x[0-9a-f]+|0) / && $3 ~ names { printf "%s%s", separator, $3 == "dmb" ? $4 : $3; separator = " " }' listing)
    [[ $found == "$3" ]] || fail "$1 has '$found', not '$3'"
}

ORDERED='dmb|ldar.*|stlr.*|cas.*|swp.*|ldadd.*|ldaxr|stlxr'
for effort in quick full; do
    listing --effort=$effort
    expect_order dekker "$ORDERED" 'stlr ldarb'
    expect_order copyReal "$ORDERED" 'ldar stlr'
    expect_order release "$ORDERED" stlr
    expect_order releaseThenFence "$ORDERED" 'stlr ish'
    expect_order fences "$ORDERED" 'ish ish ldar ishld'
    expect_order swap "$ORDERED|sturb" 'casal sturb'
    expect_order add "$ORDERED" 'ldaddal swpal'
    expect_order locked "$ORDERED" 'casa casl'
    expect_order dispatch "$ORDERED" 'ldar ldar'
    expect_order peek "$ORDERED" ldar
    expect_order plain "$ORDERED" ''
    # The last sturb marks the card of the store that publishes. One fence serves both objects.
    expect_order publishArray 'dmb|sturb' 'ishst sturb'
    expect_order publishFinal dmb ishst
    expect_order publishTwice 'dmb|sturb' 'ishst sturb ishst sturb'
done

expect_order plain 'ld.*' ldp
expect_order choose 'csel|b\..*' csel
expect_order combine 'madd|mul|eor|lsr|add|sxtw' 'madd eor add'
expect_order mix 'movk|mul|b\..*' 'movk movk movk b.lo mul b.ne'
expect_order bits 'ubfx|asr|and' ubfx

listing --cpu=armv8
expect_order swap "$ORDERED" 'ldaxr stlxr ish'
expect_order add "$ORDERED" 'ldaxr stlxr ish ldaxr stlxr ish'
expect_order locked "$ORDERED" 'ldaxr stlxr ldaxr stlxr'

# Loops use the loads and stores of several registers.
compile Code.java <<'END'
public class Code {
    static void grey(byte[] rgb, byte[] grey) {
        for (int i = 0; i < grey.length; i++)
            grey[i] = (byte) (77 * (rgb[3 * i] & 255) + 150 * (rgb[3 * i + 1] & 255) + 29 * (rgb[3 * i + 2] & 255) >> 8);
    }
    static void toRgb(byte[] grey, byte[] rgb) {
        for (int i = 0; i < grey.length; i++) rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = grey[i];
    }
    static void swapChannels(byte[] rgba) {
        for (int i = 0; i < rgba.length; i += 4) {
            byte red = rgba[i], green = rgba[i + 1], blue = rgba[i + 2], alpha = rgba[i + 3];
            rgba[i] = alpha; rgba[i + 1] = blue; rgba[i + 2] = green; rgba[i + 3] = red;
        }
    }
    static void complex(float[] a, float[] b, float[] out) {
        for (int i = 0; i < out.length; i += 2) {
            float real = a[i] * b[i] - a[i + 1] * b[i + 1], imaginary = a[i] * b[i + 1] + a[i + 1] * b[i];
            out[i] = real;
            out[i + 1] = imaginary;
        }
    }
    static void scale(float[] in, float[] out) { for (int i = 0; i < out.length; i++) out[i] = 3 * in[i]; }
    static void widen(float[] in, double[] out) { for (int i = 0; i < out.length; i++) out[i] = in[i]; }
    static void narrow(double[] in, float[] out) { for (int i = 0; i < out.length; i++) out[i] = (float) in[i]; }
    static int dot(byte[] a, byte[] b) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) sum += a[i] * b[i];
        return sum;
    }

    public static void main(String[] args) {
        byte[] one = new byte[100], three = new byte[300];
        float[] a = new float[100], b = new float[100];
        double[] wide = new double[100];
        for (int i = 0; i < 500; i++) {
            grey(three, one); toRgb(one, three); swapChannels(three); complex(a, a, b);
            scale(a, b); widen(a, wide); narrow(wide, a); dot(one, three);
        }
    }
}
END

# expect_uses METHOD PATTERN...: some instruction of the method matches each.
expect_uses() {
    local method=$1 pattern
    shift
    sed -n "/^Code\.${method}[(:]/,/^\$/p" listing >instructions
    for pattern; do expect_matches instructions " $pattern"; done
}

FOUR='\{(v[0-9]+\.4s(, )?){4}\}'
listing --effort=full
expect_uses grey 'ld3 .*\.16b' umull2 umlal2 uzp2
expect_uses toRgb st3
expect_uses swapChannels ld4 st4
expect_uses complex 'ld2 .*\.4s' 'st2 .*\.4s'
expect_uses scale "ld1 $FOUR" "st1 $FOUR"
expect_uses widen 'ldp q' fcvtl2
expect_uses narrow fcvtn2 'stp q'
expect_uses dot 'sdot|\.(byte|inst)' # Capstone 4 lacks it.
