# Derby serves a bank's transactions through JDBC. It compiles each statement to a class.
PACKAGES="libderby-java"
prepare() { build_driver Bank; }
ARGS=(-cp /usr/share/java/derby.jar:driver.jar Bank "$(scaled 3000)")
result() { sha256sum <"$WORK/stdout"; }
