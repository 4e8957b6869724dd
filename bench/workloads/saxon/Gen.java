import java.time.LocalDateTime;
import java.util.Random;

public class Gen {
    static final Random R = new Random(15);

    static String pick(String words) { String[] w = words.split(" "); return w[R.nextInt(w.length)]; }
    static String code(int airport) { return "" + (char) ('A' + airport / 8) + (char) ('K' + airport % 8) + 'X'; }

    public static void main(String[] args) {
        int flights = Integer.parseInt(args[0]);
        StringBuilder out = new StringBuilder("<traffic>\n");
        for (int i = 0; i < 60; i++)
            out.append("<airport code='" + code(i) + "' country='" + pick("DE FR US GB JP BR") + "' x='" + R.nextInt(9000) + "' y='" + R.nextInt(5000) + "'/>\n");
        for (int i = 0; i < flights; i++) {
            LocalDateTime planned = LocalDateTime.of(2023, 1, 1, 0, 0).plusMinutes(R.nextInt(500000));
            out.append("<flight number='" + pick("AB CD EF GH JK") + R.nextInt(9000) + "' plane='p" + R.nextInt(flights / 40) + "'><from>" + code(R.nextInt(60))
                + "</from><to>" + code(R.nextInt(60)) + "</to><planned>" + planned + ":00</planned><left>" + planned.plusMinutes(R.nextInt(1 + R.nextInt(120))) + ":00</left>");
            for (int n = R.nextInt(3); n >= 0; n--)
                out.append("<cabin class='" + pick("first business economy") + "' seats='" + R.nextInt(150) + "' fare='" + R.nextInt(90000) / 100.0 + "'/>");
            if (R.nextInt(3) == 0)
                out.append("<remark>" + pick("Late Missing Faulty") + " " + pick("crew baggage catering fuel") + " at gate " + pick("A B C") + R.nextInt(40) + "</remark>");
            out.append("</flight>\n");
        }
        System.out.println(out + "</traffic>");
    }
}
