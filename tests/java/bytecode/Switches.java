// stress: deopt
package bytecode;

import static support.Opaque.opaque;

import support.Check;

/** Table and lookup switches: holes, fall-through, extreme keys, and cases first taken after compilation. */
public class Switches {
    enum Suit { CLUBS, HEARTS, SPADES }

    static int dense(int key) {
        int sum = 0;
        switch (key) {
            case -2: sum += 1;
            case -1: sum += 2; break;
            case 0: return 50;
            case 2: case 3: sum += 4;
            default: sum += 8;
            case 4: sum += 16; break;
            case 5: sum = key * key;
        }
        return sum;
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -1000000 -> 2;
            case -1 -> 3;
            case 0 -> 4;
            case 1 -> 5;
            case 128 -> 6;
            case 65536 -> 7;
            case Integer.MAX_VALUE -> 8;
            default -> 0;
        };
    }

    static int top(int key) {
        return switch (key) {
            case 0x7ffffffc -> 1;
            case 0x7ffffffd -> 2;
            case 0x7ffffffe -> 3;
            case 0x7fffffff -> 4;
            default -> 0;
        };
    }

    static int bottom(int key) {
        return switch (key) {
            case 0x80000000 -> 1;
            case 0x80000001 -> 2;
            case 0x80000002 -> 3;
            case 0x80000003 -> 4;
            default -> 0;
        };
    }

    static int empty(int key) {
        switch (key) {
            default: return 7;
        }
    }

    static int text(String key) {
        return switch (key) {
            case "Aa" -> 1; // These two hash alike.
            case "BB" -> 2;
            case "" -> 3;
            default -> 0;
        };
    }

    static int suit(Suit suit) {
        return switch (suit) {
            case CLUBS -> 10;
            case HEARTS -> 20;
            case SPADES -> 30;
        };
    }

    static void all() {
        int[] expected = {24, 3, 2, 50, 24, 28, 28, 16, 25, 24};
        for (int i = 0; i < expected.length; i++) Check.equal(expected[i], dense(i - 3));
        int[] keys = {Integer.MIN_VALUE, -1000000, -1, 0, 1, 128, 65536, Integer.MAX_VALUE};
        for (int i = 0; i < keys.length; i++) {
            Check.equal(i + 1, sparse(keys[i]));
            Check.equal(0, sparse(keys[i] + 3));
        }
        for (int i = 0; i < 6; i++) {
            Check.equal(i % 5, top(opaque(0x7ffffffb) + i));
            Check.equal(i % 5, bottom(opaque(0x7fffffff) + i));
        }
        Check.equal(50, dense((int) opaque(1L << 32)));
        Check.equal(28, dense(3));
        Check.equal(7, empty(opaque(3)));
        Check.equal(1230, text(opaque("Aa")) * 1000 + text(opaque("BB")) * 100 + text(opaque("")) * 10 + text(opaque("C#")));
        Check.equal(20, suit(opaque(Suit.HEARTS)));
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5 * Check.HOT; i++) Check.equal(54, dense(opaque(0)) + sparse(opaque(0)));
        for (int i = 0; i < Check.HOT; i++) all();
        Check.thrown(NullPointerException.class, () -> suit(null));
    }
}
