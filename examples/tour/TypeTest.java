import java.util.ArrayList;
import java.util.RandomAccess;

/** Step 6: a test for an interface, made fast by the profile. */
public class TypeTest {
    @NoInline static int countIndexed(Object[] lists) {
        int count = 0;
        for (Object list : lists) {
            if (list instanceof RandomAccess) count++;
        }
        return count;
    }

    public static void main(String[] args) {
        Object[] lists = new Object[1000];
        java.util.Arrays.setAll(lists, i -> new ArrayList<String>());
        Timer.measure("test", count -> countIndexed(lists));
    }
}
