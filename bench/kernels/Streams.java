import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Streams and Optional. An operation is an element, whether of one long stream or of many short ones. */
class Streams {
    static final int SHORT = 4;

    record Item(String name, int price, int quantity) {
        int total() { return price * quantity; }
    }

    abstract static class Items extends Kernel {
        final List<Item> items = listOf(i -> new Item("item" + i, xs[i], ys[i] % 8));
        final List<List<Item>> orders = new ArrayList<>();
        int limit = 250;

        Items() {
            for (int i = 0; i < SIZE; i += SHORT)
                orders.add(new ArrayList<>(items.subList(i, i + SHORT)));
        }

        /** The total of the items above the limit. */
        long byHand() {
            long sum = 0;
            for (int i = 0; i < items.size(); i++) {
                Item item = items.get(i);
                if (item.price > limit)
                    sum += item.price * item.quantity;
            }
            return sum;
        }
    }

    static final class StreamLong extends Items {
        long idiomatic() {
            return items.stream().filter(item -> item.price() > limit).mapToLong(Item::total).sum();
        }
    }

    static final class StreamShort extends Items {
        long idiomatic() {
            long sum = 0;
            for (List<Item> order : orders)
                sum += order.stream().filter(item -> item.price() > limit).mapToInt(Item::total).sum();
            return sum;
        }
    }

    static final class StreamFlatMap extends Items {
        long idiomatic() {
            return orders.stream().flatMap(List::stream).filter(item -> item.price() > limit).map(Item::total).reduce(0, Integer::sum);
        }
    }

    static final class StreamAnyMatch extends Items {
        long idiomatic() {
            long count = 0;
            for (List<Item> order : orders)
                if (order.stream().anyMatch(item -> item.quantity() == 0))
                    count++;
            return count;
        }

        long byHand() {
            long count = 0;
            for (int i = 0; i < orders.size(); i++) {
                List<Item> order = orders.get(i);
                for (int j = 0; j < order.size(); j++) {
                    if (order.get(j).quantity == 0) {
                        count++;
                        break;
                    }
                }
            }
            return count;
        }
    }

    static final class StreamCollect extends Items {
        long idiomatic() {
            List<String> names = items.stream().filter(item -> item.price() > limit).map(Item::name).collect(Collectors.toList());
            return names.size() + names.get(names.size() / 2).hashCode();
        }

        long byHand() {
            List<String> names = new ArrayList<>();
            for (int i = 0; i < items.size(); i++)
                if (items.get(i).price > limit)
                    names.add(items.get(i).name);
            return names.size() + names.get(names.size() / 2).hashCode();
        }
    }

    static final class StreamGrouping extends Items {
        long idiomatic() {
            Map<Integer, Integer> prices = items.stream().collect(Collectors.groupingBy(Item::quantity, Collectors.summingInt(Item::price)));
            return prices.get(1) - prices.get(7);
        }

        long byHand() {
            int[] prices = new int[8];
            for (int i = 0; i < items.size(); i++)
                prices[items.get(i).quantity] += items.get(i).price;
            return prices[1] - prices[7];
        }
    }

    static final class IntStreamLong extends Kernel {
        long idiomatic() {
            return Arrays.stream(xs).filter(x -> x % 3 != 0).map(x -> x * x).sum();
        }

        long byHand() {
            int sum = 0;
            for (int x : xs)
                if (x % 3 != 0)
                    sum += x * x;
            return sum;
        }
    }

    static final class IntStreamShort extends Kernel {
        int width = SHORT;

        long idiomatic() {
            long sum = 0;
            for (int row = 0; row < xs.length; row += width)
                sum += IntStream.range(row, row + width).map(i -> xs[i] * ys[i]).max().orElse(0);
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int row = 0; row < xs.length; row += width) {
                int max = 0;
                for (int i = row; i < row + width; i++)
                    max = Math.max(max, xs[i] * ys[i]);
                sum += max;
            }
            return sum;
        }
    }

    static final class OptionalChain extends Kernel {
        record Address(String city, int zone) {}
        record Customer(Address address) {}

        final Customer[] customers = listOf(i -> xs[i] < 100 ? null : new Customer(xs[i] < 200 ? null : new Address("Oslo", ys[i])))
            .toArray(new Customer[0]);

        Optional<Customer> find(int id) { return Optional.ofNullable(customers[id]); }

        long idiomatic() {
            long sum = 0;
            for (int id = 0; id < customers.length; id++)
                sum += find(id).map(Customer::address).filter(address -> !address.city().isEmpty()).map(Address::zone).orElse(-1);
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (Customer customer : customers) {
                Address address = customer == null ? null : customer.address;
                sum += address == null || address.city.isEmpty() ? -1 : address.zone;
            }
            return sum;
        }
    }
}
