// modes: int
package classfile;

import static classfile.Draft.NAME;
import static classfile.Draft.OBJECT;

import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated.Code;

/** The stack-map verifier: what it rejects, what it accepts, and which classes it loads to decide. */
public class Unverifiable implements Opcodes {
    public static void main(String[] args) throws Exception {
        operands();
        controlFlow();
        handlers();
        constructors();
        protectedAccess();
        loading();
    }

    static String rejected(String start, Draft draft) {
        String message = Check.thrown(VerifyError.class, draft::link).getMessage();
        Check.that(message.startsWith(start), message);
        return message;
    }

    static String rejected(String start, String descriptor, Consumer<Code> body) {
        return rejected(start, new Draft().run(descriptor, body));
    }

    static Code frame(Code code, List<Object> locals, Object... stack) {
        code.visitFrame(F_FULL, locals.size(), locals.toArray(), stack.length, stack);
        return code;
    }

    static Code invoke(Code code, int opcode, String owner, String name, String descriptor) {
        code.visitMethodInsn(opcode, owner, name, descriptor, false);
        return code;
    }

    static Code construct(Code code, String owner) {
        return invoke(code, INVOKESPECIAL, owner, "<init>", "()V");
    }

    static Code allocate(Code code, String type) {
        code.visitTypeInsn(NEW, type);
        return code;
    }

    static void operands() throws Exception {
        String bad = "Bad type on operand stack";
        Check.contains(rejected(bad, "()Ljava/lang/Object;", c -> c.op(ICONST_0, ARETURN)), "Subject.run()Ljava/lang/Object; @1: areturn");
        rejected(bad, "()V", c -> c.op(LCONST_0, POP, POP, RETURN));
        rejected(bad, "()V", c -> c.op(LCONST_0, ICONST_0, SWAP, RETURN));
        rejected(bad, "()V", c -> c.op(LCONST_0, ICONST_0, POP2, RETURN));
        rejected(bad + " in iaload", "([F)I", c -> c.local(ALOAD, 0).op(ICONST_0, IALOAD, IRETURN));
        rejected(bad + " in arraylength", "()I", c -> c.push("text").op(ARRAYLENGTH, IRETURN));
        rejected(bad, "()V", c -> c.push("text").op(ATHROW));
        rejected("Operand stack overflow", "()V", c -> c.op(LCONST_0, LCONST_0, ICONST_0, RETURN));
        rejected("Operand stack underflow", "()I", c -> c.op(ICONST_0, IADD, IRETURN));
        rejected("Bad local variable type", "()I", c -> c.local(ILOAD, 0).op(IRETURN));
        rejected("Bad local variable type", "(J)J", c -> c.op(ICONST_0).local(ISTORE, 1).local(LLOAD, 0).op(LRETURN));
        rejected("Local variable table overflow", "()V", c -> c.op(ICONST_0).local(ISTORE, 4).op(RETURN));
        rejected("Bad return type", "([I)[J", c -> c.local(ALOAD, 0).op(ARETURN));
        rejected("Bad return type", "([I)Ljava/lang/Runnable;", c -> c.local(ALOAD, 0).op(ARETURN));
        rejected("Method expects a return value", "()I", c -> c.op(RETURN));
        for (String descriptor : List.of("([I)Ljava/lang/Cloneable;", "([[I)[Ljava/lang/Object;", "(Ljava/lang/Object;)Ljava/lang/Runnable;")) {
            new Draft().run(descriptor, c -> c.local(ALOAD, 0).op(ARETURN)).link();
        }
    }

    static void controlFlow() {
        rejected("Control flow falls through code end", "()V", c -> c.op(NOP));
        rejected("Expecting a stack map frame", "()V", c -> c.op(RETURN, RETURN));
        rejected("Expecting a stackmap frame at branch target 4", "()V", c -> c.op(ICONST_0).jump(IFEQ, "a").at("a").op(RETURN));
        rejected("Inconsistent stackmap frames at branch target 3", "(I)V", c -> frame(c.jump(GOTO, "a").at("a"), List.of(FLOAT)).op(RETURN));
        rejected("Instruction type does not match stack map", "()V", c -> frame(c.op(ICONST_0), List.of()).op(RETURN));
        rejected("Bad instruction", "()V", c -> c.op(254, RETURN));
        rejected("Bad instruction", "()V", c -> c.jump(JSR, "a").at("a").op(RETURN));
    }

    static void handlers() {
        rejected("Catch type is not a subclass of Throwable", "()V",
                c -> frame(c.handler("a", "b", "b", "java/lang/String").at("a").op(RETURN).at("b"), List.of(), OBJECT).op(RETURN));
        rejected("Stack map does not match the one at exception handler", "(I)V", c -> {
            c.handler("a", "b", "b", null).at("a").op(FCONST_0).local(FSTORE, 0).op(RETURN).at("b");
            frame(c, List.of(INTEGER), OBJECT).op(RETURN);
        });
    }

    static Draft constructor(Consumer<Code> body) {
        return new Draft().field(0, "own", "I").method(0, "<init>", "()V", 4, 4, body);
    }

    static void constructors() throws Exception {
        rejected("Constructor must call super() or this() before return", constructor(c -> c.op(RETURN)));
        rejected("Bad <init> method call", constructor(c -> construct(c.local(ALOAD, 0), "java/lang/String").op(RETURN)));
        rejected("Bad type on operand stack", constructor(c -> c.local(ALOAD, 0).field(GETFIELD, NAME, "own", "I").op(RETURN)));
        rejected("Bad type on operand stack", constructor(c -> c.local(ALOAD, 0).op(ICONST_0).field(PUTFIELD, NAME, "other", "I").op(RETURN)));
        constructor(c -> construct(c.local(ALOAD, 0).op(DUP, ICONST_0).field(PUTFIELD, NAME, "own", "I"), OBJECT).op(RETURN)).link();
        rejected("Stack map does not match", constructor(c -> {
            construct(c.handler("a", "b", "h", null).at("a").local(ALOAD, 0), OBJECT).at("b").op(RETURN).at("h");
            frame(c, List.of(), OBJECT).op(RETURN);
        }));
        rejected("Bad return type", "()Ljava/lang/Object;", c -> allocate(c, OBJECT).op(ARETURN));
        rejected("Call to wrong <init> method", "()V", c -> construct(allocate(c, "java/lang/String"), OBJECT).op(RETURN));
        rejected("Bad operand type when invoking <init>", "()V", c -> construct(construct(allocate(c, OBJECT).op(DUP), OBJECT), OBJECT).op(RETURN));
        rejected("Illegal call to internal method", "()V", c -> c.call(OBJECT, "<init>", "()V").op(RETURN));
        rejected("Bad invokespecial instruction", "(LSubject;)I",
                c -> invoke(c.local(ALOAD, 0), INVOKESPECIAL, "java/lang/String", "length", "()I").op(IRETURN));

        // An object may stay uninitialized across a loop.
        new Draft().run("()V", c -> {
            frame(allocate(c.at("new"), OBJECT).at("loop"), List.of(), c.label("new")).op(ICONST_1).jump(IFEQ, "loop");
            construct(c, OBJECT).op(RETURN);
        }).link();
    }

    static void protectedAccess() throws Exception {
        Consumer<Code> clone = c -> invoke(c.local(ALOAD, 0), INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;").op(RETURN);
        rejected("Bad access to protected data in invokevirtual", "(Ljava/lang/String;)V", clone);
        rejected("Bad access to protected data", new Draft(V17, ACC_INTERFACE | ACC_ABSTRACT, OBJECT).run("(Ljava/lang/Object;)V", clone));
        new Draft().run("(LSubject;)V", clone).run("([I)V", clone).link();

        String list = "java/util/AbstractList";
        rejected("Bad access to protected data", new Draft(V17, ACC_ABSTRACT, list)
                .run("(Ljava/util/ArrayList;)I", c -> c.local(ALOAD, 0).field(GETFIELD, list, "modCount", "I").op(IRETURN)));
        rejected("Bad access to protected <init> method",
                new Draft(V17, ACC_ABSTRACT, list).run("()V", c -> construct(allocate(c, list), list).op(RETURN)));
    }

    static Draft conversion(String from, String to) {
        return new Draft()
                .companion(ACC_INTERFACE | ACC_ABSTRACT, "Face", OBJECT)
                .companion(0, "Base", OBJECT)
                .companion(0, "Derived", "Base")
                .run("(L" + from + ";)L" + to + ";", c -> c.local(ALOAD, 0).op(ARETURN));
    }

    static void loads(Draft draft, String... names) throws Exception {
        draft.link();
        Check.equal(List.of(names), draft.requests);
    }

    static void loading() throws Exception {
        loads(conversion("Missing", "Missing"));
        loads(conversion("Missing", OBJECT));
        loads(conversion("Missing", "Face"), "Face");
        loads(conversion("Derived", "Base"), "Base", "Derived");
        rejected("Bad return type", conversion("Base", "Derived"));
        Check.thrown(NoClassDefFoundError.class, "Missing", conversion("Missing", "Base")::link);
    }
}
