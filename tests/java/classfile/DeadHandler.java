// stock: skip
// modes: int comp
package classfile;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.objectweb.asm.Opcodes;
import support.Check;

/** In an old file, a handler that nothing reaches is not verified. The search for a null's source still meets it. */
public class DeadHandler implements Opcodes {
    public static void main(String[] args) throws Exception {
        Method run = new Draft(V1_5).run("([I)V", c -> {
            c.handler("try", "catch", "catch", null).jump(GOTO, "live");
            c.at("try").op(NOP).at("catch").op(POP, POP2, ICONST_0, ICONST_0, RETURN);
            c.at("live").local(ALOAD, 0).op(ARRAYLENGTH, RETURN);
        }).link().getMethod("run", int[].class);
        Throwable thrown = Check.thrown(InvocationTargetException.class, () -> run.invoke(null, (Object) null)).getCause();
        Check.equal("Cannot read the array length because \"<parameter1>\" is null", thrown.getMessage());
    }
}
