// The state of the one walk over a log.
#pragma once

#include "engine/llvm/log/messages.h"

// A run of an allocator, as far as the watcher has reported it.
typedef struct WatchedRun {
    enum { RUN_NONE, RUN_BEGUN, RUN_DECIDING, RUN_ENDED } state;
    DumpPlace given; // the dump that follows its beginning
    uint32_t function;
    off_t events;
} WatchedRun;

// As far as it has been read.
typedef struct RewriterSection {
    uint32_t line, last_line; // 0 outside one
    off_t offset;
    uint32_t labels, found, rewritten;
    bool in_bundle;
} RewriterSection;

// What the sections of -debug-only=regalloc have said so far.
typedef struct Sections {
    bool seen;
    bool pasted; // the open dump has neither its first line nor its last
    enum { AWAITS_NOTHING, AWAITS_INTERVALS, AWAITS_COALESCED, AWAITS_GIVEN } awaited;
    off_t intervals, joins; // 1 + where those begin that lead to the next dump, or 0
    uint32_t deciding;      // 1 + the function whose last dump is greedy's input, or 0
    RewriterSection rewriter;
} Sections;

typedef struct Indexer {
    Module *module;
    Log *log;
    LineReader lines;
    bool spools; // the input cannot seek, so its dumps are copied to log->file
    uint32_t line;
    Text triple;
    Text sample;               // the first dumps, in which to look for clues to the target
    NameTable words;           // the names and titles of passes, each kept once
    VECTOR(const char *) kept; // those words
    NameTable functions;
    Bits allocated; // the functions whose latest dump has no virtual register
    DumpPlace banner, dump, last_dump;
    uint32_t repeatable;  // 1 + the function of the last dump, or 0
    const char *verified; // the title of the pass that the verifier says its coming dump is after
    MessageReader messages;
    WatchedRun run;
    Sections sections;
    StageReader stages;
    Text name;    // of the function whose dump is open
    bool repeats; // the open dump is the verifier's, and may show nothing new
    bool open, has_no_virtuals, has_banners;
    uint32_t latest; // 1 + the function of the last dump, unless a dump of IR has followed it
    uint32_t blocks, instructions, unfinished, first_unfinished, last_closing;
    uint32_t stray_closing; // the first line that closes a dump when none is open
} Indexer;

// index.c

const char *indexer_keep_word(Indexer *indexer, const char *start, size_t length);
// Adds indexer->dump to the function's.
void indexer_add_dump(Indexer *indexer, uint32_t index);

// stage_index.c

// For each line outside a dump of machine code. True if it is in a dump of IR that is wanted.
bool note_stage_line(Indexer *indexer, const char *line, off_t offset);
// Adds the functions that have no machine code, where they are wanted.
void list_ir_functions(Indexer *indexer);

// sections.c

// For each line outside a dump.
void note_section_line(Indexer *indexer, const char *line, off_t offset);
// Sets the banner for a dump that follows an INTERVALS section, if its pass is known.
void name_section_dump(Indexer *indexer);
// Before indexer->dump is added. It may take the place of the function's last.
void note_section_dump(Indexer *indexer, uint32_t function);
void end_sections(Indexer *indexer);
