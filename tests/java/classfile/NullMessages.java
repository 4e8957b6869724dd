// options: -XX:-OmitStackTraceInFastThrow
package classfile;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated.Code;

/** The messages of NullPointerException (JEP 358). Locals appear in generated code, which fixes their debug names. */
public class NullMessages implements Opcodes {
    static final class Node {
        Node next;
        long value;
        int[] numbers;

        Node find(String key, StringBuilder text, Object[] more, long limit) {
            return null;
        }
    }

    static final String NODE = "classfile.NullMessages$Node";
    static Node none;
    static final Node leaf = new Node();
    static final Node[][] grid = new Node[2][300];
    static final int[] indices = {1};
    static byte[] bytes;
    static double[] doubles;
    static String text;
    static Error error;

    static void fails(String message, Check.Action action) {
        Check.thrown(NullPointerException.class, message, action);
    }

    static void fails(String action, String expression, Check.Action code) {
        fails(action + " because \"" + expression.replace("~", "classfile.NullMessages.") + "\" is null", code);
    }

    public static void main(String[] args) throws Exception {
        actions();
        expressions();
        locals();
        dynamicConstant();
    }

    static void actions() {
        fails("Cannot read field \"next\"", "~none", () -> leaf.next = none.next);
        fails("Cannot assign field \"value\"", "~none", () -> none.value = 1);
        fails("Cannot load from byte/boolean array", "~bytes", () -> leaf.value = bytes[0]);
        fails("Cannot store to double array", "~doubles", () -> doubles[0] = 1);
        fails("Cannot read the array length", "~leaf.numbers", () -> leaf.value = leaf.numbers.length);
        fails("Cannot invoke \"String.length()\"", "~text", () -> text.length());
        fails("Cannot invoke \"" + NODE + ".find(String, StringBuilder, Object[], long)\"", "~none", () -> none.find("", null, null, 0));
        fails("Cannot throw exception", "~error", () -> {
            throw error;
        });
        fails("Cannot enter synchronized block", "~none", () -> {
            synchronized (none) {}
        });
        fails(null, () -> {
            throw new NullPointerException();
        });
        fails(null, () -> System.arraycopy(null, 0, bytes, 0, 0));
    }

    static void expressions() {
        String assign = "Cannot assign field \"value\"";
        fails(assign, "~grid[1][200]", () -> grid[1][200].value = 1);
        fails(assign, "~grid[~indices[0]][...]", () -> grid[indices[0]][indices[0] + 1].value = 1);
        fails(assign, "null", () -> ((Node) null).value = 1);
        fails(assign, "next", () -> new Node().next.value = 1);
        fails(assign, "<array>[0]", () -> (new Node[1])[0].value = 1);
        fails(assign, () -> (indices[0] == 1 ? none : leaf).value = 1);
        fails(assign + " because the return value of \"" + NODE + ".find(String, StringBuilder, Object[], long)\" is null",
                () -> leaf.find("", null, null, 0).value = 1);
        leaf.next = leaf;
        fails("Cannot store to int array", "next.next.next.next.numbers", () -> leaf.next.next.next.next.next.numbers[0] = 1);
    }

    /** Runs `static void run(long, int[])` on a null array. The body must leave a null on the stack. */
    static void local(String expression, Consumer<Code> body) throws Exception {
        Method run = new Draft(V1_5).run("(J[I)V", body.andThen(c -> c.op(ARRAYLENGTH, RETURN))).link().getMethod("run", long.class, int[].class);
        Throwable thrown = Check.thrown(InvocationTargetException.class, () -> run.invoke(null, 1L, null)).getCause();
        Check.equal("Cannot read the array length because \"" + expression + "\" is null", thrown.getMessage());
    }

    static void locals() throws Exception {
        local("<parameter2>", c -> c.local(ALOAD, 2));
        local("<local2>", c -> c.op(ACONST_NULL).local(ASTORE, 2).local(ALOAD, 2));
        local("<local3>", c -> c.local(ALOAD, 2).local(ASTORE, 3).op(ICONST_0).local(ALOAD, 3).op(DUP_X1, SWAP, POP));
        local("<local2>", c -> c.op(ICONST_0).jump(IFEQ, "join").op(ACONST_NULL).local(ASTORE, 2).at("join").local(ALOAD, 2));
        local("named", c -> c.at("a").local(ALOAD, 2).at("b").visitLocalVariable("named", "[I", null, c.label("a"), c.label("b"), 2));
    }

    /** A source that has no expression leaves the sentence unfinished. */
    static void dynamicConstant() throws Exception {
        Handle bootstrap = new Handle(H_INVOKESTATIC, "java/lang/invoke/ConstantBootstraps", "nullConstant",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;", false);
        Method run = new Draft().run("()V", c -> c.push(new ConstantDynamic("_", "[I", bootstrap)).op(ARRAYLENGTH, RETURN)).link().getMethod("run");
        Throwable thrown = Check.thrown(InvocationTargetException.class, () -> run.invoke(null)).getCause();
        Check.equal("Cannot read the array length because \"", thrown.getMessage());
    }
}
