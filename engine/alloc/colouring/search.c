// A Russian doll search. It solves the problem for the last node alone, then for the last two, and
// so on. Each answer bounds the searches that follow: the nodes from some place on can never keep
// more than they kept when they were alone.
#include "engine/alloc/colouring/search.h"

typedef struct Dolls {
    SpillSearch *search;
    double kept[MOST_SEARCHED + 1]; // by node: the most that it and the later ones can keep
    double best, enough;            // of the doll that is being solved
    NodeSet trial[MOST_SEARCHED];   // by colour
} Dolls;

#define each_node(node, set)                                                                       \
    for (NodeSet node##_left = (set), node;                                                        \
         node##_left && ((node) = (NodeSet)__builtin_ctzll(node##_left), true);                    \
         node##_left &= node##_left - 1)

// Sums of the same costs may differ by rounding.
static bool exceeds(double amount, double other) {
    return amount > other * (1 + 1e-13);
}

static void apply_limit(const Dolls *dolls, const ColourLimit *limit, NodeSet *open) {
    uint32_t used = 0;
    for (uint32_t colour = 0; colour < dolls->search->colour_count; colour++)
        used += (dolls->trial[colour] & limit->nodes) != 0;
    for (uint32_t colour = 0; used == limit->most && colour < dolls->search->colour_count; colour++)
        if (!(dolls->trial[colour] & limit->nodes))
            open[colour] &= ~limit->nodes;
}

static void spend(SpillSearch *search, uint64_t work) {
    search->work_left -= MINIMUM(search->work_left, work);
}

// `open` has, for each colour, the undecided nodes that can still take it.
static void give_colour(Dolls *dolls, NodeSet node, uint32_t colour, NodeSet *open) {
    SpillSearch *search = dolls->search;
    dolls->trial[colour] |= UINT64_C(1) << node;
    open[colour] &= ~search->neighbours[node];
    vector_each (const ColourLimit, limit, &search->limits)
        if (limit->nodes >> node & 1)
            apply_limit(dolls, limit, open);
    spend(search, search->colour_count + search->limits.count);
}

// One colour can go to only one node of a clique, so cover the nodes with cliques.
static double most_for_one_colour(SpillSearch *search, NodeSet nodes) {
    double total = 0;
    spend(search, (uint64_t)__builtin_popcountll(nodes));
    while (nodes) {
        double dearest = 0;
        for (NodeSet joinable = nodes; joinable;) {
            int node = __builtin_ctzll(joinable);
            dearest = MAXIMUM(dearest, search->costs[node]);
            nodes &= ~(UINT64_C(1) << node);
            joinable &= search->neighbours[node];
        }
        total += dearest;
    }
    return total;
}

static bool could_improve(Dolls *dolls, const NodeSet *open, NodeSet undecided, double kept) {
    SpillSearch *search = dolls->search;
    double by_node = kept, by_colour = kept;
    if (!exceeds(kept + dolls->kept[__builtin_ctzll(undecided)], dolls->best))
        return false;
    each_node (node, undecided)
        by_node += search->costs[node];
    if (!exceeds(by_node, dolls->best))
        return false;
    for (uint32_t colour = 0; colour < search->colour_count; colour++)
        if (exceeds(by_colour += most_for_one_colour(search, open[colour] & undecided),
                    dolls->best))
            return true;
    return false;
}

// Whether an earlier colour would lead to the same answers, but for the colours' names.
static bool repeats_colour(const Dolls *dolls, const NodeSet *open, NodeSet undecided,
                           uint32_t colour) {
    for (uint32_t other = 0; other < colour; other++)
        if (!((open[other] ^ open[colour]) & undecided) &&
            !(dolls->search->limits.count && dolls->trial[other] | dolls->trial[colour]))
            return true;
    return false;
}

static void extend(Dolls *dolls, const NodeSet *open, NodeSet undecided, double kept);

// Returns whether leaving the node out could be better still.
static bool try_colours(Dolls *dolls, const NodeSet *open, NodeSet undecided, double kept) {
    SpillSearch *search = dolls->search;
    NodeSet node = (NodeSet)__builtin_ctzll(undecided), next[MOST_SEARCHED];
    for (uint32_t colour = 0; colour < search->colour_count; colour++) {
        if (!(open[colour] >> node & 1) || repeats_colour(dolls, open, undecided, colour))
            continue;
        memcpy(next, open, search->colour_count * sizeof *open);
        give_colour(dolls, node, colour, next);
        extend(dolls, next, undecided & (undecided - 1), kept + search->costs[node]);
        dolls->trial[colour] &= ~(UINT64_C(1) << node);
        // A colour that takes nothing from any other node is as good as can be.
        if (!search->limits.count && !(open[colour] & undecided & search->neighbours[node]))
            return false;
    }
    return true;
}

static void extend(Dolls *dolls, const NodeSet *open, NodeSet undecided, double kept) {
    SpillSearch *search = dolls->search;
    if (exceeds(kept, dolls->best)) {
        dolls->best = kept;
        memcpy(search->given, dolls->trial, sizeof dolls->trial);
    }
    NodeSet possible = 0;
    for (uint32_t colour = 0; colour < search->colour_count; colour++)
        possible |= open[colour];
    undecided &= possible;
    while (undecided && search->work_left && exceeds(dolls->enough, dolls->best) &&
           could_improve(dolls, open, undecided, kept) && try_colours(dolls, open, undecided, kept))
        undecided &= undecided - 1;
}

static void start_open(const Dolls *dolls, NodeSet *open) {
    memcpy(open, dolls->search->allowed, sizeof dolls->search->allowed);
    vector_each (const ColourLimit, limit, &dolls->search->limits)
        apply_limit(dolls, limit, open);
}

// Keeps the answer so far, and gives what colours are left to the other nodes, the dearest first.
static void complete_greedily(Dolls *dolls) {
    SpillSearch *search = dolls->search;
    NodeSet open[MOST_SEARCHED], decided = 0;
    start_open(dolls, open);
    for (uint32_t colour = 0; colour < search->colour_count; colour++) {
        each_node (node, search->given[colour])
            give_colour(dolls, node, colour, open);
        decided |= search->given[colour];
    }
    for (uint32_t turn = 0; turn < search->node_count; turn++) {
        NodeSet dearest = MOST_SEARCHED;
        for (NodeSet node = 0; node < search->node_count; node++)
            if (!(decided >> node & 1) &&
                (dearest == MOST_SEARCHED || search->costs[node] > search->costs[dearest]))
                dearest = node;
        if (dearest == MOST_SEARCHED)
            break;
        decided |= UINT64_C(1) << dearest;
        uint32_t colour = 0;
        while (colour < search->colour_count && !(open[colour] >> dearest & 1))
            colour++;
        if (colour < search->colour_count)
            give_colour(dolls, dearest, colour, open);
    }
    memcpy(search->given, dolls->trial, sizeof dolls->trial);
}

bool search_spills(SpillSearch *search) {
    Dolls dolls = {.search = search};
    NodeSet open[MOST_SEARCHED], nodes = 0;
    memset(search->given, 0, sizeof search->given);
    start_open(&dolls, open);
    for (uint32_t first = search->node_count; first-- && search->work_left;) {
        // An answer that is better than the last doll's has the new node in it.
        nodes |= UINT64_C(1) << first;
        dolls.enough = dolls.best + search->costs[first];
        try_colours(&dolls, open, nodes, 0);
        dolls.kept[first] = dolls.best;
    }
    bool proved = search->work_left;
    if (!proved)
        complete_greedily(&dolls);
    return proved;
}
