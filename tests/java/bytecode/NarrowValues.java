// stress: deopt
package bytecode;

import java.util.List;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;

/** Fields, arrays and returns narrow an int to their declared type, even where javac would have cast it first. */
public class NarrowValues implements Opcodes {
    record Narrow(String type, int arrayCode, int load, int store, int expected) {}

    static final int BITS = 0x1234fffe;

    public static void main(String[] args) throws Throwable {
        for (Narrow narrow : List.of(new Narrow("Z", T_BOOLEAN, BALOAD, BASTORE, 0), new Narrow("B", T_BYTE, BALOAD, BASTORE, -2),
                new Narrow("C", T_CHAR, CALOAD, CASTORE, 0xfffe), new Narrow("S", T_SHORT, SALOAD, SASTORE, -2))) {
            Generated subject = new Generated();
            subject.writer.visitField(ACC_STATIC, "field", narrow.type, null, null);
            subject.method("viaField", "(I)I", code -> code.local(ILOAD, 0).field(PUTSTATIC, Generated.NAME, "field", narrow.type)
                    .field(GETSTATIC, Generated.NAME, "field", narrow.type).op(IRETURN));
            subject.method("viaArray", "(I)I", code -> {
                code.op(ICONST_1).visitIntInsn(NEWARRAY, narrow.arrayCode);
                code.op(DUP, ICONST_0).local(ILOAD, 0).op(narrow.store, ICONST_0, narrow.load, IRETURN);
            });
            subject.method("narrow", "(I)" + narrow.type, code -> code.local(ILOAD, 0).op(IRETURN));
            subject.method("viaReturn", "(I)I", code -> code.local(ILOAD, 0).call(Generated.NAME, "narrow", "(I)" + narrow.type).op(IRETURN));
            for (int i = 0; i < Check.HOT; i++) {
                Check.equal((Object) narrow.expected, subject.call("viaField", BITS));
                Check.equal((Object) narrow.expected, subject.call("viaArray", BITS));
                Check.equal((Object) narrow.expected, subject.call("viaReturn", BITS));
            }
        }
    }
}
