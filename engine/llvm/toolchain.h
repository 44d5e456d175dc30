// Turns C, C++ and LLVM IR into MIR by running the installed clang and llc.
#pragma once

#include "engine/formats/module.h"

#include <stdio.h>

typedef enum SourceLanguage {
    SOURCE_C,
    SOURCE_CXX,
    SOURCE_LLVM_IR, // text or bitcode
} SourceLanguage;

typedef struct ToolchainOptions {
    // NULL: the newest matching pair on PATH. If only one is named, the other gets its version.
    const char *clang, *llc;
    const char *triple; // NULL: the host's, or the IR's own
    bool any_system;    // IR that names another triple of the same architecture keeps that
    const char *const *clang_flags; // these override the defaults
    uint32_t clang_flag_count;
    const char *const *llc_flags;
    uint32_t llc_flag_count;
    bool debug_info;      // give clang -g
    const char *function; // if not NULL, other functions may be left out
    Text *used_llc;       // if not NULL, is given the name of the llc that ran
    // If not NULL, llc runs all its passes and writes its log here, and there is no MIR.
    FILE *log;
    LlvmPasses passes; // those that the log has
    Text *unwatched;   // if not NULL, llc's allocator is watched, or this is told why it is not
} ToolchainOptions;

// Adds to `mir` the source's MIR, stopped before PHI elimination. With `path` NULL, the source is
// `bytes` and `length`.
bool toolchain_compile(const char *path, const char *bytes, size_t length, SourceLanguage language,
                       const ToolchainOptions *options, const Progress *progress, Text *mir,
                       Error *error);
