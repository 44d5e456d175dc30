// The interference graph of a snapshot: the allocator's own while it has one, or else the engine's.
#pragma once

#include "db/snapshot/snapshot.h"

typedef struct InterferenceGraph {
    const Snapshot *snapshot;
    Numbers virtuals; // those that are live somewhere, rising
    Numbers nodes;    // by register: the one that it has been coalesced into, or itself
    Numbers next;     // by register: the next that is in its node, or 0

    // These are kept for as long as the code stays as it is.
    VECTOR(Numbers) neighbours; // by register
    uint32_t edges_step;
    bool recorded; // so `neighbours` has the physical ones too
    bool partial;  // there are so many edges that only the lists in `found` are filled in
    Bits found;
} InterferenceGraph;

// Brings the graph, which may be zeroed, to the snapshot's step.
void interference_graph_read(InterferenceGraph *graph, const Snapshot *snapshot);
void interference_graph_free(InterferenceGraph *graph);

// Each adds, for one virtual register, the registers at the other ends of its edges, perhaps more
// than once. A physical one is named by its family.
void add_interfering(InterferenceGraph *graph, uint32_t reg, Numbers *others);
void add_move_partners(const InterferenceGraph *graph, uint32_t reg, Numbers *others);

// The most of the node's colours that these, its neighbours, can take from it.
uint32_t node_degree(InterferenceGraph *graph, uint32_t node, const Numbers *adjacent);
