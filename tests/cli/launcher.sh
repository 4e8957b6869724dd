#!/bin/bash
# How Hearth finds a JDK and itself, and the options that only it has.
# stock: skip
# emulated: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

build=$(dirname "$VM")/..

compile Name.java <<'EOF'
public class Name {
    public static void main(String[] args) throws Exception {
        String mapped = new String(new java.io.FileInputStream("/proc/self/maps").readAllBytes());
        System.out.println(System.getProperty("java.vm.name").startsWith("Hearth") && !mapped.contains("server/libjvm"));
    }
}
EOF

# on_hearth COMMAND...
on_hearth() {
    run "$@" -cp classes Name
    expect_status 0
    expect_stdout true
}

on_hearth "$VM"
on_hearth "$VM" -server
mkdir -p sources/java
on_hearth env -u JAVA_HOME PATH="/absent:sources:$JDK/bin" "$VM"
on_hearth env LD_LIBRARY_PATH="$JDK/lib/server" "$VM"
on_hearth "$JDK/bin/java" -XXaltjvm="$build/lib/hearth"

ln -s "$VM" linked
on_hearth ./linked
mkdir -p 'moved é/bin' 'moved é/lib'
cp "$VM" 'moved é/bin/hearth'
run 'moved é/bin/hearth' -version
expect_status 1
expect_contains stderr 'could not find the VM'
ln -s "$build/lib/hearth" 'moved é/lib/hearth'
on_hearth 'moved é/bin/hearth'

JAVA_HOME=$PWD vm -version
expect_status 1
expect_contains stderr 'JAVA_HOME is not a JDK'
run env -u JAVA_HOME PATH=/absent "$VM" -version
expect_status 1
expect_contains stderr 'could not find a JDK'

on_hearth "$VM" --stats
expect_matches stderr '^run time: [0-9.]+ ms$'
expect_matches stderr '^classes: [0-9]{3,} loaded, 0 unloaded$'

vm --stress=gc,absent -version
expect_status 1
expect_contains stderr "Unrecognized stress mode 'absent'"
vm -agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0 -version
expect_status 1
expect_contains stdout 'Hearth does not support debuggers'
