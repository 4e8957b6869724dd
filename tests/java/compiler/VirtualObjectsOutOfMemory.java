// options: -Xmx16m
// stock: skip
package compiler;

import support.Check;
import support.NoInline;

/** A handler of OutOfMemoryError finds the objects that were never allocated, though the heap is full. HotSpot skips such handlers. */
public class VirtualObjectsOutOfMemory {
    record Link(Link next, long payload) {}

    static final class Progress {
        int count;
    }

    static Link chain;

    @NoInline static int fill(int limit) {
        Progress progress = new Progress(); // done escape: never allocated
        try {
            synchronized (progress) {
                for (; progress.count < limit; progress.count++) chain = new Link(chain, limit);
            }
        } catch (OutOfMemoryError e) {
            return Thread.holdsLock(progress) ? 0 : -progress.count;
        }
        return progress.count;
    }

    static int takeChain() {
        int length = 0;
        for (; chain != null; chain = chain.next) length++;
        return length;
    }

    public static void main(String[] args) {
        Thread.holdsLock(args);
        for (int i = 0; i < Check.HOT; i++) Check.equal(fill(3), takeChain());
        for (int round = 0; round < 2; round++) {
            int count = -fill(Integer.MAX_VALUE), length = takeChain();
            Check.equal(length, count);
            Check.that(count > 100_000);
        }
    }
}
