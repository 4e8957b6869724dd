import java.util.Properties;
import org.python.util.PythonInterpreter;

/** Runs a script as an application that embeds Jython does. Jython's own command writes caches to the home folder, and exits. */
public class Script {
    public static void main(String[] args) {
        Properties settings = new Properties();
        settings.setProperty("python.home", "/usr/share/jython");
        settings.setProperty("python.cachedir.skip", "true");
        settings.setProperty("python.import.site", "false");
        PythonInterpreter.initialize(System.getProperties(), settings, args);
        PythonInterpreter python = new PythonInterpreter();
        python.setOut(System.out);
        python.exec("import sys; sys.dont_write_bytecode = True");
        python.execfile(args[0]);
    }
}
