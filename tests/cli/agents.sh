#!/bin/bash
# Agents on the command line and in a jar's manifest.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

cat >Watched.java <<'END'
public class Watched implements Cloneable {
    static native String redefine(byte[] file);
    static String text() { return "before"; }

    static String change() throws Exception {
        String file = new String(Watched.class.getResourceAsStream("Watched.class").readAllBytes(), "ISO-8859-1");
        return "ran on ".concat(redefine(file.replace("be".concat("fore"), "second").replace("ran on ", "ran_on ").getBytes("ISO-8859-1")));
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> System.out.println(text() + " " + System.getProperty("colour")), "worker");
        worker.start();
        worker.join();
        Thread waiter = new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }, "waiter");
        waiter.setDaemon(true);
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING)
            Thread.yield();
        System.out.println(change());
    }

    private volatile Class<String> type;
}
END
cat >Wrapped.java <<'END'
public class Wrapped {
    static native void register();
    static native int outer_inner_found();
    static native int outer_registered();
    static int found() { return 10 * outer_inner_found(); }
    static int registered() { return 10 * outer_registered(); }

    public static void main(String[] args) {
        System.loadLibrary("agent");
        register();
        System.out.println(found() + " " + registered());
    }
}
END
echo 'public class Booted {}' >Booted.java
compile Agent.java Watched.java Wrapped.java Booted.java <<'END'
import java.lang.instrument.*;

public class Agent {
    public static void premain(String prefix, Instrumentation instrumentation) throws Exception {
        if (prefix.equals("fail"))
            throw new IllegalStateException("no start");
        ClassFileTransformer transformer = new ClassFileTransformer() {};
        instrumentation.addTransformer(transformer);
        instrumentation.setNativeMethodPrefix(transformer, prefix);
        System.out.println(prefix + " " + Class.forName("Booted").getClassLoader());
    }

    public static void agentmain(String options, Instrumentation instrumentation) {
        System.out.println("agentmain " + instrumentation.isRetransformClassesSupported());
    }

    public static void main(String[] args) { System.out.println("main"); }
}
END
mkdir boot && mv classes/Booted.class boot
cat >manifest <<'END'
Premain-Class: Agent
Launcher-Agent-Class: Agent
Main-Class: Agent
Boot-Class-Path: boot/
Can-Set-Native-Method-Prefix: true
Can-Retransform-Classes: true
END
stock_tool jar cfm agent.jar manifest -C classes Agent.class -C classes "Agent\$1.class"

vm -javaagent:agent.jar=inner_ -javaagent:agent.jar=outer_ -Djava.library.path="$NATIVE" -cp classes Wrapped
expect_status 0
expect_stdout $'inner_ null\nouter_ null\n10 20'

run env JAVA_TOOL_OPTIONS=-javaagent:agent.jar=tool "$VM" --limit-modules=java.base -cp classes Agent
expect_stdout $'tool null\nmain'

sed -i /Boot-Class-Path/d manifest
stock_tool jar cfm launched.jar manifest -C classes Agent.class
vm -jar launched.jar
expect_stdout $'agentmain true\nmain'

vm -agentpath:"$NATIVE/libagent.so"=green -Dcolour=red -cp classes Watched
expect_status 0
expect_stdout 'onload red
init
load LWatched;
prepare LWatched;
start worker empty
hooked green
end worker stored
7 methods, 1 fields, 1 interfaces, status 7, modifiers 33, version 61.0
field type Ljava/lang/Class; Ljava/lang/Class<Ljava/lang/String;>; 66 1
waiter began in run, daemon 1
caller change()Ljava/lang/String; Watched.java:6
caller is obsolete
ran on second
death
unload'

# refused TEXT OPTION: the VM does not start.
refused() {
    vm "$2" -cp classes Agent
    ((status != 0)) || fail "the VM started"
    cat stderr >>stdout
    expect_contains stdout "$1"
}

ulimit -c 0
refused 'Error opening zip file or JAR manifest missing : absent.jar' -javaagent:absent.jar
refused 'no start' -javaagent:agent.jar=fail
refused 'Could not find agent library absent on the library path' -agentlib:absent
refused 'Could not find Agent_OnLoad function' -agentpath:"$NATIVE/libjni_values.so"
LD_LIBRARY_PATH=$NATIVE refused 'agent library failed to init: agent' -agentlib:agent=fail
if ! $STOCK; then
    vm -agentpath:"$NATIVE/libagent.so"=greedy -cp classes Agent
    expect_stdout $'main\nunload'
fi
