// An input file: its target and its functions. Opening one only finds the functions; each is
// parsed when it is asked for.
#pragma once

#include "engine/analysis/statistics.h"
#include "engine/base/progress.h"
#include "engine/formats/demangle.h"
#include "engine/ir/pass.h"

#include <time.h>

typedef enum LaneTracking { LANES_AS_TARGET, LANES_ON, LANES_OFF } LaneTracking;

typedef enum LlvmPasses {
    LLVM_MACHINE_PASSES,
    LLVM_ALL_PASSES,        // --passes all: those on LLVM IR too
    LLVM_LATE_PASSES,       // from PHI elimination on, which is all that statistics rest on
    LLVM_ALLOCATION_PASSES, // --passes regalloc: from there to the rewriter
    LLVM_NO_PASSES,         // only the assembly is wanted
} LlvmPasses;

// Zeroed options are the defaults. The strings must outlive the module.
typedef struct InputOptions {
    const char *format;      // --format: a Format's name; NULL to go by extension or content
    const char *target;      // --target: a built-in name or a description's path
    const char *description; // the text of that description, so that no file is read; or NULL
    Target *machine;         // another module's, to use instead; it must outlive this one
    const char *function;    // -f: no other function will be read, which may save time
    LaneTracking lanes;      // --lanes
    uint32_t register_count; // -k: the size of the teaching machine; 0 for what the file says
    bool llvm;               // --llvm: source becomes a log of llc's own passes
    LlvmPasses llvm_passes;  // which of them
    bool for_reading;        // a person will look: find source lines, and demangle names
    const char *project;     // -p: the database that has the file's flags, or its folder
    const struct CompileCommand *command; // the file's entry there, if that is known already
    const PassOptions *passes; // those that a project's functions are measured after; may be NULL
    const char *clang, *llc;
    const char *const *clang_flags, *const *llc_flags;
    uint32_t clang_flag_count, llc_flag_count;
} InputOptions;

typedef struct ModuleFunction {
    const char *name;
    uint32_t line;
    uint32_t size;                  // about how many instructions, known without parsing it
    void *source;                   // the format's own
    const char *file;               // in a project; otherwise NULL
    const FunctionFigures *figures; // NULL until it is measured, or if the passes fail
} ModuleFunction;

typedef VECTOR(ModuleFunction) ModuleFunctions;

struct SourceMap;

typedef struct Module {
    Arena arena;
    const char *file; // what errors call it
    Text text;        // what was read; for C or LLVM IR, the MIR that it compiled to
    const struct Format *format;
    InputOptions options;
    Target *target;
    ModuleFunctions functions;      // at least one
    uint32_t measured_count;        // how many of them module_measure() has tried
    Text llc;                       // the program that made the MIR, if passwalk ran it
    VECTOR(const char *) llc_flags; // those that it was given for the code; in the arena
    Text assembly;                  // under --llvm, what LLVM printed in the end
    VECTOR(const char *) failures;  // for a project: a file's name and its error; in the arena
    Text notices;                   // things that the user should know, a line each
    // The comment that opens the file, without its marks: a title line, then an introduction.
    const char *introduction;
    const char *remarks; // the rest of that comment, from its first line to start with @; or NULL
    VECTOR(const char *) arguments; // what the file suggests running it with; in the arena

    bool any_register_count; // neither a textbook file nor -k says how many there are

    Symbols symbols;          // filled in for reading, or to find a function
    Text debug_text;          // if `text` was stripped of debug information: as it was before
    const char *directory;    // where the compiler ran, unless that was here
    time_t compiled_at;       // a source file that is newer may have other lines by now
    bool from_source;         // passwalk ran clang
    const char *piped_source; // what it gave clang, if that was no file

    // Vets the passes and the allocator that the file asks for.
    bool (*check_options)(const PassOptions *options, Error *error);

    void *source; // the format's own, like all below
    bool (*read_function)(struct Module *module, uint32_t index, Function **function, Error *error);
    // NULL unless the module can be written as MIR. The first function brings the IR with it.
    void (*write_mir)(Text *text, const struct Module *module, Function *function, bool first);
    // NULL if it has none. Fills in all of the map but the text of its lines, and its symbols.
    void (*read_debug_info)(struct SourceMap *map, const struct Module *module, uint32_t index,
                            Function *function);
    void (*close)(struct Module *module); // NULL if the arena holds all that it has
} Module;

typedef struct Format {
    const char *name;
    const char *extensions; // each with its dot and a space after it
    // The format of the module's text once it is open, which a saved trace keeps. It must be one
    // that is read with no other program. NULL: the text is not kept.
    const char *kept_as;
    unsigned content; // by which recognise() knows it
    bool binary;
    bool takes_flags; // those after --, for clang or rustc
    bool streamed;    // `open` reads the file itself, and the module has no text
    bool teaching;    // its machine is made to the size that -k gives
    // Fills in the module from its text; `target` is set already if the options name one.
    // `path` is NULL unless the text came from a file.
    bool (*open)(Module *module, const char *path, const Progress *progress, Error *error);
} Format;

// Free its functions first: they use its target.
void module_free(Module *module);

// By its symbol or its demangled name; in a project, FILE:NAME too. The error suggests names that
// are close.
bool module_find_function(const Module *module, const char *name, uint32_t *index, Error *error);
// A fresh copy each time, for function_free().
Function *module_read_function(Module *module, uint32_t index, Error *error);
