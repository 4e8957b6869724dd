// modes: int
package classfile;

import static classfile.Draft.OBJECT;

import java.util.Arrays;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import support.Check;

/** The format checks of JVMS 4.8, as defineClass reports them. */
public class Malformed implements Opcodes {
    public static void main(String[] args) throws Exception {
        outline();
        versions();
        flags();
        names();
        code();
        attributes();
    }

    static void rejected(String message, Draft draft) {
        Check.contains(Check.thrown(ClassFormatError.class, draft::define).getMessage(), message);
    }

    static void outline() {
        byte[] good = new Draft().field(0, "x", "I").run("()V", c -> c.op(RETURN)).writer.toByteArray();
        for (int length = 0; length < good.length; length++) {
            byte[] cut = Arrays.copyOf(good, length);
            Check.thrown(ClassFormatError.class, "Truncated class file", () -> new Draft().define(cut));
        }
        Check.thrown(ClassFormatError.class, "Extra bytes at the end of class file Subject",
                () -> new Draft().define(Arrays.copyOf(good, good.length + 1)));
        good[0] = 0;
        Check.thrown(ClassFormatError.class, "Incompatible magic value 16693950 in class file Subject",
                () -> new Draft().define(good));

        rejected("Duplicate field name \"x\" with signature \"I\"", new Draft().field(0, "x", "I").field(0, "x", "I"));
        new Draft().field(0, "x", "I").field(0, "x", "J").define();
        rejected("Duplicate method name \"run\"", new Draft().run("()V", c -> c.op(RETURN)).run("()V", c -> c.op(RETURN)));
        rejected("Duplicate interface name", new Draft(V17, 0, OBJECT, "java/lang/Runnable", "java/lang/Runnable"));
        rejected("Invalid superclass index 0", new Draft(V17, 0, null));
        rejected("Bad superclass name", new Draft(V17, 0, "[I"));
        rejected("Interfaces must have java.lang.Object", new Draft(V17, ACC_INTERFACE | ACC_ABSTRACT, "java/lang/Number"));
    }

    static void unsupported(String message, int version) {
        Check.contains(Check.thrown(UnsupportedClassVersionError.class, new Draft(version)::define).getMessage(), message);
    }

    static void versions() {
        int newest = Runtime.version().feature() + 44;
        for (int version = 45; version <= newest; version++) new Draft(version).define();
        new Draft(V11 | 7 << 16).define();
        unsupported("Subject has been compiled by a more recent version of the Java Runtime (class file version 99.0), this version"
                + " of the Java Runtime only recognizes class file versions up to " + newest + ".0", 99);
        unsupported("invalid major version", 44);
        unsupported("invalid non-zero minor version", V12 | 1 << 16);
        unsupported("Preview features are not enabled for Subject", newest | V_PREVIEW);
        unsupported("preview features that are unsupported", V12 | V_PREVIEW);
        rejected("does not support constant tag 16", new Draft(V1_6).with(w -> w.newMethodType("()V")));
        rejected("Unknown constant tag 19", new Draft().with(w -> w.newModule("m")));
        Check.thrown(NoClassDefFoundError.class, "Subject is not a class because access_flag ACC_MODULE is set",
                new Draft(V17, ACC_MODULE, null).with(w -> w.newModule("m"))::define);
    }

    static void flags() throws Exception {
        rejected("Illegal class modifiers in class Subject: 0x410", new Draft(V17, ACC_ABSTRACT | ACC_FINAL, OBJECT));
        rejected("Illegal class modifiers", new Draft(V1_6, ACC_INTERFACE, OBJECT));
        Check.equal(ACC_INTERFACE | ACC_ABSTRACT, new Draft(V1_5, ACC_INTERFACE, OBJECT).define().getModifiers());
        rejected("Illegal field modifiers in class Subject: 0x3", new Draft().field(ACC_PUBLIC | ACC_PRIVATE, "x", "I"));
        rejected("Illegal field modifiers", new Draft().field(ACC_FINAL | ACC_VOLATILE, "x", "I"));
        rejected("Method m in class Subject has illegal modifiers: 0x408",
                new Draft().method(ACC_ABSTRACT | ACC_STATIC, "m", "()V", 0, 0, null));
        rejected("illegal modifiers", new Draft(V1_7, ACC_INTERFACE | ACC_ABSTRACT, OBJECT).run("()V", c -> c.op(RETURN)));
        new Draft(V1_8, ACC_INTERFACE | ACC_ABSTRACT, OBJECT).run("()V", c -> c.op(RETURN)).define();
        rejected("Method <clinit> is not static", new Draft().method(0, "<clinit>", "()V", 0, 1, c -> c.op(RETURN)));
        new Draft(V1_6).method(ACC_NATIVE, "<clinit>", "()V", 0, 0, c -> c.op(RETURN)).link();
    }

    static void names() {
        rejected("Illegal field name \"a.b\" in class Subject", new Draft().field(0, "a.b", "I"));
        rejected("Illegal field name \"a-b\"", new Draft(V1_4).field(0, "a-b", "I"));
        new Draft(V1_5).field(0, "a-b <\u0000\u20ac>", "I").define();
        rejected("Illegal method name \"<m>\"", new Draft().method(ACC_NATIVE, "<m>", "()V", 0, 0, null));
        rejected("Field \"x\" in class Subject has illegal signature \"V\"", new Draft().field(0, "x", "V"));
        rejected("has illegal signature \"(V)V\"", new Draft().run("(V)V", c -> c.op(RETURN)));
        rejected("has illegal signature \"()I\"", new Draft().method(0, "<init>", "()I", 0, 1, c -> c.op(RETURN)));
        rejected("Class name is empty or contains illegal character", new Draft().run("(L;)V", c -> c.op(RETURN)));
        rejected("Illegal class name \"a//b\"", new Draft().with(w -> w.newClass("a//b")));
        String widest = "(" + "I".repeat(255) + ")V";
        new Draft().method(ACC_NATIVE | ACC_STATIC, "m", widest, 0, 0, null).define();
        rejected("Too many arguments in method signature", new Draft().method(ACC_NATIVE, "m", widest, 0, 0, null));
        rejected("Bad constructor name", new Draft().with(w -> w.newHandle(H_NEWINVOKESPECIAL, "A", "m", "()V", false)));
    }

    static void code() {
        rejected("Absent Code attribute", new Draft().run("()V", null));
        rejected("Code attribute in native or abstract", new Draft().method(ACC_NATIVE, "m", "()V", 0, 1, c -> c.op(RETURN)));
        rejected("Arguments can't fit into locals", new Draft().run("(JJI)V", c -> c.op(RETURN)));
        rejected("Illegal exception table range", new Draft().run("()V", c -> c.handler("a", "a", "a", null).at("a").op(RETURN)));
        rejected("Invalid pc in LineNumberTable", new Draft().run("()V", c -> c.op(RETURN).at("end").visitLineNumber(1, c.label("end"))));
        rejected("Duplicated LocalVariableTable attribute entry for 'x'", new Draft().run("()V", c -> {
            c.at("a").op(RETURN).at("b");
            for (int i = 0; i < 2; i++) c.visitLocalVariable("x", "I", null, c.label("a"), c.label("b"), 0);
        }));
    }

    static void attributes() {
        rejected("Inconsistent constant value type", new Draft().with(w -> w.visitField(ACC_STATIC, "x", "I", null, 1L)));
        new Draft().with(w -> w.visitField(0, "x", "I", null, 1L)).define();
        // Entry 1 of the pool is a text, and entry 2 a class.
        rejected("Multiple SourceFile attributes", new Draft().attribute("SourceFile", 1).attribute("SourceFile", 1));
        rejected("SourceFile attribute length", new Draft().attribute("SourceFile", 1, 1));
        rejected("Class is both outer and inner class", new Draft().attribute("InnerClasses", 1, 2, 2, 0, 0));
        rejected("Nest-host class_info_index 1 has bad constant type", new Draft().attribute("NestHost", 1));
        rejected("Conflicting NestHost and NestMembers", new Draft().attribute("NestMembers", 0).attribute("NestHost", 2));
        rejected("Conflicting NestMembers and NestHost", new Draft().attribute("NestHost", 2).attribute("NestMembers", 0));
        rejected("PermittedSubclasses attribute in final class", new Draft(V17, ACC_FINAL, OBJECT).attribute("PermittedSubclasses", 1, 2));
        rejected("in class file Subject", new Draft().attribute("EnclosingMethod", 1, 0));
        rejected("in class file Subject", new Draft().attribute("Record", 1, 2, 2, 0));
        rejected("in class file Subject", new Draft().attribute("BootstrapMethods", 1, 2, 0));
        new Draft().with(w -> w.newInvokeDynamic("m", "()V", new Handle(H_INVOKESTATIC, "A", "m", "()V", false), 1, "s")).define();

        // An attribute means nothing in a file that is older than it.
        Class<?> old = new Draft(V10).attribute("NestHost", 9999).attribute("Unknown", 1).define();
        Check.same(old, old.getNestHost());
    }
}
