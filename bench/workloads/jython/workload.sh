# Jython simulates a parcel service, and reports on it with Python's standard library.
PACKAGES="jython"
prepare() { build_driver Script /usr/share/java/jython.jar && cp "$HERE/parcels.py" .; }
ARGS=(-cp /usr/share/java/jython.jar:driver.jar Script parcels.py "$(scaled 1000)")
result() { sha256sum <"$WORK/stdout"; }
