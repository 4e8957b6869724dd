# Jackson binds, queries, edits and writes a stream of JSON orders.
PACKAGES="libjackson2-databind-java"
LIBS=/usr/share/java/jackson-core.jar:/usr/share/java/jackson-databind.jar:/usr/share/java/jackson-annotations.jar
prepare() { build_driver Orders "$LIBS" && generate "$(scaled 20000)" >orders.jsonl; }
ARGS=(-cp "driver.jar:$LIBS" Orders orders.jsonl out.json)
result() { cat "$WORK/stdout" out.json | sha256sum; rm -f out.json; }
