// options: -Xmx64m -XX:+UseSerialGC
package library;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.*;
import javax.management.openmbean.CompositeData;
import support.Check;

/** The platform's beans for memory, collectors and options. */
public class Management {
    static byte[] kept;

    static MemoryPoolMXBean tenuredPool() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()) return pool;
        throw new AssertionError("no heap pool has a threshold");
    }

    static void usage() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        MemoryPoolMXBean pool = tenuredPool();
        kept = new byte[24 << 20];
        System.gc();
        Check.that(memory.getHeapMemoryUsage().getUsed() > 24 << 20);
        Check.equal(Runtime.getRuntime().maxMemory(), memory.getHeapMemoryUsage().getMax());
        Check.that(memory.getNonHeapMemoryUsage().getUsed() > 0);
        Check.that(pool.getCollectionUsage().getUsed() > 24 << 20);
        kept = null;
        System.gc();
        Check.that(pool.getUsage().getUsed() < 24 << 20);
        Check.that(pool.getPeakUsage().getUsed() > 24 << 20);
        pool.resetPeakUsage();
        Check.that(pool.getPeakUsage().getUsed() < 24 << 20);
        for (MemoryManagerMXBean manager : ManagementFactory.getMemoryManagerMXBeans())
            Check.equal(List.of(pool.getMemoryManagerNames()).contains(manager.getName()),
                List.of(manager.getMemoryPoolNames()).contains(pool.getName()));
    }

    static void notifications() throws Exception {
        BlockingQueue<Notification> ofCollections = new LinkedBlockingQueue<>(), ofMemory = new LinkedBlockingQueue<>();
        GarbageCollectorMXBean full = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().matches("Old Generation|MarkSweepCompact")).findAny().orElseThrow();
        ((NotificationEmitter) full).addNotificationListener((note, unused) -> ofCollections.add(note), null, null);
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((note, unused) -> ofMemory.add(note), null, null);
        tenuredPool().setCollectionUsageThreshold(20 << 20);
        long before = full.getCollectionCount();
        kept = new byte[24 << 20];
        System.gc();
        Check.that(full.getCollectionCount() > before);
        Check.equal(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED, ofMemory.take().getType());
        var note = GarbageCollectionNotificationInfo.from((CompositeData) ofCollections.take().getUserData());
        Check.equal(full.getName(), note.getGcName());
        Check.equal("end of major GC", note.getGcAction());
        GcInfo last = ((com.sun.management.GarbageCollectorMXBean) full).getLastGcInfo();
        Check.that(last.getMemoryUsageAfterGc().get(tenuredPool().getName()).getUsed() > 24 << 20);
        Check.that(last.getStartTime() <= last.getEndTime());
    }

    static void options() {
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Check.equal("true", diagnostics.getVMOption("UseCompressedOops").getValue());
        Check.equal("8", diagnostics.getVMOption("ObjectAlignmentInBytes").getValue());
        diagnostics.setVMOption("HeapDumpPath", "dumps");
        Check.equal("dumps", diagnostics.getVMOption("HeapDumpPath").getValue());
        Check.thrown(IllegalArgumentException.class, () -> diagnostics.setVMOption("MaxHeapSize", "1"));
        Check.equal("67108864", diagnostics.getVMOption("MaxHeapSize").getValue());
        Check.thrown(IllegalArgumentException.class, () -> diagnostics.getVMOption("NoSuchFlag"));
        Check.that(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx64m"));
        Check.that(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 100);
    }

    /** As a monitoring agent does. */
    static void everyAttribute() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException refused) {
                    Check.that(attribute.getName().matches(".*Threshold.*|BootClassPath"), attribute.getName());
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        usage();
        notifications();
        options();
        everyAttribute();
    }
}
