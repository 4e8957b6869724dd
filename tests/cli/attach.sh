#!/bin/bash
# Tools attach to a running VM. It listens only once they ask, and only to its own user.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

cat >Server.java <<'END'
public class Server {
    public static void agentmain(String options) { System.out.println("agentmain " + options); }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
    }
}
END
cat >Raw.java <<'END'
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.*;

public class Raw {
    static String ask(String path, String request) {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
            channel.write(ByteBuffer.wrap(request.replace('|', '\0').getBytes()));
            channel.shutdownOutput();
            return new String(Channels.newInputStream(channel).readAllBytes()).lines().findFirst().orElse("no answer");
        } catch (java.io.IOException e) {
            return "no answer";
        }
    }

    public static void main(String[] args) {
        for (int i = 1; i < args.length; i++)
            System.out.println(ask(args[0], args[i]));
    }
}
END
compile Tool.java Server.java Raw.java <<'END'
import com.sun.tools.attach.*;

public class Tool {
    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        System.out.println(vm.getSystemProperties().get("colour") + " " + vm.getAgentProperties().get("sun.java.command"));
        vm.loadAgent("agent.jar", "a b");
        vm.loadAgentPath(args[1], "native");
        try {
            vm.loadAgentPath(args[1], "fail");
        } catch (AgentInitializationException e) {
            System.out.println("code " + e.returnValue());
        }
        try {
            vm.loadAgentLibrary("absent");
        } catch (AgentLoadException e) {
            System.out.println(e.getMessage().contains("absent was not loaded"));
        }
        vm.detach();
    }
}
END
echo 'Agent-Class: Server' >manifest
stock_tool jar cfm agent.jar manifest

await() {
    for _ in {1..600}; do
        ! grep -q "$1" log || return 0
        sleep 0.05
    done
    fail "the server never printed: $1"
}

# The server ends when its input does, so it cannot outlive this script.
start_server() {
    rm -f input log && mkfifo input && touch log
    "$VM" "$@" -Dcolour=red -cp classes Server <input &>log &
    server=$!
    socket=/tmp/.java_pid$server
    exec 3>input
    await ready
}

stop_server() {
    exec 3>&-
    wait "$server"
    [[ ! -e $socket ]] || fail "the socket is left"
}

start_server
[[ ! -e $socket ]] || fail "it listens unasked"
vm -cp classes Tool "$server" "$NATIVE/libagent.so"
expect_stdout $'red Server\ncode 7\ntrue'
expect_contains log 'agentmain a b'
expect_contains log 'attached native'
expect_lacks log 'Full thread dump'
[[ $(stat -c %a:%u "$socket") == "600:$EUID" ]] || fail "the socket is not private"

run stock_tool jstack "$server"
expect_contains stdout 'at Server.main(Server.java:6)'
run stock_tool jcmd "$server" JVMTI.agent_load "$PWD/agent.jar" twice
expect_contains log 'agentmain twice'

if ! $STOCK; then
    run stock_tool jcmd "$server" JFR.start
    expect_contains stderr 'Hearth does not support Flight Recorder'
    vm -cp classes Raw "$socket" '9|' '1|prop' '1|absent||||' '1|jcmd|VM.absent|||' '1|jcmd|GC.heap_dump "a dump"|||' '1|jcmd||||'
    expect_stdout $'101\nno answer\n-1\n-1\n0\n0'
    [[ -s 'a dump' ]] || fail "there is no heap dump"

    if ((EUID == 0)); then
        chmod 666 "$socket"
        chmod -R a+rX .
        run setpriv --reuid=nobody --inh-caps=+dac_read_search --ambient-caps=+dac_read_search \
            "$JDK/bin/java" -XX:-UsePerfData -Xshare:auto -cp classes Raw "$socket" '1|properties||||'
        expect_stdout 'no answer'
    fi

    rm "$socket"
    run stock_tool jcmd "$server" VM.command_line
    expect_contains stdout 'jvm_args: -Dcolour=red'
fi
stop_server

start_server -XX:+DisableAttachMechanism
touch ".attach_pid$server"
kill -QUIT "$server"
await 'Full thread dump'
[[ ! -e $socket ]] || fail "it listens although that is disabled"
stop_server

start_server -Xrs -XX:-EnableDynamicAgentLoading
vm -cp classes Tool "$server"
expect_contains stdout 'red Server'
expect_contains stderr 'Dynamic agent loading is not enabled'
stop_server
