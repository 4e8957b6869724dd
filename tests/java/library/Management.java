// stock: skip
package library;

import java.lang.management.ManagementFactory;
import support.Check;

/** What Hearth cannot answer of java.lang.management is an exception that callers can catch. */
public class Management {
    public static void main(String[] args) {
        Check.that(ManagementFactory.getRuntimeMXBean().getVmName().startsWith("Hearth"));
        Check.that(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 100);
        Check.thrown(UnsupportedOperationException.class, () -> ManagementFactory.getThreadMXBean().dumpAllThreads(false, false));
        Check.thrown(UnsupportedOperationException.class, () -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage());
    }
}
