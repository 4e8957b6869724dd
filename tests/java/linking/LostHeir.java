// modes: full
package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import support.Check;
import support.NoInline;

/** The compiler does not look at a hidden class that was the only one of its interface, once it is unloaded. */
public class LostHeir {
    public interface Shape {
        Object m();
    }

    static Object newSquare() throws Exception {
        Draft draft = new Draft(ACC_PUBLIC, "linking/Square", OBJECT, "linking/LostHeir$Shape").m(ACC_PUBLIC, "square");
        return MethodHandles.lookup().defineHiddenClass(draft.bytes(), true).lookupClass().getConstructor().newInstance();
    }

    @NoInline
    static Object describe(Object object) {
        return object instanceof Shape shape ? shape.m() : "nothing"; // never typecheck: only loaded implementation
    }

    public static void main(String[] args) throws Exception {
        Check.equal("square", describe(newSquare()));
        System.gc();
        for (int i = 0; i < Check.HOT; i++) Check.equal("nothing", describe(i % 2 == 0 ? "text" : args));
    }
}
