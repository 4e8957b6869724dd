import java.io.*;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.fop.apps.*;

public class Typeset {
    public static void main(String[] args) throws Exception {
        System.setProperty("java.awt.headless", "true");
        FopFactory factory = FopFactory.newInstance(new File(".").toURI());
        FOUserAgent agent = factory.newFOUserAgent();
        agent.setCreationDate(new java.util.Date(0));
        int[] events = {0};
        agent.getEventBroadcaster().addEventListener(event -> events[0]++);
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream(args[1]))) {
            Fop fop = factory.newFop(MimeConstants.MIME_PDF, agent, out);
            TransformerFactory.newInstance().newTransformer().transform(new StreamSource(new File(args[0])), new SAXResult(fop.getDefaultHandler()));
            System.out.println(fop.getResults().getPageCount() + " pages, " + events[0] + " events");
        }
    }
}
