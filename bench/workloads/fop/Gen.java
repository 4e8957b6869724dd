import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.*;

public class Gen {
    static final Random R = new Random(16);

    static String pick(String words) { String[] w = words.split(" "); return w[R.nextInt(w.length)]; }
    static String word() { return pick("al ber cor da el fen gar hil jo kar mu ny") + pick("a e i o an er ul") + pick("s t nd ry ght m"); }
    static String times(int count, IntFunction<String> part) { return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(" ")); }
    static String text(int words) { return times(words, i -> R.nextInt(25) == 0 ? "<inline font-style='italic'>" + word() + "</inline>" : word()); }

    static String paragraph() {
        String note = "<footnote><inline baseline-shift='super'>*</inline><footnote-body><block font-size='8pt'>" + text(12) + "</block></footnote-body></footnote>";
        return "<block text-align='justify' space-after='6pt'>" + text(40 + R.nextInt(120)) + (R.nextInt(6) == 0 ? note : "") + "</block>\n";
    }

    static String list() {
        return "<list-block space-after='6pt'>" + times(3 + R.nextInt(5), i -> "<list-item><list-item-label end-indent='label-end()'><block>" + (i + 1)
            + ".</block></list-item-label><list-item-body start-indent='body-start()'><block>" + text(20) + "</block></list-item-body></list-item>") + "</list-block>\n";
    }

    static String table() {
        return "<table table-layout='fixed' width='100%' space-after='6pt'>" + times(4, i -> "<table-column column-width='25%'/>") + "<table-body>"
            + times(4 + R.nextInt(10), row -> "<table-row>" + times(4, i -> "<table-cell border='0.5pt solid gray' padding='2pt'><block>" + text(1 + R.nextInt(6))
            + "</block></table-cell>") + "</table-row>") + "</table-body></table>\n";
    }

    static String pages(String body) {
        return "<page-sequence master-reference='page'><static-content flow-name='xsl-region-after'><block text-align='center'><page-number/></block>"
            + "</static-content><flow flow-name='xsl-region-body' font-family='Times' font-size='10pt'>" + body + "</flow></page-sequence>\n";
    }

    public static void main(String[] args) {
        int chapters = Integer.parseInt(args[0]);
        System.out.println("<root xmlns='http://www.w3.org/1999/XSL/Format'><layout-master-set><simple-page-master master-name='page' page-width='210mm'"
            + " page-height='297mm' margin='20mm'><region-body margin-bottom='12mm'/><region-after extent='8mm'/></simple-page-master></layout-master-set>"
            + pages(times(chapters, i -> "<block text-align-last='justify'><basic-link internal-destination='c" + i + "'>" + text(3)
                + "</basic-link><leader leader-pattern='dots'/><page-number-citation ref-id='c" + i + "'/></block>"))
            + times(chapters, i -> pages("<block id='c" + i + "' font-size='18pt' font-weight='bold'>" + text(3) + "</block>"
                + times(24, n -> n % 8 == 3 ? list() : n % 8 == 7 ? table() : paragraph())))
            + "</root>");
    }
}
