// stress: gc deopt
package bytecode;

import java.util.List;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;
import support.Generated.Code;

/** Every form of pop, dup and swap in JVMS 6.5, over numbers and over references. */
public class StackShuffles implements Opcodes {
    record Form(int opcode, String before, String after) {}

    // Lower case stands for a one-slot value and upper case for a two-slot one; the top is at the right.
    static final Form[] FORMS = {
        new Form(POP, "ab", "a"), new Form(POP2, "abc", "a"), new Form(POP2, "aB", "a"), new Form(SWAP, "ab", "ba"),
        new Form(DUP, "a", "aa"), new Form(DUP_X1, "ab", "bab"), new Form(DUP_X2, "abc", "cabc"),
        new Form(DUP_X2, "Ab", "bAb"), new Form(DUP2, "ab", "abab"), new Form(DUP2, "A", "AA"),
        new Form(DUP2_X1, "abc", "bcabc"), new Form(DUP2_X1, "aB", "BaB"), new Form(DUP2_X2, "abcd", "cdabcd"),
        new Form(DUP2_X2, "abC", "CabC"), new Form(DUP2_X2, "Abc", "bcAbc"), new Form(DUP2_X2, "AB", "BAB"),
    };
    static final StringBuilder popped = new StringBuilder();

    public static void pop(int value) { popped.append((char) value); }
    public static void pop(float value) { pop((int) value); }
    public static void pop(long value) { pop((int) (value >> 32)); }
    public static void pop(double value) { pop((int) value); }
    public static void pop(Object value) { popped.append(((char[]) value)[0]); }
    public static Object box(int letter) { return new char[] {(char) letter}; }

    static String type(char letter, int rotation) {
        if (Character.isUpperCase(letter)) return (letter + rotation) % 2 == 0 ? "J" : "D";
        return new String[] {"I", "F", "Ljava/lang/Object;"}[(letter + rotation) % 3];
    }

    static void shuffle(Code code, Form form, int rotation) {
        for (char letter : form.before.toCharArray()) {
            code.local(ILOAD, 0).push((int) letter).op(IADD);
            switch (type(letter, rotation)) {
                case "I" -> code.op(NOP);
                case "F" -> code.op(I2F);
                case "D" -> code.op(I2D);
                case "J" -> code.op(I2L).push(32).op(LSHL);
                default -> code.call("bytecode/StackShuffles", "box", "(I)Ljava/lang/Object;");
            }
        }
        code.op(form.opcode);
        for (int i = form.after.length() - 1; i >= 0; i--) {
            code.call("bytecode/StackShuffles", "pop", "(" + type(form.after.charAt(i), rotation) + ")V");
        }
    }

    public static void main(String[] args) throws Throwable {
        Generated subject = new Generated();
        StringBuilder expected = new StringBuilder();
        for (Form form : FORMS) expected.append(new StringBuilder(form.after).reverse());
        for (int rotation : new int[] {0, 1, 2}) {
            subject.method("shuffle" + rotation, "(I)V", code -> {
                for (Form form : FORMS) shuffle(code, form, rotation);
                code.op(RETURN);
            });
        }
        for (String name : List.of("shuffle0", "shuffle1", "shuffle2")) {
            for (int i = 0; i < Check.HOT / 3; i++) {
                popped.setLength(0);
                subject.call(name, 0);
                Check.equal(expected.toString(), popped.toString());
            }
        }
    }
}
