// How reports put things. All results live in the journal's arena.
#pragma once

#include "explain/findings.h"

// The text with each class name as a programmer says it: String[] for [Ljava.lang.String;.
const char *without_packages(const char *text);

const char *place_text(SourcePlace place); // Cart.java:31

const char *finding_sentence(const Finding *finding); // did not inline Tax.rate: ...
const char *finding_advice(const Finding *finding);   // What the user could change, or NULL.

const char *entry_title(const Entry *entry); // optimized code for the loop at Cart.java:30, from the cache

// For a method that has no optimized code of its own.
const char *why_not_optimized(const Procedure *procedure);
