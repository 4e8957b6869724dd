# H2 loads a web shop's tables from an SQL dump, indexes them, and runs reports and updates.
PACKAGES="libh2-java"
prepare() { generate "$(scaled 2000)" >data.sql && cp "$HERE/shop.sql" .; }
ARGS=(-cp /usr/share/java/h2.jar org.h2.tools.RunScript -url jdbc:h2:mem:shop -script shop.sql -showResults)
result() { sha256sum <"$WORK/stdout"; }
