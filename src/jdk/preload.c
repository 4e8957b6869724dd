#include "jdk/preload.h"

#include "base/errand.h"
#include "base/options.h"

#include <dlfcn.h>
#include <locale.h>

static void load_java_library(UNUSED void *unused)
{
    AUTO_FREE char *path = must_format("%s/lib/libjava.so", options.java_home);
    dlopen(path, RTLD_LAZY);
}

// The C library reads a dozen files for a locale, and keeps them while that is in use.
static void load_locale(void *locale)
{
    *(locale_t *)locale = newlocale(LC_ALL_MASK, "", (locale_t)0);
}

void preload_start(void)
{
    static locale_t kept;
    errand_request(load_java_library, NULL);
    errand_request(load_locale, &kept);
}
