// stress: deopt gc
package compiler;

import support.Check;
import support.NoInline;

/** Calls are compiled for the receivers that they have had, and stay right when others come. */
public class Dispatch {
    interface Shape { int corners(); }
    static class Circle implements Shape { public int corners() { return 0; } }
    static class Triangle implements Shape { public int corners() { return 3; } }
    static class Square implements Shape { public int corners() { return 4; } }
    static class Tile extends Square {}
    static class Pentagon implements Shape { public int corners() { return 5; } }
    static class Hexagon implements Shape { public int corners() { return 6; } }
    static class Diamond extends Square { public int corners() { return 44; } }

    @NoInline static int one(Shape shape) {
        // done devirtualize: Triangle.corners: behind a guard // done deopt: type guess
        // done devirtualize: Triangle.corners: behind a test
        return shape.corners();
    }

    @NoInline static int five(Shape shape) {
        // done inline: Circle.corners // done inline: Triangle.corners // done inline: Square.corners
        // done inline: Pentagon.corners // done inline: Hexagon.corners
        return shape.corners();
    }

    @NoInline static int kin(Shape shape) {
        return shape.corners(); // done devirtualize: Square.corners: behind a guard, for 100%
    }

    @NoInline static int inherited(Square square) {
        return square.corners(); // done devirtualize: Square.corners: behind a guard, for 100%
    }

    @NoInline static int exact() {
        Shape shape = new Hexagon();
        return shape.corners(); // done devirtualize: the receiver's class is known
    }

    @NoInline static int many(Object object) {
        return object.toString().length(); // missed devirtualize: Object.toString
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Circle(), new Triangle(), new Square(), new Pentagon(), new Hexagon()};
        int[] corners = {0, 3, 4, 5, 6};
        Square[] squares = {new Square(), new Tile()};
        Diamond diamond = new Diamond();
        Object[] objects = {"a", 1, 2L, 'c', (short) 3, (byte) 4, new StringBuilder("b"), new StringBuffer("d"),
            java.math.BigInteger.ONE, java.math.BigDecimal.ONE, new java.io.File("f"), java.nio.CharBuffer.wrap("g")};
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(3, one(shapes[1]));
            Check.equal(corners[i % 5], five(shapes[i % 5]));
            Check.equal(4, kin(squares[i % 2]));
            Check.equal(4, inherited(squares[i % 2]));
            Check.equal(6, exact());
            Check.equal(1, many(objects[i % objects.length]));
        }
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(corners[i % 5], one(shapes[i % 5]));
            Check.equal(44, five(diamond));
            Check.equal(44, kin(diamond));
            Check.equal(44, inherited(diamond));
        }
        Check.thrown(NullPointerException.class, () -> five(null));
    }
}
