package classfile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ByteVector;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import support.Generated.Code;

/** A class named Subject that is written exactly as told, however wrong, and the loader that defines it. */
final class Draft extends ClassLoader implements Opcodes {
    static final String NAME = "Subject";
    static final String OBJECT = "java/lang/Object";

    final ClassWriter writer = new ClassWriter(0);
    /** The classes outside the JDK that this loader was asked for. */
    final List<String> requests = new ArrayList<>();

    private final Map<String, byte[]> companions = new HashMap<>();

    Draft() {
        this(V17);
    }

    Draft(int version) {
        this(version, ACC_PUBLIC | ACC_SUPER, OBJECT);
    }

    Draft(int version, int access, String superclass, String... interfaces) {
        super(null);
        writer.visit(version, access, NAME, null, superclass, interfaces);
    }

    Draft with(Consumer<ClassWriter> change) {
        change.accept(writer);
        return this;
    }

    Draft field(int access, String name, String descriptor) {
        writer.visitField(access, name, descriptor, null, null);
        return this;
    }

    /** A null body gives no Code attribute. */
    Draft method(int access, String name, String descriptor, int stack, int locals, Consumer<Code> body) {
        MethodVisitor method = writer.visitMethod(access, name, descriptor, null, null);
        if (body != null) {
            body.accept(new Code(method));
            method.visitMaxs(stack, locals);
        }
        return this;
    }

    /** Adds a public static method `run` with four stack slots and four locals. */
    Draft run(String descriptor, Consumer<Code> body) {
        return method(ACC_PUBLIC | ACC_STATIC, "run", descriptor, 4, 4, body);
    }

    /** Adds a class attribute made of 16-bit words. */
    Draft attribute(String name, int... words) {
        writer.visitAttribute(new Attribute(name) {
            @Override
            protected ByteVector write(ClassWriter unused, byte[] code, int length, int stack, int locals) {
                ByteVector contents = new ByteVector();
                for (int word : words) contents.putShort(word);
                return contents;
            }
        });
        return this;
    }

    /** Makes an empty class available to Subject. */
    Draft companion(int access, String name, String superclass) {
        ClassWriter companion = new ClassWriter(0);
        companion.visit(V17, access, name, null, superclass, null);
        companions.put(name, companion.toByteArray());
        return this;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        requests.add(name);
        byte[] bytes = companions.get(name);
        if (bytes == null) throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length);
    }

    Class<?> define(byte[] bytes) {
        return defineClass(NAME, bytes, 0, bytes.length);
    }

    Class<?> define() {
        return define(writer.toByteArray());
    }

    Class<?> link() throws ClassNotFoundException {
        define();
        return Class.forName(NAME, true, this);
    }
}
