#!/bin/bash
# Every way to name a program, and to pass it options and arguments.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile app/Main.java <<'EOF'
package app;
public class Main {
    public static void main(String[] args) {
        System.out.println(String.join("|", args).concat(":").concat(System.getProperty("key", "unset")));
    }
}
EOF

vm -cp classes -Dkey=first '-Dkey=a b=é中' app.Main one 'two words' é -server
expect_status 0
expect_stdout 'one|two words|é|-server:a b=é中'
vm -cp classes -Dkey=value app.Main -client
expect_stdout -client:value
expect_stderr ''

CLASSPATH=classes vm -Dkey app.Main
expect_stdout ':'

mkdir 'lib é'
stock_tool jar --create --file 'lib é/my app.jar' --main-class app.Main -C classes .
vm -jar 'lib é/my app.jar' x
expect_stdout 'x:unset'
vm -cp 'lib é/*' app.Main x
expect_stdout 'x:unset'

printf '%s\n' '# A comment' '-cp classes' '"-Dkey=from file"' 'app.Main inside' >arguments
vm @arguments @literal
expect_stdout 'inside|@literal:from file'

JDK_JAVA_OPTIONS='-cp classes -Dkey=launcher' vm app.Main
expect_stdout ':launcher'
expect_stderr 'NOTE: Picked up JDK_JAVA_OPTIONS: -cp classes -Dkey=launcher'

JAVA_TOOL_OPTIONS=' -Xint  -Dkey="a b"c' vm -cp classes app.Main
expect_stdout ':a bc'
expect_stderr 'Picked up JAVA_TOOL_OPTIONS:  -Xint  -Dkey="a b"c'
JAVA_TOOL_OPTIONS=-Dkey=early vm -cp classes -Dkey=late app.Main
expect_stdout ':late'
_JAVA_OPTIONS=-Dkey=last vm -cp classes -Dkey=late app.Main
expect_stdout ':last'

echo 'module app {}' >module-info.java
stock_tool javac -d modules/app module-info.java app/Main.java
vm -p modules -m app/app.Main x
expect_stdout 'x:unset'

vm app/Main.java source
expect_status 0
expect_stdout 'source:unset'

vm -version
expect_status 0
expect_contains stderr 'openjdk version "17'
vm --help
expect_status 0
expect_contains stdout '--class-path'
vm
expect_status 1
expect_contains stderr 'Usage:'
