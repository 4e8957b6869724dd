import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

/** Has so many threads alive at once. Each allocates and waits for all the others, ten times over. */
public class ManyThreads {
    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        Phaser rounds = new Phaser(threads.length);
        LongAdder sum = new LongAdder();
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int round = 0; round < 10; round++) {
                    List<String> words = new ArrayList<>();
                    for (int n = 0; n < 200; n++) words.add("word " + n);
                    rounds.arriveAndAwaitAdvance();
                    sum.add(words.hashCode());
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(sum);
    }
}
