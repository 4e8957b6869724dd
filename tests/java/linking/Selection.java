package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import support.Check;

/** Which method a call runs, in hierarchies that javac would refuse (JVMS 5.4.5, 5.4.6). */
public class Selection {
    static void packagePrivate() throws Throwable {
        Forge forge = new Forge();
        forge.add("p/A").m(0, "A");
        forge.add(ACC_PUBLIC, "q/Unrelated", "p/A").m(ACC_PUBLIC, "Unrelated");
        forge.add(ACC_PUBLIC, "p/Both", "q/Unrelated").m(ACC_PUBLIC, "Both");
        forge.add(ACC_PUBLIC, "p/Opener", "p/A").m(ACC_PUBLIC, "Opener");
        forge.add(ACC_PUBLIC, "q/Transitive", "p/Opener").m(ACC_PUBLIC, "Transitive");
        forge.add(ACC_PUBLIC, "p/Shadow", "p/A").m(ACC_PRIVATE, "Shadow");
        String[][] expectations = {{"q/Unrelated", "A"}, {"p/Both", "Both"}, {"q/Transitive", "Transitive"}, {"p/Shadow", "A"}};
        for (String[] expected : expectations) {
            forge.add("p/Call" + expected[0].substring(2)).run(callM(expected[0], INVOKEVIRTUAL, "p/A"));
            Check.equal(expected[1], forge.run("p.Call" + expected[0].substring(2)));
        }
        Check.equal("Both", forge.run(callM("p/Both", INVOKEVIRTUAL, "q/Unrelated")));
    }

    /** Before Java 7, a method out of sight hides the one that it overrides. */
    static void oldOverriding() throws Throwable {
        for (int version : new int[] {V1_6, V1_7}) {
            Forge forge = new Forge();
            forge.add("p/A").m(ACC_PUBLIC, "A");
            forge.add(ACC_PUBLIC, "p/B", "p/A").m(0, "B");
            byte[] bytes = new Draft(ACC_PUBLIC, "q/C", "p/B").m(ACC_PUBLIC, "C").bytes();
            bytes[7] = (byte) version;
            forge.define("q.C", bytes);
            Object result = forge.define("Maker", new Draft(ACC_PUBLIC, "Maker", OBJECT)
                    .run(callM("q/C", INVOKEVIRTUAL, "p/A")).bytes()).getMethod("run").invoke(null);
            Check.equal(version == V1_6 ? "B" : "C", result);
        }
    }

    static void defaults() throws Throwable {
        Forge forge = new Forge();
        forge.add(INTERFACE, "I", OBJECT).m(ACC_PUBLIC, "I");
        forge.add(INTERFACE, "J", OBJECT, "I").m(ACC_PUBLIC, "J");
        forge.add(INTERFACE, "K", OBJECT).m(ACC_PUBLIC, "K");
        forge.add(INTERFACE, "Abstract", OBJECT).m(ACC_PUBLIC | ACC_ABSTRACT, null);
        forge.add(ACC_PUBLIC, "Specific", OBJECT, "J", "I", "Abstract");
        Check.equal("J", forge.run(callM("Specific", INVOKEINTERFACE, "I")));
        Check.equal("J", forge.run(callM("Specific", INVOKEINTERFACE, "Abstract")));
        Check.equal("J", forge.run(callM("Specific", INVOKEVIRTUAL, "Specific")));

        forge.add(ACC_PUBLIC, "Torn", OBJECT, "I", "K");
        Check.thrown(IncompatibleClassChangeError.class, "Conflicting default methods: I.m K.m",
                () -> forge.run(callM("Torn", INVOKEVIRTUAL, "Torn")));
        forge.add(ACC_PUBLIC, "Empty", OBJECT, "Abstract");
        Check.thrown(AbstractMethodError.class, "Receiver class Empty does not define or inherit an implementation of the"
                + " resolved method 'abstract java.lang.Object m()' of interface Abstract.",
                () -> forge.run(callM("Empty", INVOKEINTERFACE, "Abstract")));
        forge.add(ACC_PUBLIC, "Shy", OBJECT, "I").m(0, "Shy");
        Check.thrown(IllegalAccessError.class, () -> forge.run(callM("Shy", INVOKEINTERFACE, "I")));
        forge.add(ACC_PUBLIC, "Heir", OBJECT, "I");
        forge.add(ACC_PUBLIC, "ShyHeir", "Heir").m(ACC_PROTECTED, "ShyHeir");
        Check.equal("ShyHeir", forge.run(callM("ShyHeir", INVOKEVIRTUAL, "Heir")));
    }

    static void superCalls() throws Throwable {
        Forge forge = new Forge();
        forge.add("A").m(ACC_PUBLIC, "A");
        forge.add(ACC_PUBLIC, "B", "A").m(ACC_PUBLIC, "B");
        forge.add(ACC_PUBLIC, "C", "B").m(ACC_PUBLIC, "C").run(callM("C", INVOKESPECIAL, "A"));
        Check.equal("B", forge.run("C"));

        forge.add(ACC_PUBLIC, "Static", "A").m(ACC_PUBLIC | ACC_STATIC, "Static");
        forge.add(ACC_PUBLIC, "Past", "Static").run(callM("Past", INVOKESPECIAL, "A"));
        Check.equal("A", forge.run("Past"));

        forge.add(ACC_PUBLIC | ACC_ABSTRACT, "D", OBJECT).m(ACC_PUBLIC | ACC_ABSTRACT, null);
        forge.add(ACC_PUBLIC, "E", "D").m(ACC_PUBLIC, "E").run(callM("E", INVOKESPECIAL, "D"));
        Check.thrown(AbstractMethodError.class, "'java.lang.Object D.m()'", () -> forge.run("E"));
    }

    public static void main(String[] args) throws Throwable {
        packagePrivate();
        oldOverriding();
        defaults();
        superCalls();
    }
}
