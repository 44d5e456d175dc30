// C++ and Rust names as their authors wrote them, by way of an installed demangler.
#pragma once

#include "engine/base/names.h"
#include "engine/base/progress.h"
#include "engine/base/vector.h"

typedef struct MangledName {
    const char *name, *demangled; // the second is NULL if the demangler made nothing of it
} MangledName;

// A zeroed one is empty and ready.
typedef struct Symbols {
    VECTOR(MangledName) list;
    NameTable numbers;
    Arena arena;
} Symbols;

// A name that is not mangled, or is there already, is passed over.
void symbols_add(Symbols *symbols, const char *name, size_t length);
// Those that the text refers to as LLVM does, with an @.
void symbols_add_mentioned(Symbols *symbols, const char *text);
// One child process serves them all. If there is no demangler, or it fails, they stay as they are.
void symbols_demangle(Symbols *symbols, const Progress *progress);
void symbols_free(Symbols *symbols);

// The name itself if it has no other form.
const char *symbols_readable(const Symbols *symbols, const char *name);
// The next name after an @ from `*text` on, which it moves past the name; NULL if there is none.
const char *next_mentioned(const char **text, size_t *length);
// Whether it is the demangled name, perhaps without its parameters, result type or Rust's hash;
// and if `unqualified`, without the first of its namespaces.
bool abbreviates_demangled(const char *typed, const char *demangled, bool unqualified);
