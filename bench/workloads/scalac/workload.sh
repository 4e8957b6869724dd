# The Scala compiler builds a project of modules, each of which uses the one before.
PACKAGES="scala unzip"
LIBS=$(printf '%s:' /usr/share/java/scala-{compiler,reflect}.jar)/usr/share/java/scala-library.jar
prepare() {
    mkdir src && cp "$HERE/Base.scala" src
    for i in $(seq "$(scaled 10)"); do sed "s/THIS/m$i/g; s/PREVIOUS/m$((i - 1))/g" "$HERE/Module.scala" >"src/Module$i.scala"; done
    find src -name '*.scala' | LC_ALL=C sort >files
}
ARGS=(-cp "$LIBS" scala.tools.nsc.Main -usejavacp -d out.jar @files)
ENTRY=(scala.tools.nsc.Main process) # main calls System.exit
result() { unzip -v out.jar | awk '/\.class$/ { print $7, $8 }' | LC_ALL=C sort | sha256sum; rm -f out.jar; }
