# Groovy compiles a script to invokedynamic calls. It prices insurance claims by rules in a small language of closures.
PACKAGES="groovy"
prepare() { cp "$HERE/claims.groovy" .; }
LIBS=$(printf '/usr/share/groovy/indy/groovy-%s*-indy.jar ' 2 json xml templates)
# shellcheck disable=SC2086 # The names are patterns.
ARGS=(-cp "$(printf '%s:' $LIBS /usr/share/groovy/lib/{antlr,asm*}.jar)/usr/share/java/commons-cli.jar"
    groovy.ui.GroovyMain --indy claims.groovy "$(scaled 1000)")
result() { sha256sum <"$WORK/stdout"; }
