import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.IntUnaryOperator;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.SuperCall;
import net.sf.cglib.proxy.Enhancer;
import net.sf.cglib.proxy.MethodInterceptor;
import org.codehaus.janino.ClassBodyEvaluator;
import org.codehaus.janino.ExpressionEvaluator;
import org.codehaus.janino.SimpleCompiler;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.util.ASMifier;
import org.objectweb.asm.util.Printer;
import org.objectweb.asm.util.Textifier;
import org.objectweb.asm.util.TraceClassVisitor;
import org.springframework.aop.framework.ProxyFactory;
import support.Check;

/** Libraries that make classes at run time. Each class is called until it is compiled. */
public class Generators {
    public static class Doubler implements IntUnaryOperator {
        @Override public int applyAsInt(int x) { return 2 * x; }
    }

    /** This Janino knows no default methods. */
    public interface Plain { int applyAsInt(int x); }

    public static class AddOne {
        public static int around(@SuperCall java.util.concurrent.Callable<Integer> inner) throws Exception { return inner.call() + 1; }
    }

    static void checkDoublesAndAddsOne(Object operator) {
        for (int i = 0; i < Check.HOT; i++)
            Check.equal(2 * i + 1, ((IntUnaryOperator) operator).applyAsInt(i));
    }

    static String print(ClassReader reader, Printer printer) {
        StringWriter text = new StringWriter();
        reader.accept(new TraceClassVisitor(null, printer, new PrintWriter(text)), 0);
        return text.toString();
    }

    /** Janino compiles what the ASMifier writes, and that program rebuilds the class. */
    static void asm() throws Exception {
        ClassReader original = new ClassReader(Doubler.class.getName());
        SimpleCompiler compiler = new SimpleCompiler();
        compiler.cook(print(original, new ASMifier()));
        byte[] rebuilt = (byte[]) compiler.getClassLoader().loadClass("Generators$DoublerDump").getMethod("dump").invoke(null);
        Check.equal(print(original, new Textifier()), print(new ClassReader(rebuilt), new Textifier()));
        Check.contains(print(original, new Textifier()), "ICONST_2\n    ILOAD 1\n    IMUL\n    IRETURN");
    }

    static void janino() throws Exception {
        ExpressionEvaluator expression = new ExpressionEvaluator("a > b ? a : b", int.class, new String[] {"a", "b"}, new Class<?>[] {int.class, int.class});
        Check.equal((Object) 11, expression.evaluate(new Object[] {10, 11}));
        ClassBodyEvaluator body = new ClassBodyEvaluator();
        body.setImplementedInterfaces(new Class<?>[] {Plain.class});
        body.cook("@Override public int applyAsInt(int x) { try { x *= 2; } finally { x++; } return x; }");
        checkDoublesAndAddsOne((IntUnaryOperator) ((Plain) body.getClazz().getConstructor().newInstance())::applyAsInt);
    }

    /** Only for an interface: Debian's Spring cannot proxy a class on any VM. */
    static void spring() {
        ProxyFactory factory = new ProxyFactory(new Doubler());
        factory.addAdvice((org.aopalliance.intercept.MethodInterceptor) call -> (int) call.proceed() + 1);
        checkDoublesAndAddsOne(factory.getProxy());
    }

    public static void main(String[] args) throws Exception {
        asm();
        janino();
        checkDoublesAndAddsOne(Enhancer.create(Doubler.class,
                (MethodInterceptor) (self, method, arguments, proxy) -> (int) proxy.invokeSuper(self, arguments) + 1));
        checkDoublesAndAddsOne(new ByteBuddy().subclass(Doubler.class).method(named("applyAsInt"))
                .intercept(MethodDelegation.to(AddOne.class)).make().load(Generators.class.getClassLoader())
                .getLoaded().getConstructor().newInstance());
        spring();
    }
}
