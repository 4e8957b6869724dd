/** Step 2: what a final class saves in a call, a type test and an array store. */
public class Finality {
    static final class Closed {
        int weight() { return 1; }
    }

    static class Open {
        int weight() { return 1; }
    }

    @NoInline static int closed(Object item, Closed[] shelf) {
        if (!(item instanceof Closed found)) return 0;
        shelf[0] = found;
        return found.weight();
    }

    @NoInline static int open(Object item, Open[] shelf) {
        if (!(item instanceof Open found)) return 0;
        shelf[0] = found;
        return found.weight();
    }

    public static void main(String[] args) {
        Object[] items = {new Closed(), new Open()};
        Closed[] closedShelf = new Closed[1];
        Open[] openShelf = new Open[1];
        Timer.measure("final", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += closed(items[0], closedShelf);
            return sum;
        });
        Timer.measure("open", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += open(items[1], openShelf);
            return sum;
        });
    }
}
