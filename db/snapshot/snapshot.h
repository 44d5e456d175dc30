// The function as it stands at one step, read back from a trace.
//
// Moving to another step fetches only the rows that end or begin on the way, so a single step
// costs the same in a function of any size.
#pragma once

#include "db/snapshot/liveness.h"

typedef struct Snapshot {
    Trace *trace;
    uint32_t step;
    StepRow reason;
    VECTOR(DetailRow) details;

    // A row is zeroed while its thing does not exist.
    InstructionRow *lines; // by position; labels too
    BlockRow *blocks;      // by id, like the next two
    FrequencyRow *frequencies;
    VirtualRow *virtuals;
    AccessRow *accesses; // by position
    uint32_t access_count;
    GapRow *gaps; // by position
    Liveness liveness;

    uint32_t placed_count;   // the virtual registers that have a register or a spill slot
    Bits waiting;            // those on a worklist
    uint32_t *counts;        // a Fenwick tree over the distances between slot indexes
    struct Rebuilt *rebuilt; // read through snapshot_rebuild()
} Snapshot;

Snapshot *snapshot_new(Trace *trace, uint32_t step);
void snapshot_move(Snapshot *snapshot, uint32_t step);
void snapshot_free(Snapshot *snapshot);

// NULL if the entry does not exist at this step.
static inline const InstructionRow *snapshot_line(const Snapshot *snapshot, uint32_t position) {
    return snapshot->lines[position].life.until ? &snapshot->lines[position] : NULL;
}

// A block that has been removed goes by the name that it had last.
const char *snapshot_block_name(const Snapshot *snapshot, uint32_t block);

// The printed slot index: 16 for each numbered entry before the position, but for `gaps`.
uint32_t snapshot_number(const Snapshot *snapshot, uint32_t position);
// The entry with that index, or NOWHERE.
uint32_t snapshot_position_numbered(const Snapshot *snapshot, uint32_t number);
// The position that holds this one's slots: its own, or that of its bundle's first instruction.
uint32_t snapshot_slot_holder(const Snapshot *snapshot, uint32_t position);

void snapshot_print_point(Text *text, const Snapshot *snapshot, Point point); // "96r"
// LLVM's notation, as print_interval() writes it. A physical register has no value numbers.
void snapshot_print_interval(Text *text, const Snapshot *snapshot, uint32_t reg);
