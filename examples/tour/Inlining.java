/** Step 3: inlining, its budget, and a stack trace through inlined frames. */
public class Inlining {
    static int perHead(int amount, int heads) {
        return amount / heads;
    }

    static int withTip(int amount, int heads) {
        return perHead(amount + (amount >> 3), heads);
    }

    static int audit(int x) {
        x = (x ^ x >>> 16) * 0x7feb352d;
        x = (x ^ x >>> 15) * 0x846ca68b;
        x = (x ^ x >>> 16) * 0x2c1b3c6d;
        x = (x ^ x >>> 12) * 0x297a2d39;
        return x ^ x >>> 15;
    }

    @NoInline static int bill(int amount, int heads) {
        if (amount % 256 == 255) Timer.sink += audit(amount);
        return withTip(amount, heads);
    }

    public static void main(String[] args) {
        Timer.measure("bill", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += bill(i, 3);
            return sum;
        });
        try {
            bill(100, 0);
        } catch (ArithmeticException e) {
            e.printStackTrace(System.out);
        }
    }
}
