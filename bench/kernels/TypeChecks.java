import java.util.Arrays;
import java.util.List;

/** instanceof, casts, and the checks on stores into arrays of references. */
class TypeChecks {
    interface Timed { int time(); }
    interface Sized { int size(); }
    interface Coded { int code(); }

    abstract static class Event { int value; }
    static class Input extends Event {}
    static class Network extends Event {}
    static class Failure extends Event {}
    static final class Click extends Input implements Timed { public int time() { return value; } }
    static final class Packet extends Network implements Sized { public int size() { return value; } }
    static final class Crash extends Failure implements Coded { public int code() { return value; } }
    static final class Idle extends Event {}

    abstract static class Events extends Kernel {
        final int[] kinds = ints(4);
        final Object[] events = listOf(i -> {
            Event event = switch (kinds[i]) {
                case 0 -> new Click();
                case 1 -> new Packet();
                case 2 -> new Crash();
                default -> new Idle();
            };
            event.value = xs[i];
            return event;
        }).toArray();

        long byHand() {
            long sum = 0;
            for (int i = 0; i < kinds.length; i++) {
                if (kinds[i] == 0) sum += xs[i];
                else if (kinds[i] == 1) sum += 8 * xs[i];
                else if (kinds[i] == 2) sum -= xs[i];
            }
            return sum;
        }
    }

    static final class InstanceofFinal extends Events {
        long idiomatic() {
            long sum = 0;
            for (Object event : events) {
                if (event instanceof Click click) sum += click.value;
                else if (event instanceof Packet packet) sum += 8 * packet.value;
                else if (event instanceof Crash crash) sum -= crash.value;
            }
            return sum;
        }
    }

    static final class InstanceofClass extends Events {
        long idiomatic() {
            long sum = 0;
            for (Object event : events) {
                if (event instanceof Input input) sum += input.value;
                else if (event instanceof Network network) sum += 8 * network.value;
                else if (event instanceof Failure failure) sum -= failure.value;
            }
            return sum;
        }
    }

    static final class InstanceofInterface extends Events {
        long idiomatic() {
            long sum = 0;
            for (Object event : events) {
                if (event instanceof Timed timed) sum += timed.time();
                else if (event instanceof Sized sized) sum += 8 * sized.size();
                else if (event instanceof Coded coded) sum -= coded.code();
            }
            return sum;
        }
    }

    /** Each element that leaves a generic collection is cast. */
    static final class GenericCast extends Events {
        final List<Event> list = listOf(i -> (Event) events[i]);
        final Event[] array = list.toArray(new Event[0]);

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < list.size(); i++)
                sum += list.get(i).value;
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (Event event : array)
                sum += event.value;
            return sum;
        }
    }

    /** Scatters objects into an array of an interface type. By hand, the array holds their indices. */
    static final class ArrayStore extends Kernel {
        final List<CharSequence> texts = listOf(i -> ys[i] % 2 == 0 ? "x".repeat(i % 9) : new StringBuilder("x".repeat(i % 9)));
        final Comparable<?>[] keys = texts.toArray(new Comparable<?>[0]), slots = new Comparable<?>[SIZE];
        final int[] indices = new int[SIZE];

        long idiomatic() {
            for (int i = 0; i < keys.length; i++)
                slots[xs[i]] = keys[i];
            return ((CharSequence) slots[xs[0]]).length();
        }

        long byHand() {
            for (int i = 0; i < keys.length; i++)
                indices[xs[i]] = i;
            return texts.get(indices[xs[0]]).length();
        }
    }

    /** Short copies, as collections make them: a slice, a longer copy of that, and a copy back into a typed array. */
    static final class ArrayCopy extends Kernel {
        final String[] words = listOf(i -> "x".repeat(ys[i] % 9)).toArray(new String[0]), window = new String[8];

        long idiomatic() {
            long sum = 0;
            for (int from : xs) {
                Object[] slice = Arrays.copyOfRange(words, from, from + 2 + from % 4, Object[].class);
                Object[] grown = Arrays.copyOf(slice, slice.length + 1);
                grown[slice.length] = words[0];
                System.arraycopy(grown, 0, window, 0, grown.length);
                sum += window[2].length();
            }
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int from : xs) {
                int length = 2 + from % 4;
                for (int i = 0; i < length; i++)
                    window[i] = words[from + i];
                window[length] = words[0];
                sum += window[2].length();
            }
            return sum;
        }
    }
}
