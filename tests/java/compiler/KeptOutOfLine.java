// options: --no-inline=*.byOption,compiler.KeptOutOfLine$Whole
// stock: skip
package compiler;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import support.Check;
import support.NoInline;

/** Annotations of any retention, and an option, keep a method out of line. */
public class KeptOutOfLine {
    @Retention(RetentionPolicy.RUNTIME)
    @interface DontInline {}

    @interface NotNoInline {}

    static class Whole {
        static int any(int x) { return x + 1; }
    }

    @NoInline static int invisible(int x) { return x + 2; }
    @Deprecated @DontInline static int visible(int x) { return x + 3; }
    @NotNoInline static int similar(int x) { return x + 4; }
    static int byOption(int x) { return x + 5; }

    static int all(int x) {
        x = Whole.any(x); // missed inline: --no-inline // never inline
        x = invisible(x); // missed inline: annotation
        x = visible(x); // missed inline: annotation
        // done inline in all: KeptOutOfLine.similar
        x = similar(x);
        return byOption(x); // missed inline: --no-inline
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) Check.equal(i + 15, all(i));
    }
}
