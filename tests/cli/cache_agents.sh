#!/bin/bash
# Saved code follows what agents make of a class, and a later run without them is as if they had never been.
# stock: skip
# emulated: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

source_file Main.java <<'END'
import java.lang.instrument.*;
import java.security.ProtectionDomain;

public class Main {
    @interface NoInline {}

    static class Price { static String text() { return "price 0"; } }

    static Instrumentation instrumentation;
    static ClassFileTransformer transformer;

    // The option is when to change the classes, and the digit to put in.
    public static void premain(String option, Instrumentation given) {
        instrumentation = given;
        transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (!name.equals("app/Main$Price") && !name.equals("java/util/OptionalLong"))
                    return null;
                String file = new String(bytes, java.nio.charset.StandardCharsets.ISO_8859_1);
                String digit = option.substring(option.length() - 1);
                return file.replace("price 0", "price ".concat(digit)).replace("Long.empty", "Long.empt".concat(digit))
                        .getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
            }
        };
        if (option.startsWith("load"))
            instrumentation.addTransformer(transformer);
    }

    public static void agentmain(String none, Instrumentation given) { premain(System.getProperty("option", ""), given); }

    @NoInline
    static int digits() { return 1000 * (Price.text().charAt(6) - '0') + java.util.OptionalLong.empty().toString().charAt(17); }

    static int last() {
        int digits = 0;
        for (int i = 0; i < 5000; i++) digits = digits();
        return digits;
    }

    public static void main(String[] args) throws Exception {
        System.out.print(last());
        if (args.length > 0) {
            instrumentation.addTransformer(transformer, true);
            instrumentation.retransformClasses(Price.class, java.util.OptionalLong.class);
            System.out.print(" " + last());
        }
    }
}
END
stock_tool javac -d base sources/base/app/Main.java
printf 'Premain-Class: app.Main\nCan-Retransform-Classes: true\n' >manifest
stock_tool jar cfm agent.jar manifest

observe 121 -cp base app.Main
observe 121 -cp base app.Main
expect_reused app.Main.digits

observe 1049 -javaagent:agent.jar=load1 -cp base app.Main
expect_stale app.Main.digits
observe 1049 -javaagent:agent.jar=load1 -cp base app.Main
expect_reused app.Main.digits
expect_no_event compiled app.Main.digits
observe 2050 -javaagent:agent.jar=load2 -cp base app.Main

observe '121 3051' -javaagent:agent.jar=later3 -cp base app.Main change
expect_event reused app.Main.digits
expect_event compiled app.Main.digits
observe '121 3051' -javaagent:agent.jar=later3 -cp base app.Main change
expect_no_event compiled app.Main.digits
observe '121 4052' -javaagent:agent.jar=later4 -cp base app.Main change

observe 121 -cp base app.Main
expect_reused app.Main.digits
expect_no_event compiled app.Main.digits

# An agent that comes later sees a class load, although the boot image had it ready.
sed -i 's/Premain-Class/Launcher-Agent-Class/; $a Main-Class: app.Main' manifest
stock_tool jar cfm launched.jar manifest -C base .
for _ in 1 2 3; do observe 121 -jar launched.jar; done
grep -qa java/util/OptionalLong cache/*.boot || fail "the image lacks the class"
observe 5053 -Doption=load5 -jar launched.jar
expect_matches stderr 'boot image: .* classes were loaded'
observe 121 -jar launched.jar

vm --aot=package -javaagent:agent.jar=load6 -cp base app.Main
rm -r agent.jar base
run package/bin/run
expect_success 6054
