package programs;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes a class of static members from words: mnemonics with their operands, labels that end in a colon, numbers with Java's
 * suffixes, which are pushed, and these directives.
 *
 * <pre>
 * .version N    .field NAME TYPE    .method NAME DESCRIPTOR    .synchronized NAME DESCRIPTOR    .catch CLASS|any FROM TO HANDLER
 * </pre>
 *
 * The class "this" is the one being made. Each line of the text is a line of the class.
 */
final class Assembler implements Opcodes {
    // For versions without stack maps. ASM's own count is too low where a subroutine is left by a jump.
    private static final int OLD_STACK_SIZE = 48, MOST_PARAMETERS = 4;

    private static final Map<String, Integer> OPCODES = new HashMap<>();

    static {
        for (Field field : Opcodes.class.getFields()) {
            try {
                if (field.get(null) instanceof Integer value) OPCODES.put(field.getName().toLowerCase(Locale.ROOT), value);
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
    }

    private final String name;
    private final Map<String, Label> labels = new HashMap<>();
    private Iterator<String> words;
    private ClassWriter writer;
    private MethodVisitor code;
    private int localCount;

    private Assembler(String name) {
        this.name = name;
    }

    static byte[] assemble(String className, String text) {
        Assembler assembler = new Assembler(className.replace('.', '/'));
        int number = 0;
        for (String line : text.split("\n")) assembler.line(++number, line.strip());
        assembler.endMethod();
        return assembler.writer.toByteArray();
    }

    private void line(int number, String line) {
        if (line.isEmpty()) return;
        if (code != null && !line.startsWith(".")) {
            Label start = new Label();
            code.visitLabel(start);
            code.visitLineNumber(number, start);
        }
        for (words = Arrays.asList(line.split(" +")).iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.startsWith(".")) directive(word);
            else if (word.endsWith(":")) code.visitLabel(label(word.substring(0, word.length() - 1)));
            else if (OPCODES.containsKey(word)) instruction(OPCODES.get(word));
            else push(word);
        }
    }

    private void directive(String word) {
        switch (word) {
            case ".version" -> {
                int version = number();
                writer = new ClassWriter(version >= V1_7 ? ClassWriter.COMPUTE_FRAMES : 0);
                writer.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, "java/lang/Object", null);
            }
            case ".field" -> writer.visitField(ACC_STATIC, words.next(), words.next(), null, null);
            case ".method", ".synchronized" -> {
                endMethod();
                int access = ACC_PUBLIC | ACC_STATIC | (word.equals(".method") ? 0 : ACC_SYNCHRONIZED);
                code = writer.visitMethod(access, words.next(), words.next(), null, null);
            }
            case ".catch" -> {
                String type = words.next();
                code.visitTryCatchBlock(label(), label(), label(), type.equals("any") ? null : type);
            }
            default -> throw new IllegalArgumentException("unknown directive " + word);
        }
    }

    private void endMethod() {
        if (code != null) code.visitMaxs(OLD_STACK_SIZE, localCount);
        localCount = MOST_PARAMETERS;
        labels.clear();
    }

    private void instruction(int opcode) {
        if (opcode >= ILOAD && opcode <= ALOAD || opcode >= ISTORE && opcode <= ASTORE || opcode == RET) {
            int local = number();
            localCount = Math.max(localCount, local + 2);
            code.visitVarInsn(opcode, local);
            code.visitLabel(new Label()); // Or ASM would hide a store from a handler that is declared later.
        } else if (opcode >= IFEQ && opcode <= JSR || opcode == IFNULL || opcode == IFNONNULL) {
            code.visitJumpInsn(opcode, label());
        } else if (opcode >= GETSTATIC && opcode <= PUTFIELD) {
            code.visitFieldInsn(opcode, owner(), words.next(), words.next());
        } else if (opcode >= INVOKEVIRTUAL && opcode <= INVOKESTATIC) {
            code.visitMethodInsn(opcode, owner(), words.next(), words.next(), false);
        } else {
            switch (opcode) {
                case IINC -> code.visitIincInsn(number(), number());
                case NEWARRAY -> code.visitIntInsn(opcode, OPCODES.get(words.next()));
                case NEW, ANEWARRAY, CHECKCAST, INSTANCEOF -> code.visitTypeInsn(opcode, owner());
                case TABLESWITCH, LOOKUPSWITCH -> switchOf(opcode);
                default -> code.visitInsn(opcode);
            }
        }
    }

    /** The operands are the first key, the number of cases, the default and the cases. Those of a lookupswitch are 3 apart. */
    private void switchOf(int opcode) {
        int first = number();
        int[] keys = new int[number()];
        Label otherwise = label();
        Label[] cases = new Label[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = first + 3 * i;
            cases[i] = label();
        }
        if (opcode == TABLESWITCH) code.visitTableSwitchInsn(first, first + keys.length - 1, otherwise, cases);
        else code.visitLookupSwitchInsn(otherwise, keys, cases);
    }

    private void push(String word) {
        String digits = word.substring(0, word.length() - 1);
        switch (word.charAt(word.length() - 1)) {
            case 'L' -> code.visitLdcInsn(Long.valueOf(digits));
            case 'f' -> code.visitLdcInsn(Float.valueOf(digits));
            case 'd' -> code.visitLdcInsn(Double.valueOf(digits));
            default -> {
                int value = Integer.parseInt(word);
                if (value >= -1 && value <= 5) code.visitInsn(ICONST_0 + value);
                else if (value == (short) value) code.visitIntInsn(value == (byte) value ? BIPUSH : SIPUSH, value);
                else code.visitLdcInsn(value);
            }
        }
    }

    private String owner() {
        String word = words.next();
        return word.equals("this") ? name : word;
    }

    private int number() {
        return Integer.parseInt(words.next());
    }

    private Label label() {
        return label(words.next());
    }

    private Label label(String word) {
        return labels.computeIfAbsent(word, unused -> new Label());
    }
}
