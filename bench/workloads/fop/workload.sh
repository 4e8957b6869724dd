# FOP typesets a manual with tables, lists, footnotes and a table of contents, from XSL-FO to PDF.
PACKAGES="libfop-java"
LIBS=$(printf '/usr/share/java/%s.jar:' fop commons-{io,logging} xmlgraphics-commons batik-all xml-apis-ext fontbox2)driver.jar
prepare() { build_driver Typeset "$LIBS" && generate "$(scaled 10)" >manual.fo; }
ARGS=(-cp "$LIBS" Typeset manual.fo out.pdf)
# The file's id is random, and its metadata has the time of the run.
result() { grep -avE '/ID|Date|dc:date|rdf:li' out.pdf | cat - "$WORK/stdout" | sha256sum; rm -f out.pdf; }
