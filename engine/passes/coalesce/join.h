// Joining two virtual registers: whether their values can live in one, and making it so.
#pragma once

#include "engine/analysis/joined.h"

typedef enum Resolution {
    RESOLVE_KEEP,       // stays a value of its own
    RESOLVE_ERASE,      // is the other value already; its instruction goes
    RESOLVE_MERGE,      // becomes one with the other value; its instruction stays
    RESOLVE_REPLACE,    // stays, and takes over from the other value
    RESOLVE_UNRESOLVED, // depends on whether the lanes that it spoils are read
    RESOLVE_IMPOSSIBLE,
} Resolution;

// Each has a name, a resolution and a reason in resolve.c.
typedef enum ValueRule {
    RULE_UNSEEN,
    RULE_NO_OVERLAP,
    RULE_BOTH_PHIS,
    RULE_SAME_INSTRUCTION,
    RULE_SAME_LANES,
    RULE_PHI_DEF,
    RULE_IMPLICIT_DEF,
    RULE_PAIR_COPY,
    RULE_OTHER_ENDS,
    RULE_SAME_VALUE,
    RULE_EARLY_CLOBBER,
    RULE_OTHER_LANES,
    RULE_OVERWRITES,
    RULE_DEAD_LANES,
    RULE_LIVE_LANES,
    RULE_TAINT,
    RULE_TAINT_UNREAD,
    RULE_TAINT_READ,
    RULE_TAINT_ESCAPES,
} ValueRule;

// Lanes are those of the joined register.
typedef struct ValueAnalysis {
    const struct JoinSide *side;
    uint32_t value;
    Slot def;
    ValueRule rule;
    uint32_t other; // the other register's value at this one's def, or NO_VALUE
    Lanes written, valid;
} ValueAnalysis;

typedef struct JoinSide {
    Register reg;
    uint32_t subregister; // where it lies in the joined register; 0 for the survivor
    const Interval *interval;
    // By value; RULE_UNSEEN where the other register is nowhere near
    VECTOR(ValueAnalysis) verdicts;
} JoinSide;

typedef struct Join {
    Function *function;
    JoinSide sides[2]; // the survivor, then the register that goes
    uint32_t register_class;
    const ValueAnalysis *conflict;    // the first value that is impossible
    VECTOR(ValueAnalysis *) sequence; // the values that were judged, in layout order
    Keys order;      // each one's block's place in reverse post-order, then its index there
    Numbers clashes; // by virtual index: the def of its last value that was impossible, or 0
    RangeMerger merger;
} Join;

static inline const JoinSide *other_side(const Join *join, const JoinSide *side) {
    return &join->sides[side == join->sides];
}

// Lays the copy's two registers over each other. False if no class has room for both that way.
bool join_align(Join *join, Operand destination, Operand source);
// Gives a verdict to every value that could meet the other register, and returns whether none is
// impossible. Unless that is being explained, a refusal may come with no verdicts and no
// `conflict`.
bool join_resolve(Join *join);
// Returns how many instructions went.
uint32_t join_apply(Join *join);
void join_free(Join *join);

Resolution verdict_resolution(const ValueAnalysis *verdict);
void explain_interval(Function *function, Register reg);
void explain_verdicts(const Join *join);
// Ends a step that says which two values conflict, and where.
void explain_conflict(const Join *join, const Instruction *copy);
