/** Step 5: an interface with one implementation, until a second is loaded. */
public class Shapes {
    interface Shape {
        int area();
    }

    record Square(int side) implements Shape {
        public int area() { return side * side; }
    }

    record Strip(int length) implements Shape {
        public int area() { return length; }
    }

    @NoInline static int doubled(Shape shape) {
        return 2 * shape.area();
    }

    abstract static class Unit {
        abstract int inches();
    }

    static class Foot extends Unit {
        int inches() { return 12; }
    }

    static class Yard extends Unit {
        int inches() { return 36; }
    }

    @NoInline static int convert(int length, Unit unit) {
        return length * unit.inches();
    }

    /** Strip and Yard are loaded only when this class is used. */
    static final class Later {
        static Unit yard() { return new Yard(); }

        static Shape strip() { return new Strip(5); }
    }

    public static void main(String[] args) {
        Shape square = new Square(3);
        Timer.measure("area", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += doubled(square);
            return sum;
        });
        Unit foot = new Foot();
        for (int i = 0; i < 100_000; i++) convert(i, foot);
        System.out.println(convert(doubled(Later.strip()), Later.yard()));
    }
}
