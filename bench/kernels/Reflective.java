import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reflection, method handles, VarHandles and ThreadLocal. A constant one is held in a static final field. */
class Reflective {
    public static class Account {
        public int balance;
        public Account(int balance) { this.balance = balance; }
        public int plus(int amount) { return balance + amount; }
    }

    static final Method PLUS;
    static final Constructor<Account> CONSTRUCTOR;
    static final Field BALANCE;
    static final MethodHandle PLUS_HANDLE;
    static final VarHandle BALANCE_HANDLE;
    static final VarHandle ELEMENT_HANDLE = MethodHandles.arrayElementVarHandle(Account[].class);

    static {
        try {
            PLUS = Account.class.getMethod("plus", int.class);
            CONSTRUCTOR = Account.class.getConstructor(int.class);
            BALANCE = Account.class.getField("balance");
            PLUS_HANDLE = MethodHandles.lookup().findVirtual(Account.class, "plus", MethodType.methodType(int.class, int.class));
            BALANCE_HANDLE = MethodHandles.lookup().findVarHandle(Account.class, "balance", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    abstract static class Accounts extends Kernel {
        final Account[] accounts = listOf(i -> new Account(xs[i])).toArray(new Account[0]);

        long byHand() {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++)
                sum += accounts[i].balance + ys[i];
            return sum;
        }
    }

    static final class ConstantMethod extends Accounts {
        long idiomatic() throws ReflectiveOperationException {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++)
                sum += (Integer) PLUS.invoke(accounts[i], ys[i]);
            return sum;
        }
    }

    static final class ConstantConstructor extends Accounts {
        long idiomatic() throws ReflectiveOperationException {
            long sum = 0;
            for (int i = 0; i < xs.length; i++)
                sum += CONSTRUCTOR.newInstance(xs[i]).plus(ys[i]);
            return sum;
        }
    }

    static final class ConstantField extends Accounts {
        long idiomatic() throws ReflectiveOperationException {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++)
                sum += BALANCE.getInt(accounts[i]) + ys[i];
            return sum;
        }
    }

    static final class ConstantHandle extends Accounts {
        long idiomatic() throws Throwable {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++)
                sum += (int) PLUS_HANDLE.invokeExact(accounts[i], ys[i]);
            return sum;
        }
    }

    /** As a dynamic language calls: through a site that may be linked again, behind a switch point. */
    static final class MutableSite extends Accounts {
        static final MethodHandle INVOKER =
                new MutableCallSite(new SwitchPoint().guardWithTest(PLUS_HANDLE, MethodHandles.empty(PLUS_HANDLE.type()))).dynamicInvoker();

        long idiomatic() throws Throwable {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++)
                sum += (int) INVOKER.invokeExact(accounts[i], ys[i]);
            return sum;
        }
    }

    static final class VarHandles extends Accounts {
        final Account[] queue = new Account[SIZE];

        long idiomatic() {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++) {
                Account account = (Account) ELEMENT_HANDLE.getAcquire(accounts, i);
                sum += (int) BALANCE_HANDLE.getAcquire(account);
                ELEMENT_HANDLE.setRelease(queue, i, account);
            }
            return sum;
        }

        long byHand() {
            long sum = 0;
            for (int i = 0; i < accounts.length; i++) {
                sum += accounts[i].balance;
                queue[i] = accounts[i];
            }
            return sum;
        }
    }

    /** Reads a bean's properties through a table, as a serializer does. */
    abstract static class Beans extends Kernel {
        public record Box(int width, int height, int depth, int weight) {}

        static final String[] PROPERTIES = {"width", "height", "depth", "weight"};
        final Box[] boxes = listOf(i -> new Box(xs[i], ys[i], i, 5)).subList(0, SIZE / 4).toArray(new Box[0]);

        long byHand() {
            long sum = 0;
            for (Box box : boxes)
                sum += box.width + box.height + box.depth + box.weight;
            return sum;
        }
    }

    static final class VariableMethod extends Beans {
        final Method[] getters = new Method[PROPERTIES.length];

        VariableMethod() throws ReflectiveOperationException {
            for (int i = 0; i < getters.length; i++)
                getters[i] = Box.class.getMethod(PROPERTIES[i]);
        }

        long idiomatic() throws ReflectiveOperationException {
            long sum = 0;
            for (Box box : boxes)
                for (Method getter : getters)
                    sum += (Integer) getter.invoke(box);
            return sum;
        }
    }

    static final class VariableField extends Beans {
        final Field[] fields = new Field[PROPERTIES.length];

        VariableField() throws ReflectiveOperationException {
            for (int i = 0; i < fields.length; i++) {
                fields[i] = Box.class.getDeclaredField(PROPERTIES[i]);
                fields[i].setAccessible(true);
            }
        }

        long idiomatic() throws ReflectiveOperationException {
            long sum = 0;
            for (Box box : boxes)
                for (Field field : fields)
                    sum += field.getInt(box);
            return sum;
        }
    }

    static final class VariableHandle extends Beans {
        final MethodHandle[] getters = new MethodHandle[PROPERTIES.length];

        VariableHandle() throws ReflectiveOperationException {
            for (int i = 0; i < getters.length; i++)
                getters[i] = MethodHandles.lookup().findVirtual(Box.class, PROPERTIES[i], MethodType.methodType(int.class));
        }

        long idiomatic() throws Throwable {
            long sum = 0;
            for (Box box : boxes)
                for (MethodHandle getter : getters)
                    sum += (int) getter.invokeExact(box);
            return sum;
        }
    }

    static final class ThreadLocalGet extends Kernel {
        static final ThreadLocal<Account> CURRENT = ThreadLocal.withInitial(() -> new Account(0));
        final Account account = new Account(0);

        static void deposit(int amount) { CURRENT.get().balance += amount; }

        long idiomatic() {
            CURRENT.get().balance = 0;
            for (int amount : xs)
                deposit(amount);
            return CURRENT.get().balance;
        }

        long byHand() {
            account.balance = 0;
            for (int amount : xs)
                account.balance += amount;
            return account.balance;
        }
    }
}
