#!/bin/bash
# Tomcat's own script starts it with a server's usual options. It compiles a page, serves it on the loopback
# interface, and shuts down on a signal.
# emulated: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"
lend_java_home

mkdir -p conf temp webapps/ROOT
cat >conf/server.xml <<'EOF'
<Server port="-1"><Service name="Catalina">
  <Connector address="127.0.0.1" port="0"/>
  <Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>
</Service></Server>
EOF
cat >conf/web.xml <<'EOF'
<web-app>
  <servlet><servlet-name>jsp</servlet-name><servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class></servlet>
  <servlet-mapping><servlet-name>jsp</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping>
</web-app>
EOF
cat >conf/catalina.properties <<'EOF'
common.loader="${catalina.home}/lib/*.jar"
tomcat.util.scan.StandardJarScanFilter.jarsToSkip=*.jar
EOF
# shellcheck disable=SC2016 # The expression is the page's.
echo '<%= System.getProperty("java.vm.name") %>: ${param.n * 2}' >webapps/ROOT/index.jsp

export CATALINA_BASE=$PWD
export CATALINA_OPTS="-server -Xms64m -Xmx256m -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:+HeapDumpOnOutOfMemoryError
    -Xlog:gc*:file=gc.log:time,tags:filecount=2,filesize=1M"
CATALINA_OPTS=${CATALINA_OPTS//$'\n'/}
/usr/share/tomcat10/bin/catalina.sh run &>log &
tomcat=$!
trap 'kill -KILL $tomcat 2>/dev/null || true' EXIT
until grep -qs 'Server startup in' log; do
    kill -0 $tomcat || fail "Tomcat has ended: $(<log)"
    sleep 0.1
done

port=$(sed -n 's/.*Starting ProtocolHandler .*-auto-1-\([0-9]*\)".*/\1/p' log)
run curl --silent --noproxy '*' "http://127.0.0.1:$port/index.jsp?n=[1-200]"
expect_stdout "$(seq --format "$vm_name: %g" 2 2 400)"

kill -TERM $tomcat
run wait $tomcat
expect_status 143
expect_contains log 'Destroying ProtocolHandler'
