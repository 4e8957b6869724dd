import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.*;
import java.util.Arrays;

/** Loops over segments give what the same loops over arrays do, with overlaps, and up to a failing access. */
public class SegmentLoops {
    static void addOne(MemorySegment from, MemorySegment to, int count) {
        for (int i = 0; i < count; i++) to.setAtIndex(JAVA_INT, i, from.getAtIndex(JAVA_INT, i) + 1);
    }

    static void addOneByOffset(MemorySegment from, MemorySegment to, int count) {
        for (long at = 0; at < 4L * count; at += 4) to.set(JAVA_INT, at, from.get(JAVA_INT, at) + 1);
    }

    static void compare(MemorySegment whole, int from, int to, int count, boolean byOffset) {
        int[] expected = whole.toArray(JAVA_INT);
        int possible = Math.min(count, expected.length - Math.max(from, to));
        for (int i = 0; i < possible; i++) expected[to + i] = expected[from + i] + 1;
        boolean hasFailed = false;
        try {
            if (byOffset) addOneByOffset(whole.asSlice(4L * from), whole.asSlice(4L * to), count);
            else addOne(whole.asSlice(4L * from), whole.asSlice(4L * to), count);
        } catch (IndexOutOfBoundsException failure) {
            hasFailed = true;
        }
        if (hasFailed != possible < count || !Arrays.equals(expected, whole.toArray(JAVA_INT)))
            throw new AssertionError(count + " from " + from + " to " + to);
    }

    public static void main(String[] args) {
        for (var whole : new MemorySegment[] {Arena.ofAuto().allocate(4 * 256, 8), MemorySegment.ofArray(new int[256])}) {
            for (int i = 0; i < 6000; i++) compare(whole, 0, 128, 100 + i % 28, i % 2 == 0);
            for (int i = 0; i < 2000; i++) compare(whole, i % 41, i % 37, 200, i % 2 == 0);
            for (int i = 0; i < 20; i++) compare(whole, 0, 128, 120 + i, i % 2 == 0);
            try {
                addOne(whole.asSlice(2), whole, 100);
                throw new AssertionError("a misaligned access passed");
            } catch (IllegalArgumentException expected) {
                compare(whole, 0, 128, 128, false);
            }
        }
    }
}
