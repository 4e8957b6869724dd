import static net.bytebuddy.matcher.ElementMatchers.named;
import static org.mockito.Mockito.*;

import java.lang.instrument.Instrumentation;
import java.util.StringJoiner;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.agent.builder.ResettableClassFileTransformer;
import net.bytebuddy.asm.Advice;
import support.Check;

/** Libraries that attach to their own VM, and change classes that are already compiled. */
public class Redefiners {
    static final class Account {
        int balance() { return 5; }
        int doubled() { return 2 * balance(); }
    }

    static class Negate {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) int result) { result = -result; }
    }

    static void checkHot(int expected, Account account) {
        for (int i = 0; i < Check.HOT; i++)
            Check.equal(expected, account.doubled());
    }

    static void byteBuddy() {
        Instrumentation instrumentation = ByteBuddyAgent.install();
        ResettableClassFileTransformer transformer = new AgentBuilder.Default().disableClassFormatChanges()
                .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION).type(named(Account.class.getName()))
                .transform((builder, type, loader, module, domain) -> builder.visit(Advice.to(Negate.class).on(named("balance"))))
                .installOn(instrumentation);
        checkHot(-10, new Account());
        transformer.reset(instrumentation, AgentBuilder.RedefinitionStrategy.RETRANSFORMATION);
    }

    static void mockito() {
        Account spied = spy(new Account());
        doReturn(21).when(spied).balance();
        Check.equal(42, spied.doubled());
        verify(spied).balance();
        Check.equal(0, mock(Account.class).doubled());

        StringJoiner joiner = mock(StringJoiner.class);
        when(joiner.length()).thenReturn(3).thenThrow(new IllegalStateException("second"));
        Check.equal(3, joiner.length());
        Check.thrown(IllegalStateException.class, "second", joiner::length);
        Check.equal("a-b", new StringJoiner("-").add("a").add("b").toString());
    }

    public static void main(String[] args) {
        checkHot(10, new Account());
        byteBuddy();
        checkHot(10, new Account());
        mockito();
        checkHot(10, new Account());
    }
}
