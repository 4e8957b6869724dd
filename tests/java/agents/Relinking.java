// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// modes: int batch
package agents;

import java.io.FileOutputStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import support.Check;

/** Even a redefinition with the same bytes links call sites anew, and tries again what could not be resolved. */
public class Relinking {
    static class Target { static int value() { return 0; } }
    static class Needy { static Object make() { return new Part0(); } }
    static class Part0 {}

    static int links;

    public static CallSite bootstrap(MethodHandles.Lookup lookup, String name, MethodType type) {
        return new ConstantCallSite(MethodHandles.constant(int.class, ++links));
    }

    static byte[] withCallSite(byte[] bytes) {
        String type = MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class).descriptorString();
        return Agent.prepend(bytes, "value", code -> {
            code.visitInvokeDynamicInsn("site", "()I", new Handle(Opcodes.H_INVOKESTATIC, "agents/Relinking", "bootstrap", type, false));
            code.visitFieldInsn(Opcodes.PUTSTATIC, "agents/Relinking", "links", "I");
        });
    }

    public static void main(String[] args) throws Exception {
        byte[] dynamic = withCallSite(Agent.bytesOf(Target.class.getName()));
        for (int round = 1; round <= 3; round++) {
            Agent.redefine(Target.class, dynamic);
            for (int i = 0; i < Check.HOT; i++)
                Target.value();
            Check.equal(round, links);
        }

        byte[] needy = Agent.replace(Agent.bytesOf(Needy.class.getName()), "Part0", "Part1");
        Agent.redefine(Needy.class, needy);
        Check.thrown(NoClassDefFoundError.class, Needy::make);
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream("part.jar"))) {
            out.putNextEntry(new JarEntry("agents/Relinking$Part1.class"));
            out.write(Agent.replace(Agent.bytesOf("agents/Relinking$Part0"), "Part0", "Part1"));
        }
        Agent.get().appendToSystemClassLoaderSearch(new JarFile("part.jar"));
        Check.thrown(NoClassDefFoundError.class, Needy::make);
        Agent.redefine(Needy.class, needy);
        Check.equal("agents.Relinking$Part1", Needy.make().getClass().getName());
    }
}
