import java.nio.file.*;
import java.util.*;
import javax.tools.ToolProvider;

/** Runs a hot method of about so many bytes of code: a lexer's kind of switch, and then straight-line arithmetic. */
public class HugeMethod {
    private static final int BYTES_PER_CASE = 56;

    static String source(String name, int cases) {
        Random random = new Random(1);
        StringBuilder text = new StringBuilder("public class " + name + " implements java.util.function.IntUnaryOperator {\n");
        text.append("int[] t = new int[64]; public int applyAsInt(int x) { int[] t = this.t; int y = 1;\n");
        text.append("for (int i = 0; i < 200; i++) switch ((x >>> 8) % " + cases + ") {\n");
        for (int i = 0; i < cases; i++)
            text.append("case %d: x = x * %d + t[y & 63]; if (x < y) t[%d] = x; break;\n".formatted(i, random.nextInt(9000) * 2 + 1001, i % 64));
        text.append("}\n");
        for (int i = 0; i < cases; i++) text.append("y = y * %d + (x ^ t[%d]); x += y >>> 3;\n".formatted(random.nextInt(9000), i % 64));
        return text.append("return x ^ y; } }").toString();
    }

    /** `make SIZE` writes the class, and `SIZE` runs it. */
    public static void main(String[] args) throws Exception {
        String name = "Huge" + args[args.length - 1];
        if (args[0].equals("make")) {
            Path file = Files.writeString(Path.of(name + ".java"), source(name, Integer.parseInt(args[1]) / BYTES_PER_CASE));
            System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, file.toString()));
        }
        var method = (java.util.function.IntUnaryOperator) Class.forName(name).getConstructor().newInstance();
        int x = 1;
        for (int i = 0; i < 100_000; i++) x = method.applyAsInt(x + i);
        System.out.println(x);
    }
}
