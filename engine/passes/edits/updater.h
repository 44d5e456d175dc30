// Repairs memory SSA in place after an edit, a step at a time.
//
// An edit changes the code, says here what it did to the accesses, explains itself, and then calls
// updater_repair(). That leaves exactly the phis that building from scratch would place.
#pragma once

#include "engine/analysis/memory/ssa.h"

typedef struct Updater {
    Function *function;
    MemorySsa ssa;

    // What is left to do for the current edit.
    Instructions unlinked; // new accesses
    Blocks writing;        // blocks whose new state may meet another
    Numbers sources;       // new states, which accesses below may have to read
    Numbers suspects;      // entries whose inputs changed; a phi among them may be needless
    Numbers answers;       // by block id: 1 + the state that a search found at its top, or 0
    Bits searching;        // ids of the joins that a search has entered and not left

    uint32_t added, removed; // phis, in the current edit
} Updater;

// Builds memory SSA, which an observer sees until updater_end().
void updater_begin(Updater *updater, Function *function);
void updater_end(Updater *updater);

void updater_note_inserted(Updater *updater, Instruction *instruction);
void updater_note_removed(Updater *updater, const Instruction *instruction);
// `copy` takes the place of `original`, with no access between them.
void updater_note_moved(Updater *updater, const Instruction *original, const Instruction *copy);
// The edge into `block` now comes from `new_from`, with the same state.
void updater_note_edge_moved(Updater *updater, const Block *block, const Block *old_from,
                             Block *new_from);
// The code of `original` now stands in `clone` too.
void updater_note_cloned(Updater *updater, Block *original, Block *clone);

void updater_repair(Updater *updater);

// For the updater's own files.

// "M3", until the step ends.
const char *state_name(Updater *updater, MemoryState state);
void add_placeholder(Updater *updater, const Block *block);
// A table of the phi's inputs, for the open step.
void explain_inputs(Updater *updater, const Block *block);
// The state just after the entry.
MemoryState search_state(Updater *updater, const Instruction *entry);
// If the phi has one input besides itself, that takes its place.
bool remove_if_trivial(Updater *updater, const Block *block);
void remove_needless_phis(Updater *updater);
