#include "base/pattern.h"

#include "base/text.h"

#include <fnmatch.h>

// Whether the glob agrees with the name until one of them ends or a wildcard comes.
static bool starts_alike(const char *glob, const char *class_name)
{
    for (; *glob && *glob != ',' && !strchr("*?[\\", *glob); glob++, class_name++) {
        if (!*class_name)
            return *glob == '.';
        if (*glob != (*class_name == '/' ? '.' : *class_name))
            return false;
    }
    return true;
}

bool pattern_may_match(const char *pattern, const char *class_name)
{
    for (const char *glob = pattern; !starts_alike(glob, class_name); glob++)
        if (!(glob = strchr(glob, ',')))
            return false;
    return true;
}

bool pattern_matches(const char *pattern, const char *class_name, const char *method_name)
{
    if (!pattern_may_match(pattern, class_name))
        return false;
    AUTO_FREE char *class = text_with_dots(class_name);
    AUTO_FREE char *method = must_format("%s.%s", class, method_name);

    AUTO_FREE char *globs = must_format("%s", pattern);
    for (char *rest = globs; rest;) {
        const char *glob = strsep(&rest, ",");
        if (fnmatch(glob, class, 0) == 0 || fnmatch(glob, method, 0) == 0)
            return true;
    }
    return false;
}

// Compares the glob with as many of the name's last parts as it has itself.
static void offer_name(PatternGuess *self, const char *name)
{
    const char *tail = name + strlen(name);
    for (const char *dot = self->glob; dot; dot = strchr(dot + (*dot != 0), '.'))
        for (tail -= tail > name; tail > name && tail[-1] != '.';)
            tail--;
    Suggestion meant = {text_bytes(self->glob), self->best, self->distance};
    suggestion_offer(&meant, tail, strlen(tail));
    if (meant.best != tail)
        return;
    free(self->best);
    *self = (PatternGuess){self->glob, must_format("%s", name), meant.distance};
}

void pattern_guess(PatternGuess *self, const char *class_name, const char *method_name)
{
    AUTO_FREE char *class = text_with_dots(class_name);
    AUTO_FREE char *method = method_name ? must_format("%s.%s", class, method_name) : NULL;
    offer_name(self, method ? method : class);
}

void pattern_report_unmatched(FILE *out, const char *option, PatternGuess *guess, const char *where)
{
    fprintf(out, "Hearth: %s=%s matches no method %s.", option, guess->glob, where);
    if (guess->best) {
        fputs(" Did you mean ", out);
        text_print(out, guess->best);
    }
    fputs(guess->best ? "?\n" : " A pattern is like shop.Cart.total, shop.Cart or '*.total'.\n", out);
    free(guess->best);
}
