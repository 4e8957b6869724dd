package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import support.Check;

/** Classes that cannot be derived from their supertypes, or cannot have their name. */
public class Definition {
    static void refused(Forge forge, String name, Class<? extends Throwable> error, String message) {
        Check.thrown(error, message, () -> forge.loadClass(name));
    }

    public static void main(String[] args) throws Throwable {
        Forge forge = new Forge();
        forge.add(ACC_PUBLIC, "p/Egg", "p/Hen");
        forge.add(ACC_PUBLIC, "p/Hen", "p/Egg");
        refused(forge, "p.Egg", ClassCircularityError.class, "p/Egg");

        forge.add(ACC_PUBLIC, "p/Orphan", "p/Missing");
        refused(forge, "p.Orphan", NoClassDefFoundError.class, "p/Missing");

        Class<? extends Throwable> changed = IncompatibleClassChangeError.class;
        forge.add(ACC_PUBLIC, "p/A", "java/lang/String");
        refused(forge, "p.A", changed, "class p.A cannot inherit from final class java.lang.String");
        forge.add(ACC_PUBLIC, "p/B", "java/lang/Runnable");
        refused(forge, "p.B", changed, "class p.B has interface java.lang.Runnable as super class");
        forge.add(ACC_PUBLIC, "p/C", OBJECT, "java/lang/Number");
        refused(forge, "p.C", changed, "class p.C can not implement java.lang.Number, because it is not an interface"
                + " (java.lang.Number is in module java.base of loader 'bootstrap')");
        forge.add("p/D").method(ACC_PUBLIC, "notify", "()V", code -> {});
        refused(forge, "p.D", changed, "class p.D overrides final method java.lang.Object.notify()V");

        forge.add(INTERFACE, "p/Sealed", OBJECT).writer.visitPermittedSubclass("p/Permitted");
        forge.add(ACC_PUBLIC, "p/Permitted", OBJECT, "p/Sealed");
        forge.add(ACC_PUBLIC, "p/E", OBJECT, "p/Sealed");
        Check.that(forge.loadClass("p.Sealed").isAssignableFrom(forge.loadClass("p.Permitted")));
        refused(forge, "p.E", changed, "class p.E cannot implement sealed interface p.Sealed");

        forge.add(0, "q/Private", OBJECT);
        forge.add(ACC_PUBLIC, "p/F", "q/Private");
        refused(forge, "p.F", IllegalAccessError.class,
                "class p.F cannot access its superclass q.Private (p.F and q.Private are in " + forge.place() + ")");

        byte[] bytes = new Draft(ACC_PUBLIC, "p/G", OBJECT).bytes();
        Check.thrown(NoClassDefFoundError.class, "p/H (wrong name: p/G)", () -> forge.define("p.H", bytes));
        Check.equal("p.G", forge.define(null, bytes).getName());
        Check.contains(Check.thrown(LinkageError.class, () -> forge.define("p.G", bytes)).getMessage(),
                " attempted duplicate class definition for p.G. (p.G is in " + forge.place() + ", parent loader 'app')");
        byte[] intruder = new Draft(ACC_PUBLIC, "java/lang/Intruder", OBJECT).bytes();
        Check.contains(Check.thrown(SecurityException.class, () -> forge.define(null, intruder)).getMessage(),
                " tried to load prohibited package name: java.lang");

        Check.equal("[[Lp.G;", Class.forName("[[Lp.G;", false, forge).getName());
        for (String bad : new String[] {"[V", "[L;", "[", "[Lp.G", "[Lp.Missing;", "int", "[".repeat(256) + "I"})
            Check.thrown(ClassNotFoundException.class, () -> Class.forName(bad, false, forge));
    }
}
