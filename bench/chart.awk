# Draws the first table of docs/performance.md as bars:
#
#   awk -f bench/chart.awk docs/performance.md >docs/speed.svg

function bar(y, ratio, kind) {
    printf "<rect class='%s' x='%d' y='%d' width='%.0f' height='%d'/>", kind, LEFT, y, ratio * scale, BAR
    printf "<text x='%.0f' y='%d'>%.1fx</text>\n", LEFT + ratio * scale + 4, y + BAR - 1, ratio
}

function key(y, kind, words) {
    printf "<rect class='%s' x='%d' y='%d' width='%d' height='%d'/>", kind, LEFT, y, BAR, BAR
    printf "<text x='%d' y='%d'>%s</text>\n", LEFT + BAR + 6, y + BAR - 1, words
}

BEGIN { FS = " *[|] *"; LEFT = 80; TOP = 48; BAR = 11; ROW = 30; WIDTH = 640 }

$2 == "Program" && !first_column {
    for (i = 2; i < NF; i++) {
        if ($i ~ /^First, /) first_column = i
        if ($i ~ /^Warm, /) warm_column = i
    }
    in_table = 1
    next
}

in_table && !NF { in_table = 0 }

in_table && $2 !~ /^-/ {
    name[++count] = $2
    first[count] = $first_column + 0
    warm[count] = $warm_column + 0
    if (first[count] > largest) largest = first[count]
    if (warm[count] > largest) largest = warm[count]
}

END {
    scale = (WIDTH - LEFT - 40) / largest
    height = TOP + count * ROW + 20
    printf "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='11'>\n", WIDTH, height
    print "<style>.first { fill: #9db4c8 } .warm { fill: #d9622b }</style><rect width='100%' height='100%' fill='white'/>"
    key(8, "first", "first run, beside HotSpot 17 as it comes")
    key(24, "warm", "fourth run, beside HotSpot at its best")
    for (i = 1; i <= count; i++) {
        y = TOP + (i - 1) * ROW
        printf "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 8, y + BAR + 4, name[i]
        bar(y, first[i], "first")
        bar(y + BAR + 1, warm[i], "warm")
    }
    printf "<path d='M%.0f %dV%d' stroke='black' stroke-dasharray='3'/>", LEFT + scale, TOP - 4, height - 20
    printf "<text x='%.0f' y='%d' text-anchor='middle'>HotSpot</text>\n</svg>\n", LEFT + scale, height - 6
}
