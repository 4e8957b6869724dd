# Checkstyle holds sources of the JDK to Google's style.
PACKAGES="checkstyle openjdk-17-source unzip"
LIBS=$(printf '/usr/share/java/%s.jar:' antlr4-runtime commons-{lang3,beanutils,collections3,logging} picocli Saxon-HE reflections)
prepare() {
    unzip -l "$JDK/lib/src.zip" 'java.management/javax/*' 'java.naming/*' | awk '/\.java$/ && $1 < 14000 { print $4, $1 }' | LC_ALL=C sort |
        awk -v bytes="$(scaled 150000)" '(total += $2) <= bytes { print $1 }' | xargs unzip -q -d src "$JDK/lib/src.zip"
}
ARGS=(-cp "$LIBS/usr/share/java/checkstyle.jar" com.puppycrawl.tools.checkstyle.Main -c /google_checks.xml -o report.txt src)
# Which of two rules gets the name on a shared finding depends on identity hashes.
result() { sed 's/ \[[A-Za-z]*\]$//' report.txt | LC_ALL=C sort | sha256sum; rm -f report.txt; }
