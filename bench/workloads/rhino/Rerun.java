import org.mozilla.javascript.Context;
import org.mozilla.javascript.tools.shell.Global;
import org.mozilla.javascript.tools.shell.Main;

/** The shell's main adds each script to a static list, and runs them all. This runs one, in a fresh scope. */
public class Rerun {
    /** Takes the shell's arguments: -version NUMBER FILE ARGUMENT. */
    public static void main(String[] args) throws Exception {
        Main.shellContextFactory.setLanguageVersion(Integer.parseInt(args[1]));
        try (Context context = Main.shellContextFactory.enterContext()) {
            Global scope = new Global(context);
            scope.put("arguments", scope, context.newArray(scope, new Object[] {args[3]}));
            Main.processFile(context, scope, args[2]);
        }
    }
}
