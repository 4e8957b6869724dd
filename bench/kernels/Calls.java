import java.util.List;
import java.util.function.IntUnaryOperator;

/** Virtual and interface calls. Receivers come in random order, and each kernel has its own call site, and so its own profile. */
class Calls {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Rectangle(int width, int height) implements Shape { public int area() { return width * height; } }
    record Triangle(int base, int height) implements Shape { public int area() { return base * height / 2; } }
    record Circle(int radius) implements Shape { public int area() { return 3 * radius * radius; } }
    record Ellipse(int a, int b) implements Shape { public int area() { return 3 * a * b; } }
    record Frame(int outer, int inner) implements Shape { public int area() { return outer * outer - inner * inner; } }
    record Cross(int arm, int width) implements Shape { public int area() { return (4 * arm + width) * width; } }
    record Strip(int length) implements Shape { public int area() { return length; } }

    abstract static class Shapes extends Kernel {
        final int[] kinds;
        final Shape[] shapes;

        Shapes(int receivers) {
            kinds = ints(receivers);
            shapes = listOf(i -> switch (kinds[i]) {
                case 0 -> new Square(xs[i]);
                case 1 -> new Rectangle(xs[i], ys[i]);
                case 2 -> new Triangle(xs[i], ys[i]);
                case 3 -> new Circle(xs[i]);
                case 4 -> new Ellipse(xs[i], ys[i]);
                case 5 -> new Frame(xs[i], ys[i]);
                case 6 -> new Cross(xs[i], ys[i]);
                default -> new Strip(xs[i]);
            }).toArray(new Shape[0]);
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < kinds.length; i++) {
                int x = xs[i], y = ys[i], kind = kinds[i];
                sum += kind == 0 ? x * x : kind == 1 ? x * y : kind == 2 ? x * y / 2 : kind == 3 ? 3 * x * x
                    : kind == 4 ? 3 * x * y : kind == 5 ? x * x - y * y : kind == 6 ? (4 * x + y) * y : x;
            }
            return sum;
        }
    }

    static final class Interface1 extends Shapes {
        Interface1() { super(1); }

        long idiomatic() {
            long sum = 0;
            for (Shape shape : shapes)
                sum += shape.area();
            return sum;
        }
    }

    static final class Interface2 extends Shapes {
        Interface2() { super(2); }

        long idiomatic() {
            long sum = 0;
            for (Shape shape : shapes)
                sum += shape.area();
            return sum;
        }
    }

    static final class Interface4 extends Shapes {
        Interface4() { super(4); }

        long idiomatic() {
            long sum = 0;
            for (Shape shape : shapes)
                sum += shape.area();
            return sum;
        }
    }

    static final class Interface8 extends Shapes {
        Interface8() { super(8); }

        long idiomatic() {
            long sum = 0;
            for (Shape shape : shapes)
                sum += shape.area();
            return sum;
        }
    }

    abstract static class Fee {
        int amount;
        abstract int charge();
    }
    static class Plain extends Fee { int charge() { return amount; } }
    static class Handling extends Fee { int charge() { return amount + 30; } }
    static class Express extends Fee { int charge() { return amount * 2; } }
    static class Member extends Fee { int charge() { return amount - amount / 8; } }
    static class Capped extends Fee { int charge() { return Math.min(amount, 500); } }
    static class Minimum extends Fee { int charge() { return Math.max(amount, 100); } }
    static class Taxed extends Fee { int charge() { return amount * 119 / 100; } }
    static class Waived extends Fee { int charge() { return 0; } }

    abstract static class Fees extends Kernel {
        final int[] kinds;
        final Fee[] fees = new Fee[SIZE];

        Fees(int receivers) {
            kinds = ints(receivers);
            for (int i = 0; i < SIZE; i++) {
                fees[i] = switch (kinds[i]) {
                    case 0 -> new Plain();
                    case 1 -> new Handling();
                    case 2 -> new Express();
                    case 3 -> new Member();
                    case 4 -> new Capped();
                    case 5 -> new Minimum();
                    case 6 -> new Taxed();
                    default -> new Waived();
                };
                fees[i].amount = xs[i];
            }
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < kinds.length; i++) {
                int x = xs[i], kind = kinds[i];
                sum += kind == 0 ? x : kind == 1 ? x + 30 : kind == 2 ? x * 2 : kind == 3 ? x - x / 8
                    : kind == 4 ? Math.min(x, 500) : kind == 5 ? Math.max(x, 100) : kind == 6 ? x * 119 / 100 : 0;
            }
            return sum;
        }
    }

    static final class Abstract1 extends Fees {
        Abstract1() { super(1); }

        long idiomatic() {
            long sum = 0;
            for (Fee fee : fees)
                sum += fee.charge();
            return sum;
        }
    }

    static final class Abstract2 extends Fees {
        Abstract2() { super(2); }

        long idiomatic() {
            long sum = 0;
            for (Fee fee : fees)
                sum += fee.charge();
            return sum;
        }
    }

    static final class Abstract4 extends Fees {
        Abstract4() { super(4); }

        long idiomatic() {
            long sum = 0;
            for (Fee fee : fees)
                sum += fee.charge();
            return sum;
        }
    }

    static final class Abstract8 extends Fees {
        Abstract8() { super(8); }

        long idiomatic() {
            long sum = 0;
            for (Fee fee : fees)
                sum += fee.charge();
            return sum;
        }
    }

    /** Layers of services, each behind an interface that has one implementation. */
    static final class SoleImplementation extends Kernel {
        interface Catalogue { int price(int item); }
        interface Checkout { int total(int item, int quantity); }

        static class ArrayCatalogue implements Catalogue {
            private final int[] prices;
            ArrayCatalogue(int[] prices) { this.prices = prices; }
            public int price(int item) { return prices[item]; }
        }

        static class DefaultCheckout implements Checkout {
            private final Catalogue catalogue;
            DefaultCheckout(Catalogue catalogue) { this.catalogue = catalogue; }
            public int total(int item, int quantity) { return catalogue.price(item) * quantity; }
        }

        final int[] prices = ints(100);
        final Checkout checkout = new DefaultCheckout(new ArrayCatalogue(prices));

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += checkout.total(xs[i], ys[i]);
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += prices[xs[i]] * ys[i];
            return sum;
        }
    }

    sealed interface Expression {
        int evaluate();
        <R> R accept(Visitor<R> visitor);
    }

    interface Visitor<R> {
        R visit(Literal node);
        R visit(Sum node);
        R visit(Product node);
    }

    record Literal(int value) implements Expression {
        public int evaluate() { return value; }
        public <R> R accept(Visitor<R> visitor) { return visitor.visit(this); }
    }

    record Sum(Expression left, Expression right) implements Expression {
        public int evaluate() { return left.evaluate() + right.evaluate(); }
        public <R> R accept(Visitor<R> visitor) { return visitor.visit(this); }
    }

    record Product(Expression left, Expression right) implements Expression {
        public int evaluate() { return left.evaluate() * right.evaluate(); }
        public <R> R accept(Visitor<R> visitor) { return visitor.visit(this); }
    }

    /** An operation is one node of a random tree. By hand, the tree has one class of node, with a tag. */
    abstract static class Trees extends Kernel {
        record Node(char operator, int value, Node left, Node right) {}

        final Node root = grow(SIZE / 2);
        final Expression expression = convert(root);

        Node grow(int leaves) {
            if (leaves == 1)
                return new Node('#', random.nextInt(100), null, null);
            int left = 1 + random.nextInt(leaves - 1);
            return new Node(random.nextBoolean() ? '+' : '*', 0, grow(left), grow(leaves - left));
        }

        static Expression convert(Node node) {
            return switch (node.operator) {
                case '+' -> new Sum(convert(node.left), convert(node.right));
                case '*' -> new Product(convert(node.left), convert(node.right));
                default -> new Literal(node.value);
            };
        }

        static int evaluate(Node node) {
            if (node.operator == '#')
                return node.value;
            int left = evaluate(node.left), right = evaluate(node.right);
            return node.operator == '+' ? left + right : left * right;
        }

        long byHand() { return evaluate(root); }
    }

    static final class SealedTree extends Trees {
        long idiomatic() { return expression.evaluate(); }
    }

    static final class VisitedTree extends Trees {
        static class Evaluator implements Visitor<Integer> {
            public Integer visit(Literal node) { return node.value(); }
            public Integer visit(Sum node) { return node.left().accept(this) + node.right().accept(this); }
            public Integer visit(Product node) { return node.left().accept(this) * node.right().accept(this); }
        }

        long idiomatic() { return expression.accept(new Evaluator()); }
    }

    /** One helper serves four callers, each with its own lambda. */
    static final class LambdaArgument extends Kernel {
        int scale = 7;

        static long sum(int[] values, int quarter, IntUnaryOperator function) {
            long sum = 0;
            for (int i = quarter * SIZE / 4; i < (quarter + 1) * SIZE / 4; i++)
                sum += function.applyAsInt(values[i]);
            return sum;
        }

        long idiomatic() {
            return sum(xs, 0, x -> x * x) + sum(xs, 1, x -> x * scale) + sum(xs, 2, x -> x / 10) + sum(xs, 3, Integer::bitCount);
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < SIZE / 4; i++)
                sum += xs[i] * xs[i] + xs[i + SIZE / 4] * scale + xs[i + SIZE / 2] / 10 + Integer.bitCount(xs[i + 3 * SIZE / 4]);
            return sum;
        }
    }

    /** A list of rules, applied in order. */
    static final class LambdaList extends Kernel {
        int discount = 15;
        final List<IntUnaryOperator> rules = List.of(x -> x - discount, x -> Math.max(x, 0), x -> x + x / 4);

        long idiomatic() {
            long sum = 0;
            for (int price : xs) {
                for (IntUnaryOperator rule : rules)
                    price = rule.applyAsInt(price);
                sum += price;
            }
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int price : xs) {
                price = Math.max(price - discount, 0);
                sum += price + price / 4;
            }
            return sum;
        }
    }
}
