// What an allocation costs, line by line and variable by variable.
#pragma once

#include "db/query/source.h"
#include "db/snapshot/snapshot.h"

// A spill or a reload is one even if it is folded. OVERHEAD_FOLDED is for a line that has a slot
// folded in, with no word from LLVM on whether it loads or stores. That and a remat are in no cost
// of the function.
typedef enum OverheadKind {
    OVERHEAD_RELOAD,
    OVERHEAD_SPILL,
    OVERHEAD_FOLDED,
    OVERHEAD_REMATERIALISED,
    OVERHEAD_COPY
} OverheadKind;

typedef struct Overhead {
    OverheadKind kind;
    uint32_t position, block;
    double cost; // how often it runs for one call
} Overhead;

typedef VECTOR(Overhead) Overheads;

// The spill code and the copies at the snapshot's step, the costliest first.
Overheads overheads_of(const Snapshot *snapshot);
// The virtual registers whose spill code the line is: several, if LLVM merged their accesses.
Numbers registers_served(Trace *trace, const InstructionRow *row);
// Those, or else one of the two that a copy last named: the one with a variable, if either has.
Numbers overhead_registers(const Snapshot *snapshot, const Source *source,
                           const Chronicle *chronicle, const Overhead *overhead);

// Each pair has an item for each of two runs.
typedef struct VariableFate {
    char *name; // empty for all that no variable holds
    bool exists[2];
    uint32_t spills[2], reloads[2], folded[2];
    double costs[2];
    Numbers code;        // the position of each of those instructions, doubled, plus its run's side
    const char *same_as; // an earlier variable with just that code, since one register holds both
} VariableFate;

typedef VECTOR(VariableFate) VariableFates;

// The source variables whose spill code differs at the end of two runs, the greatest change of
// cost first. There are none unless both runs know their variables.
VariableFates fates_compare(Trace *const traces[2]);
void fates_free(VariableFates *fates);
