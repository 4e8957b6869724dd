# Lucene indexes generated articles on disk and answers term, phrase, boolean, wildcard, fuzzy and range queries.
PACKAGES="liblucene8-java"
LIBS=$(printf '%s:' /usr/share/java/lucene-{core,analyzers-common,queryparser}-8*.jar)driver.jar
prepare() { build_driver Search "$LIBS" && generate articles.tsv queries.txt "$(scaled 3000)"; }
ARGS=(-cp "$LIBS" Search articles.tsv queries.txt index)
result() { sha256sum <"$WORK/stdout"; rm -rf index; }
