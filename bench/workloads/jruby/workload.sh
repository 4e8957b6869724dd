# JRuby, with invokedynamic, runs a script that routes web requests to validated models and ERB views.
PACKAGES="jruby"
prepare() { cp "$HERE/tickets.rb" . && printf '%s\n' home=/usr/share/jruby compile.invokedynamic=true >.jrubyrc; }
ARGS=(-cp /usr/share/jruby/lib/jruby.jar org.jruby.Main --disable-gems tickets.rb "$(scaled 4000)" report.txt)
result() { sha256sum <report.txt; rm -f report.txt; }
