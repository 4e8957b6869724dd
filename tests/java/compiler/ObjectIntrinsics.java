// stress: gc deopt
package compiler;

import static support.Opaque.opaque;

import java.util.Objects;
import support.Check;

/** getClass, hashCode, clone, currentThread and the queries of Class, on known and unknown receivers. */
public class ObjectIntrinsics implements Cloneable {
    long number = 1L << 40;
    Object reference = "shared";

    static void classes(Object object, Class<?> type, boolean isArray) {
        Check.same(type, object.getClass());
        Check.equal(isArray, object.getClass().isArray());
        Check.that(type.isInstance(object) && !type.isInstance(null) && !type.isInterface() && !type.isPrimitive());
        Check.equal(isArray, Cloneable.class.isAssignableFrom(type));
        Check.equal(!isArray, object.getClass() == String.class);
        Check.same(object, type.cast(object));
        Check.same(Object.class, type.getSuperclass());
    }

    static void primitives(Class<?> type) {
        Check.that(type.isPrimitive() && !type.isInstance(1) && type.isAssignableFrom(int.class));
        Check.that(!Object.class.isAssignableFrom(type) && !type.isAssignableFrom(long.class));
        Check.same(null, type.getSuperclass());
    }

    static int hash(Object object) {
        return object.hashCode();
    }

    void cloning() throws CloneNotSupportedException {
        ObjectIntrinsics copy;
        synchronized (this) {
            copy = (ObjectIntrinsics) clone();
            Check.that(!Thread.holdsLock(copy));
        }
        Check.that(copy != this && copy.number == 1L << 40 && copy.reference == reference);
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        ObjectIntrinsics kept = new ObjectIntrinsics();
        int keptHash = kept.hashCode();
        for (int i = 0; i < Check.HOT; i++) {
            classes("", String.class, false);
            classes(opaque(new int[0][]), opaque(int[][].class), true);
            primitives(opaque(int.class));
            Object fresh = new Object();
            Check.equal(hash(fresh), System.identityHashCode(fresh));
            Check.equal(keptHash, hash(opaque(kept)));
            Check.equal(0, System.identityHashCode(opaque(null)));
            Check.equal("main", Thread.currentThread().getName());
            Check.equal(i, Objects.checkIndex(i, Check.HOT));
            kept.cloning();
        }
        Check.equal(97, hash("a"));
        Check.thrown(NullPointerException.class, () -> hash(null));
        Check.thrown(NullPointerException.class, () -> classes(null, String.class, false));
        Check.thrown(ClassCastException.class, "Cannot cast java.lang.Integer to java.lang.String", () -> String.class.cast(1));
        Check.thrown(IndexOutOfBoundsException.class, "Index 0 out of bounds for length -1", () -> Objects.checkIndex(0, -1));
    }
}
