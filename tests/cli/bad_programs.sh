#!/bin/bash
# A program that is missing or damaged gets the message and the exit status that java gives it.
# shellcheck disable=SC2016 # The dollars are Perl's.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

compile Main.java <<'EOF'
public class Main {
    public static void main(String[] args) { System.out.println(0x1234); }
}
class NoMain {}
EOF

# refuses MESSAGE ARGUMENT...
refuses() {
    vm "${@:2}"
    expect_status 1
    expect_contains stderr "$1"
}

# damage PERL_SUBSTITUTION: writes a changed Main.class into the current folder.
damage() {
    LC_ALL=C perl -0777 -pe "$1" classes/Main.class >Main.class
}

refuses 'Error: Could not find or load main class Absent' -cp classes Absent
refuses 'Error: Main method not found in class NoMain' -cp classes NoMain
cp classes/Main.class classes/Renamed.class
refuses 'NoClassDefFoundError' -cp classes Renamed
expect_contains stderr 'wrong name: '

damage 's/^(.{100}).*/$1/s'
refuses 'java.lang.ClassFormatError: Truncated class file' Main
damage 's/^\xca/\x00/'
refuses 'java.lang.ClassFormatError: Incompatible magic value' Main
damage 's/^(.{7})./$1\x63/s'
refuses 'java.lang.UnsupportedClassVersionError: Main has been compiled by a more recent version' Main
damage 's/\x11\x12\x34/\x01\x00\x00/' # The number becomes null.
refuses 'java.lang.VerifyError' Main

refuses 'Error: Unable to access jarfile absent.jar' -jar absent.jar
stock_tool jar --create --file plain.jar -C classes .
refuses 'no main manifest attribute, in plain.jar' -jar plain.jar
head -c 300 plain.jar >corrupt.jar
refuses 'Error: Invalid or corrupt jarfile corrupt.jar' -jar corrupt.jar
refuses 'Error: Could not find or load main class Main' -cp corrupt.jar Main
