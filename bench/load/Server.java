import jakarta.servlet.http.*;
import java.io.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.*;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on loopback, with a page that filters, sorts and formats a catalogue. Prints its port. */
public class Server extends HttpServlet {
    record Item(int id, String name, String kind, int cents, LocalDate since) {}

    private static final List<Item> ITEMS = IntStream.range(0, 200)
            .mapToObj(i -> new Item(i, "Item <" + i * 7919 % 1000 + ">", "kind" + i % 10, i * 104729 % 10_000, LocalDate.ofEpochDay(18_000 + i)))
            .toList();

    private final AtomicInteger requests = new AtomicInteger();
    private final Map<Integer, String> recent = new ConcurrentHashMap<>();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        int number = requests.incrementAndGet();
        String kind = request.getParameter("prefix") + number % 10;
        String rows = ITEMS.stream()
                .filter(item -> item.kind().equals(kind))
                .sorted(Comparator.comparingInt(Item::cents))
                .map(item -> "<tr><td>" + item.name().replace("<", "&lt;") + "<td>" + item.since() + String.format("<td>%d.%02d", item.cents() / 100, item.cents() % 100))
                .collect(Collectors.joining("\n"));
        recent.put(number % 5_000, rows);
        response.setContentType("text/html; charset=UTF-8");
        response.getWriter().print("<table>" + rows + "</table>");
    }

    public static void main(String[] args) throws Exception {
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.WARNING);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        var context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "catalogue", new Server()).addMapping("/");
        tomcat.start();
        System.out.println(tomcat.getConnector().getLocalPort());
        tomcat.getServer().await();
    }
}
