#!/bin/bash
# The kinds of options that the start scripts of servers, build tools and IDEs pass.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

EXPORT=--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
compile Probe.java "$EXPORT" <<'EOF'
import javax.management.*;
import javax.management.remote.*;
public class Probe {
    public static void main(String[] args) throws Exception {
        String address = jdk.internal.vm.VMSupport.getAgentProperties()
                .getProperty("com.sun.management.jmxremote.localConnectorAddress");
        if (address == null) {
            System.out.println("started");
            return;
        }
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
            Object pid = connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid");
            System.out.println(pid.equals(ProcessHandle.current().pid()) ? "managed" : "another process");
        }
    }
}
EOF

# starts OUTPUT: with the options on standard input, passed in an argument file.
starts() {
    cat >arguments
    vm @arguments "$EXPORT" -cp classes Probe
    expect_status 0
    expect_stdout "$1"
}

# A message broker.
starts managed <<'EOF'
-Xmx256M -Xms256M -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35
-XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15 -Djava.awt.headless=true
-Xlog:gc*:file=gc.log:time,tags:filecount=10,filesize=100M
-Dcom.sun.management.jmxremote -Djava.rmi.server.hostname=127.0.0.1
EOF

# A search server.
starts started <<'EOF'
-XX:+AlwaysPreTouch -Xss1m -Xms64m -Xmx64m -XX:-OmitStackTraceInFastThrow -XX:+ShowCodeDetailsInExceptionMessages
-XX:G1HeapRegionSize=4m -XX:G1ReservePercent=15 -XX:MaxDirectMemorySize=33554432 -Djava.security.manager=allow
-XX:+HeapDumpOnOutOfMemoryError -XX:+ExitOnOutOfMemoryError -XX:HeapDumpPath=data -XX:ErrorFile=hs_err_pid%p.log
-XX:ReplayDataFile=replay_pid%p.log -Xlog:disable -Xlog:all=warning:stderr:utctime,level,tags -Xshare:auto
--add-opens=java.base/java.io=ALL-UNNAMED --enable-native-access=ALL-UNNAMED
EOF

# A database.
starts started <<'EOF'
-ea -da:net.openhft... -XX:+UseThreadPriorities -Xss256k -XX:+UseTLAB -XX:+ResizeTLAB -XX:+UseNUMA -XX:-UseBiasedLocking
-XX:StringTableSize=1000003 -XX:+PerfDisableSharedMem -XX:+ParallelRefProcEnabled -XX:MaxTenuringThreshold=1 -Xmn16m
-XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=50 -XX:ParallelGCThreads=2 -XX:-RestrictContended
"-XX:OnOutOfMemoryError=echo %p" --add-exports java.management.rmi/com.sun.jmx.remote.internal.rmi=ALL-UNNAMED
EOF

# An IDE, a build daemon and a container.
starts started <<'EOF'
-XX:ReservedCodeCacheSize=512m -XX:SoftRefLRUPolicyMSPerMB=50 -XX:CICompilerCount=2 -XX:+IgnoreUnrecognizedVMOptions
-XX:+UseStringDeduplication -XX:+UseCompressedOops -XX:MaxJavaStackTraceDepth=10000 -XX:+UnlockDiagnosticVMOptions
-XX:CompileCommand=quiet -XX:CompileCommand=exclude,Probe::main -XX:TieredOldPercentage=100000 -XX:MaxPermSize=256m
-XX:MaxMetaspaceSize=384m -XX:TieredStopAtLevel=1 -noverify -Dfile.encoding=UTF-8 -Duser.variant
-XX:+UseContainerSupport -XX:InitialRAMPercentage=0.1 -XX:MaxRAMPercentage=75.0 -XX:NativeMemoryTracking=summary
EOF
