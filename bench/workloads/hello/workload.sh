# JVM start-up and shut-down alone.
PACKAGES=""
prepare() {
    "$JDK/bin/javac" --release 17 -d classes "$HERE/Hello.java" && "$JDK/bin/jar" cf hello.jar -C classes .
}
ARGS=(-cp hello.jar Hello)
result() { cat "$WORK/stdout"; }
