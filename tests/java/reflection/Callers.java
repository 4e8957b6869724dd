// jdk: 17
package reflection;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import support.Check;

/** Caller-sensitive methods see through reflection, and access control sees privileged frames. */
@SuppressWarnings("removal")
public class Callers {
    static class Context extends SecurityManager {
        Class<?>[] classes() {
            return getClassContext();
        }
    }

    public static void main(String[] args) throws Exception {
        Method lookup = MethodHandles.class.getMethod("lookup");
        for (int i = 0; i < Check.HOT; i++) {
            Check.same(Callers.class, MethodHandles.lookup().lookupClass());
            Check.same(Callers.class, ((Lookup) lookup.invoke(null)).lookupClass());
        }
        Check.equal(new Class<?>[] {Context.class, Callers.class},
                Context.class.getDeclaredMethod("classes").invoke(new Context()));

        // Code on the class path may exit the VM, unless a context takes that away.
        Permission exit = new RuntimePermission("exitVM.0");
        AccessControlContext nothing =
                new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});
        PrivilegedAction<AccessControlContext> capture = AccessController::getContext;
        AccessControlContext free = null, limited = null;
        for (int i = 0; i < Check.HOT; i++) {
            free = AccessController.doPrivileged(capture);
            limited = AccessController.doPrivileged(capture, nothing);
        }
        free.checkPermission(exit);
        AccessControlContext denied = limited;
        Check.thrown(AccessControlException.class, () -> denied.checkPermission(exit));
        Check.thrown(AccessControlException.class, () -> AccessController.checkPermission(new RuntimePermission("other")));
    }
}
