#!/bin/bash
# Maven and Ant build a project, and run its JUnit tests in a child VM. Maven is offline, on Debian's repository.
# emulated: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"
lend_java_home
export HOME=$PWD

mkdir -p src/{main,test}/java
cat >src/main/java/Sum.java <<'EOF'
public class Sum {
    static int upTo(int last) { return java.util.stream.IntStream.rangeClosed(1, last).sum(); }
    public static void main(String[] args) { System.out.println(upTo(100)); }
}
EOF
cat >src/test/java/SumTest.java <<'EOF'
import org.junit.*;
public class SumTest {
    @Test public void adds() { Assert.assertEquals(55, Sum.upTo(10)); }
    @Test(timeout = 100000) public void namesItsVm() { System.out.println("tests on " + System.getProperty("java.vm.name")); }
}
EOF

# plugin NAME: its newest version in the repository.
plugin() {
    local folders=("/usr/share/maven-repo/org/apache/maven/plugins/maven-$1-plugin"/*)
    echo "<plugin><artifactId>maven-$1-plugin</artifactId>"
    echo "<version>$(printf '%s\n' "${folders[@]##*/}" | sort -V | tail -n 1)</version></plugin>"
}
cat >pom.xml <<EOF
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>sum</artifactId><version>1</version>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins>$(for name in resources compiler surefire jar; do plugin $name; done)</plugins></build>
</project>
EOF
cp -rs /usr/share/maven-repo repository
run mvn --offline --batch-mode -Dmaven.repo.local=repository package
expect_status 0
expect_contains stdout "Tests run: 2, Failures: 0, Errors: 0"
expect_contains stdout "tests on $vm_name"
vm -cp target/sum-1.jar Sum
expect_stdout 5050

cat >build.xml <<'EOF'
<project default="test">
  <path id="all"><pathelement path="out:/usr/share/java/junit4.jar"/></path>
  <target name="test">
    <echo message="ant on ${java.vm.name}"/>
    <mkdir dir="out"/>
    <javac srcdir="src" destdir="out" classpathref="all" includeantruntime="false"/>
    <junit fork="yes" printsummary="withOutAndErr" haltonfailure="yes"><classpath refid="all"/><test name="SumTest"/></junit>
  </target>
</project>
EOF
run ant
expect_status 0
expect_contains stdout "ant on $vm_name"
expect_contains stdout "Tests run: 2, Failures: 0, Errors: 0"
expect_contains stdout "tests on $vm_name"
