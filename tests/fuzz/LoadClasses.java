import java.io.File;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Loads, without initializing them, all classes of the modules that it is given, or else of the jars on the class path. */
public class LoadClasses {
    public static void main(String[] modules) throws Exception {
        for (String module : modules) loadAll(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules", module));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!entry.endsWith(".jar")) continue;
            try (FileSystem jar = FileSystems.newFileSystem(Path.of(entry))) {
                loadAll(jar.getPath("/"));
            }
        }
    }

    private static void loadAll(Path root) throws Exception {
        int loaded = 0, skipped = 0;
        try (Stream<Path> files = Files.walk(root)) {
            for (String file : files.map(path -> root.relativize(path).toString()).filter(name -> name.endsWith(".class")).toList()) {
                try {
                    Class.forName(file.substring(0, file.lastIndexOf('.')).replace('/', '.'), false, LoadClasses.class.getClassLoader());
                    loaded++;
                } catch (ClassNotFoundException | LinkageError e) {
                    skipped++; // It needs an optional library, or is module-info.
                }
            }
        }
        System.out.println(loaded + " classes loaded, " + skipped + " skipped");
    }
}
