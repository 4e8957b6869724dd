package programs;

import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.guardWithTest;
import static java.lang.invoke.MethodHandles.identity;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;

/** What takes longer to link than a program runs. The programs of a batch share it, and inline it. It has no state. */
public final class Library {
    public record Point(int x, long y, double z, String name) {}

    public enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    public static final Suit[] SUITS = Suit.values();
    public static final VarHandle INT_ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    public static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);

    /** These take two ints and give one. */
    public static final MethodHandle DIVIDE, SWAPPED, GUARDED, CAUGHT, FOLDED, NARROWED, BOXED, COLLECTED;

    static {
        MethodType binary = methodType(int.class, int.class, int.class);
        MethodHandle mix = method("mix", binary), first = dropArguments(identity(int.class), 1, int.class);
        DIVIDE = method("divide", binary);
        SWAPPED = filterArguments(permuteArguments(mix, binary, 1, 0), 0, insertArguments(mix, 1, 5));
        GUARDED = guardWithTest(method("isLess", binary.changeReturnType(boolean.class)), mix, DIVIDE);
        CAUGHT = catchException(DIVIDE, ArithmeticException.class, dropArguments(first, 0, ArithmeticException.class));
        FOLDED = foldArguments(dropArguments(mix, 1, int.class), mix);
        NARROWED = MethodHandles.explicitCastArguments(mix.asType(methodType(long.class, byte.class, char.class)), binary);
        BOXED = mix.asType(binary.generic()).asType(binary);
        COLLECTED = mix.asSpreader(int[].class, 2).asCollector(int[].class, 2);
    }

    public static String join(String text, int number) {
        return text + number;
    }

    public static String join(String left, String right) {
        return left + right;
    }

    public static String join(char mark, long number, Integer box) {
        return "<" + mark + number + ", " + box + (number > 0);
    }

    private static int mix(int a, int b) {
        return 31 * a + b;
    }

    private static int divide(int a, int b) {
        return a / b;
    }

    private static boolean isLess(int a, int b) {
        return a < b;
    }

    private static MethodHandle method(String name, MethodType type) {
        try {
            return MethodHandles.lookup().findStatic(Library.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
