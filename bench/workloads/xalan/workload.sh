# Xalan turns an XML library catalogue into an HTML report with XSLT 1.0.
PACKAGES="libxalan2-java"
prepare() { generate "$(scaled 2000)" >catalog.xml && cp "$HERE/report.xsl" .; }
ARGS=(-cp /usr/share/java/xalan2.jar:/usr/share/java/serializer.jar:/usr/share/java/xercesImpl.jar
    org.apache.xalan.xslt.Process -IN catalog.xml -XSL report.xsl -OUT out.html)
result() { sha256sum <out.html; rm -f out.html; }
