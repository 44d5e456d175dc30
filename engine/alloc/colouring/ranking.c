#include "engine/alloc/colouring/ranking.h"

#include "engine/alloc/colouring/narration.h"
#include "engine/base/heap.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"

enum { MOST_RANKS_SHOWN = 8, INDEX_BITS = 26, SECOND_BITS = 18, FIRST_BITS = 17 };

void ranking_begin(Ranking *ranking, Graph *graph) {
    ranking->graph = graph;
    ranking->ranks = memory_allocate(graph->nodes.count, sizeof(Rank));
}

void ranking_end(Ranking *ranking) {
    free(ranking->ranks);
    vector_free(&ranking->heap);
}

static uint64_t append_bits(uint64_t key, uint32_t number, int bits) {
    return key << bits | MINIMUM(number, (UINT32_C(1) << bits) - 1);
}

// A node that cannot be spilled, and found no colour in an earlier round, goes ahead of its rank.
static uint64_t rank_key(const Ranking *ranking, const Node *node) {
    Rank rank = rank_of(ranking, node);
    uint64_t failures = ranking->graph->failures.items[virtual_index(node->reg)];
    return append_bits(append_bits(failures, rank.first, FIRST_BITS), rank.second, SECOND_BITS);
}

static uint64_t key_of(const Ranking *ranking, const Node *node) {
    return ~append_bits(~rank_key(ranking, node), virtual_index(node->reg), INDEX_BITS);
}

void rank_node(Ranking *ranking, Node *node, uint32_t first, uint32_t second) {
    ranking->ranks[virtual_index(node->reg)] = (Rank){first, second};
    if (key_of(ranking, node) != node->heap_key)
        heap_push(&ranking->heap, node->heap_key = key_of(ranking, node));
}

static Node *pop_best(Ranking *ranking) {
    while (ranking->heap.count) {
        uint64_t key = heap_pop(&ranking->heap);
        Node *node = &ranking->graph->nodes.items[~key & ((1 << INDEX_BITS) - 1)];
        if (in_graph(node) && key == node->heap_key) {
            node->heap_key = 0;
            return node;
        }
    }
    return NULL;
}

static void put_back(Ranking *ranking, Node *node) {
    rank_node(ranking, node, rank_of(ranking, node).first, rank_of(ranking, node).second);
}

static const char *rank_phrase(const Ranking *ranking, const Node *node) {
    Function *function = ranking->graph->function;
    const char *first =
        phrase(function, "{} {}", ranking->measures[0], rank_of(ranking, node).first);
    return ranking->measures[1] ? phrase(function, "{}, {} {}", first, ranking->measures[1],
                                         rank_of(ranking, node).second)
                                : first;
}

static void ask_for_next(const Ranking *ranking, const Node *best) {
    Function *function = ranking->graph->function;
    ask(function, "{}", ranking->question);
    answer_chosen(function, "{r}", best->reg);
    each_in_graph (node, ranking->graph)
        if (rank_key(ranking, node) == rank_key(ranking, best))
            answer_right(function, "{r}\twith {}, no node ranks higher", node->reg,
                         rank_phrase(ranking, node));
        else
            answer_wrong(function, "{r}\tit has {}", node->reg, rank_phrase(ranking, node));
}

// Returns whether another node ties with the best.
static bool explain_ranks(Ranking *ranking, Node *best) {
    Function *function = ranking->graph->function;
    const char *second = ranking->measures[1];
    Node *shown[MOST_RANKS_SHOWN] = {best};
    uint32_t count = 1;
    while (count < MOST_RANKS_SHOWN && (shown[count] = pop_best(ranking)))
        count++;
    explain_heading(function, second ? "node\t{}\t{}" : "node\t{}", ranking->measures[0], second);
    for (uint32_t row = 0; row < count; row++) {
        Rank rank = rank_of(ranking, shown[row]);
        explain_row(function, second ? "{r}\t{}\t{}" : "{r}\t{}", shown[row]->reg, rank.first,
                    rank.second);
        if (row)
            put_back(ranking, shown[row]);
    }
    return count > 1 && rank_key(ranking, shown[1]) == rank_key(ranking, best);
}

Node *visit_next(Ranking *ranking, const char *rule) {
    Graph *graph = ranking->graph;
    Function *function = graph->function;
    Node *best = has_nodes_left(graph) ? pop_best(ranking) : NULL;
    if (!best)
        return NULL;
    Node *wanted = wanted_node(graph, OVERRIDE_ORDER, UNSORTED), *node = wanted ? wanted : best;
    bool failed = graph->failures.items[virtual_index(node->reg)];
    bool in_rank = rank_key(ranking, node) == rank_key(ranking, best);
    if (asking(function) && in_rank && !failed)
        ask_for_next(ranking, node);
    bool tied = explaining(function) && explain_ranks(ranking, best);
    put_back(ranking, best);
    graph->order_is_forced |= failed || !in_rank;
    move_node(graph, node, VISITED);
    edit_placement(function, node->reg)->priority = graph->nodes.count - ranking->visited++;
    if (wanted)
        explain(function, STEP_VISIT, "override", "Override: visit {r} next, as you asked.",
                node->reg);
    else if (failed)
        explain(function, STEP_VISIT, "failed-before",
                "Visit {r} out of turn: it cannot be spilled, and found no colour in an earlier "
                "round.",
                node->reg);
    else
        explain(function, STEP_VISIT, rule, "Visit {r}: with {}, no node ranks higher.{}",
                node->reg, rank_phrase(ranking, node), tied ? TIE_RULE : "");
    return node;
}
