// stress: gc
package reflection;

import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.function.IntBinaryOperator;
import support.Check;

/** Fields, methods, record components, their annotations, and proxies. */
public class Members {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag {
        String value() default "none";

        int count() default 7;

        long big() default 1L << 40;

        float ratio() default 0.5f;

        double exact() default 0.1;

        Class<?>[] types() default int.class;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use {}

    @Tag("class")
    static class Sample extends @Use Object {
        @Tag("field")
        public volatile @Use List<String> names;

        private static final long LIMIT = 3;

        static {
            Check.that(LIMIT > 0);
        }

        public Sample() {}

        Sample(@Tag("size") int size) throws IOException {}

        @Tag(count = 2)
        protected synchronized <T> @Use T pick(long first, @Tag("rest") String[]... rest) throws IOException, Error {
            return null;
        }
    }

    record Pair(@Tag("left") int left, @Use List<String> right) {}

    public static void main(String[] args) throws Exception {
        fields();
        methods();
        records();
        IntBinaryOperator proxy = (IntBinaryOperator) Proxy.newProxyInstance(Members.class.getClassLoader(),
                new Class<?>[] {IntBinaryOperator.class}, (self, method, values) -> (int) values[0] - (int) values[1]);
        Check.equal(5, proxy.applyAsInt(8, 3));
    }

    static void fields() throws Exception {
        Check.equal(2, Sample.class.getDeclaredFields().length);
        Check.equal(1, Sample.class.getFields().length);
        Check.equal(0, int[].class.getDeclaredFields().length);
        Field names = Sample.class.getField("names");
        Check.equal("public volatile java.util.List<java.lang.String> reflection.Members$Sample.names", names.toGenericString());
        Check.equal("field", names.getAnnotation(Tag.class).value());
        Check.that(names.getAnnotatedType().isAnnotationPresent(Use.class));
        Sample sample = new Sample();
        names.set(sample, List.of("a"));
        Check.equal(List.of("a"), sample.names);

        Field limit = Sample.class.getDeclaredField("LIMIT");
        limit.setAccessible(true);
        Check.equal(3, limit.getLong(null));
        Check.thrown(IllegalAccessException.class, () -> limit.setLong(null, 4));
    }

    static void methods() throws Exception {
        Check.equal(1, Sample.class.getDeclaredMethods().length);
        Check.equal(2, Sample.class.getDeclaredConstructors().length);
        Check.equal(1, Sample.class.getConstructors().length);
        Method pick = Sample.class.getDeclaredMethods()[0];
        Check.equal("protected synchronized <T> T reflection.Members$Sample.pick(long,java.lang.String[]...)"
                + " throws java.io.IOException,java.lang.Error", pick.toGenericString());
        Check.equal("arg1", pick.getParameters()[1].getName());
        Check.equal("rest", pick.getParameters()[1].getAnnotation(Tag.class).value());
        Check.that(pick.getAnnotatedReturnType().isAnnotationPresent(Use.class));
        Check.that(Sample.class.getAnnotatedSuperclass().isAnnotationPresent(Use.class));
        Check.equal("class", Sample.class.getAnnotation(Tag.class).value());
        Check.equal("size", ((Tag) Sample.class.getDeclaredConstructor(int.class).getParameterAnnotations()[0][0]).value());

        Tag tag = pick.getAnnotation(Tag.class);
        Check.equal(List.of("none", 2, 1L << 40, 0.5f, 0.1, int.class),
                List.of(tag.value(), tag.count(), tag.big(), tag.ratio(), tag.exact(), tag.types()[0]));
    }

    static void records() throws Exception {
        RecordComponent[] components = Pair.class.getRecordComponents();
        Check.equal("[int left, java.util.List right]", List.of(components).toString());
        Check.equal("left", components[0].getAnnotation(Tag.class).value());
        Check.equal("java.util.List<java.lang.String>", components[1].getGenericType().toString());
        Check.that(components[1].getAnnotatedType().isAnnotationPresent(Use.class));
        Check.equal(4, components[0].getAccessor().invoke(new Pair(4, null)));
        Check.equal("right", Pair.class.getDeclaredConstructors()[0].getParameters()[1].getName());

        Field left = Pair.class.getDeclaredField("left");
        left.setAccessible(true);
        Check.thrown(IllegalAccessException.class, () -> left.setInt(new Pair(1, null), 2));
    }
}
