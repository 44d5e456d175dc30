// What toolchain.c shares with front_ends.c: one source on its way through the tools.
#pragma once

#include "engine/llvm/llvm_tools.h"
#include "engine/llvm/toolchain.h"

typedef VECTOR(const char *) ToolFlags;

typedef struct Compilation {
    const ToolchainOptions *options;
    SourceLanguage language;
    LlvmTools tools;
    Error *error;
    const char *file;       // what errors are blamed on
    const char *source;     // its text
    const char *relocation; // llc's relocation model, where no flag chooses one

    ToolFlags flags;          // the front end's
    uint32_t project_count;   // how many of them, at the start, are the project's
    ToolFlags back_end_flags; // the user's for llc, after what the front end's mean to it

    // The next tool's input: a file, or "-" for these bytes.
    const char *argument;
    Text bytes;
} Compilation;

#define ADD(process, ...)                                                                          \
    add_arguments(process, (const char *const[]){__VA_ARGS__},                                     \
                  COUNT_OF(((const char *const[]){__VA_ARGS__})))
void add_arguments(Process *process, const char *const *arguments, size_t count);

// Gives it the input. False, with the tool's own words, unless it ends well.
bool compilation_run(Compilation *compilation, Process *process, const char *activity);
// Makes its output the next tool's input.
void compilation_pass_on(Compilation *compilation, Process *process);

// front_ends.c

// The command that has clang print LLVM IR, or else assembly.
void clang_prepare(Compilation *compilation, Process *clang, bool makes_ir, bool forces_pic);
// After clang has failed: takes out the project's flags that it refused. False if there are none.
bool clang_drop_refused(Compilation *compilation, const Process *clang);
// Makes LLVM IR of the source.
bool run_front_end(Compilation *compilation, bool prefers_pic);
// Adds the flags that tell llc what the front end would have told its own back end.
void translate_flags(Compilation *compilation);
