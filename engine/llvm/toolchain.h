// Turns C, C++, Rust and LLVM IR into MIR, or into a log and assembly, with the installed tools.
#pragma once

#include "engine/formats/module.h"

#include <stdio.h>

typedef enum SourceLanguage {
    SOURCE_C,
    SOURCE_CXX,
    SOURCE_RUST,
    SOURCE_LLVM_IR, // text or bitcode
} SourceLanguage;

typedef struct ToolchainOptions {
    // NULL: the newest matching pair on PATH. If only one is named, the other gets its version.
    const char *clang, *llc;
    const char *triple; // NULL: the host's, or the IR's own
    bool any_system;    // IR that names another triple of the same architecture keeps that
    const char *const *clang_flags; // or rustc's; these override the defaults and the project's
    uint32_t clang_flag_count;
    // For a file of a project. A flag that clang refuses is left out, with a line in `notices`.
    const char *const *project_flags;
    uint32_t project_flag_count;
    const char *directory; // where clang runs
    Text *notices;
    const char *const *llc_flags;
    uint32_t llc_flag_count;
    bool debug_info;      // give the front end -g
    const char *function; // if not NULL, other functions may be left out
    Module *module;       // if not NULL, is told which llc made the MIR, and with what flags
    // If not NULL, LLVM runs all its passes and writes its log here.
    FILE *log;
    LlvmPasses passes; // those that the log has
    Text *unwatched;   // if not NULL, the allocator is watched, or this is told why it is not
} ToolchainOptions;

// Adds to `output` the source's MIR, stopped before PHI elimination; or with a log, its assembly.
// `bytes` and `length` are the source, and `path` is NULL unless that is a file's.
bool toolchain_compile(const char *path, const char *bytes, size_t length, SourceLanguage language,
                       const ToolchainOptions *options, const Progress *progress, Text *output,
                       Error *error);
