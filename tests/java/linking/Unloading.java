// stress: gc
package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import org.objectweb.asm.Type;
import support.Check;

/** Classes go with their loader, hidden ones on their own, and neither while anything needs them. */
public class Unloading {
    static Object kept;

    static boolean survives(WeakReference<?> reference) {
        System.gc();
        return reference.get() != null;
    }

    static WeakReference<?> keptByInstance(boolean asArray) throws Throwable {
        Forge forge = new Forge();
        forge.add("Thing").run(code -> construct(code, "Thing"));
        kept = asArray ? java.lang.reflect.Array.newInstance(forge.loadClass("Thing"), 0) : forge.run("Thing");
        return new WeakReference<>(forge);
    }

    static WeakReference<?> keptByInitiator() throws Throwable {
        Forge owner = new Forge();
        owner.add("Thing");
        WeakReference<Forge> reference = new WeakReference<>(owner);
        ClassLoader initiator = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return reference.get().loadClass(name);
            }
        };
        Check.same(owner, Class.forName("Thing", false, initiator).getClassLoader());
        kept = initiator;
        return reference;
    }

    static WeakReference<?> keptHidden(MethodHandles.Lookup.ClassOption... options) throws Throwable {
        Draft draft = new Draft(ACC_PUBLIC, "linking/Ghost", OBJECT).run(code -> code.visitLdcInsn(Type.getObjectType("linking/Ghost")));
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(draft.bytes(), true, options).lookupClass();
        Check.contains(hidden.getName(), "linking.Ghost/0x");
        Check.same(hidden, hidden.getMethod("run").invoke(null));
        Check.thrown(ClassNotFoundException.class, () -> Class.forName(hidden.getName()));
        kept = hidden.getConstructor().newInstance();
        return new WeakReference<>(hidden);
    }

    static void checkLifetime(WeakReference<?> reference, boolean outlivesUse) {
        Check.that(survives(reference));
        kept = null;
        Check.equal(outlivesUse, survives(reference));
    }

    public static void main(String[] args) throws Throwable {
        checkLifetime(keptByInstance(false), false);
        checkLifetime(keptByInstance(true), false);
        checkLifetime(keptByInitiator(), false);
        checkLifetime(keptHidden(), false);
        checkLifetime(keptHidden(MethodHandles.Lookup.ClassOption.STRONG), true);
    }
}
