// stress: deopt
package compiler;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import support.Check;
import support.NoInline;

/** Constant reflection compiles to direct access, and keeps its checks. */
public class ConstantReflection {
    static final Method SHARE, SECRET;
    static final Constructor<Purse> CONSTRUCTOR;
    static final Field COINS, PIN;
    static final MethodHandle SHARE_HANDLE;
    static final VarHandle COINS_HANDLE;
    static final ThreadLocal<int[]> COUNTER = ThreadLocal.withInitial(() -> new int[1]);

    static {
        try {
            SHARE = Purse.class.getDeclaredMethod("share", int.class);
            SECRET = Purse.class.getDeclaredMethod("secret");
            CONSTRUCTOR = Purse.class.getDeclaredConstructor(int.class);
            COINS = Purse.class.getDeclaredField("coins");
            PIN = Purse.class.getDeclaredField("pin");
            SHARE_HANDLE = MethodHandles.lookup().findVirtual(Purse.class, "share", MethodType.methodType(int.class, int.class));
            COINS_HANDLE = MethodHandles.lookup().findVarHandle(Purse.class, "coins", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    @NoInline static int share(Object purse, Object ways) throws Exception {
        return (Integer) SHARE.invoke(purse, ways); // done inline in share: Method.invoke
    }

    @NoInline static int created(int coins) throws Exception {
        return CONSTRUCTOR.newInstance(coins).coins;
    }

    @NoInline static int byHandle(Purse purse) throws Throwable {
        return (int) SHARE_HANDLE.invokeExact(purse, 2);
    }

    @NoInline static int mixed(Purse purse) throws Exception {
        purse.coins = 1;
        COINS.setInt(purse, purse.coins + 10);
        COINS_HANDLE.set(purse, purse.coins + 100);
        purse.coins += 1000;
        return COINS.getInt(purse) + (int) COINS_HANDLE.get(purse);
    }

    @NoInline static int hidden(Object purse) throws Exception {
        return PIN.getInt(purse) + (Integer) SECRET.invoke(purse);
    }

    @NoInline static int count(int times, int removeAt) {
        for (int i = 0; i < times; i++) {
            if (i == removeAt) COUNTER.remove();
            COUNTER.get()[0]++; // done inline in count: ThreadLocal.get
        }
        return COUNTER.get()[0];
    }

    public static void main(String[] args) throws Throwable {
        Purse purse = new Purse(12), other = new Purse(0);
        PIN.setAccessible(true);
        SECRET.setAccessible(true);
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(4, share(purse, 3));
            Check.equal(i, created(i));
            Check.equal(6, byHandle(purse));
            Check.equal(2222, mixed(other));
            Check.equal(1234 + 7, hidden(purse));
            Check.equal(5 * (i + 1), count(5, -1));
        }
        Check.equal(3, count(5, 2));
        Thread thread = new Thread(() -> other.coins = count(4, -1));
        thread.start();
        thread.join();
        Check.equal(4, other.coins);

        Check.thrown(NullPointerException.class, () -> share(null, 3));
        Check.thrown(IllegalArgumentException.class, () -> share("text", 3));
        Check.thrown(IllegalArgumentException.class, () -> share(purse, 3L));
        Check.equal(6, share(purse, (short) 2));
        Check.equal(ArithmeticException.class, Check.thrown(InvocationTargetException.class, () -> share(purse, 0)).getCause().getClass());
        Check.thrown(IllegalArgumentException.class, () -> hidden("text"));
        SECRET.setAccessible(false);
        Check.thrown(IllegalAccessException.class, () -> hidden(purse));
        SECRET.setAccessible(true);
        PIN.setAccessible(false);
        for (int i = 0; i < 300; i++) Check.thrown(IllegalAccessException.class, () -> hidden(purse));
    }
}

/** Not a nestmate of the test. */
class Purse {
    int coins;
    private int pin = 1234;

    Purse(int coins) { this.coins = coins; }

    private int secret() { return 7; }

    int share(int ways) {
        return divide(ways); // done inline in share: Purse.divide // done inline in byHandle: Purse.divide
    }

    int divide(int ways) { return coins / ways; }
}
