// stress: deopt
package compiler;

import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.RandomAccess;
import support.Check;
import support.NoInline;

/** Type tests and store checks that were compiled for some classes stay right for all others. */
public class TypeChecks {
    @NoInline static boolean isText(Object object) {
        return object instanceof String; // done typecheck: one compare
    }

    @NoInline static boolean isNumber(Object object) {
        return object instanceof Number; // missed typecheck: other classes extend it
    }

    @NoInline static int twice(Object object) {
        if (!(object instanceof Integer)) return 0;
        return 2 * (Integer) object; // done typecheck: the outcome is known
    }

    @NoInline static List<?> asList(Object object) {
        return (List<?>) object; // done typecheck: a guard for the only class // done deopt: type guess
    }

    @NoInline static int mostly(Object object) {
        return object instanceof RandomAccess ? 1 : 2; // done typecheck: first a compare with java.util.ArrayList
    }

    @NoInline static boolean mixed(Object object) {
        return object instanceof Comparable; // missed typecheck: no class prevails // never typecheck
    }

    @NoInline static void storeText(String[] array, String value) {
        array[0] = value; // done storecheck: the array's class is known
    }

    @NoInline static void storeGuessed(Object[] array, Object value) {
        array[0] = value; // done storecheck: a guard // done deopt: type guess
    }

    @NoInline static void storeMixed(Object[] array, Object value) {
        array[0] = value; // missed storecheck // never storecheck
    }

    @NoInline static void swap(Object[] array) {
        array[0] = array[1]; // done storecheck: same array
    }

    @NoInline static Object[] shifted(Object[] array, int count) {
        System.arraycopy(array, 1, array, 0, count); // done storecheck: arraycopy
        return array;
    }

    @NoInline static Object[] alike(Object[] array) {
        Object[] copy = (Object[]) java.lang.reflect.Array.newInstance(array.getClass().getComponentType(), array.length + 1);
        System.arraycopy(array, 0, copy, 1, array.length); // done storecheck: arraycopy
        return copy;
    }

    @NoInline static void copyInto(Object[] from, Object[] to) {
        System.arraycopy(from, 0, to, 0, 1); // missed storecheck: arraycopy // never storecheck
    }

    static void copies() {
        Object[][] arrays = {new Object[] {1, "b"}, new String[] {"a", "b"}, new Comparable<?>[] {"a", "b"}};
        for (int i = 0; i < Check.HOT; i++) {
            Object[] array = arrays[i % 3], copy = alike(array);
            Check.same(array.getClass(), copy.getClass());
            Check.equal(new Object[] {array[0], "b", "b"}, shifted(copy, 2));
            Check.same(array.getClass(), java.util.Arrays.copyOf(array, 3).getClass());
            copyInto(arrays[1], copy);
        }
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> shifted(arrays[0], 2));
        Check.thrown(ArrayStoreException.class, () -> copyInto(arrays[0], arrays[1]));
    }

    public static void main(String[] args) {
        copies();
        Object[] objects = {"text", 1, new ArrayList<>(), new LinkedList<>(), null};
        Object[][] arrays = {new Object[2], new String[2], new Comparable<?>[2]};
        for (int i = 0; i < Check.HOT; i++) {
            int kind = i % 5;
            Check.equal(kind == 0, isText(objects[kind]));
            Check.equal(kind == 1, isNumber(objects[kind]));
            Check.equal(kind == 1 ? 2 : 0, twice(objects[kind]));
            Check.same(objects[2], asList(objects[2]));
            Check.equal(kind == 0 ? 2 : 1, mostly(objects[kind == 0 ? 3 : 2]));
            Check.equal(kind < 2, mixed(objects[kind]));
            storeText((String[]) arrays[1], "a");
            storeGuessed(arrays[0], objects[kind]);
            storeMixed(arrays[i % 3], "b");
            swap(arrays[i % 3]);
        }
        Check.same(null, asList(null));
        Check.same(objects[3], asList(objects[3]));
        Check.thrown(ClassCastException.class, () -> asList("text"));
        Check.equal(2, mostly(null));
        Check.equal(1, mostly(List.of()));
        Check.thrown(ArrayStoreException.class, "java.lang.Integer", () -> storeGuessed(arrays[1], 1));
        Check.thrown(ArrayStoreException.class, "java.lang.Integer", () -> storeMixed(arrays[1], 1));
        storeGuessed(arrays[1], "c");
        Check.equal("c", arrays[1][0]);
    }
}
