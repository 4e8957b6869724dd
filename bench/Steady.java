import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * Usage: Steady CLASS METHOD [ARGUMENT...]
 *
 * Calls a program's entry point once for each byte on standard input, and answers with the seconds that the call took. Between
 * calls, whoever drives it can check and remove the program's output. The program's System.out is appended to the file `stdout`;
 * it is one stream throughout, because programs keep it in static fields.
 */
public class Steady {
    public static void main(String[] args) throws Exception {
        PrintStream answers = System.out;
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream("stdout", true))));
        Method entry = Class.forName(args[0]).getMethod(args[1], String[].class);
        while (System.in.read() >= 0) {
            long start = System.nanoTime();
            Object status = entry.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
            System.out.flush();
            long nanos = System.nanoTime() - start;
            if (status instanceof Integer code && code != 0)
                System.exit(code);
            answers.println(nanos / 1e9);
        }
        System.exit(0); // The program may have left threads running.
    }
}
