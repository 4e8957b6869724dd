// A JDK's commands find their VM from where they really lie. So they are copied, while all else is a link
// into the JDK, except that `lib/server` holds a link to Hearth.

#include "launcher/home.h"

#include "base/digest.h"
#include "base/java_home.h"
#include "launcher/package/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static char *homes_folder(void)
{
    const char *data = getenv("XDG_DATA_HOME"), *user = getenv("HOME");
    if (data && *data == '/')
        return must_format("%s/hearth", data);
    if (!user || *user != '/')
        exit_with_error("Error: --java-home needs a place for its folder. Set HOME or XDG_DATA_HOME.");
    return must_format("%s/.local/share/hearth", user);
}

static void link_entry(const char *from, const char *to, const char *name)
{
    AUTO_FREE char *target = must_format("%s/%s", from, name);
    AUTO_FREE char *path = must_format("%s/%s", to, name);
    if (symlink(target, path) != 0)
        exit_with_error("Error: cannot write %s: %s", path, strerror(errno));
}

// Leaves out the folders that hold a VM.
static void link_entries(const char *from, const char *to)
{
    files_make_folder(to);
    Words names = files_list(from);
    VECTOR_EACH (name, names) {
        AUTO_FREE char *vm = must_format("%s/%s/libjvm.so", from, *name);
        if (!IS_ONE_OF(*name, "bin", "lib") && access(vm, F_OK) != 0)
            link_entry(from, to, *name);
    }
}

static void fill(const char *home, const char *jdk, const char *vm_folder)
{
    link_entries(jdk, home);
    link_entries(must_format("%s/lib", jdk), must_format("%s/lib", home));
    files_copy(must_format("%s/bin", jdk), must_format("%s/bin", home), NULL);
    AUTO_FREE char *server = must_format("%s/lib/server", home);
    files_make_folder(server);
    link_entry(vm_folder, server, "libjvm.so");
}

char *home_make(const char *jdk, const char *vm_folder)
{
    AUTO_FREE char *folder = homes_folder();
    if (path_within(folder, jdk))
        return must_format("%s", jdk);
    AUTO_FREE char *version = java_home_release_value(jdk, "JAVA_VERSION");
    Digest which = digest_add_text(digest_add_text(digest_add_text((Digest){0}, jdk), vm_folder), version);
    char *home = must_format("%s/jdk-%016" PRIx64, folder, which.low);
    if (access(home, F_OK) == 0)
        return home;

    AUTO_FREE char *draft = must_format("%s.%d", home, getpid());
    files_remove(draft);
    fill(draft, jdk, vm_folder);
    if (rename(draft, home) != 0) {
        int error = errno;
        files_remove(draft);
        if (access(home, F_OK) != 0) // Otherwise another process was first.
            exit_with_error("Error: cannot write %s: %s", home, strerror(error));
    }
    return home;
}
