package linking;

import static linking.Forge.*;
import static org.objectweb.asm.Opcodes.*;

import support.Check;

/** Two loaders that each have a class "Shared" cannot pass one to each other (JVMS 5.3.4). */
public class Constraints {
    /** A loader whose parent has classes that mention the parent's own "Shared". */
    static Forge child() throws Throwable {
        Forge parent = new Forge();
        parent.add("Shared");
        parent.add("Service").field(ACC_PUBLIC | ACC_STATIC, "field", "[LShared;", null)
                .method(ACC_PUBLIC | ACC_STATIC, "make", "()LShared;", code -> code.visitInsn(ACONST_NULL))
                .method(ACC_PUBLIC, "take", "(LShared;)V", code -> {});
        parent.add(INTERFACE, "Taker", OBJECT).method(ACC_PUBLIC | ACC_ABSTRACT, "take", "(LShared;)V", null);
        parent.loadClass("Shared");
        Forge child = new Forge(parent);
        child.add("Shared");
        child.add("Call").run(code -> code.visitMethodInsn(INVOKESTATIC, "Service", "make", "()LShared;", false));
        child.add("Read").run(code -> code.visitFieldInsn(GETSTATIC, "Service", "field", "[LShared;"));
        child.add(ACC_PUBLIC, "Subclass", "Service").method(ACC_PUBLIC, "take", "(LShared;)V", code -> {});
        child.add(ACC_PUBLIC, "Implementer", OBJECT, "Taker").method(ACC_PUBLIC, "take", "(LShared;)V", code -> {});
        return child;
    }

    static void violates(String part, Check.Action action) {
        Check.contains(Check.thrown(LinkageError.class, action).getMessage(), part);
    }

    public static void main(String[] args) throws Throwable {
        Forge early = child();
        early.loadClass("Shared");
        violates("when resolving method 'Shared Service.make()'", () -> early.run("Call"));
        violates("when resolving field \"field\"", () -> early.run("Read"));
        violates("when selecting overriding method 'void Subclass.take(Shared)'", () -> Class.forName("Subclass", true, early));
        violates("when selecting method 'void Taker.take(Shared)'", () -> Class.forName("Implementer", true, early));

        Forge late = child();
        Check.same(null, late.run("Call"));
        violates(" wants to load class Shared. A different class with the same name was previously loaded by 'forge'",
                () -> late.loadClass("Shared"));
    }
}
