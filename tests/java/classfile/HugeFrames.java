// modes: int
// stock: skip
package classfile;

import java.util.Collections;
import org.objectweb.asm.Opcodes;
import support.Check;

/** A small stack map that describes enormous frames is refused before it takes gigabytes. */
public class HugeFrames implements Opcodes {
    static final int LOCALS = 60_000;

    static Draft withFrames(int pairs) {
        return new Draft().method(ACC_PUBLIC | ACC_STATIC, "run", "()V", 0, LOCALS + 1, code -> {
            Unverifiable.frame(code.op(NOP), Collections.nCopies(LOCALS, TOP));
            for (int i = 0; i < pairs; i++) {
                code.op(NOP).visitFrame(F_APPEND, 1, new Object[] {TOP}, 0, null);
                code.op(NOP).visitFrame(F_CHOP, 1, null, 0, null);
            }
            code.op(RETURN);
        });
    }

    public static void main(String[] args) throws Exception {
        withFrames(10).link();
        Unverifiable.rejected("StackMapTable error: its frames have over", withFrames(30_000));
    }
}
