// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// modes: int tiered
package agents;

import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.Method;
import java.util.List;
import support.Check;

/** Reflection sees the new file, and objects from before go on working, annotations included. */
public class RedefinedReflection {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String value();
        long number() default 0;
        Class<?>[] types() default {};
        ElementType kind() default ElementType.TYPE;
        Deprecated inner() default @Deprecated;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use { String value(); }

    @Note("class 1")
    static class Target1 {
        static final String CONSTANT = "first";
        @Note("field 1") List<@Use("use 1") String> field;
        @Note(value = "method 1", number = 1) public int method(@Note("parameter 1") int x) { return 1; }
    }

    @Note("class 2")
    static class Target2 {
        static final String CONSTANT = "other";
        @Note("field 2") List<@Use("use 2") String> field;
        @Note(value = "method 2", number = 1L << 40, types = {int.class, List.class}, kind = ElementType.FIELD,
              inner = @Deprecated(since = "2"))
        public int method(@Note("parameter 2") int x) throws IOException { return "moves the constants".length() / 9; }
    }

    static class Heir extends Target1 {}

    static void checkVersion(int n) throws Exception {
        Check.equal("class " + n, Target1.class.getAnnotation(Note.class).value());
        Check.equal("field " + n, Target1.class.getDeclaredField("field").getAnnotation(Note.class).value());
        var type = (AnnotatedParameterizedType) Target1.class.getDeclaredField("field").getAnnotatedType();
        Check.equal("use " + n, type.getAnnotatedActualTypeArguments()[0].getAnnotation(Use.class).value());
        checkMethod(Heir.class.getMethod("method", int.class), n);
    }

    static void checkMethod(Method method, int n) {
        Note note = method.getAnnotation(Note.class);
        Check.equal("method " + n, note.value());
        Check.equal(n == 1 ? 1 : 1L << 40, note.number());
        Check.equal(n == 1 ? List.of() : List.of(int.class, List.class), List.of(note.types()));
        Check.equal(n == 1 ? ElementType.TYPE : ElementType.FIELD, note.kind());
        Check.equal(n == 1 ? "" : "2", note.inner().since());
        Check.equal("parameter " + n, ((Note) method.getParameterAnnotations()[0][0]).value());
        Check.equal(n - 1, method.getExceptionTypes().length);
    }

    public static void main(String[] args) throws Exception {
        Method first = Heir.class.getMethod("method", int.class);
        Agent.redefineAs(Target1.class, Target2.class);
        checkMethod(first, 1);
        Check.equal(2, first.invoke(new Heir(), 0));
        Check.equal("first", Target1.class.getDeclaredField("CONSTANT").get(null));
        Method second = Target1.class.getMethod("method", int.class);
        Check.equal(first, second);
        checkVersion(2);

        Agent.redefineAs(Target1.class, Target1.class);
        checkMethod(second, 2);
        checkVersion(1);
    }
}
