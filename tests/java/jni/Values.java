// stress: gc
package jni;

import support.Check;

/** Every type crosses JNI intact: as an argument, a result, a field and an element. */
public class Values {
    static int calls;

    boolean ownBoolean;
    static boolean sharedBoolean;
    boolean echo(boolean value) { calls++; return value; }
    static boolean same(boolean value) { calls++; return value; }
    static native boolean relayBoolean(Values self, boolean value);
    static native boolean storeBoolean(Values self, boolean value);
    static native boolean[] swapBoolean(boolean[] array);

    byte ownByte;
    static byte sharedByte;
    byte echo(byte value) { calls++; return value; }
    static byte same(byte value) { calls++; return value; }
    static native byte relayByte(Values self, byte value);
    static native byte storeByte(Values self, byte value);
    static native byte[] swapByte(byte[] array);

    char ownChar;
    static char sharedChar;
    char echo(char value) { calls++; return value; }
    static char same(char value) { calls++; return value; }
    static native char relayChar(Values self, char value);
    static native char storeChar(Values self, char value);
    static native char[] swapChar(char[] array);

    short ownShort;
    static short sharedShort;
    short echo(short value) { calls++; return value; }
    static short same(short value) { calls++; return value; }
    static native short relayShort(Values self, short value);
    static native short storeShort(Values self, short value);
    static native short[] swapShort(short[] array);

    int ownInt;
    static int sharedInt;
    int echo(int value) { calls++; return value; }
    static int same(int value) { calls++; return value; }
    static native int relayInt(Values self, int value);
    static native int storeInt(Values self, int value);
    static native int[] swapInt(int[] array);

    long ownLong;
    static long sharedLong;
    long echo(long value) { calls++; return value; }
    static long same(long value) { calls++; return value; }
    static native long relayLong(Values self, long value);
    static native long storeLong(Values self, long value);
    static native long[] swapLong(long[] array);

    float ownFloat;
    static float sharedFloat;
    float echo(float value) { calls++; return value; }
    static float same(float value) { calls++; return value; }
    static native float relayFloat(Values self, float value);
    static native float storeFloat(Values self, float value);
    static native float[] swapFloat(float[] array);

    double ownDouble;
    static double sharedDouble;
    double echo(double value) { calls++; return value; }
    static double same(double value) { calls++; return value; }
    static native double relayDouble(Values self, double value);
    static native double storeDouble(Values self, double value);
    static native double[] swapDouble(double[] array);

    Object ownObject;
    static Object sharedObject;
    Object echo(Object value) { calls++; return value; }
    static Object same(Object value) { calls++; return value; }
    static native Object relayObject(Values self, Object value);
    static native Object storeObject(Values self, Object value);

    static native double weigh(byte a, float b, short c, double d, char e, float f, long g, double h, int i, float j,
            boolean k, double l, int[] m, float n, Object o, double p, byte q, float r, long s, double t);
    static native boolean asBoolean(long bits);
    static native byte asByte(long bits);
    static native char asChar(long bits);
    static native short asShort(long bits);
    static native int asInt(long bits);
    static native void runThreeWays(Runnable action);
    static native void readRegion(int[] array, int start, int count);
    static native void commitThenAbort(int[] array);
    static native void copyCritically(int[] from, int[] to);

    static void count() { calls++; }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jni_values");
        scalars();
        dispatch();
        for (int i = 0; i < Check.HOT; i++) {
            registers();
            if (i % 8 == 0) scalars();
        }
        arrays();
        criticalRegions();
    }

    static void scalars() {
        calls = 0;
        Values self = new Values();
        Check.equal(true, relayBoolean(self, storeBoolean(self, true)));
        Check.that(self.ownBoolean == true && sharedBoolean == true);
        Check.equal((byte) -7, relayByte(self, storeByte(self, (byte) -7)));
        Check.that(self.ownByte == (byte) -7 && sharedByte == (byte) -7);
        Check.equal('\uffee', relayChar(self, storeChar(self, '\uffee')));
        Check.that(self.ownChar == '\uffee' && sharedChar == '\uffee');
        Check.equal((short) -300, relayShort(self, storeShort(self, (short) -300)));
        Check.that(self.ownShort == (short) -300 && sharedShort == (short) -300);
        Check.equal(-70000, relayInt(self, storeInt(self, -70000)));
        Check.that(self.ownInt == -70000 && sharedInt == -70000);
        Check.equal(-1L << 40, relayLong(self, storeLong(self, -1L << 40)));
        Check.that(self.ownLong == -1L << 40 && sharedLong == -1L << 40);
        Check.equal(1.5f, relayFloat(self, storeFloat(self, 1.5f)));
        Check.that(self.ownFloat == 1.5f && sharedFloat == 1.5f);
        Check.equal(-1e300, relayDouble(self, storeDouble(self, -1e300)));
        Check.that(self.ownDouble == -1e300 && sharedDouble == -1e300);
        Check.equal("text", relayObject(self, storeObject(self, "text")));
        Check.that(self.ownObject == "text" && sharedObject == "text");
        Check.same(null, relayObject(self, null));
        Check.equal(90, calls);
    }

    static void dispatch() {
        Values overriding = new Values() {
            @Override int echo(int value) { return value + 1; }
        };
        Check.equal(3, relayInt(overriding, 0)); // Of the nine calls, only the virtual ones reach the override.
        calls = 0;
        runThreeWays(Values::count);
        Check.equal(3, calls);
    }

    static void registers() {
        Check.equal(2596.0, weigh((byte) -1, 2, (short) -3, 4, (char) 5, 6, 7, 8, 9, 10, true, 12, new int[13], 14,
                null, 16, (byte) 17, 18, 19, 20) + 66);
        Check.equal(false, asBoolean(0x100));
        Check.equal(true, asBoolean(2));
        Check.equal(-1, asByte(0x1ff));
        Check.equal(0xffff, asChar(-1));
        Check.equal(-2, asShort(0x1fffe));
        Check.equal(5, asInt(0x700000005L));
    }

    static void arrays() {
        Check.equal(new boolean[] {false, true, false}, swapBoolean(new boolean[] {true, false}));
        Check.equal(new byte[] {(byte) 3, (byte) -7, 0}, swapByte(new byte[] {(byte) -7, (byte) 3}));
        Check.equal(new char[] {'a', '\uffee', 0}, swapChar(new char[] {'\uffee', 'a'}));
        Check.equal(new short[] {(short) 5, (short) -300, 0}, swapShort(new short[] {(short) -300, (short) 5}));
        Check.equal(new int[] {9, -70000, 0}, swapInt(new int[] {-70000, 9}));
        Check.equal(new long[] {11L, -1L << 40, 0}, swapLong(new long[] {-1L << 40, 11L}));
        Check.equal(new float[] {-2.25f, 1.5f, 0}, swapFloat(new float[] {1.5f, -2.25f}));
        Check.equal(new double[] {0.1, -1e300, 0}, swapDouble(new double[] {-1e300, 0.1}));

        int[] pair = {1, 2};
        swapInt(pair);
        commitThenAbort(pair);
        Check.equal(new int[] {3, 2}, pair);

        readRegion(pair, 2, 0);
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Array region 1..3 out of bounds for length 2",
                () -> readRegion(pair, 1, 2));
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Length -1 is negative", () -> readRegion(pair, 0, -1));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> readRegion(pair, Integer.MAX_VALUE, 2));
    }

    /** Arrays stay put in nested critical regions while another thread collects. */
    static void criticalRegions() throws InterruptedException {
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 5; i++) System.gc();
        });
        collector.start();
        for (int round = 1; collector.isAlive(); round++) {
            int[] from = new int[5000], to = new int[5000];
            java.util.Arrays.fill(from, round);
            copyCritically(from, to);
            Check.equal(from, to);
        }
    }
}
