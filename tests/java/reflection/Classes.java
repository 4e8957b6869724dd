// jdk: 17
package reflection;

import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import support.Check;

/** What a Class says of itself, its supertypes and its neighbours. */
public class Classes {
    sealed interface Shape permits Circle, Square {}

    private static final class Circle implements Shape, Serializable {}

    protected record Square(int side) implements Shape {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Check.HOT; i++) kinds();
        names();
        nesting();
    }

    static void kinds() {
        Check.that(int[].class.isArray() && !int.class.isArray());
        Check.that(void.class.isPrimitive() && !int[].class.isPrimitive());
        Check.that(Shape.class.isInterface() && !Shape[].class.isInterface());
        Check.that(Shape.class.isInstance(new Circle()) && !Shape.class.isInstance(null) && !int.class.isInstance(1));
        Check.that(Object[].class.isAssignableFrom(Shape[][].class) && Cloneable.class.isAssignableFrom(int[].class));
        Check.that(int.class.isAssignableFrom(int.class));
        Check.that(!long.class.isAssignableFrom(int.class) && !Object.class.isAssignableFrom(int.class));
        Check.same(null, Shape.class.getSuperclass());
        Check.same(null, int.class.getSuperclass());
        Check.same(Object.class, String[].class.getSuperclass());
        Check.equal(Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL, Circle.class.getModifiers());
        Check.equal(Modifier.PRIVATE | Modifier.ABSTRACT | Modifier.FINAL, Circle[][].class.getModifiers());
        Check.equal(Modifier.PUBLIC | Modifier.ABSTRACT | Modifier.FINAL, int.class.getModifiers());
        Check.equal(Modifier.PUBLIC, Classes.class.getModifiers());
    }

    static void names() {
        Check.thrown(NullPointerException.class, () -> Object.class.isAssignableFrom(null));
        Check.same("reflection.Classes$Circle", Circle.class.getName());
        Check.equal("[[Lreflection.Classes$Circle;", Circle[][].class.getName());
        Check.equal("Circle[]", Circle[].class.getSimpleName());
        Check.equal("void", void.class.getName());
        Check.equal(new Class<?>[] {Shape.class, Serializable.class}, Circle.class.getInterfaces());
        Check.equal(new Class<?>[] {Cloneable.class, Serializable.class}, int[].class.getInterfaces());
        Check.equal(new Class<?>[] {Cloneable.class, Serializable.class}, Shape[].class.getInterfaces());
        Check.equal(0, int.class.getInterfaces().length);
        Check.equal("java.util.Collection<E>", List.class.getGenericInterfaces()[0].toString());
        Check.same(Classes.class.getProtectionDomain(), Circle.class.getProtectionDomain());
        Check.same(null, Circle[].class.getProtectionDomain().getCodeSource());
        Check.same(null, Classes.class.getSigners());
    }

    static void nesting() throws Exception {
        class Local {}
        Class<?> anonymous = new Object() {}.getClass();
        Check.equal(Set.of(Shape.class, Circle.class, Square.class), Set.of(Classes.class.getDeclaredClasses()));
        Check.same(Classes.class, Circle.class.getDeclaringClass());
        Check.same(null, Local.class.getDeclaringClass());
        Check.same(Classes.class, Local.class.getEnclosingClass());
        Check.equal(Classes.class.getDeclaredMethod("nesting"), anonymous.getEnclosingMethod());
        Check.that(Local.class.isLocalClass() && anonymous.isAnonymousClass() && Circle.class.isMemberClass());

        Check.same(Classes.class, Local.class.getNestHost());
        Check.same(Classes.class, Circle.class.getNestMembers()[0]);
        Check.equal(6, Circle.class.getNestMembers().length);
        Check.that(Circle.class.isNestmateOf(anonymous) && !Circle.class.isNestmateOf(String.class));
        Check.equal(new Class<?>[] {Circle.class, Square.class}, Shape.class.getPermittedSubclasses());
        Check.same(null, Circle.class.getPermittedSubclasses());
        Check.that(Square.class.isRecord() && !Circle.class.isRecord());
    }
}
