// For LD_PRELOAD: the process is killed while it writes a file of the cache. KILL_AT says where: at `seek`
// the records are written but not the header, and at `rename` the old file is gone but the new has no name.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static void die_at(const char *step)
{
    const char *chosen = getenv("KILL_AT");
    if (!chosen || strcmp(chosen, step) != 0)
        return;
    fflush(NULL);
    raise(SIGKILL);
}

EXPORTED int seek(FILE *file, long offset, int whence) __asm__("fseek");
EXPORTED int rename_at(int from_folder, const char *from, int to_folder, const char *to) __asm__("renameat");

int seek(FILE *file, long offset, int whence)
{
    die_at("seek");
    return fseeko(file, offset, whence);
}

int rename_at(int from_folder, const char *from, int to_folder, const char *to)
{
    die_at("rename");
    return renameat2(from_folder, from, to_folder, to, 0);
}
