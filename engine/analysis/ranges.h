// Builds one live range from a register's defs and reads. Used by intervals.c.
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
    uint32_t order_position;    // as in Flow; these two are only filled in for PHI-defs
    uint32_t dominator;         // UNREACHED if it has none
} LayoutNode;

// What the builder knows about a block. Only good while `epoch` is the builder's.
typedef struct BlockLiveness {
    uint32_t epoch;
    uint32_t first_event;      // 1 + its index, or 0
    uint32_t entering;         // the value live in, or NO_VALUE
    uint32_t leaving;          // the value of its last def, or NO_VALUE
    const Instruction *reader; // a read that needs the register live in, or NULL if it is not
    bool overwrites;           // it has a def or abandons the lanes
    bool live_out;
    bool defined_on_entry;
    bool has_phi;
} BlockLiveness;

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

    uint32_t epoch;
    VECTOR(BlockLiveness) blocks;
    Numbers touched, live_in, pending;
    VECTOR(Slot) definitions; // by the builder's own value numbers: defs, then PHI-defs
    Numbers renumbered;
    Bits positions;
    Keys partition; // for intervals.c: the lanes of each subrange
} RangeBuilder;

void range_build(Function *function, RangeBuilder *builder);
void range_builder_free(RangeBuilder *builder);
