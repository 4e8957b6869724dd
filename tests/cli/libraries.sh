#!/bin/bash
# Debian's libraries that make and change bytecode, with an empty cache and then with a full one.
# emulated: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

jars=(asm asm-{analysis,commons,tree,util} byte-buddy{,-agent} cglib janino commons-compiler mockito-core objenesis
    spring3-{aop,beans,core} aopalliance commons-logging org.jacoco.core)
path=classes$(printf ':/usr/share/java/%s.jar' "${jars[@]}")
# This Mockito cannot read later class files.
stock_tool javac -nowarn -proc:none --release 8 -cp "$path" -d classes "$ROOT"/tests/libraries/*.java "$ROOT"/tests/java/support/Check.java
mkdir classes/mockito-extensions
echo mock-maker-inline >classes/mockito-extensions/org.mockito.plugins.MockMaker
stock_tool jar xf /usr/share/java/org.jacoco.agent.jar jacocoagent.jar

for _ in cold warm; do
    vm -cp "$path" --add-opens=java.base/java.lang=ALL-UNNAMED Generators
    expect_status 0
    vm -cp "$path" Redefiners
    expect_status 0
    rm -f jacoco.exec
    vm -cp "$path" -javaagent:jacocoagent.jar Covered
    expect_status 0
    [[ -s jacoco.exec ]] || fail "JaCoCo wrote nothing at exit"
done
