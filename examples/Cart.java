import java.util.List;
import java.util.stream.IntStream;

/** Something to explain: try {@code hearth --explain examples/Cart.java}. */
public class Cart {
    interface Discount {
        long apply(long cents);
    }

    record Money(long cents) {
        Money plus(Money other) { return new Money(cents + other.cents); }
    }

    record Line(int price, int quantity) {}

    static Line last;

    static Money total(int[] prices, Discount discount) {
        Money sum = new Money(0);
        for (int i = 0; i < prices.length; i++) {
            Line line = new Line(prices[i], i % 3 + 1);
            last = line;
            long cents = discount.apply(line.price() * line.quantity());
            sum = sum.plus(new Money(cents));
        }
        return sum;
    }

    static int dearest(int[] prices) {
        int most = 0;
        for (int price : prices) most = Math.max(most, price);
        return most;
    }

    public static void main(String[] args) {
        int[] prices = IntStream.range(100, 1100).toArray();
        List<Discount> discounts = List.of(cents -> cents, cents -> cents * 9 / 10);
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += total(prices, discounts.get(i & 1)).cents() + dearest(prices);
        System.out.println(sum);
    }
}
