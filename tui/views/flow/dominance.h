// Whether a block or a def dominates a block, an instruction or a read. The rules are LLVM's.
#pragma once

#include "tui/draw/cfg_layout.h"

// In the order in which they are tried.
typedef enum DominanceRule {
    RULE_BELOW_UNREACHED, // yes
    RULE_ABOVE_UNREACHED, // no
    RULE_ANCESTOR,        // yes
    RULE_BYPASSED,        // no
    // The rest are for one block.
    RULE_OWN_BLOCK, // yes
    RULE_ITSELF,    // no
    RULE_BOTH_PHIS, // no
    RULE_EARLIER,   // yes
    RULE_LATER,     // no
} DominanceRule;

typedef struct DominanceVerdict {
    uint32_t position; // of what may be dominated
    uint32_t place;    // of the block where that counts as being
    uint32_t source;   // if it counts as at that block's end: the register that a PHI reads there
    DominanceRule rule;
} DominanceVerdict;

// Blocks go by their places in the layout.
typedef struct Dominance {
    CfgLayout layout;
    Numbers places; // by block id
    uint32_t above, above_place;
    VECTOR(DominanceVerdict) verdicts;
    Numbers bypass; // by place: the block before it on a shortest path that avoids `above`
} Dominance;

// Replaces the result, which may be zeroed. Both are positions of lines that exist; a label stands
// for its block. If `below` is NOWHERE, every read of `reg` is judged.
void find_dominance(Dominance *dominance, const Snapshot *snapshot, uint32_t above, uint32_t below,
                    uint32_t reg);
void dominance_free(Dominance *dominance);

static inline bool verdict_holds(const DominanceVerdict *verdict) {
    return verdict->rule == RULE_BELOW_UNREACHED || verdict->rule == RULE_ANCESTOR ||
           verdict->rule == RULE_OWN_BLOCK || verdict->rule == RULE_EARLIER;
}

static inline bool place_is_reached(const CfgLayout *layout, uint32_t place) {
    return !place || layout->blocks.items[place].dominator != NOWHERE;
}
