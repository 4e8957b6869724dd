// stress: deopt
package compiler;

import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;

/** Control flow that javac never emits: irreducible loops, and loops that carry values on the operand stack. */
public class UnusualFlow implements Opcodes {
    static Generated generate() {
        Generated subject = new Generated();
        // Two blocks jump to each other, and the argument's parity picks the one to enter.
        subject.method("twoEntries", "(I)J", code -> code.op(LCONST_0).local(LSTORE, 1)
                .local(ILOAD, 0).op(ICONST_1, IAND).jump(IFNE, "odd")
                .at("even").local(LLOAD, 1).push(1000000L).op(LADD).local(LSTORE, 1).increment(0, -1).local(ILOAD, 0).jump(IFLE, "end")
                .at("odd").local(LLOAD, 1).op(LCONST_1, LADD).local(LSTORE, 1).increment(0, -1).local(ILOAD, 0).jump(IFGT, "even")
                .at("end").local(LLOAD, 1).op(LRETURN));
        // Duff's device: a switch jumps into the middle of an unrolled loop.
        subject.method("duff", "(I)I", code -> {
            code.op(ICONST_0).local(ISTORE, 1).local(ILOAD, 0).op(ICONST_3, IAND)
                    .visitTableSwitchInsn(1, 3, code.label("4"), code.label("1"), code.label("2"), code.label("3"));
            for (int left = 4; left > 0; left--) code.at(Integer.toString(left)).increment(1, left).increment(0, -1);
            code.local(ILOAD, 0).jump(IFGT, "4").local(ILOAD, 1).op(IRETURN);
        });
        // The second entry is never taken. What remains is a loop that computes before it polls.
        subject.method("deadEntry", "(I)I", code -> code.op(ICONST_0).local(ISTORE, 1).op(ICONST_0).jump(IFNE, "middle")
                .at("top").local(ILOAD, 1).op(ICONST_1, IXOR).local(ISTORE, 1)
                .at("middle").increment(0, -1).local(ILOAD, 0).jump(IFGT, "top").local(ILOAD, 1).op(IRETURN));
        subject.method("onStack", "(I)D", code -> code.push(0.5).op(ICONST_1, ICONST_2)
                .at("loop").op(SWAP, ICONST_1, IADD).increment(0, -1).local(ILOAD, 0).jump(IFGT, "loop")
                .op(ICONST_2, IMUL, IADD, I2D, DADD, DRETURN));
        subject.method("loopAtEntry", "(II)I", code -> code
                .at("loop").increment(1, 2).increment(0, -1).local(ILOAD, 0).jump(IFGT, "loop").local(ILOAD, 1).op(IRETURN));
        // The only way back is through a handler.
        subject.method("handlerLoop", "(I)I", code -> code.handler("try", "end", "catch", null)
                .op(ICONST_0).local(ISTORE, 1).jump(GOTO, "try").at("catch").op(POP).increment(1, 5)
                .at("try").increment(0, -1).local(ILOAD, 0).jump(IFLE, "end").op(ACONST_NULL, ATHROW)
                .at("end").local(ILOAD, 1).op(IRETURN));
        // An object waits, uninitialized, on the stack and in a local while a loop runs.
        subject.method("lateConstructor", "(I)Ljava/lang/Object;", code -> {
            code.visitTypeInsn(NEW, "java/lang/StringBuilder");
            code.op(DUP).local(ASTORE, 1).at("loop").increment(0, -1).local(ILOAD, 0).jump(IFGT, "loop").push("built")
                    .visitMethodInsn(INVOKESPECIAL, "java/lang/StringBuilder", "<init>", "(Ljava/lang/String;)V", false);
            code.local(ALOAD, 1).op(ARETURN);
        });
        // Both edges of a branch lead to one block, and a dead slot merges a reference with a number.
        subject.method("degenerate", "(I)I", code -> code.push("dead").local(ASTORE, 1).local(ILOAD, 0).jump(IFEQ, "next")
                .at("next").local(ILOAD, 0).jump(IFLT, "merge").op(DCONST_1).local(DSTORE, 1)
                .at("merge").local(ILOAD, 0).call("support/Opaque", "opaque", "(I)I").op(IRETURN));
        return subject;
    }

    static void check(Generated subject, int n) throws Throwable {
        Check.equal((Object) (n / 2 * 1000000L + (n + 1) / 2), subject.call("twoEntries", n));
        Check.equal((Object) (n / 4 * 10 + n % 4 * (n % 4 + 1) / 2), subject.call("duff", n));
        Check.equal((Object) (n / 2 * 3 + (n % 2 == 0 ? 5.5 : 6.5)), subject.call("onStack", n));
        Check.equal((Object) (n % 2), subject.call("deadEntry", n + 200));
        Check.equal((Object) (2 * n + 7), subject.call("loopAtEntry", n, 7));
        Check.equal((Object) (n % 3 * 5), subject.call("handlerLoop", n % 3 + 1));
        Check.equal("built", subject.call("lateConstructor", n).toString());
        Check.equal((Object) (n - 3), subject.call("degenerate", n - 3));
    }

    public static void main(String[] args) throws Throwable {
        check(generate(), 100001); // Entered by on-stack replacement.
        Generated subject = generate();
        for (int i = 0; i < Check.HOT; i++) check(subject, 1 + i % 9);
    }
}
