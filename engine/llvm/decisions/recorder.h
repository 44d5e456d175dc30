// The state that the parts of the recorder share.
#pragma once

#include "engine/alloc/interval_union.h"
#include "engine/ir/explain.h"
#include "engine/llvm/decisions/record.h"

// Who has been assigned one physical register, by rising start.
typedef VECTOR(HeldSegment) Holdings;

typedef struct DecisionRecorder {
    Function *function;
    const Translator *translator;
    Text *cause;
    const AllocatorEvent *next, *end;

    // The turn in hand.
    const AllocatorEvent *turn, *turn_end; // NULL between turns
    Register current;
    bool introduced, evicted; // a step has given its interval; has taken a register for it
    bool joining;             // the edits are the coalescer's, and so no spill code
    Register recoloured;      // the last to be evicted, if that was for its hints

    // edits.c
    Instructions numbered; // those with a slot index, in order
    Numbers first_def;     // by the virtual index of an original: 1 + the id of a def, or 0
    Numbers next_def;      // by entry id, likewise
    Numbers first_spilled; // by spill slot: the first register to go there, or 0
    uint32_t originals;    // how many virtual registers the run began with

    // blockers.c
    VECTOR(Holdings) holdings; // by physical register
    Numbers held;              // the physical registers that have ever been assigned
    Instructions calls;
} DecisionRecorder;

// edits.c

// What a run of edits did.
typedef struct EditCounts {
    uint32_t stores, reloads, folds, repeats, removals;
    Instructions made; // the new instructions and the folded ones, in order; for vector_free()
} EditCounts;

// False unless every entry has an index.
bool edits_begin(DecisionRecorder *recorder, const Numbers *indexes);
// Makes the edits that come next, for `subject` or for nobody, and lists them in the open step.
bool make_edits(DecisionRecorder *recorder, Register subject, EditCounts *counts);

// NULL if none has that index.
Instruction *instruction_at(const DecisionRecorder *recorder, uint32_t index);

// joins.c

bool record_join(DecisionRecorder *recorder, const AllocatorEvent *event);

// blockers.c

void blockers_begin(DecisionRecorder *recorder);
void blockers_end(DecisionRecorder *recorder);
// These keep the register's Placement too.
void hold_register(DecisionRecorder *recorder, Register reg, Register physical);
void release_register(DecisionRecorder *recorder, Register reg);
Register physical_called(Function *function, const char *name);

// Why the turn's register could not have those that it tried.
typedef struct Blockage {
    uint32_t tried, by_call, by_code, by_holders, by_heavier; // the last is derived
    bool derived; // all of it is, but that none was free
} Blockage;

// Adds a table of them to the open step, unless the first was free.
Blockage explain_attempts(DecisionRecorder *recorder);
// Lists the calls that the register lives across, in a note.
void explain_calls_crossed(DecisionRecorder *recorder, Register reg);
