package linking;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import support.Check;

/** The VM's subtype test agrees with the definition, for deep classes, interfaces and arrays of them. */
public class Subtypes {
    interface I {}
    interface J extends I {}
    static class A {}
    static class B extends A implements J {}
    static class C extends B {}
    static class D extends C {}
    static class E extends D implements I, Serializable {}
    static class F extends E {}
    static class G extends F {}
    static class H extends G {}
    static class Deepest extends H {}

    static boolean isSubtype(Class<?> sub, Class<?> type) {
        if (sub == type || (type == Object.class && !sub.isPrimitive())) return true;
        if (sub.isArray() && type.isArray()) return isSubtype(sub.getComponentType(), type.getComponentType());
        for (Class<?> direct : sub.getInterfaces())
            if (isSubtype(direct, type)) return true;
        return sub.getSuperclass() != null && isSubtype(sub.getSuperclass(), type);
    }

    public static void main(String[] args) {
        List<Class<?>> types = new ArrayList<>(List.of(int.class, long.class, Cloneable.class, Serializable.class, I.class, J.class));
        for (Class<?> type = Deepest.class; type != null; type = type.getSuperclass()) types.add(type);
        for (int i = 0, count = 3 * types.size(); i < count; i++) types.add(Array.newInstance(types.get(i), 0).getClass());
        for (Class<?> sub : types)
            for (Class<?> type : types) Check.equal(isSubtype(sub, type), type.isAssignableFrom(sub));

        Object array = new int[0][0];
        Check.thrown(ClassCastException.class, "class [[I cannot be cast to class linking.Subtypes$I ([[I is in module"
                + " java.base of loader 'bootstrap'; linking.Subtypes$I is in unnamed module of loader 'app')",
                () -> System.out.println((I) array));
    }
}
