#!/bin/bash
# Debian's libraries that call C or use Unsafe, with an empty cache and then with a full one.
# emulated: skip
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

path=classes$(printf ':/usr/share/java/%s.jar' jna sqlite-jdbc netty-{buffer,codec,common,resolver,transport} jctools-core)
stock_tool javac -nowarn -proc:none -cp "$path" -d classes "$ROOT"/tests/{native_libraries/NativeLibraries,java/support/Check}.java

for _ in cold warm; do
    vm -cp "$path" --add-opens=java.base/java.nio=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true \
        -Dio.netty.machineId=02:00:00:00:00:01 NativeLibraries
    expect_status 0
done
