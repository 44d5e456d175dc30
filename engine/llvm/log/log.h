// What llc, clang and rustc print with -print-after-all: a dump of the code after each pass.
//
// A log may be far larger than memory. Opening it only notes where the dumps are. A function is
// then its first dump, and the later ones are replayed onto it one at a time, as edits.
//
//   index.c   finds the dumps and the target        dump.c    reads one dump
//   lines.c   takes off colours and prefixes        messages.c  what LLVM says of its failures
//   sections.c  those of -debug-only=regalloc       rewritten.c  the two in its last section
//   replay.c  goes through a function's dumps; replay.h lists its parts
#pragma once

#include "engine/formats/source_map.h"
#include "engine/llvm/decisions/debug_text.h"
#include "engine/llvm/log/lines.h"
#include "engine/llvm/log/stages.h"

// For --passes: only LLVM's passes from PHI elimination to the rewriter.
#define ALLOCATION_PASSES "regalloc"
// And those on LLVM IR as well as the machine passes.
#define ALL_PASSES "all"
// The remedy, where an llc's allocator cannot be watched.
#define WATCHABLE_LLC                                                                              \
    "set PASSWALK_LLC to an llc from 14 to 22 that uses libLLVM.so, as Debian's do"

bool log_open(Module *module, const char *path, const Progress *progress, Error *error);
// The same for a stream, which the module takes over.
bool log_open_stream(Module *module, FILE *stream, const Progress *progress, Error *error);

// For a compiler that passwalk saw fail, which it may have done without a word.
void log_note_failure(Module *module, const char *cause);
// False, with LLVM's words, if the module is a log in which LLVM reports any failure.
bool log_succeeded(const Module *module, Error *error);

typedef enum DumpForm {
    DUMP_PLAIN,
    DUMP_TO_REWRITE, // the rewriter's section of a debug log, for the code that it finds
    DUMP_REWRITTEN,  // and for the code that it leaves
    DUMP_ABSENT,     // the log has an allocator's decisions and not its code; this is its input
} DumpForm;

// A slot is made in each turn at most, so a number far beyond the last is no slot's.
enum { MOST_UNSEEN_OBJECTS = 1 << 16 };

typedef struct DumpPlace {
    const char *pass, *title; // "phi-node-elimination", "Eliminate PHI nodes for ..."
    bool before;              // it shows the code before that pass
    uint32_t line, line_count;
    off_t offset;
    uint64_t hash, code_hash;          // of all its lines; of its blocks, slot indexes aside
    uint64_t plain_hash;               // of those without their debug instructions
    bool ends_early;                   // it is its function's last, but more passes were to come
    bool allocated, failed_allocation; // LLVM marks it NoVRegs; FailedRegAlloc
    // For an allocator that was watched, where its events begin; else 0. The dump before it is then
    // the code that it was given.
    off_t events;
    bool debug_events; // they are debug output, perhaps the coalescer's, and begin one byte sooner
    bool from_section; // it has no banner, and is named for its place in the debug output
    DumpForm form;
    off_t intervals; // 1 + where the INTERVALS section above it begins, or 0
} DumpPlace;

bool is_allocator(const DumpPlace *place);
bool is_rewriter(const DumpPlace *place);
bool is_coalescer(const DumpPlace *place);

// ModuleFunction.source.
typedef VECTOR(DumpPlace) DumpPlaces;

// Module.source.
typedef struct Log {
    FILE *file;            // it can seek
    bool complete;         // every pass has a dump, so what changes between two is one pass's work
    bool hides_debug_info; // passwalk asked for it, and only to find source lines
    bool watched;          // it has the watcher's word that it is ready
    bool has_runs;         // and at least one allocator was seen to begin
    NameTable sources;     // by a source file's name: its place in `paths`
    VECTOR(const char *) paths;
    VECTOR(struct LlvmMessage) messages;
    NameTable ir_names; // by a function's name: its place in `ir_functions`
    VECTOR(IrFunction) ir_functions;
} Log;

// NULL unless the function's timeline begins with LLVM IR.
const IrFunction *log_ir_function(const Log *log, const char *name);

typedef struct FrameObject {
    uint32_t size, alignment;
} FrameObject;

typedef struct Dump {
    Function *code;
    Function *untouched; // a copy for the checker, made before the replay edits it, or NULL
    uint64_t hash;       // with that copy: its DumpPlace's
    bool is_ssa, tracks_liveness; // what LLVM says of it
    bool failed_selection;        // GlobalISel gave up half way, and the code is to be thrown away
    bool variable_sized;          // its frame is
    uint32_t first_line;
    Numbers indexes;             // by line from the first: 1 + the slot index there, or 0
    Text text;                   // a line for each of its own, with any debug information
    VECTOR(FrameObject) objects; // by number: the 3 of %stack.3
} Dump;

// Free it after a failure too.
bool dump_read(Module *module, const char *name, const DumpPlace *place, Dump *dump, Error *error);
// One instruction or bundle, as the last block of a function that has those that it names too.
bool dump_read_instruction(Module *module, const char *text, Dump *dump, Error *error);
void dump_free(Dump *dump);
// A section of debug output, up to the next; or `past_dump`, up to the one after its code.
DebugLines log_read_section(const Module *module, off_t offset, bool past_dump, Arena *arena);

typedef enum SectionLine {
    SECTION_OTHER,
    SECTION_LABEL,
    SECTION_HEADING,
    SECTION_INSTRUCTION,
    SECTION_BRACE,
    SECTION_REWRITTEN,
} SectionLine;

// rewritten.c. The line is not indented, and `in_bundle` lasts from one to the next.
SectionLine classify_rewriter_line(const char *line, bool *in_bundle);
// Gives the text of a plain dump, line for line, and the dump its spill slots.
void read_rewriter_section(Module *module, const DumpPlace *place, Dump *dump, Text *text);
// Fills in the map from the function's first dump, but for the text of its lines. Replaying the
// function will add to it.
void log_read_debug_info(SourceMap *map, const Module *module, uint32_t index, Function *function);

// Gives the lines that are known only by their file's name its folder, if the log tells that.
void log_place_sources(SourceMap *map, const Log *log);

bool log_read_function(Module *module, uint32_t index, Function **function, Error *error);

static inline uint64_t hash_number(uint64_t hash, uint64_t number) {
    hash = (hash ^ number) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    return hash ^ hash >> 29;
}

// `string` may be NULL.
uint64_t hash_string(uint64_t hash, const char *string);
