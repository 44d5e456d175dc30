// Finds the state of memory at a point, after Braun, Buchwald, Hack, Leissa, Mallon and Zwinkau.
//
// Look up the block, and on through lone predecessors. At a join with no phi, ask each predecessor:
// if they disagree, the join needs one. A search that comes round to a join which it is still
// asking about gives that a placeholder, so as to have an answer. It trusts the phis that it meets,
// but never the lack of one, so it is right even while the repair is half done.
#include "engine/analysis/flow.h"
#include "engine/ir/explain.h"
#include "engine/passes/edits/updater.h"

// A join whose predecessors are being asked.
typedef struct OpenJoin {
    const Block *block;
    uint32_t next;        // the predecessor to ask
    uint32_t first_reply; // in StateSearch.replies
} OpenJoin;

typedef struct StateSearch {
    Updater *updater;
    VECTOR(OpenJoin) joins;
    VECTOR(PhiInput) replies;
} StateSearch;

// An answer may name a placeholder that has gone since.
static MemoryState surviving(Updater *updater, MemoryState state) {
    while (state != LIVE_ON_ENTRY && !access_at(&updater->ssa, state)->kind)
        state = access_at(&updater->ssa, state)->heir;
    return state;
}

// NULL if several can be reached.
static const Block *lone_predecessor(Function *function, const Block *block) {
    const Block *found = NULL;
    vector_each (Block *, predecessor, &block->predecessors) {
        if (!is_reached(flow_of(function), *predecessor))
            continue;
        if (found)
            return NULL;
        found = *predecessor;
    }
    return found;
}

// At the top of a block with no phi, where the way up ends or forks. NO_STATE: it forks.
static MemoryState arrive(StateSearch *search, const Block *block, const char *start) {
    Updater *updater = search->updater;
    Function *function = updater->function;
    if (block->label == function->first) {
        explain(function, STEP_SEARCH, "live-on-entry",
                "Search up from {}: no def lies before the function's start, so memory is M0.",
                start);
        return LIVE_ON_ENTRY;
    }
    if (updater->answers.items[block->id]) {
        MemoryState state = surviving(updater, updater->answers.items[block->id] - 1);
        explain(function, STEP_SEARCH, "cached",
                "Search up from {}: an earlier search found {} at the top of {}.", start,
                state_name(updater, state), block);
        return state;
    }
    if (bits_has(&updater->searching, block->id)) {
        add_placeholder(updater, block);
        explain(function, STEP_ADD_PHI, "cycle",
                "Search up from {}: it comes round to {} again, so the placeholder {} stands for "
                "the answer there.",
                start, block, state_name(updater, block->label->id));
        return block->label->id;
    }
    bits_add(&updater->searching, block->id);
    vector_push(&search->joins, (OpenJoin){block, 0, search->replies.count});
    explain(function, STEP_SEARCH, "join",
            "Search up from {}: paths meet in {}, which has no phi, so ask each predecessor.",
            start, block);
    return NO_STATE;
}

static void explain_found(Updater *updater, const char *start, const Instruction *maker) {
    Function *function = updater->function;
    if (maker->opcode == OP_NONE)
        explain(function, STEP_SEARCH, "phi", "Search up from {}: it finds {}, the phi of {}.",
                start, state_name(updater, maker->id), maker->block);
    else
        explain(function, STEP_SEARCH, "def", "Search up from {}: it finds {}, made by `{}`.",
                start, state_name(updater, maker->id), maker);
}

static MemoryState climb(StateSearch *search, const Instruction *entry) {
    Updater *updater = search->updater;
    Function *function = updater->function;
    bool at_end = entry->next == entry->block->end;
    const char *start = at_end ? phrase(function, "the end of {}", entry->block)
                               : phrase(function, "{i}", entry->next);
    explain_about(function, at_end ? entry : entry->next);
    explain_heading(function, "looked in\tfound");
    for (;;) {
        const Block *block = entry->block;
        MemoryState state = memory_state_within(&updater->ssa, entry);
        explain_row(function, "{}\t{}", block,
                    state == NO_STATE ? "nothing" : state_name(updater, state));
        explain_about(function, block->label);
        if (state != NO_STATE) {
            explain_found(updater, start, function->entries.items[state]);
            return state;
        }
        const Block *above = lone_predecessor(function, block);
        if (!above)
            return arrive(search, block, start);
        entry = above->end->previous;
    }
}

static bool replies_agree(const StateSearch *search, const OpenJoin *join) {
    for (uint32_t index = join->first_reply; index < search->replies.count; index++)
        if (search->replies.items[index].state != vector_last(&search->replies).state)
            return false;
    return true;
}

// Every predecessor has replied.
static MemoryState settle(StateSearch *search, const OpenJoin *join) {
    Updater *updater = search->updater;
    Function *function = updater->function;
    const Block *block = join->block;
    PhiInput *replies = search->replies.items;
    for (uint32_t index = join->first_reply; index < search->replies.count; index++)
        replies[index].state = surviving(updater, replies[index].state);
    MemoryState state = block->label->id;
    bool held = access_at(&updater->ssa, state)->kind;
    if (!held && replies_agree(search, join)) {
        state = vector_last(&search->replies).state;
        explain(function, STEP_SEARCH, "agree",
                "Every predecessor of {} brings {}, so it needs no phi.", block,
                state_name(updater, state));
        return state;
    }
    if (!held)
        add_placeholder(updater, block);
    for (uint32_t index = join->first_reply; index < search->replies.count; index++)
        memory_set_input(&updater->ssa, block, replies[index].from, replies[index].state);
    memory_change(&updater->ssa, state)->kind = ACCESS_PHI;
    explain_inputs(updater, block);
    explain(function, held ? STEP_FILL_PHI : STEP_ADD_PHI, held ? "answered" : "disagree",
            held ? "Every predecessor of {} has answered, which gives {} its inputs."
                 : "The predecessors of {} bring different states, so it gets the phi {}.",
            block, state_name(updater, state));
    remove_if_trivial(updater, block);
    return surviving(updater, state);
}

MemoryState search_state(Updater *updater, const Instruction *entry) {
    StateSearch search = {.updater = updater};
    MemoryState state = climb(&search, entry);
    while (search.joins.count) {
        OpenJoin *join = &vector_last(&search.joins);
        Block **predecessors = join->block->predecessors.items;
        if (state != NO_STATE)
            vector_push(&search.replies, (PhiInput){state, predecessors[join->next - 1]});
        if (join->next < join->block->predecessors.count) {
            const Block *asked = predecessors[join->next++];
            state = is_reached(flow_of(updater->function), asked)
                        ? climb(&search, asked->end->previous)
                        : NO_STATE;
            continue;
        }
        state = settle(&search, join);
        updater->answers.items[join->block->id] = state + 1;
        bits_remove(&updater->searching, join->block->id);
        search.replies.count = join->first_reply;
        search.joins.count--;
    }
    vector_free(&search.joins, &search.replies);
    return state;
}
