#include "cache/program.h"

#include "base/options.h"
#include "compiler/machine.h"
#include "heap/object.h"

#include <ctype.h>
#include <link.h>

// The linker's name for the first byte of this library.
extern const ElfW(Ehdr) library_header __asm__("__ehdr_start");

// The linker puts a hash of all that it wrote among the notes, which follow the header in memory as
// they do in the file.
static Digest build_digest(void)
{
    const char *start = (const char *)&library_header;
    const ElfW(Phdr) *parts = (const ElfW(Phdr) *)(start + library_header.e_phoff);
    Digest digest = {0};
    for (const ElfW(Phdr) *part = parts; part < parts + library_header.e_phnum; part++)
        if (part->p_type == PT_NOTE)
            digest = digest_add(digest, start + part->p_offset, part->p_memsz);
    return digest;
}

Digest program_setting(void)
{
    uint64_t numbers[] = {
        heap_shift,         options.verify,    options.stress,         options.disabled,
        options.only_quick, options.only_full, options.pads_any_class, options.ignores_finalizers,
    };
    return digest_add_text(digest_add(build_digest(), numbers, sizeof numbers), options.no_inline_pattern);
}

Digest program_setting_here(void)
{
    return digest_add_number(program_setting(), machine_detect_features());
}

const char *program_name(void)
{
    // The launcher joins the words with spaces, which a jar's path may have too. That is then the class path.
    const char *command = options_property("sun.java.command"), *jar = options_property("java.class.path");
    size_t length = strlen(jar);
    if (!length || strncmp(command, jar, length) != 0 || (command[length] && command[length] != ' '))
        return *command ? strndup(command, strcspn(command, " ")) : "no main class";

    char *name = must_allocate(length + 1), *end = name;
    for (const char *at = basename(jar); *at; at++)
        if (!isdigit((unsigned char)*at))
            *end++ = *at;
    return name;
}
