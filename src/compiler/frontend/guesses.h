// What the profile and the loaded classes suggest about the class of an object.
#pragma once

#include "compiler/frontend/builder.h"

typedef struct Guess {
    SymbolId class;
    uint32_t count;
} Guess;

typedef struct Guesses {
    Guess rows[RECEIVER_ROWS]; // The commonest first.
    uint32_t row_count;
    uint32_t total;   // Of these and of all other classes.
    bool is_complete; // No other class was seen, and code may deoptimize if one comes.
} Guesses;

// From the profile of the current instruction, which is about this object. Takes at most `limit` classes, and
// none with less than this share.
Guesses guess_classes(const Builder *builder, IrRef object, uint32_t limit, float least_share);

// The object is not null.
Test test_class_is(Builder *builder, IrRef object, SymbolId class);

// The lowest class that all instances of an interface or an abstract class have now. Code that relies on
// that must assume it, which fails if another class has just been loaded.
SymbolId find_sole_class(const Builder *builder, SymbolId type);
bool assume_sole_class(const Builder *builder, SymbolId type, SymbolId class);
