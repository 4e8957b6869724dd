#include "base/java_home.h"

#include "base/text.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

char *java_home_of(const char *file)
{
    AUTO_FREE char *copy = must_format("%s", file);
    return realpath(dirname(dirname(copy)), NULL);
}

static bool is_java_home(const char *folder)
{
    AUTO_FREE char *modules = must_format("%s/lib/modules", folder);
    return access(modules, R_OK) == 0;
}

// The real path of the first program called `java` on PATH, or NULL.
static char *find_java_command(void)
{
    const char *path = getenv("PATH");
    AUTO_FREE char *folders = must_format("%s", path ? path : "");
    for (char *rest = folders; rest;) {
        const char *folder = strsep(&rest, ":");
        AUTO_FREE char *command = must_format("%s/java", *folder ? folder : ".");
        struct stat status;
        if (access(command, X_OK) == 0 && stat(command, &status) == 0 && S_ISREG(status.st_mode))
            return realpath(command, NULL);
    }
    return NULL;
}

char *java_home_find(void)
{
    const char *chosen = getenv("JAVA_HOME");
    if (chosen && *chosen) {
        char *home = realpath(chosen, NULL);
        if (!home || !is_java_home(home))
            exit_with_error("Error: JAVA_HOME is not a JDK: could not find %s/lib/modules", chosen);
        return home;
    }

    AUTO_FREE char *command = find_java_command();
    if (!command)
        exit_with_error("Error: could not find a JDK. Set JAVA_HOME, or put its `java` on PATH.");
    char *home = java_home_of(command);
    if (!home || !is_java_home(home))
        exit_with_error("Error: the `java` on PATH, %s, is not part of a JDK. Set JAVA_HOME.", command);
    return home;
}

char *java_home_release_value(const char *home, const char *key)
{
    AUTO_FREE char *path = must_format("%s/release", home);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;

    AUTO_FREE char *prefix = must_format("%s=\"", key);
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    char *value = NULL;
    while (!value && getline(&line, &capacity, file) >= 0) {
        const char *start = text_after(line, prefix);
        if (start)
            value = must_format("%.*s", (int)strcspn(start, "\"\n"), start);
    }
    fclose(file);
    return value;
}
