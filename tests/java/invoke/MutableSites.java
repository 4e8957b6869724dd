package invoke;

import java.lang.invoke.*;
import support.Check;
import support.NoInline;

/** Compiled code inlines the target of a mutable call site, and sees each change of it at once. */
public class MutableSites {
    static final MethodType UNARY = MethodType.methodType(int.class, int.class);
    static final MutableCallSite SITE = new MutableCallSite(adding(0));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle GUARDED = POINT.guardWithTest(adding(1), adding(-1));

    static int add(int a, int b) {
        return a + b;
    }

    static MethodHandle adding(int amount) {
        try {
            MethodHandle add = MethodHandles.lookup().findStatic(MutableSites.class, "add", UNARY.appendParameterTypes(int.class));
            return MethodHandles.insertArguments(add, 1, amount);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    @NoInline static int guarded(int value) throws Throwable {
        return (int) GUARDED.invokeExact(value);
    }

    @NoInline static int aroundChange(int value, MethodHandle next) throws Throwable {
        value = (int) INVOKER.invokeExact(value);
        if (value % 2 == 0) SITE.setTarget(next);
        return (int) INVOKER.invokeExact(value);
    }

    @NoInline static MethodHandle target() {
        return SITE.getTarget(); // done inline: intrinsic
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < Check.HOT; i++) Check.equal(i + 1, guarded(i));
        SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
        for (int i = 0; i < Check.HOT; i++) Check.equal(i - 1, guarded(i));

        // More changes than code is replaced for.
        for (int amount = 0; amount < 16; amount += 2) {
            MethodHandle same = SITE.getTarget();
            for (int i = 0; i < Check.HOT; i++) {
                Check.that(target() == same);
                Check.equal(i + 2 * amount, aroundChange(i, same));
            }
            Check.equal(2 * amount + 2, aroundChange(0, adding(amount + 2)));
        }
    }
}
