// The answer to `why` or `history`: a list of recorded steps, each with what it means for the
// thing that was asked about.
#pragma once

#include "db/query/why/chronicle.h"
#include "db/snapshot/snapshot.h"

typedef struct ChainLink {
    uint32_t step;
    uint32_t depth; // 0 if it speaks of the topic; more if it explains a link above it
    Topic about;
    Numbers calls; // the positions of those in the way there, unless a link above has them
    Text claim;    // what the tables show to have happened there
} ChainLink;

typedef struct Chain {
    const Chronicle *chronicle;
    Topic topic;
    Text title, outcome;
    VECTOR(ChainLink) links;
    uint32_t evidence; // the step whose table shows what stood in the way, or 0
    Text remark;       // what the links cannot say; may be empty
} Chain;

// Each fills a zeroed chain. The snapshot only lends its slot indexes and value numbers: the
// answer covers the whole run.
void find_why(Chain *chain, const Chronicle *chronicle, const Snapshot *snapshot, Topic topic);
// Adds to that answer why another virtual register ends where it does.
void continue_why(Chain *chain, uint32_t reg);
void find_history(Chain *chain, const Chronicle *chronicle, const Snapshot *snapshot, Topic topic);
// The position of a line of LLVM IR that defines the value, such as %sum: the snapshot's own, or
// for a value with a name, the first. NOWHERE if there is none.
uint32_t find_ir_value(Trace *trace, const Snapshot *snapshot, const char *name);
// The piece of a virtual register that was spilled; or 0.
uint32_t spilled_piece_of(const Chronicle *chronicle, uint32_t owner);
// Leaves it zeroed.
void chain_free(Chain *chain);

// Where a virtual register is when the run ends: "in $eax", "on the stack, in %stack.0".
void print_fate(Text *text, const Chronicle *chronicle, uint32_t reg);
// The names that `ssa` has given to the variable's assignments, such as "sum.1, sum.2", as far as
// they are written at this step. False, with nothing added, if there is none.
bool print_versions(Text *text, const Chronicle *chronicle, const Snapshot *snapshot,
                    uint32_t variable);

// For those who build chains.

// `belady` lets a name keep its register until it is evicted, and brings it back under a new one.
// This is the first such return after that step, whose `reg` is the new name; or NULL.
const RecordedDecision *comeback_of(const Chronicle *chronicle, uint32_t reg, uint32_t after);

static inline Topic register_topic(uint32_t reg) {
    return (Topic){reg, NOWHERE};
}

static inline Topic entry_topic(uint32_t position) {
    return (Topic){0, position};
}

static inline const char *name_in(const Chain *chain, uint32_t reg) {
    return register_name(chain->chronicle->trace, reg);
}

static inline uint32_t end_of(const Chain *chain) {
    return chain->chronicle->trace->heading.last_step;
}

void add_link(Chain *chain, uint32_t depth, uint32_t step, Topic about, const char *format, ...)
    PRINTF_LIKE(5, 6);
bool has_link(const Chain *chain, uint32_t step);
