import java.lang.foreign.*;
import java.util.*;

/** What later releases ask of the VM: new bootstrap methods, scoped values, memory segments and stack frames. */
public class NewLanguage {
    sealed interface Shape {}

    record Circle(int radius) implements Shape {}

    record Pair(Shape left, Shape right) implements Shape {}

    static final ScopedValue<String> USER = ScopedValue.newInstance();

    static void check(Object expected, Object actual) {
        if (!expected.equals(actual)) throw new AssertionError("expected " + expected + ", got " + actual);
    }

    static int size(Shape shape) {
        return switch (shape) {
            case Circle(int radius) when radius < 0 -> 0;
            case Circle circle -> circle.radius();
            case Pair(Shape left, Shape right) -> size(left) + size(right);
        };
    }

    public static void main(String[] args) throws Exception {
        Shape shape = new Pair(new Circle(2), new Pair(new Circle(-5), new Circle(3)));
        for (int i = 0; i < 20_000; i++) {
            check(5, size(shape));
            check("\u0100" + i, new String(("\u0100" + i).toCharArray()));
            ScopedValue.where(USER, "outer").run(() -> {
                ScopedValue.where(USER, "inner").run(() -> check("inner", USER.get()));
                check("outer", USER.get());
            });
        }
        check(false, USER.isBound());

        MemorySegment segment;
        try (Arena arena = Arena.ofShared()) {
            segment = arena.allocate(4000, 4);
            for (int i = 0; i < 1000; i++) segment.setAtIndex(ValueLayout.JAVA_INT, i, i);
            check(499_500, Arrays.stream(segment.toArray(ValueLayout.JAVA_INT)).sum());
        }
        check(false, segment.scope().isAlive());

        var walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        var top = walker.walk(frames -> frames.findFirst().orElseThrow());
        check("main([Ljava/lang/String;)V", top.getMethodName() + top.getDescriptor());
        check(NewLanguage.class, top.getDeclaringClass());
        check("[PUBLIC]", NewLanguage.class.accessFlags().stream().filter(flag -> flag.sourceModifier()).toList().toString());
    }
}
