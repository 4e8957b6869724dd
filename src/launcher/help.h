// What `hearth --help` prints. It fits a terminal of 24 lines by 80 columns.
#pragma once

#define HELP_TEXT \
    "Usage: hearth [options] (Main | -jar app.jar | -m module/Main | Main.java) ...\n" \
    "\n" \
    "All of java's options work, such as --class-path, -D, -Xmx and -version.\n" \
    "\n" \
    "  --explain[=PATTERN]   at exit, the optimizer's decisions by source line\n" \
    "  --explain-to=FILE     the same into a file: text, .jsonl or .html\n" \
    "  --source-path=PATH    folders and jars that hold the sources, for reports\n" \
    "  --bytecode=PATTERN    list bytecode with its types, and run nothing\n" \
    "  --trace=PATTERN       print each executed instruction with its values\n" \
    "  --ir=PATTERN          print the IR after each pass\n" \
    "  --asm=PATTERN         at exit, the machine code with its source lines\n" \
    "  --disable=PASS,...    turn optimizations off, to measure or bisect\n" \
    "  --no-inline=PATTERN   keep methods out of line\n" \
    "  --stats               at exit, compilations, collections and cache hits\n" \
    "  --perf-map            name compiled code for Linux perf\n" \
    "  --aot=DIR             run once, then write a self-contained application\n" \
    "  --java-home           print a JAVA_HOME whose commands run on Hearth\n" \
    "  --cache-info, --cache-clear   inspect or empty the cache\n" \
    "  -Xint, -Xcomp, -Xbatch   interpret; compile at once; compile in foreground\n" \
    "\n" \
    "A PATTERN is a list of globs, such as shop.Cart.total,shop.Tax,'*.hash*'.\n" \
    "HEARTH_CACHE is the cache's folder, or off. JAVA_HOME is the JDK.\n"
