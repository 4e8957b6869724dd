package programs;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs on the VM under test: {@code Runner BATCH [FIRST [COUNT]]} prints a digest for each program of the file.
 * Each has a class loader of its own, which defines a class only when it is needed. -Dtrace=true shows every round.
 */
public final class Runner extends ClassLoader {
    static final String PACKAGE_PREFIX = "random", INVALID = "invalid";

    /** The seed is that of its inputs. It has no classes if it did not compile. */
    record Program(long seed, String main, Map<String, byte[]> classes) {}

    private final Program program;

    private Runner(Program program) {
        super(Runner.class.getClassLoader());
        this.program = program;
    }

    public static void main(String[] args) throws IOException {
        int first = args.length > 1 ? Integer.parseInt(args[1]) : 0;
        int count = args.length > 2 ? Integer.parseInt(args[2]) : Integer.MAX_VALUE;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(Path.of(args[0]))))) {
            for (int i = 0, total = in.readInt(); i < total && i - first < count; i++) {
                Program program = read(in);
                if (i >= first) System.out.println(new Runner(program).run());
            }
        }
    }

    static void write(Path file, List<Program> programs) throws IOException {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            out.writeInt(programs.size());
            for (Program program : programs) {
                out.writeLong(program.seed);
                out.writeUTF(program.main);
                out.writeInt(program.classes.size());
                for (Map.Entry<String, byte[]> entry : program.classes.entrySet()) {
                    out.writeUTF(entry.getKey());
                    out.writeInt(entry.getValue().length);
                    out.write(entry.getValue());
                }
            }
        }
    }

    private static Program read(DataInputStream in) throws IOException {
        Program program = new Program(in.readLong(), in.readUTF(), new HashMap<>());
        for (int count = in.readInt(); count > 0; count--) program.classes.put(in.readUTF(), in.readNBytes(in.readInt()));
        return program;
    }

    private String run() {
        Inputs inputs = new Inputs(program.seed);
        try {
            loadClass(program.main).getMethod("run", Inputs.class).invoke(null, inputs);
            return Long.toHexString(inputs.digest());
        } catch (ReflectiveOperationException | LinkageError e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            return INVALID + ": " + cause.toString().replace('\n', ' ');
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] bytes = program.classes.get(name);
        if (bytes == null) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
    }
}
