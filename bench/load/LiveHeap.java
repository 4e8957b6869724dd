import java.util.*;

/** Keeps so many megabytes of a cache's entries alive while it replaces them, and notes how long it was stopped. */
public class LiveHeap {
    record Entry(long key, String name, int[] counts, Entry parent) {}

    private static final int ENTRY_BYTES = 160, SHARD_SIZE = 4096;

    public static void main(String[] args) {
        int shardCount = (int) (Long.parseLong(args[0]) * (1 << 20) / ENTRY_BYTES / SHARD_SIZE);
        Entry[][] shards = new Entry[shardCount][SHARD_SIZE];
        SplittableRandom random = new SplittableRandom(1);
        long longest = 0, last = System.nanoTime(), sum = 0, key = 0;
        for (int step = 0; step < 3 * shardCount; step++) {
            Entry[] shard = shards[step < shardCount ? step : random.nextInt(shardCount)];
            for (int i = 0; i < SHARD_SIZE; i++, key++) {
                shard[i] = new Entry(key, "entry " + key, new int[14], i == 0 ? null : shard[i / 2]);
                // Most of what a program makes dies at once.
                sum += List.of(shard[i].name().split(" ")).get(1).length();
            }
            long now = System.nanoTime();
            longest = Math.max(longest, now - last);
            last = now;
        }
        System.gc();
        long full = System.nanoTime() - last;
        for (Entry[] shard : shards) sum += shard[SHARD_SIZE - 1].parent().key();
        System.out.println(sum);
        System.err.printf("longest pause %d ms, full collection %d ms%n", longest / 1_000_000, full / 1_000_000);
    }
}
