// Builds one live range from the defs and reads of a register or a spill slot.
#pragma once

#include "engine/analysis/intervals.h"

typedef enum RangeEventKind {
    EVENT_READ,
    EVENT_DEF,
    EVENT_ABANDON, // an undef def of other lanes, after which these hold nothing
} RangeEventKind;

typedef struct Event {
    const Instruction *instruction;
    Slot slot;
    RangeEventKind kind;
} Event;

// The builder's own copy of the graph, in which a block goes by its place in the layout. A long
// register crosses thousands of blocks, and this spares a visit to each one's Block and label.
typedef struct LayoutNode {
    Slot start;                 // the next node's is this one's end
    uint32_t first_predecessor; // in RangeBuilder.predecessors; the next node's follow
    uint32_t order_position;    // as in Flow; these three are only filled in for PHI-defs
    uint32_t dominator;         // UNREACHED if it has none
    bool has_back_edge;         // a predecessor comes no earlier in that order
} LayoutNode;

typedef enum LivenessFlag {
    LIVE_IN = 1 << 0,
    LIVE_OUT = 1 << 1,
    OVERWRITES = 1 << 2, // the block has a def, or abandons the lanes
    DEFINED_ON_ENTRY = 1 << 3,
    HAS_PHI = 1 << 4,
} LivenessFlag;

// What the builder knows about a block. Each is blank again when the range is built.
typedef struct BlockLiveness {
    uint32_t flags;
    uint32_t first_event;       // 1 + its index, or 0
    uint32_t entering, leaving; // values, or NO_VALUE
} BlockLiveness;

// A block that the register is live into, and a read that needs it there.
typedef struct LiveInBlock {
    uint32_t node, reader; // an instruction's id
} LiveInBlock;

typedef struct PhiRead {
    const Instruction *phi;
    Block *predecessor;
} PhiRead;

typedef struct RangeBuilder {
    // The input, which range_build() uses up.
    VECTOR(Event) events; // in layout order; an instruction's reads come before its def
    VECTOR(PhiRead) phi_reads;

    // The output.
    Range range;
    const Instruction *undefined_read;
    bool spans_blocks, partly_undefined;

    uint32_t nodes_version, dominators_version; // as in Analyses
    VECTOR(LayoutNode) nodes;
    Numbers predecessors, by_order;

    VECTOR(BlockLiveness) blocks;
    Bits touched;                // the nodes that are not blank
    VECTOR(LiveInBlock) live_in; // has room for every node
    Numbers overwriting, pending;
    VECTOR(Slot) definitions; // by the builder's own value numbers: defs, then PHI-defs
    Numbers renumbered;
    Bits positions; // in reverse post-order; empty between uses
    Keys partition; // for intervals.c: the lanes of each subrange
} RangeBuilder;

void range_build(Function *function, RangeBuilder *builder);
void range_builder_free(RangeBuilder *builder);
