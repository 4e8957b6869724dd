package programs;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import programs.Runner.Program;

/** The two languages of random programs. Each has a grammar, and a way from its text to classes. */
enum Dialect {
    JAVA {
        @Override
        void compile(Map<Program, String> texts, BiConsumer<Program, String> onError) {
            Map<JavaFileObject, Program> sources = new HashMap<>();
            texts.forEach((program, text) -> sources.put(source(program, text), program));
            // One error keeps javac from writing any class.
            for (boolean isDone = false; !isDone && !sources.isEmpty(); ) {
                DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
                isDone = Javac.COMPILER.getTask(null, Javac.writingTo(sources), problems, Javac.OPTIONS, null, sources.keySet()).call();
                for (Diagnostic<? extends JavaFileObject> problem : problems.getDiagnostics()) {
                    Program program = problem.getKind() == Diagnostic.Kind.ERROR ? sources.remove(problem.getSource()) : null;
                    if (program != null) onError.accept(program, problem.toString());
                }
            }
        }
    },
    BYTECODE {
        @Override
        void compile(Map<Program, String> texts, BiConsumer<Program, String> onError) {
            texts.forEach((program, text) -> {
                try {
                    program.classes().put(program.main(), Assembler.assemble(program.main(), text));
                } catch (RuntimeException e) {
                    onError.accept(program, e.toString());
                }
            });
        }
    };

    final String grammarText = readGrammar();
    private final Grammar grammar = new Grammar(grammarText);

    /** Fills in the classes of each program. */
    abstract void compile(Map<Program, String> texts, BiConsumer<Program, String> onError);

    static Dialect of(long seed) {
        return seed % 4 == 3 ? BYTECODE : JAVA;
    }

    static Phrase generate(long seed) {
        return Expansion.of(of(seed).grammar, seed);
    }

    /** Each text gets a package of its own, so that javac can take them all at once. */
    static List<Program> compileAll(List<Long> seeds, List<String> texts, BiConsumer<Program, String> onError) {
        List<Program> programs = new ArrayList<>();
        for (long seed : seeds) programs.add(new Program(seed, Runner.PACKAGE_PREFIX + programs.size() + ".Program", new TreeMap<>()));
        for (Dialect dialect : values()) {
            Map<Program, String> own = new IdentityHashMap<>();
            for (int i = 0; i < seeds.size(); i++) if (of(seeds.get(i)) == dialect) own.put(programs.get(i), texts.get(i));
            dialect.compile(own, onError);
        }
        return programs;
    }

    String extension() {
        return name().toLowerCase(Locale.ROOT);
    }

    private String readGrammar() {
        try {
            return Files.readString(Path.of(System.getProperty("grammars"), extension() + ".grammar"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JavaFileObject source(Program program, String text) {
        String folder = program.main().substring(0, program.main().indexOf('.'));
        return new SimpleJavaFileObject(URI.create("string:///" + folder + "/Program.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoresErrors) {
                return "package " + folder + "; " + text;
            }
        };
    }

    private static final class Javac {
        static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
        static final JavaFileManager FILES = COMPILER.getStandardFileManager(null, null, null);

        // Linking a concatenation takes longer than a whole program runs.
        static final List<String> OPTIONS = List.of("-proc:none", "-nowarn", "-Xlint:none", "-Xmaxerrs", "10000", "-XDstringConcat=inline");

        static JavaFileManager writingTo(Map<JavaFileObject, Program> sources) {
            return new ForwardingJavaFileManager<>(FILES) {
                @Override
                public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject source) {
                    return new SimpleJavaFileObject(URI.create("class:///" + name), kind) {
                        @Override
                        public OutputStream openOutputStream() {
                            return new ByteArrayOutputStream() {
                                @Override
                                public void close() {
                                    sources.get(source).classes().put(name, toByteArray());
                                }
                            };
                        }
                    };
                }
            };
        }
    }
}
