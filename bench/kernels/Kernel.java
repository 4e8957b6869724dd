import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One job, written twice. A call of either form does SIZE operations and returns the same checksum, on every call and every VM.
 * Inputs live in instance fields, so that a compiler cannot fold them.
 */
abstract class Kernel {
    static final int SIZE = 1024;

    final Random random = new Random(1);
    final int[] xs = ints(1000), ys = ints(1000);

    /** The job as an application would have it. */
    abstract long idiomatic() throws Throwable;

    /** The job with the abstraction taken out: roughly what a perfect compiler would make of it. */
    abstract long byHand();

    final int[] ints(int bound) {
        return random.ints(SIZE, 0, bound).toArray();
    }

    /** An ArrayList of SIZE elements. */
    static <T> List<T> listOf(IntFunction<T> element) {
        return IntStream.range(0, SIZE).mapToObj(element).collect(Collectors.toList());
    }
}
