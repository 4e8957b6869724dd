import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws the Mandelbrot set. Run from source, it puts javac, lambdas, streams and threads to work. */
public class Mandelbrot {
    private static final int WIDTH = 78;
    private static final int HEIGHT = 27;
    private static final int MAX_STEPS = 100_000;
    private static final String SHADES = " .:-=+*#%";

    record Complex(double re, double im) {
        Complex squarePlus(Complex c) {
            return new Complex(re * re - im * im + c.re, 2 * re * im + c.im);
        }

        boolean escapes() {
            return re * re + im * im > 4;
        }
    }

    static char shade(Complex c) {
        Complex z = c;
        for (int step = 0; step < MAX_STEPS; step++) {
            if (z.escapes()) return SHADES.charAt(Math.min(step / 3, SHADES.length() - 1));
            z = z.squarePlus(c);
        }
        return '@';
    }

    static String row(int y) {
        StringBuilder row = new StringBuilder();
        for (int x = 0; x < WIDTH; x++) {
            row.append(shade(new Complex(-2.1 + 2.8 * x / WIDTH, -1.2 + 2.4 * y / (HEIGHT - 1))));
        }
        return row.toString().stripTrailing();
    }

    public static void main(String[] args) {
        long start = System.nanoTime();
        String picture = IntStream.range(0, HEIGHT).parallel().mapToObj(Mandelbrot::row).collect(Collectors.joining("\n"));
        long milliseconds = (System.nanoTime() - start) / 1_000_000;
        System.out.println(picture);
        System.out.printf("Drawn in %d ms by %s on Java %s%n", milliseconds, System.getProperty("java.vm.name"),
                System.getProperty("java.version"));
    }
}
