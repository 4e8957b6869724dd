package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import support.Check;

/** References that do not match their targets, or may not reach them. */
public class Resolution {
    static final String REF = "Ljava/lang/Object;";

    static void refused(Class<? extends Throwable> error, String message, Consumer<MethodVisitor> body) {
        Forge forge = new Forge();
        forge.add("p/A").m(ACC_PUBLIC, "A")
                .field(ACC_PUBLIC, "instance", REF, null)
                .field(ACC_PRIVATE | ACC_STATIC, "secret", REF, null)
                .field(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "fixed", REF, null);
        forge.add("p/Static").m(ACC_PUBLIC | ACC_STATIC, "Static");
        forge.add("p/Guarded").m(ACC_PROTECTED | ACC_STATIC, "Guarded");
        forge.add(0, "p/Private", OBJECT);
        forge.add(INTERFACE, "p/I", OBJECT).m(ACC_PUBLIC | ACC_ABSTRACT, null);
        Check.thrown(error, message.replace("PLACE", forge.place()), () -> forge.run(body));
    }

    static void members() {
        Class<? extends Throwable> changed = IncompatibleClassChangeError.class, denied = IllegalAccessError.class;
        refused(NoSuchFieldError.class, "absent", code -> code.visitFieldInsn(GETSTATIC, "p/A", "absent", REF));
        refused(NoSuchMethodError.class, "'java.lang.Object java.lang.String.m()'", callM(null, INVOKESTATIC, "java/lang/String"));
        refused(changed, "Expected static field p.A.instance", code -> code.visitFieldInsn(GETSTATIC, "p/A", "instance", REF));
        refused(changed, "Expected static method 'java.lang.Object p.A.m()'", callM(null, INVOKESTATIC, "p/A"));
        refused(changed, "Expecting non-static method 'java.lang.Object p.Static.m()'", callM("p/Static", INVOKEVIRTUAL, "p/Static"));
        refused(changed, "Found interface p.I, but class was expected", callM("p/A", INVOKEVIRTUAL, "p/I"));
        refused(changed, "Found class p.A, but interface was expected", callM("p/A", INVOKEINTERFACE, "p/A"));
        refused(changed, "Method 'java.lang.Object p.I.m()' must be InterfaceMethodref constant", callM(null, INVOKESTATIC, "p/I"));
        refused(changed, "Class p.A does not implement the requested interface p.I", callM("p/A", INVOKEINTERFACE, "p/I"));

        refused(denied, "class Caller1 tried to access private field p.A.secret (Caller1 and p.A are in PLACE)",
                code -> code.visitFieldInsn(GETSTATIC, "p/A", "secret", REF));
        refused(denied, "class Caller1 tried to access protected method 'java.lang.Object p.Guarded.m()'"
                + " (Caller1 and p.Guarded are in PLACE)", callM(null, INVOKESTATIC, "p/Guarded"));
        refused(denied, "failed to access class p.Private from class Caller1 (p.Private and Caller1 are in PLACE)",
                code -> code.visitLdcInsn(Type.getType("[Lp/Private;")));
        refused(denied, "Update to static final field p.A.fixed attempted from a different class (Caller1) than the"
                + " field's declaring class", code -> {
            code.visitInsn(ACONST_NULL);
            code.visitInsn(DUP);
            code.visitFieldInsn(PUTSTATIC, "p/A", "fixed", REF);
        });
    }

    static void modules() {
        Forge forge = new Forge();
        String unnamed = forge.getUnnamedModule().toString().replace("@", "@0x");
        Check.thrown(IllegalAccessError.class, "class Caller1 (in " + unnamed + ") cannot access class sun.nio.ch.Net"
                + " (in module java.base) because module java.base does not export sun.nio.ch to " + unnamed,
                () -> forge.run(code -> code.visitLdcInsn(Type.getObjectType("sun/nio/ch/Net"))));
    }

    static void rememberedError() throws Throwable {
        Forge forge = new Forge();
        forge.add("User").run(code -> code.visitLdcInsn(Type.getObjectType("p/Late")));
        Check.thrown(NoClassDefFoundError.class, "p/Late", () -> forge.run("User"));
        forge.add("p/Late");
        Throwable again = Check.thrown(NoClassDefFoundError.class, "p/Late", () -> forge.run("User"));
        Check.equal("java.lang.ClassNotFoundException: p.Late", again.getCause().toString());
        Check.same(forge.loadClass("p.Late"), forge.run(code -> code.visitLdcInsn(Type.getObjectType("p/Late"))));
    }

    static void handleConstants() {
        var absent = new org.objectweb.asm.Handle(H_INVOKESTATIC, OBJECT, "absent", "(LAbsent;)V", false);
        Check.thrown(NoSuchMethodError.class, () -> new Forge().run(code -> code.visitLdcInsn(absent)));
    }

    /** In a descriptor, a hidden class's name means the class that its loader knows. */
    static void hiddenSelf(int version) throws Throwable {
        var lookup = java.lang.invoke.MethodHandles.lookup();
        Draft harmless = new Draft(version, ACC_PUBLIC, "linking/Veiled", OBJECT).run(callM("linking/Veiled", INVOKEVIRTUAL, "linking/Veiled"));
        Check.equal("m", lookup.defineHiddenClass(harmless.m(0, "m").bytes(), true).lookupClass().getMethod("run").invoke(null));
        Draft posing = new Draft(version, ACC_PUBLIC, "linking/Forge", OBJECT).method(0, "self", "()Llinking/Forge;", code -> code.visitVarInsn(ALOAD, 0));
        Check.thrown(VerifyError.class, () -> lookup.defineHiddenClass(posing.bytes(), true));
        Draft reading = new Draft(version, ACC_PUBLIC, "linking/Forge", OBJECT).field(0, "text", "Ljava/lang/String;", null);
        reading.method(ACC_STATIC, "read", "(Llinking/Forge;)Ljava/lang/Object;", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitFieldInsn(GETFIELD, "linking/Forge", "text", "Ljava/lang/String;");
        });
        Check.thrown(VerifyError.class, () -> lookup.defineHiddenClass(reading.bytes(), true));
    }

    static void nests() throws Throwable {
        Forge forge = new Forge();
        forge.add("Host").m(ACC_PRIVATE | ACC_STATIC, "secret").writer.visitNestMember("Member");
        forge.add("Member").run(callM(null, INVOKESTATIC, "Host")).writer.visitNestHost("Host");
        forge.add("Pretender").run(callM(null, INVOKESTATIC, "Host")).writer.visitNestHost("Host");
        Check.equal("secret", forge.run("Member"));
        Check.thrown(IllegalAccessError.class, () -> forge.run("Pretender"));
        Check.contains(Check.thrown(IllegalAccessError.class, () -> forge.run("Pretender")).getMessage(),
                "current type is not listed as a nest member");
        forge.add("Orphan").run(callM(null, INVOKESTATIC, "Host")).writer.visitNestHost("Absent");
        Check.contains(Check.thrown(IllegalAccessError.class, () -> forge.run("Orphan")).getMessage(),
                "Nest host resolution of Orphan with host Absent failed: java.lang.NoClassDefFoundError: Absent");
        Check.equal("Pretender", forge.loadClass("Pretender").getNestHost().getName());
    }

    public static void main(String[] args) throws Throwable {
        members();
        modules();
        rememberedError();
        handleConstants();
        for (int version : new int[] {V1_5, V1_6, V17}) hiddenSelf(version);
        nests();
    }
}
