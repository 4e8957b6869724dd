// The journal: the code that was installed, where the time went in it, and where it deoptimized.
//
// While the program runs it only takes note of pointers and counts. Names are made when a report asks for
// them, or just before their classes are unloaded. Reports run while the world is stopped.
#pragma once

#include "base/map.h"
#include "compiler/notes.h"
#include "runtime/class.h"

// A method as reports know it. It outlives its class.
typedef struct Procedure {
    const Method *method; // NULL once it is unloaded.
    const ClassFile *file;
    const MethodInfo *info;
    const char *known_name; // NULL until procedure_name is called.
    const char *failure;    // Why the compiler gave up on it, or NULL.
    bool is_hidden;         // Generated for a lambda or a method handle.
    bool is_selected;       // By the pattern of --explain; without one, by not being part of the JDK.
    float samples;          // In all its compiled code, with what is inlined there.
    struct Entry *entries;  // The newest first.
    VECTOR(struct Procedure *) hosts; // Those whose optimized code holds it, once the details are gathered.
} Procedure;

typedef struct Trap {
    uint32_t position;
    TrapReason reason;
    uint64_t count;
    const char *culprit; // The class of the object that the instruction first met, or NULL.
} Trap;

// One piece of installed code.
typedef struct Entry {
    Procedure *root;
    struct Entry *older; // Of the same root.
    Unit unit;           // Of quick code without notes, only its effort, its entry and its positions.
    bool is_from_cache;
    bool is_final; // No better or newer code took its place.
    float samples;
    float *samples_at; // By position, or NULL.
    VECTOR(Trap) traps;
    const char *assumed;      // The name of the method or type whose being alone it relied on in vain,
    const char *invalidation; // and what ended that. Or NULL.

    // By symbol. The first is replaced by the others when a class that it leads to is unloaded.
    LowPointer *things;
    const char **names;
    Procedure **procedures;
} Entry;

typedef struct Journal {
    Arena arena; // For the reports too.
    VECTOR(Entry *) entries;
    VECTOR(Procedure *) procedures;
    float samples[EFFORT_COUNT];
} Journal;

extern Journal journal;

typedef struct JournalNeeds {
    bool all_remarks; // Of all selected methods and at both efforts, even if there is no pattern.
    bool machine_code;
} JournalNeeds;

void journal_start(JournalNeeds wanted);
void journal_finish(void);

// If the program is run as a source file, the command from that file's path on. Else NULL.
const char *source_file_of_command(void);

bool class_is_own(const Class *class); // The program's, as against the JDK's.

Procedure *journal_procedure(const Method *method);
Procedure *entry_procedure(const Entry *entry, SymbolId symbol); // NULL unless it is a method.
const char *entry_name(const Entry *entry, SymbolId symbol);

bool entry_includes_selected(const Entry *entry); // Whether it names a selected method.

// Optimized code that lasted or was discarded; or, for a method that got none, its last quick code.
bool entry_is_worth_showing(const Entry *entry);

const char *procedure_name(const Procedure *procedure);   // shop.Cart.total
const char *procedure_source(const Procedure *procedure); // Cart.java, or empty.

bool procedure_matches(const Procedure *procedure, const char *pattern);
bool procedure_is_optimized(const Procedure *procedure); // Whether it has had full code of its own.
