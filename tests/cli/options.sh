#!/bin/bash
# Options that change what a program sees.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile p/Show.java <<'EOF'
package p;
public class Show {
    public static void main(String[] args) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        System.out.println(switch (args[0]) {
            case "assertions" -> Show.class.desiredAssertionStatus() + " " + String.class.desiredAssertionStatus();
            case "directives" -> {
                Show.class.getClassLoader().setClassAssertionStatus("Other", true);
                yield Show.class.desiredAssertionStatus();
            }
            case "heap" -> runtime.maxMemory() > 24 << 20 && runtime.maxMemory() <= 32 << 20;
            case "megabytes" -> runtime.maxMemory() >> 20;
            case "boxes" -> Integer.valueOf(20000) == Integer.valueOf(20000);
            case "processors" -> runtime.availableProcessors();
            case "direct" -> java.nio.ByteBuffer.allocateDirect(2 << 20).capacity();
            case "collected" -> {
                var weak = new java.lang.ref.WeakReference<>(new Object());
                System.gc();
                yield weak.refersTo(null);
            }
            case "open" -> String.class.getDeclaredField("value").trySetAccessible();
            case "arguments" -> java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
            default -> System.getProperty(args[0]);
        });
    }
}
EOF

# shows WHAT OUTPUT OPTION...
shows() {
    vm "${@:3}" -cp classes p.Show "$1"
    expect_status 0
    expect_stdout "$2"
}

shows assertions 'false false'
shows assertions 'true false' -ea
shows assertions 'false true' -esa -ea -da:p...
shows assertions 'true false' -enableassertions:p.Show -da:p... -ea:java... -da:java.lang...
shows assertions 'false false' -ea:... -ea:p.Sho -ea:p.Show...
shows directives true -ea:p...
shows directives false -ea -da:p.Show

shows heap true -Xmx32m -Xms8M -Xss256k
shows heap true -Xmx1g -XX:MaxHeapSize=0x2000000
shows heap true -XX:MaxRAM=64m
shows heap true -XX:MaxRAM=128m -XX:MinRAMPercentage=25
shows megabytes 128 -XX:MaxRAM=512m
shows megabytes 768 -XX:MaxRAM=1g -XX:MaxRAMPercentage=75.0
shows megabytes 512 -XX:MaxRAM=1g -XX:MaxRAMFraction=2
shows boxes true -XX:AutoBoxCacheMax=20000
shows jdk.debug release -Djdk.debug=other
shows collected true
shows collected false -XX:+DisableExplicitGC
printf -- '-Dkey=early\r\n-Dkey="a b"\r\n' >options
shows key 'a b' -Dkey=earlier -XX:VMOptionsFile=options
shows processors 7 -XX:ActiveProcessorCount=7
shows open false
shows open true --add-opens java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
shows arguments '[-Xint, -Da=b]' -Xint -Da=b
[[ $EMULATOR ]] || shows java.home "$JDK" -server -Xshare:off -Xrs -Xverify:all -Xmn8m -XX:+UseSerialGC -XX:TieredStopAtLevel=1
shows java.vm.specification.version 17 -XX:+Unknown -XX:+IgnoreUnrecognizedVMOptions

vm -XX:MaxDirectMemorySize=1m -cp classes p.Show direct
expect_status 1
expect_contains stderr 'OutOfMemoryError: Cannot reserve 2097152 bytes of direct buffer memory'

vm -Xmx32m -XX:+PrintFlagsFinal -version
expect_matches stdout '^ *size_t MaxHeapSize += 33554432 +\{product\} \{'
