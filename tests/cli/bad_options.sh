#!/bin/bash
# A bad option gets the message and the exit status that java gives it.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

# refuses STREAM MESSAGE OPTION...
refuses() {
    vm "${@:3}" -version
    expect_status 1
    expect_contains "$1" "$2"
}

refuses stderr 'Unrecognized option: --unknown' --unknown
expect_contains stderr 'Error: Could not create the Java Virtual Machine.'
refuses stderr 'Unrecognized option: -Xunknown' -Xunknown
refuses stderr 'Unrecognized option: -eager' -eager
refuses stderr "Unrecognized VM option 'UseG2GC'" -XX:+UseG2GC
refuses stderr "Unrecognized VM option 'Unknown=3'" -XX:Unknown=3
refuses stderr 'Unrecognized verification option: -Xverify:some' -Xverify:some
for size in '' 0 -1 1x 1mb 1.5g 99999999999999999999 99999999999t; do
    refuses stderr "Invalid maximum heap size: -Xmx$size" "-Xmx$size"
done
refuses stderr 'Invalid initial heap size: -Xmsx' -Xmsx
refuses stderr 'Invalid thread stack size: -Xssx' -Xssx
refuses stderr 'The specified size exceeds the maximum representable size.' -Xss2g
refuses stderr "Improperly specified VM option 'MaxDirectMemorySize=x'" -XX:MaxDirectMemorySize=x
refuses stdout 'Cannot specify java.base more than once' --patch-module java.base=a --patch-module java.base=b
refuses stdout '-Djava.ext.dirs=lib is not supported' -Djava.ext.dirs=lib
refuses stdout '-Djava.endorsed.dirs=lib is not supported' -Djava.endorsed.dirs=lib
refuses stdout 'Too small maximum heap' -Xmx1m
refuses stdout 'Too small initial heap' -Xms1k
refuses stdout 'Initial heap size set to a larger value than the maximum heap size' -Xms64m -Xmx32m
refuses stdout 'The Java thread stack size specified is too small' -Xss1k
refuses stdout '-Xbootclasspath/p is no longer a supported option.' -Xbootclasspath/p:x
JAVA_TOOL_OPTIONS='"open' refuses stderr 'Unmatched quote in JAVA_TOOL_OPTIONS'
refuses stderr "Could not open options file 'absent'" -XX:VMOptionsFile=absent
echo -XX:VMOptionsFile=itself >itself
refuses stderr 'A VM options file may not refer to a VM options file.' -XX:VMOptionsFile=itself
refuses stderr "Error: could not open \`absent'" @absent

refuses stdout 'java.lang.module.FindException: Module absent not found' --add-modules absent
refuses stdout 'Error occurred during initialization of VM' -Djava.system.class.loader=Absent
expect_contains stdout 'Caused by: java.lang.ClassNotFoundException: Absent'
expect_contains stdout 'at java.lang.System.initPhase3('
