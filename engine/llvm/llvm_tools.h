// Finds the installed clang, llc and llvm-extract, and reads their diagnostics.
#pragma once

#include "engine/base/process.h"

typedef struct LlvmTools {
    Arena arena;
    const Progress *progress;
    const char *clang, *llc; // NULL until found
    long version;            // of both, if they were matched; else 0
} LlvmTools;

// Fills in whichever of the two is NULL, so that their versions match.
bool llvm_tools_find(LlvmTools *tools, bool needs_clang, Error *error);
// The major version of one of the two, or 0 if it does not say.
long llvm_tools_version(LlvmTools *tools, const char *program);
// Whether clang and llc lie in one folder, once links are followed.
bool llvm_tools_are_one_build(const LlvmTools *tools);
// The llvm-extract that goes with llc, or NULL.
const char *llvm_tools_extractor(LlvmTools *tools);
// The triple that llc assumes for IR that names none, or NULL.
const char *llvm_tools_default_triple(LlvmTools *tools);

// Whether one of the flags already sets what this one would, or has a name that starts as it does.
// llc refuses some options when they are repeated, but each -mattr adds to the last.
bool llc_flags_set(const char *const *flags, uint32_t count, const char *flag);

// Makes an error of the first diagnostic of a tool that failed, and returns false. A diagnostic
// that names no place is blamed on `file`.
bool llvm_tools_fail(const Process *process, const char *file, Error *error);
