// A unit: what the compiler makes of one method. It holds no address.
//
// Classes, methods and objects appear as symbols. Symbol 0 is the compiled method; each other
// one is the answer to a question about an earlier one. `facts` lists the binding questions in
// the order they were asked, so asking them again both binds the symbols and checks that what
// the code assumes still holds.
#pragma once

#include "base/optimization.h"
#include "code/routine.h"

typedef uint32_t SymbolId;
#define SYMBOL_ROOT ((SymbolId)0)
#define SYMBOL_NONE UINT32_MAX

typedef enum __attribute__((packed)) {
    SYMBOL_CLASS,
    SYMBOL_METHOD,
    SYMBOL_SELECTOR,
    SYMBOL_OBJECT,
} SymbolKind;

typedef struct Fact {
    uint32_t question : 8; // A Question of compiler/query.h.
    SymbolId subject : 24;
    uint32_t argument; // A number or a second symbol, as the question has it.
    uint64_t answer;   // A number or a symbol, likewise.
} Fact;

// Each names a 32-bit field of the code, or on AArch64 the instructions that stand for one. The installer
// adds to what the field holds.
typedef enum __attribute__((packed)) {
    RELOCATE_ADDRESS, // The address of the class, method or selector `target`.
    RELOCATE_OBJECT,  // The address of a root that holds the object `target`.
    RELOCATE_CALL,    // The displacement of a call to the method `target`. It is patched while
                      // the code runs, so it must not cross an 8-byte boundary.
    RELOCATE_ROUTINE, // The displacement of a call or jump to the Routine `target`.
    RELOCATE_CARDS,   // The address of the card table.
    RELOCATE_SELF,    // The address of the unit's first byte.
    RELOCATE_NEAR,    // A distance within the unit. The compiler settles it, so no unit has one.
} RelocationKind;

typedef struct Relocation {
    uint32_t offset;
    uint32_t target : 24;
    uint32_t kind : 8; // A RelocationKind.
} Relocation;

// A bytecode in a chain of inlined calls.
typedef struct Position {
    SymbolId method;
    uint32_t bci;
    uint32_t caller; // The index of the position of the call, or POSITION_NONE.
} Position;

#define POSITION_NONE UINT32_MAX
#define BCI_METHOD_ENTRY UINT32_MAX

// The tables that describe a unit's frames; code/site.h reads them.
typedef struct SiteIndexEntry {
    uint32_t key;  // In ascending order.
    uint32_t data; // An offset into `data`.
} SiteIndexEntry;

typedef struct SiteTables {
    const SiteIndexEntry *index;
    const Position *positions;
    const uint8_t *data;
    uint32_t site_count;
    uint32_t position_count;
    uint32_t data_size;
} SiteTables;

enum { UNIT_ALIGNMENT = 32 };

typedef struct Unit {
    Bytes code; // Entered at its first byte, which is installed at a multiple of UNIT_ALIGNMENT.
    uint32_t frame_size;
    uint32_t entry_bci; // A loop header, or BCI_METHOD_ENTRY.
    Effort effort;
    SiteTables sites;
    Bytes notes; // See compiler/notes.h. Quick code has none unless they were asked for.
    const SymbolKind *symbols;
    const uint64_t *fingerprints; // By symbol: stands for all that the compiler saw of it without asking.
    const Fact *facts;
    const Relocation *relocations;
    uint32_t symbol_count;
    uint32_t fact_count;
    uint32_t relocation_count;
    uint32_t bytecode_size; // Bytes of the method and of all that was inlined.
    bool lacks_constants;   // The compiler asked for some of the program's data, and was refused,
    bool holds_constants;   // or was given it. Such a unit must not outlive the run.
    bool is_of_jdk;         // It names only classes of the boot loader.
    bool is_lasting;        // Its arrays live as long as its method.
} Unit;

// A unit as one run of bytes, aligned to 8, that can be copied anywhere.
size_t unit_packed_size(const Unit *unit);
void unit_pack(const Unit *unit, void *zeroed);
Unit unit_unpack(const void *packed);
