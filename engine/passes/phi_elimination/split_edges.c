// A PHI's copy goes at the end of a predecessor. If that block also leads elsewhere, the copy
// runs on paths that do not need it, and if its source lives on along them, the two registers
// overlap and cannot be joined. A new block on the edge cures both, at the price of a jump.
//
// Splitting is never needed for correctness. All edges are judged before any is split, since one
// split changes no other edge's answer.
#include "engine/passes/phi_elimination/phi_elimination.h"

#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"
#include "engine/passes/edges.h"

// In the order they are tried. Among an edge's sources, the later rule prevails.
typedef enum EdgeRule {
    KEEP_LANDING_PAD,
    KEEP_ONE_SUCCESSOR,
    KEEP_BACK_EDGE,
    KEEP_SOURCES_DIE,
    KEEP_LIVE_ANYWAY,
    SPLIT_LOOP_EXIT,
    SPLIT_LIVE_ELSEWHERE,
} EdgeRule;

static const struct {
    const char *name, *reason; // a reason takes the predecessor, then the deciding source
} rules[] = {
    [KEEP_LANDING_PAD] = {"landing-pad",
                          "it leads from {} to a landing pad, which only the unwinder may enter"},
    [KEEP_ONE_SUCCESSOR] = {"one-successor",
                            "{} leads nowhere else, so copies at its end run on this edge alone"},
    [KEEP_BACK_EDGE] =
        {"back-edge",
         "it takes {} round its loop again, and a new block would add a jump to every round"},
    [KEEP_SOURCES_DIE] =
        {"sources-die", "after {} only PHIs read its sources, so each copy is a last read anyway"},
    [KEEP_LIVE_ANYWAY] = {"live-anyway", "after {}, {r} stays live on this edge too, so a split "
                                         "would not make the copy its last read"},
    [SPLIT_LOOP_EXIT] =
        {"loop-exit",
         "it leaves the loop that {} is in, and the copy of {r} should not run on every round"},
    [SPLIT_LIVE_ELSEWHERE] = {"live-elsewhere",
                              "{} also leads elsewhere, and {r} stays live only that way, so in a "
                              "block of its own the copy is its last read"},
};

// One PHI's source on one edge.
typedef struct PhiSource {
    Instruction *phi;
    uint32_t operand;
    Block *from;
    Register reg;
    EdgeRule rule;
    bool live_out, live_in;
} PhiSource;

typedef VECTOR(PhiSource) PhiSources;

static bool live_out_past_phis(Function *function, Register reg, const Block *block) {
    vector_each (Edge, edge, &block->successors)
        if (live_into(function, reg, edge->block))
            return true;
    return false;
}

static EdgeRule judge(Function *function, PhiSource *source) {
    const Block *from = source->from, *to = source->phi->block;
    if (to->landing_pad)
        return KEEP_LANDING_PAD;
    if (from->successors.count == 1)
        return KEEP_ONE_SUCCESSOR;
    const Loop *loop = loop_of(function, from);
    if (from == to || (loop && loop->header == to))
        return KEEP_BACK_EDGE;
    source->live_out = live_out_past_phis(function, source->reg, from);
    source->live_in = live_into(function, source->reg, to);
    if (!source->live_out)
        return KEEP_SOURCES_DIE;
    if (!source->live_in)
        return SPLIT_LIVE_ELSEWHERE;
    return loop && !loop_contains(function, loop, to) ? SPLIT_LOOP_EXIT : KEEP_LIVE_ANYWAY;
}

Arrivals arrivals_by_edge(const Function *function, const Block *block) {
    OWNED Keys order = {0};
    OWNED Arrivals found = {0};
    each_phi (phi, block) {
        each_source(source, phi) {
            vector_push(&order,
                        (uint64_t)entry_key(function, source[1].block->label) << 32 | found.count);
            vector_push(&found, (Arrival){phi, (uint32_t)(source - phi->operands)});
        }
    }
    keys_sort(&order);
    Arrivals sorted = {0};
    each_item (uint64_t, key, &order)
        vector_push(&sorted, found.items[(uint32_t)key]);
    return sorted;
}

static void explain_sources(Function *function, const PhiSource *first, const PhiSource *end) {
    if (first->rule < KEEP_SOURCES_DIE)
        return;
    explain_heading(function, "PHI\tsource\tlive after {}\tlive into {}", first->from,
                    first->phi->block);
    for (const PhiSource *source = first; source < end; source++)
        if (source == first || source->phi != source[-1].phi)
            explain_row(function, "{r}\t{r}\t{}\t{}", source->phi->operands[0].reg, source->reg,
                        source->live_out ? "yes" : "no", source->live_in ? "yes" : "no");
}

// A critical edge may always be split, so "yes" is right even where this pass keeps it.
static void ask_about_edge(Function *function, const Block *from, const Block *to, bool split,
                           bool possible) {
    bool critical = from->successors.count > 1 && to->predecessors.count > 1;
    ask_whether(function, split,
                "A PHI needs a copy on the edge from {} to {}. Should that edge be split, to give "
                "the copy a block of its own?",
                from, to);
    if (critical && possible)
        answer_right(function, "yes\tit is a critical edge, and many compilers split them all");
}

// By block id, for those with an edge to split: the registers that are live out of it.
static Numbers *find_leaving(Function *function, const PhiSources *sources, Arena *arena) {
    Numbers *leaving = ARENA_NEW(arena, Numbers, function->blocks.count);
    OWNED Keys ends = {0};
    vector_each (const PhiSource, source, sources)
        if (source->rule >= SPLIT_LOOP_EXIT)
            vector_push(&ends,
                        (uint64_t)entry_key(function, source->from->end) << 32 | source->from->id);
    keys_sort(&ends);
    each_virtual (reg, function) {
        vector_each (const Segment, segment, &interval_of(function, reg)->main.segments) {
            uint64_t start = slot_key(function, segment->start) + 1;
            for (uint32_t at = keys_below(&ends, start << 32);
                 at < ends.count && ends.items[at] >> 32 <= slot_key(function, segment->end);
                 at = keys_below(&ends, ends.items[at] + 1))
                vector_push_in(arena, &leaving[(uint32_t)ends.items[at]], reg);
        }
    }
    return leaving;
}

// Without `leaving`, no interval is known.
static const Block *split(Function *function, const PhiSource *first, const PhiSource *end,
                          const Numbers *leaving) {
    Block *from = first->from, *to = first->phi->block;
    for (uint32_t index = 0; leaving && index < leaving[from->id].count; index++)
        forget_if_disturbed(function, leaving[from->id].items[index], from, to);
    Block *middle = branch_through_new_block(function, from, to);
    for (const PhiSource *source = first; source < end; source++)
        edit_operand(function, source->phi, source->operand + 1, block_operand(middle));
    return middle;
}

static void decide_edge(Function *function, const PhiSource *first, const PhiSource *end,
                        const Numbers *leaving, Series *series) {
    const PhiSource *deciding = first;
    for (const PhiSource *source = first; source < end; source++)
        deciding = source->rule > deciding->rule ? source : deciding;
    Block *from = first->from, *to = first->phi->block;
    const char *rule = rules[deciding->rule].name;
    const char *reason = phrase(function, rules[deciding->rule].reason, from, deciding->reg);
    const char *obstacle =
        deciding->rule >= SPLIT_LOOP_EXIT ? edge_split_obstacle(function, from, to) : NULL;

    if (asking(function) && !shares_steps(series))
        ask_about_edge(function, from, to, deciding->rule >= SPLIT_LOOP_EXIT && !obstacle,
                       !to->landing_pad && !edge_split_obstacle(function, from, to));
    if (!shares_steps(series))
        explain_sources(function, first, end);
    explain_about_register(function, deciding->reg);
    for (const PhiSource *source = first; source < end; source++)
        explain_about_register(function, source->reg);
    if (deciding->rule < SPLIT_LOOP_EXIT) {
        explain_about(function, deciding->phi);
        explain_in_series(function, series, STEP_KEEP_EDGE, rule,
                          "Keep the edge from {} to {}: {}.", from, to, reason);
    } else if (obstacle) {
        explain_about(function, deciding->phi);
        if (!shares_steps(series))
            explain_note(function, "A split would help: {}.", reason);
        explain_in_series(function, series, STEP_KEEP_EDGE, "cannot-split",
                          "Keep the edge from {} to {}: it cannot be split, as {}.", from, to,
                          obstacle);
    } else {
        const Block *middle = split(function, first, end, leaving);
        explain_about(function, middle->label);
        explain_in_series(function, series, STEP_SPLIT_EDGE, rule,
                          "Split the edge from {} to {} with {}: {}.", from, to, middle, reason);
    }
}

static const PhiSource *next_edge(const PhiSource *source, const PhiSource *end) {
    const PhiSource *first = source;
    while (source < end && source->from == first->from && source->phi->block == first->phi->block)
        source++;
    return source;
}

// Each split rewrites all the block's PHIs, so its edges are a series. Returns the next block's.
static const PhiSource *decide_block(Function *function, const PhiSource *first,
                                     const PhiSource *end, const Numbers *leaving) {
    Series series = {0};
    for (const PhiSource *edge = first; edge < end && edge->phi->block == first->phi->block;
         edge = next_edge(edge, end))
        series.count++;
    for (uint32_t index = 0; index < series.count; index++, first = next_edge(first, end))
        decide_edge(function, first, next_edge(first, end), leaving, &series);
    return first;
}

void split_phi_edges(Function *function) {
    OWNED PhiSources sources = {0};
    each_block (block, function) {
        OWNED Arrivals arrivals = arrivals_by_edge(function, block);
        vector_each (Arrival, arrival, &arrivals) {
            PhiSource source = {arrival->phi, arrival->index, edge_of(arrival),
                                .reg = source_of(arrival)->reg};
            source.rule = judge(function, &source);
            vector_push(&sources, source);
        }
    }
    if (!sources.count)
        return;
    // A watcher asks for every forgotten interval at once, so it pays to keep those that stand.
    SCRATCH Arena arena = {0};
    Numbers *leaving = explaining(function) ? find_leaving(function, &sources, &arena) : NULL;
    if (!leaving)
        edit_forget_spanning_intervals(function);
    for (const PhiSource *next = sources.items, *end = next + sources.count;
         next < end &&
         keep_going(function, "phi-elim", (uint64_t)(next - sources.items), sources.count);)
        next = decide_block(function, next, end, leaving);
}
