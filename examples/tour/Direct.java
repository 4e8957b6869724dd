import java.lang.reflect.Field;

/** Step 8: reflection and a thread-local, compiled to direct code. */
public class Direct {
    static final Field BALANCE = field("balance");
    static final ThreadLocal<Direct> CURRENT = ThreadLocal.withInitial(Direct::new);

    int balance = 42;

    @NoInline static int reflect(Direct account) {
        try {
            return BALANCE.getInt(account);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    @NoInline static int local() {
        return CURRENT.get().balance;
    }

    static Field field(String name) {
        try {
            return Direct.class.getDeclaredField(name);
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        Direct account = new Direct();
        Timer.measure("reflection", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += reflect(account);
            return sum;
        });
        Timer.measure("thread-local", count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += local();
            return sum;
        });
    }
}
