// stress: gc deopt
package bytecode;

import static support.Opaque.opaque;

import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;

/** jsr and ret, in each class file version that allows them. */
public class Subroutines implements Opcodes {
    public static void allocate() {
        opaque(new int[50]);
    }

    static Generated generate(int version) {
        Generated subject = new Generated(version);
        // try { return 100 / x; } catch (any) { return -1 - runs; } finally { runs++; }, adding 1000 a run.
        subject.method("cleanup", "(I)I", code -> code.handler("try", "tried", "catch", null)
                .op(ICONST_0).local(ISTORE, 1)
                .at("try").push(100).local(ILOAD, 0).op(IDIV).local(ISTORE, 2).at("tried")
                .jump(JSR, "finally").local(ILOAD, 2).local(ILOAD, 1).op(IADD, IRETURN)
                .at("catch").local(ASTORE, 2).jump(JSR, "finally").jump(JSR, "finally")
                .local(ALOAD, 2).call("java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I").op(POP)
                .local(ILOAD, 1).op(INEG, IRETURN)
                // Local 2 holds an int for one caller and a reference for the other, across a safepoint.
                .at("finally").local(ASTORE, 3).call("bytecode/Subroutines", "allocate", "()V").increment(1, 1000).local(RET, 3));
        subject.method("nested", "(I)I", code -> code
                .jump(JSR, "outer").jump(JSR, "outer").local(ILOAD, 0).op(IRETURN)
                .at("outer").local(ASTORE, 1).jump(JSR, "inner").increment(0, 1).jump(JSR, "inner").local(RET, 1)
                .at("inner").local(ASTORE, 300).local(ILOAD, 0).op(ICONST_2, IMUL).local(ISTORE, 0).local(RET, 300));
        // The loop lies inside the subroutine, which is left by ret or by a plain jump.
        subject.method("looping", "(I)I", code -> code
                .op(ICONST_0).local(ISTORE, 1).jump(JSR, "sum").jump(JSR, "sum").local(ILOAD, 1).op(IRETURN)
                .at("sum").local(ASTORE, 2).local(ILOAD, 0).op(DUP).local(ISTORE, 3).jump(IFLT, "escape")
                .at("loop").increment(1, 3).increment(3, -1).local(ILOAD, 3).jump(IFGT, "loop").local(RET, 2)
                .at("escape").op(ICONST_M1, IRETURN));
        // The inner subroutine may return for the outer one too. A loop with two entries hides which address is which.
        subject.method("skipping", "(I)I", code -> code
                .op(ICONST_0).local(ISTORE, 1).jump(JSR, "outer").jump(GOTO, "end")
                .at("outer").local(ASTORE, 2).jump(JSR, "inner").increment(1, 100).jump(GOTO, "end")
                .at("inner").local(ASTORE, 3).local(ILOAD, 0).op(ICONST_1, IAND).jump(IFEQ, "own").local(RET, 2).at("own").local(RET, 3)
                .at("end").local(ILOAD, 0).jump(IFEQ, "second")
                .at("first").increment(1, 1).at("second").increment(0, -1).local(ILOAD, 0).jump(IFGE, "first").local(ILOAD, 1).op(IRETURN));
        return subject;
    }

    public static void main(String[] args) throws Throwable {
        for (int version : new int[] {V1_1, V1_2, V1_3, V1_4, V1_5, V1_6}) {
            Generated subject = generate(version);
            Check.equal((Object) 300000, subject.call("looping", 50000));
            for (int i = 0; i < (version == V1_4 ? Check.HOT : 2); i++) {
                Check.equal((Object) 1025, subject.call("cleanup", 4));
                Check.equal((Object) (-2000), subject.call("cleanup", 0));
                Check.equal((Object) (16 * i + 10), subject.call("nested", i));
                Check.equal((Object) (i % 2 == 0 ? 103 : 4), subject.call("skipping", 2 + i % 2));
                Check.equal((Object) 12, subject.call("looping", 2));
                Check.equal((Object) (-1), subject.call("looping", -2));
            }
        }
    }
}
