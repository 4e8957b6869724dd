# javac compiles modules of the JDK. The compiler is the running JDK's own, so the result differs by JDK release.
PACKAGES="openjdk-17-source unzip"
case $SIZE in
10) MODULES=('jdk.net/*') ;;
100) MODULES=('java.logging/*' 'jdk.httpserver/*') ;;
1000) MODULES=('jdk.compiler/*') ;;
esac
prepare() { unzip -q -o "$JDK/lib/src.zip" "${MODULES[@]}" -d src && find src -name '*.java' | LC_ALL=C sort >files; }
ARGS=(-m jdk.compiler/com.sun.tools.javac.Main --system "$JDK" -source 17 -target 17 -proc:none -nowarn -g
    -XDignore.symbol.file -encoding UTF-8 --module-source-path src -d out @files)
ENTRY=(com.sun.tools.javac.Main compile) # main calls System.exit
result() {
    find out -name '*.class' | wc -l
    find out -name '*.class' | LC_ALL=C sort | xargs -r sha256sum | sha256sum
    rm -rf out
}
