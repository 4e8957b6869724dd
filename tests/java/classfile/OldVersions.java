package classfile;

import static classfile.Draft.OBJECT;

import org.objectweb.asm.Opcodes;
import support.Check;

/** Class files without stack maps are verified by inference, and so are those of version 50 whose maps fail. */
public class OldVersions implements Opcodes {
    public static void main(String[] args) throws Exception {
        for (int version : new int[] {V1_1, V1_4, V1_5, V1_6}) {
            Class<?> good = new Draft(version).run("(I)I", c -> {
                c.handler("try", "sub", "catch", "java/lang/ArithmeticException");
                c.at("try").jump(JSR, "sub").push(12).local(ILOAD, 0).op(IDIV, IRETURN);
                c.at("sub").local(ASTORE, 1).increment(0, 1).local(RET, 1);
                c.at("catch").op(ICONST_M1, IRETURN);
            }).link();
            Check.equal((Object) 4, good.getMethod("run", int.class).invoke(null, 2));
            Check.equal((Object) (-1), good.getMethod("run", int.class).invoke(null, -1));

            Draft mistyped = new Draft(version).run("()I", c -> c.op(FCONST_0, IRETURN));
            Check.contains(Check.thrown(VerifyError.class, mistyped::link).getMessage(),
                    version == V1_6 ? "Bad type on operand stack" : "(class: Subject, method: run signature: ()I) Expecting to find integer");
            Check.thrown(NoClassDefFoundError.class, "Missing",
                    new Draft(version).run("(LMissing;)V", c -> c.local(ALOAD, 0).op(ATHROW))::link);

            Draft cloner = new Draft(version).run("(Ljava/lang/String;)V", c -> {
                c.local(ALOAD, 0).visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;", false);
                c.op(RETURN);
            });
            Check.contains(Check.thrown(VerifyError.class, cloner::link).getMessage(), "Bad access to protected data");
        }
    }
}
