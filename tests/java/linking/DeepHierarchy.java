// modes: int
// stock: skip
package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import java.util.concurrent.FutureTask;
import support.Check;

/** What recurses over a hierarchy that is deeper than the stack throws StackOverflowError, and works on a larger one. */
public class DeepHierarchy {
    static Object withStack(long size, Class<?> element) throws Exception {
        FutureTask<Object> task = new FutureTask<>(() -> {
            try {
                return element.arrayType().getName();
            } catch (StackOverflowError error) {
                return "overflow";
            }
        });
        new Thread(null, task, "deep", size).start();
        return task.get();
    }

    public static void main(String[] args) throws Exception {
        Forge forge = new Forge();
        Class<?> last = Object.class;
        for (int i = 0; i < 1000; i++) {
            String name = "Level" + i;
            last = forge.define(name, new Draft(ACC_PUBLIC, name, last.getName().replace('.', '/')).bytes());
        }
        Check.equal("overflow", withStack(64 << 10, last));
        Check.equal("[LLevel999;", withStack(8 << 20, last));
    }
}
