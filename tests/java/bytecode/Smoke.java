package bytecode;

import support.Check;

/** The least that a VM must do: boot, load a class, call a method and exit. */
public class Smoke {
    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static void main(String[] args) {
        Check.equal(0, args.length);
        Check.equal(75025, fibonacci(25));
    }
}
