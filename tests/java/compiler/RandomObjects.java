// stress: gc deopt
package compiler;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Random;
import org.objectweb.asm.Opcodes;
import support.Generated;
import support.Generated.Code;
import support.NoInline;

/**
 * Random methods that make, link, lock, compare and publish objects, in branches, loops and handlers, give HotSpot's results.
 * Some of their branches are first taken after they are compiled, so they deoptimize with objects that were never allocated.
 *
 * <p>With the arguments FIRST and COUNT it prints the digests of those seeds instead, to compare two VMs at length.
 */
public class RandomObjects implements Opcodes {
    static final long[] EXPECTED = {
        -3810351157143612237L, 6695266251474968997L, -1207843119575172024L, 1084872085209330380L,
        5107690543978474025L, -7343762132380137621L, -2412525657808056291L, -2957701194781789616L,
        -3386056361928135622L, 7733334468251126035L, -5283149990108093184L, 6071954063498394339L,
        -7125397634051731346L, -4168776711533439341L, 7225863497281948917L, 2104704988285326699L,
        3454181447892387741L, 4851785674204845893L, 984733624399599363L, -6731841496198426859L,
        -5328200183201425964L, -5893818315067718764L, -5983699250746450372L, -6014016139400636458L,
    };

    static final String SELF = "compiler/RandomObjects";
    static final int CALLS = 2400, LATE_CALLS = 60;

    // ---- What the random methods are made of ----

    public static final class Node {
        int count;
        byte small;
        long wide;
        Node next;
        Object item;
    }

    public record Pair(int number, double share, Object item) {}

    public static final class Failure extends RuntimeException {
        Failure() { super(null, null, false, false); }
    }

    static final Pair ORIGIN = new Pair(0, 0.5, null);
    static final Failure FAILURE = new Failure();
    static final VarHandle COUNT = handle("count", int.class), ITEM = handle("item", Object.class);
    static Object published;
    static Node shared;
    public static boolean isLate;

    static VarHandle handle(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(Node.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static Node node(int count) {
        Node node = new Node();
        node.count = count;
        return node;
    }

    public static Node ring(int count) {
        Node node = node(count);
        node.next = node(count + 1);
        node.next.next = node;
        return node;
    }

    public static Node shared() { return shared; }
    public static Node either(int value, Node a, Node b) { return (value & 2) == 0 ? a : b; }
    public static Node nextOrSelf(Node node) { return node.next == null ? node : node.next; }
    public static Pair pair(int number, Object item) { return new Pair(number, number / 4.0, item); }
    public static Pair origin() { return ORIGIN; }
    public static Pair plus(Pair pair, int number) { return new Pair(pair.number + number, pair.share + 1, pair.item); }
    public static Pair pairOrOrigin(int number) { return (number & 4) == 0 ? ORIGIN : pair(number, null); }
    public static Integer box(int value) { return value % 300; }
    public static Integer increment(Integer box) { return box + 1; }
    public static Object longBox(int value) { return (long) (value % 200); }
    public static Object[] array(Object a, Object b) { return new Object[] {a, b, null}; }
    public static Object[] copy(Object[] array) { return array.clone(); }
    public static Object item(Node node) { return node.item; }
    public static Object item(Pair pair) { return pair.item; }
    public static Object second(Object[] array) { return array[1]; }
    public static Object element(Object[] array, int index) { return array[index & 1]; }
    public static Object orNull(int value, Object object) { return (value & 1) == 0 ? null : object; }
    public static Object any(int value) { return (value & 1) == 0 ? node(value) : (value & 2) == 0 ? pair(value, null) : null; }
    public static Object nothing() { return null; }
    public static Object published() { return published; }

    public static int count(Node node) { return node.count + node.small + (int) (node.wide >> 7); }
    public static int number(Pair pair) { return pair.number + (int) pair.share; }
    public static int unbox(Integer box) { return box; }
    public static int same(Object a, Object b) { return a == b ? 1 : 0; }
    public static int sameNode(Node a, Node b) { return a == b ? 3 : 5; }
    public static int sameBox(Integer a, Integer b) { return a == b ? 7 : 9; }
    public static int samePair(Pair a, Pair b) { return a == b ? 2 : 4; }
    public static int mix(int a, int b) { return a * 31 + (b ^ a >>> 7); }

    public static int describe(Object object) {
        return object instanceof Node node ? node.count : object instanceof Pair pair ? pair.number
            : object instanceof Number number ? number.intValue() : object == null ? -1 : -2;
    }

    public static int sum(Object[] array) {
        int sum = 0;
        for (Object element : array) sum = sum * 3 + describe(element);
        return sum;
    }

    public static int walk(Node node) {
        int sum = 0;
        for (int steps = 0; node != null && steps < 4; steps++, node = node.next) sum += node.count;
        return sum;
    }

    @NoInline
    public static int inspect(Object object) {
        int locked = object != null && Thread.holdsLock(object) ? 100 : 0;
        if (object instanceof StringBuilder text) return read(text) + capacity(text);
        return locked + describe(object) + (object instanceof Node node ? 3 * count(node) + walk(node) + describe(node.item) : 0);
    }

    public static void add(Node node, int value) { node.count += value; }
    public static void widen(Node node, int value) { node.wide += (long) value << 5; node.small = (byte) value; }
    public static void link(Node node, Node next) { node.next = next; }
    public static void put(Node node, Object item) { node.item = item; }
    public static void put(Object[] array, Object item) { array[1] = item; }
    public static void shift(Object[] from, Object[] to) { System.arraycopy(from, 0, to, 1, 2); }
    public static void publish(Object object) { published = object; }
    public static void publishRarely(int value, Object object) { if ((value & 15) == 0) published = object; }
    public static void failRarely(int value) { if ((value & 7) == 0) throw FAILURE; }

    public static StringBuilder text(int value) { return new StringBuilder().append((char) (value & 255)); }
    public static StringBuilder append(StringBuilder text, int value) { return text.append(value); }
    public static void quote(StringBuilder text, int value) { text.append((value & 8) == 0 ? "" : "a quoted text"); }
    public static int read(StringBuilder text) { return text.toString().hashCode(); }
    public static int capacity(StringBuilder text) { return text.capacity() * 100 + text.length(); }

    public static int addAtomically(Node node, int value) { return (int) COUNT.getAndAdd(node, value); }
    public static int swapItem(Node node, Object expected, Object item) { return ITEM.compareAndSet(node, expected, item) ? 1 : 0; }

    public static int total(Pair pair, int trips) {
        for (int i = trips & 3; i > 0; i--) pair = plus(pair, i);
        return number(pair);
    }

    public static Object lastOdd(int value) {
        Node last = null;
        for (int i = 0; i < (value & 3); i++) if ((value >> i & 4) != 0) last = node(value + i);
        return last;
    }

    public static void addLocked(Node node, int value) {
        synchronized (node) {
            node.count ^= value;
            failRarely(value >> 1 | value >> 4);
        }
    }

    // ---- The generator ----

    /** A letter stands for a type: int, Node, Pair, Box, Array, StringBuilder, Object, or void. Each row is a result, a name and parameters. */
    static final String[] OPERATIONS = {
        "N node I", "N node I", "N ring I", "N shared", "N either INN", "N nextOrSelf N",
        "P pair IO", "P origin", "P plus PI", "P plus PI", "P pairOrOrigin I", "B box I", "B increment B", "A array OO",
        "O longBox I", "O item N", "O item P", "O second A", "O element AI", "O orNull IO", "O nothing", "O published",
        "I count N", "I number P", "I unbox B", "I same OO", "I sameNode NN", "I sameBox BB", "I samePair PP", "I mix II",
        "I describe O", "I sum A", "I walk N", "I inspect O", "I addAtomically NI", "I swapItem NOO", "I total PI",
        "A copy A", "O lastOdd I", "V shift AA", "S text I", "S append SI", "S append SI", "V quote SI", "I read S",
        "I capacity S", "O any I", "O any I",
        "V add NI", "V add NI", "V widen NI", "V link NN", "V put NO", "V put AO", "V publish O", "V publishRarely IO",
        "V failRarely I", "V addLocked NI",
    };
    static final String LOCALS = "IINNNPPBBASO";

    static String descriptor(char type) {
        return switch (type) {
            case 'N' -> "L" + SELF + "$Node;";
            case 'P' -> "L" + SELF + "$Pair;";
            case 'B' -> "Ljava/lang/Integer;";
            case 'A' -> "[Ljava/lang/Object;";
            case 'S' -> "Ljava/lang/StringBuilder;";
            case 'O' -> "Ljava/lang/Object;";
            default -> String.valueOf(type);
        };
    }

    static final class Writer {
        final Random random;
        final Code code;
        int labels, readyLocals = 1, nextLocal = LOCALS.length(), handlerDepth;

        Writer(long seed, Code code) {
            this.random = new Random(RandomPrograms.mix(seed, seed) * 31);
            this.code = code;
        }

        String label() { return "L" + labels++; }

        void load(int local) { code.local(LOCALS.charAt(local) == 'I' ? ILOAD : ALOAD, local); }

        void store(int local) {
            if (LOCALS.charAt(local) == 'O') code.visitTypeInsn(CHECKCAST, "java/lang/Object");
            code.local(LOCALS.charAt(local) == 'I' ? ISTORE : ASTORE, local);
        }

        void operation(char result, int depth) {
            String[] row;
            do row = OPERATIONS[random.nextInt(OPERATIONS.length)].split(" ");
            while (row[0].charAt(0) != result || row[1].startsWith("fail") && handlerDepth == 0 && random.nextInt(4) != 0);
            StringBuilder descriptor = new StringBuilder("(");
            for (char parameter : (row.length > 2 ? row[2] : "").toCharArray()) {
                expression(parameter, depth + 1);
                descriptor.append(descriptor(parameter));
            }
            code.call(SELF, row[1], descriptor + ")" + descriptor(result));
        }

        void expression(char type, int depth) {
            if (type == 'O' && random.nextInt(3) != 0) type = "NPBAS".charAt(random.nextInt(5));
            int local = random.nextInt(readyLocals);
            for (int tries = 0; tries < 30 && LOCALS.charAt(local) != type; tries++) local = random.nextInt(readyLocals);
            if (LOCALS.charAt(local) == type && random.nextInt(4) < 1 + depth * 2) load(local);
            else if (type == 'I' && depth > 1) code.push(random.nextInt(400) - 200);
            else if (type == 'O' && depth > 2) code.op(ACONST_NULL);
            else operation(type, depth);
        }

        void digest() {
            code.local(ILOAD, 1).call(SELF, "mix", "(II)I").local(ISTORE, 1);
        }

        void branch(int depth) {
            String otherwise = label(), end = label();
            if (random.nextInt(3) == 0) code.field(GETSTATIC, SELF, "isLate", "Z").jump(IFEQ, otherwise);
            load(random.nextInt(2));
            code.push(1 << random.nextInt(5)).op(IAND).jump(IFEQ, otherwise);
            statements(depth + 1);
            code.jump(GOTO, end).at(otherwise);
            if (random.nextBoolean()) statements(depth + 1);
            code.at(end);
        }

        void loop(int depth) {
            String top = label(), end = label();
            int counter = nextLocal++;
            if (random.nextBoolean()) code.push(random.nextInt(4));
            else code.local(ILOAD, 0).push(3).op(IAND);
            code.local(ISTORE, counter).at(top).local(ILOAD, counter).jump(IFLE, end).increment(counter, -1);
            statements(depth + 1);
            int carried = LOCALS.indexOf('P') + random.nextInt(8);
            if (carried < LOCALS.indexOf('B')) code.local(ALOAD, carried).push(3).call(SELF, "plus", "(" + descriptor('P') + "I)" + descriptor('P'));
            else if (carried < LOCALS.indexOf('A')) code.local(ALOAD, carried).call(SELF, "increment", "(" + descriptor('B') + ")" + descriptor('B'));
            if (carried < LOCALS.indexOf('A')) store(carried);
            if (random.nextInt(3) == 0) {
                code.local(ILOAD, 1).push(6).op(IAND).jump(IFEQ, random.nextBoolean() ? top : end);
                statements(depth + 2);
            }
            code.jump(GOTO, top).at(end);
        }

        void guarded(int depth, boolean locks) {
            String start = label(), end = label(), handler = label(), done = label();
            int lock = nextLocal++;
            if (locks) {
                expression('N', 1);
                code.op(DUP).local(ASTORE, lock).op(MONITORENTER);
            }
            handlerDepth += locks ? 0 : 1;
            code.at(start).op(NOP);
            statements(depth + 1);
            handlerDepth -= locks ? 0 : 1;
            code.at(end).handler(start, end, handler, locks ? null : SELF + "$Failure");
            if (locks) code.local(ALOAD, lock).op(MONITOREXIT);
            code.jump(GOTO, done).at(handler);
            if (locks) code.local(ALOAD, lock).op(MONITOREXIT, ATHROW);
            else code.op(POP).increment(1, 77);
            code.at(done);
        }

        void statements(int depth) {
            for (int left = depth == 0 ? 3 + random.nextInt(8) : 1 + random.nextInt(3); left > 0; left--) {
                int choice = random.nextInt(depth > 2 ? 10 : 17), local = 2 + random.nextInt(LOCALS.length() - 2);
                if (choice < 4) {
                    expression(LOCALS.charAt(local), 0);
                    store(local);
                } else if (choice < 7) {
                    operation('V', 0);
                } else if (choice < 10) {
                    operation('I', 0);
                    digest();
                } else if (choice < 13) {
                    branch(depth);
                } else if (choice < 15) {
                    loop(depth);
                } else {
                    guarded(depth, choice == 15);
                }
            }
        }

        void method() {
            for (; readyLocals < LOCALS.length(); readyLocals++) {
                if (readyLocals == 1) load(0);
                else expression(LOCALS.charAt(readyLocals), 0);
                store(readyLocals);
            }
            statements(0);
            for (int left = 4; left > 0; left--) {
                operation('I', 0);
                digest();
            }
            code.local(ILOAD, 1).op(IRETURN);
        }
    }

    static long run(int seed) throws Throwable {
        Generated subject = new Generated();
        subject.method("random", "(I)I", code -> new Writer(seed, code).method());
        long digest = 0;
        for (int input = 0; input < CALLS + LATE_CALLS; input++) {
            isLate = input >= CALLS;
            published = null;
            shared = node(input);
            try {
                digest = RandomPrograms.mix(digest, (Integer) subject.call("random", input * 37 - 1000));
            } catch (Failure expected) {
                digest++;
            }
            digest = RandomPrograms.mix(digest, inspect(published) * 31L + inspect(shared));
        }
        return digest;
    }

    public static void main(String[] args) throws Throwable {
        RandomPrograms.checkOrPrint(args, EXPECTED, RandomObjects::run);
    }
}
