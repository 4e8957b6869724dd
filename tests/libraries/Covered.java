import java.io.ByteArrayInputStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.tools.ExecFileLoader;
import support.Check;

/** Runs under JaCoCo's agent, and reads its own coverage. A branch first taken from compiled code counts too. */
public class Covered {
    static class Subject {
        static int sign(int x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }
    }

    static int coveredBranches() throws Exception {
        Object agent = Class.forName("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
        byte[] data = (byte[]) Class.forName("org.jacoco.agent.rt.IAgent").getMethod("getExecutionData", boolean.class).invoke(agent, false);
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(new ByteArrayInputStream(data));
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(loader.getExecutionDataStore(), coverage).analyzeClass(Covered.class.getResourceAsStream("Covered$Subject.class"), "");
        ICounter branches = coverage.getClasses().iterator().next().getBranchCounter();
        Check.equal(4, branches.getTotalCount());
        return branches.getCoveredCount();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 1; i < Check.HOT; i++)
            Check.equal(1, Subject.sign(i));
        Check.equal(1, coveredBranches());
        Check.equal(-1, Subject.sign(-5));
        Check.equal(3, coveredBranches());
    }
}
