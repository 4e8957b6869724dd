package bytecode;

import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;

/** wide loads, stores and increments, ldc_w, and branches that need goto_w. */
public class WideForms implements Opcodes {
    public static void main(String[] args) throws Throwable {
        Generated subject = new Generated();
        subject.method("locals", "(I)D", code -> code
                .local(ILOAD, 0).local(ISTORE, 256).increment(256, -30000).increment(0, 32767).increment(0, -128)
                .local(ILOAD, 0).op(I2L).local(LSTORE, 300).push(0.5f).local(FSTORE, 302).push(0.25).local(DSTORE, 999)
                .push("four").local(ASTORE, 257).local(ALOAD, 257).call("java/util/Objects", "hashCode", "(Ljava/lang/Object;)I")
                .local(ILOAD, 256).op(IADD, I2L).local(LLOAD, 300).op(LADD, L2D)
                .local(FLOAD, 302).op(F2D, DADD).local(DLOAD, 999).op(DADD, DRETURN));
        subject.method("constants", "()I", code -> {
            code.op(ICONST_0);
            for (int i = 1; i <= 300; i++) code.push(100000 + i).op(IADD);
            code.op(IRETURN);
        });
        subject.method("far", "(I)I", code -> {
            code.op(ICONST_0).local(ISTORE, 1).at("loop").increment(1, 3).local(ILOAD, 0).jump(IFGE, "end");
            for (int i = 0; i < 11000; i++) code.increment(1, 1);
            code.at("end").increment(0, -1).local(ILOAD, 0).jump(IFGT, "loop").local(ILOAD, 1).op(IRETURN);
        });
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal((Object) (3151733.75 + 2 * i), subject.call("locals", i));
            Check.equal((Object) 30045150, subject.call("constants"));
            Check.equal((Object) 15, subject.call("far", 5));
        }
        Check.equal((Object) 11003, subject.call("far", -1));
    }
}
