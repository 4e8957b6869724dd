import java.util.ArrayList;
import java.util.RandomAccess;

/** Step 6: a test for an interface, made fast by the profile. */
public class TypeTest {
    @NoInline static boolean isIndexed(Object list) {
        return list instanceof RandomAccess;
    }

    public static void main(String[] args) {
        Object list = new ArrayList<String>();
        Timer.measure("test", count -> {
            long hits = 0;
            for (int i = 0; i < count; i++) hits += isIndexed(list) ? 1 : 0;
            return hits;
        });
    }
}
