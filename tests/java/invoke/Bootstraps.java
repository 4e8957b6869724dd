// modes: int tiered
package invoke;

import java.io.Serializable;
import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.StringConcatFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import support.Check;
import support.Generated;

/**
 * Call sites, good and bad, do the same whether they name the JDK's bootstrap method, which the VM may stand in for,
 * or a method of this class that calls it.
 */
public class Bootstraps implements Opcodes {
    static final String LAMBDAS = "java/lang/invoke/LambdaMetafactory", STRINGS = "java/lang/invoke/StringConcatFactory";
    static final String SELF = "invoke/Bootstraps", OBJECT = "Ljava/lang/Object;", SUPPLIER = "Ljava/util/function/Supplier;";

    static final Class<?>[] TYPES = {boolean.class, char.class, byte.class, short.class, int.class, long.class, float.class,
        double.class, Boolean.class, Character.class, Integer.class, Long.class, Number.class, String.class, Object.class};
    static final Object[] VALUES = {true, '\u20ac', (byte) -3, (short) 300, Integer.MIN_VALUE, 1L << 40, 1.5f, -2.25, false, 'x', 7, 8L,
        9.5, "\u00e9", null};

    public interface Any extends Serializable {}

    public sealed interface Closed permits Open {}

    public non-sealed interface Open extends Closed {}

    public static CallSite metafactory(Lookup caller, String name, MethodType site, MethodType erased, MethodHandle target,
            MethodType dynamic) throws Exception {
        return LambdaMetafactory.metafactory(caller, name, site, erased, target, dynamic);
    }

    public static CallSite altMetafactory(Lookup caller, String name, MethodType site, Object... rest) throws Exception {
        return LambdaMetafactory.altMetafactory(caller, name, site, rest);
    }

    public static CallSite makeConcatWithConstants(Lookup caller, String name, MethodType site, String recipe, Object... rest)
            throws Exception {
        return StringConcatFactory.makeConcatWithConstants(caller, name, site, recipe, rest);
    }

    /** Says what a site gives for the arguments and, if that is a lambda, what its methods give for `passed`. */
    record Site(String bootstrap, String descriptor, Object[] arguments, Object[] passed, Object... constants) {
        String outcome(String owner) {
            Method method = Arrays.stream(Bootstraps.class.getMethods()).filter(m -> m.getName().equals(bootstrap)).findAny().get();
            Handle handle = new Handle(H_INVOKESTATIC, owner, bootstrap, Type.getMethodDescriptor(method), false);
            Generated subject = new Generated();
            subject.method("site", descriptor, code -> {
                int slot = 0;
                for (Type type : Type.getArgumentTypes(descriptor)) {
                    code.local(type.getOpcode(ILOAD), slot);
                    slot += type.getSize();
                }
                code.visitInvokeDynamicInsn("get", descriptor, handle, constants);
                code.op(ARETURN);
            });
            for (Object constant : constants) {
                if (constant instanceof Handle target && target.getName().equals("identity")) {
                    Type type = Type.getReturnType(target.getDesc());
                    subject.method("identity", target.getDesc(), code -> code.local(type.getOpcode(ILOAD), 0).op(type.getOpcode(IRETURN)));
                }
            }
            try {
                Object result = subject.call("site", arguments);
                return result instanceof String text ? text : describe(result);
            } catch (Throwable e) {
                return describe(e);
            }
        }

        String describe(Throwable e) {
            return e == null ? "" : e.getClass().getName() + " " + describe(e.getCause());
        }

        String describe(Object lambda) throws Exception {
            List<String> lines = new ArrayList<>();
            for (Method method : lambda.getClass().getDeclaredMethods()) {
                String line = method.toString().replace(lambda.getClass().getName(), "");
                try {
                    method.setAccessible(true);
                    if (method.getName().equals("get")) line += method.invoke(lambda, passed);
                    if (method.getName().equals("writeReplace")) line += method.invoke(lambda);
                } catch (InvocationTargetException e) {
                    line += describe(e.getCause());
                }
                lines.add(line);
            }
            lines.sort(null);
            return "lambda " + Arrays.toString(lambda.getClass().getInterfaces()) + lines;
        }

        String check() {
            String expected = outcome(SELF);
            Check.equal(descriptor + Arrays.toString(constants) + expected,
                    descriptor + Arrays.toString(constants) + outcome(bootstrap.startsWith("make") ? STRINGS : LAMBDAS));
            return expected;
        }
    }

    static Object[] of(Object... values) {
        return values;
    }

    static Type type(Class<?> result, Class<?> parameter) {
        return Type.getMethodType(Type.getType(result), Type.getType(parameter));
    }

    static void conversions(Random random) {
        int linked = 0;
        for (int i = 0; i < 160; i++) {
            int index = random.nextInt(TYPES.length);
            Class<?> one = TYPES[index], other = TYPES[random.nextInt(TYPES.length)];
            Class<?> target = i % 2 == 0 ? other : one, result = i % 2 == 0 ? Object.class : other;
            Type erased = type(result.isPrimitive() ? result : Object.class, one.isPrimitive() ? one : Object.class);
            Handle identity = new Handle(H_INVOKESTATIC, Generated.NAME, "identity", type(target, target).getDescriptor(), false);
            String outcome = new Site("metafactory", "()Linvoke/Bootstraps$Any;", of(), of(VALUES[index]), erased, identity,
                    type(result, one)).check();
            if (outcome.startsWith("lambda")) linked++;
        }
        Check.that(linked > 40 && linked < 120, "linked " + linked);
    }

    static String supplier(String descriptor, Object[] captured, Handle target, Object... flags) {
        List<Object> constants = new ArrayList<>(List.of(Type.getType("()" + OBJECT), target, Type.getType("()" + OBJECT)));
        constants.addAll(List.of(flags));
        return new Site(flags.length > 0 ? "altMetafactory" : "metafactory", descriptor, captured, of(), constants.toArray()).check();
    }

    static void lambdas() {
        Handle length = new Handle(H_INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
        String onString = "(Ljava/lang/String;)";
        Check.contains(supplier(onString + SUPPLIER, of("abc"), length), "get()3");
        Check.contains(supplier(onString + SUPPLIER, of("abc"), length, 7, 2, Type.getType(Any.class), Type.getType(Supplier.class), 0),
                "invokeVirtual java/lang/String.length");
        Check.contains(supplier("(I)" + SUPPLIER, of(5), new Handle(H_NEWINVOKESPECIAL, "java/util/ArrayList", "<init>", "(I)V", false), 1),
                "newInvokeSpecial");
        Check.contains(supplier("(Ljava/util/List;)" + SUPPLIER, of(List.of(1)),
                new Handle(H_INVOKEINTERFACE, "java/util/List", "toString", "()Ljava/lang/String;", true)), "get()[1]");
        Check.contains(supplier("()" + SUPPLIER, of(), new Handle(H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", true)), "get()[]");

        String refused = "LambdaConversionException";
        Check.contains(supplier("(" + OBJECT + ")" + SUPPLIER, of("abc"), length), refused);
        Check.contains(supplier("()" + SUPPLIER, of(), length), refused);
        Check.contains(supplier(onString + OBJECT, of("abc"), length), refused);
        Check.contains(supplier("()" + SUPPLIER, of(), new Handle(H_INVOKESTATIC, "java/lang/System", "gc", "()V", false)), refused);
        Check.contains(supplier(onString + "Linvoke/Bootstraps$Closed;", of("abc"), length), "IncompatibleClassChangeError");
        Check.contains(supplier(onString + SUPPLIER, of("abc"), length, 4, 1, Type.getType("()" + OBJECT)), "ClassFormatError");
        Check.contains(supplier(onString + SUPPLIER, of("abc"), length, 2, -1), "IllegalArgumentException");
        Check.contains(supplier(onString + SUPPLIER, of("abc"), length, 0, 0), "IllegalArgumentException");
        for (String[] bad : new String[][] {{"java/lang/String", "missing", "NoSuchMethodError"}, {"Missing", "length", "NoClassDefFoundError"},
                {"java/lang/String", "length", "IncompatibleClassChangeError"}, {"java/lang/StringUTF16", "length", "IllegalAccessError"}}) {
            Check.contains(supplier("()" + SUPPLIER, of(), new Handle(H_INVOKESTATIC, bad[0], bad[1], "()I", false)), bad[2]);
        }
        Check.contains(supplier(onString + SUPPLIER, of("abc"), new Handle(H_INVOKEVIRTUAL, "java/lang/String", "coder", "()B", false)),
                "IllegalAccessError");
    }

    static String concatenation(String parameters, Object[] arguments, Object... constants) {
        return new Site("makeConcatWithConstants", "(" + parameters + ")Ljava/lang/String;", arguments, null, constants).check();
    }

    static void concatenations(Random random) {
        String[] texts = {"", "", "", "a", "\u00ff\0", "\u4e16\ud83d\ude00"};
        for (int i = 0; i < 50; i++) {
            Object[] arguments = new Object[1 + i % 3];
            StringBuilder parameters = new StringBuilder(), recipe = new StringBuilder();
            for (int j = 0; j < arguments.length; j++) {
                int index = random.nextInt(TYPES.length);
                arguments[j] = VALUES[index];
                parameters.append(Type.getDescriptor(TYPES[index]));
                recipe.append(texts[random.nextInt(texts.length)]).append('\1');
            }
            concatenation(parameters.toString(), arguments, recipe + texts[random.nextInt(texts.length)]);
        }
        Check.equal("\1-5\2", concatenation("I", of(5), "\2-\1\2", "\1", "\2"));
        Check.equal("1.5=5", concatenation("I", of(5), "\2=\1", 1.5));
        Check.equal("", concatenation("", of(), ""));
        for (Object[] bad : new Object[][] {{"\1\1"}, {"x"}, {"\1\2"}, {"\1", "unused"}}) {
            Check.contains(concatenation("I", of(5), bad), "StringConcatException");
        }
        Object[] many = new Object[101];
        Arrays.fill(many, 1L);
        Check.contains(concatenation("J".repeat(101), many, "\1".repeat(101)), "StringConcatException");
    }

    public static void main(String[] args) {
        conversions(new Random(1));
        lambdas();
        concatenations(new Random(2));
    }
}
