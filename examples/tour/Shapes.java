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

    static final class Later {
        static Shape strip() { return new Strip(5); }
    }

    public static void main(String[] args) {
        Shape square = new Square(3);
        Timer.measure("area", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += doubled(square);
            return sum;
        });
        System.out.println(doubled(Later.strip()));
    }
}
