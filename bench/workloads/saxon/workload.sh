# Saxon answers an XQuery with joins, groups, windows and regular expressions over an XML file of flights.
PACKAGES="libsaxonhe-java"
prepare() { generate "$(scaled 12000)" >flights.xml && cp "$HERE/delays.xq" .; }
ARGS=(-cp /usr/share/java/Saxon-HE.jar net.sf.saxon.Query -s:flights.xml -q:delays.xq -o:out.xml '!indent=yes')
result() { sha256sum <out.xml; rm -f out.xml; }
