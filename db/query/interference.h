// The interference graph of a snapshot, worked out from its segments one node at a time, so that
// looking at a corner of a huge graph costs little.
#pragma once

#include "db/snapshot/snapshot.h"

typedef struct InterferenceGraph {
    const Snapshot *snapshot;
    Numbers virtuals; // those that are live somewhere, rising
    Numbers nodes;    // by register: the one that it has been coalesced into, or itself
    Numbers next;     // by register: the next that is in its node, or 0
    Numbers calls;    // positions, rising
    LiveSegments found;
} InterferenceGraph;

// Replaces the graph, which may be zeroed. It lasts until the snapshot moves.
void interference_graph_read(InterferenceGraph *graph, const Snapshot *snapshot);
void interference_graph_free(InterferenceGraph *graph);

// Each adds, for one virtual register, the registers at the other ends of its edges, perhaps more
// than once. A physical one is named by its family.
void add_interfering(InterferenceGraph *graph, uint32_t reg, Numbers *others);
void add_move_partners(const InterferenceGraph *graph, uint32_t reg, Numbers *others);
