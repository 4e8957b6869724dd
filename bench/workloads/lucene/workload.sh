# Lucene indexes generated articles on disk and answers term, phrase, boolean, wildcard, fuzzy and range queries.
PACKAGES="liblucene8-java"
LIBS=$(printf '%s:' /usr/share/java/lucene-{core,analyzers-common,queryparser}-8*.jar)driver.jar
prepare() {
    "$JDK/bin/javac" --release 17 -cp "$LIBS" -d classes "$HERE/Search.java" && "$JDK/bin/jar" cf driver.jar -C classes . &&
        "$JDK/bin/java" "$HERE/Gen.java" articles.tsv queries.txt
}
ARGS=(-cp "$LIBS" Search articles.tsv queries.txt index)
result() { sha256sum <"$WORK/stdout"; rm -rf index; }
