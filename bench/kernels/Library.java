import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Everyday use of collections, comparators and string builders. */
class Library {
    record Person(int age, int score, String name) {}

    static final Comparator<Person> RANKING =
        Comparator.comparingInt(Person::age).thenComparing(Person::score, Comparator.reverseOrder()).thenComparing(Person::name);

    abstract static class People extends Kernel {
        final List<Person> people = listOf(i -> new Person(xs[i] % 4, ys[i], "person" + i));

        static int compare(Person a, Person b) {
            return a.age != b.age ? Integer.compare(a.age, b.age)
                : a.score != b.score ? Integer.compare(b.score, a.score) : a.name.compareTo(b.name);
        }
    }

    static final class ComparatorMin extends People {
        long idiomatic() { return Collections.min(people, RANKING).name().hashCode(); }

        long byHand() {
            Person best = people.get(0);
            for (int i = 1; i < people.size(); i++)
                if (compare(people.get(i), best) < 0)
                    best = people.get(i);
            return best.name.hashCode();
        }
    }

    /** Sorts teams of eight. An operation is one person. */
    static final class ComparatorSort extends People {
        final Person[] everyone = people.toArray(new Person[0]);

        long idiomatic() {
            long sum = 0;
            for (int first = 0; first < everyone.length; first += 8) {
                Person[] team = Arrays.copyOfRange(everyone, first, first + 8);
                Arrays.sort(team, Comparator.comparingInt(Person::score).thenComparingInt(Person::age));
                sum += team[4].score();
            }
            return sum;
        }

        long byHand() {
            long sum = 0;
            Person[] team = new Person[8];
            for (int first = 0; first < everyone.length; first += 8) {
                for (int size = 0; size < 8; size++) {
                    Person next = everyone[first + size];
                    int at = size;
                    for (; at > 0 && precedes(next, team[at - 1]); at--)
                        team[at] = team[at - 1];
                    team[at] = next;
                }
                sum += team[4].score;
            }
            return sum;
        }

        static boolean precedes(Person a, Person b) { return a.score < b.score || a.score == b.score && a.age < b.age; }
    }

    /** Iterates over short lists behind a read-only view. */
    static final class ListIterators extends Kernel {
        final List<List<Integer>> rows = new ArrayList<>();

        ListIterators() {
            List<Integer> all = listOf(i -> xs[i]);
            for (int i = 0; i < SIZE; i += 4)
                rows.add(new ArrayList<>(all.subList(i, i + 4)));
        }

        long idiomatic() {
            long sum = 0;
            for (List<Integer> row : rows)
                for (int value : Collections.unmodifiableList(row))
                    sum += value;
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < rows.size(); i++) {
                List<Integer> row = rows.get(i);
                for (int j = 0; j < row.size(); j++)
                    sum += row.get(j);
            }
            return sum;
        }
    }

    static final class MapEntries extends Kernel {
        final Map<Integer, Integer> stock = new HashMap<>();

        MapEntries() {
            for (int i = 0; i < SIZE; i++)
                stock.put(i, xs[i]);
        }

        long idiomatic() {
            long sum = 0;
            for (Map.Entry<Integer, Integer> entry : stock.entrySet())
                sum += entry.getKey() * entry.getValue();
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += i * xs[i];
            return sum;
        }
    }

    /** Looks up by a composite key that is made for the purpose. */
    static final class MapRecordKey extends Kernel {
        record Position(int row, int column) {}

        final Map<Position, Integer> heights = new HashMap<>();
        final int[][] table = new int[32][32];

        MapRecordKey() {
            for (int i = 0; i < SIZE; i += 2) {
                heights.put(new Position(i / 32, i % 32), xs[i]);
                table[i / 32][i % 32] = xs[i];
            }
        }

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += heights.getOrDefault(new Position(xs[i] % 32, ys[i] % 32), 0);
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += table[xs[i] % 32][ys[i] % 32];
            return sum;
        }
    }

    /** Makes labels such as `row:7`. By hand, one buffer serves them all. */
    abstract static class Labels extends Kernel {
        String prefix = "row";
        String last;

        long byHand() {
            long sum = 0;
            char[] buffer = new char[16];
            for (int x : xs) {
                int length = prefix.length();
                prefix.getChars(0, length, buffer, 0);
                buffer[length] = ':';
                buffer[length + 1] = (char) ('0' + x % 10);
                last = new String(buffer, 0, length + 2);
                sum += last.charAt(last.length() - 1);
            }
            return sum;
        }
    }

    static final class StringBuilders extends Labels {
        long idiomatic() {
            long sum = 0;
            for (int x : xs) {
                last = new StringBuilder().append(prefix).append(':').append(x % 10).toString();
                sum += last.charAt(last.length() - 1);
            }
            return sum;
        }
    }

    static final class StringBuffers extends Labels {
        long idiomatic() {
            long sum = 0;
            for (int x : xs) {
                StringBuffer label = new StringBuffer();
                label.append(prefix);
                if (label.length() > 0)
                    label.append(':');
                last = label.append(x % 10).toString();
                sum += last.charAt(last.length() - 1);
            }
            return sum;
        }
    }
}
