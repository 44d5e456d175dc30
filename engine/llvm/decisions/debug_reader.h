// The state that the parts of the reader of greedy's debug output share.
#pragma once

#include "engine/llvm/decisions/index_list.h"

typedef VECTOR(const char *) RegisterNames;

typedef struct GreedyReader {
    Arena *arena;
    const Function *function;
    AllocatorEvents *events;
    IndexList code;

    // debug_greedy.c
    NameTable intervals; // by register: the line of the INTERVALS section
    const DebugLines *lines;
    uint32_t turn;         // 1 + the place of its event, or 0
    EvictionReason reason; // of an `unassigning` that came now
    bool missed_hint, last_chance, done;
    AllocatorEvents queued; // held back until the edits that make them are reported

    // debug_edits.c
    const char *subject;     // the register being split or spilled
    bool splits;             // it has begun to be split
    bool copies_early;       // a piece may be left before its last read, and not after
    bool awaits_use;         // the line before was a rematerialisation
    IndexedLine *last;       // that the spiller printed
    RegisterNames separated; // those that have just fallen into unconnected parts
    NameTable originals;     // by register: the place in `defs` of the one that it comes of
    RegisterNames defs;      // an original's def, or NULL if it has several
} GreedyReader;

// For each instruction of the code that the allocator was given.
void debug_note_def(GreedyReader *reader, const char *text);
// Follows a line of the splitter's or the spiller's, and passes over any other.
void debug_read_edit(GreedyReader *reader, const char *line);
// Makes the edits that only a new register's interval shows.
void debug_note_new_interval(GreedyReader *reader, const char *interval);
