#include "engine/alloc/colouring/narration.h"

#include "engine/ir/question.h"

enum { MOST_MEMBERS_NAMED = 3, MOST_NEIGHBOURS_NAMED = 8, MOST_COSTS_SHOWN = 12 };
enum { MOST_EDGES_ASKED = 10, MOST_NODES_ASKED = 12 };

// The graph

const char *node_name(const Graph *graph, const Node *node) {
    const char *name = phrase(graph->function, "{r}", node->reg);
    for (uint32_t named = 1; (node = node->next); named++) {
        if (named == MOST_MEMBERS_NAMED)
            return phrase(graph->function, "{}&...", name);
        name = phrase(graph->function, "{}&{r}", name, node->reg);
    }
    return name;
}

// Its neighbours in the graph, the precoloured ones too.
static const char *neighbour_names(const Graph *graph, const Node *node) {
    WordList names = {.most = MOST_NEIGHBOURS_NAMED};
    each_neighbour (neighbour, graph, node)
        list_add(graph->function, &names, "{}", node_name(graph, neighbour));
    each_item (uint32_t, colour, colours_of(graph, node))
        if (!bits_has(&node->open, colour))
            list_add(graph->function, &names, "{r}", colour);
    return list_phrase(graph->function, &names);
}

static void answer_edge(const Graph *graph, const Node *node, const Node *other, const char *name) {
    bool intervals = graph->function->problem;
    if (are_adjacent(node, other))
        answer_right(graph->function, "{}\t{}", name,
                     intervals ? "they overlap" : "one is written while the other is live");
    else
        answer_wrong(graph->function, "{}\t{}", name,
                     intervals
                         ? "they do not overlap"
                         : "neither is written while the other is live, except by a move from it");
}

// A small graph is asked for whole. Of a larger one, the node with the most neighbours will do.
static void ask_for_edges(const Graph *graph, uint32_t nodes, uint32_t edges) {
    Function *function = graph->function;
    const Node *busiest = NULL;
    vector_each (const Node, node, &graph->nodes)
        if (in_graph(node) && (!busiest || node->neighbours.count > busiest->neighbours.count))
            busiest = node;
    if (!busiest)
        return;
    bool whole = nodes <= MOST_NODES_ASKED && edges <= MOST_EDGES_ASKED;
    const char *rule = function->problem
                           ? "Two intervals interfere if they share a point."
                           : "A def interferes with all that is live after it, except the source "
                             "of a move. Leave out the machine's registers.";
    if (whole)
        ask_set(function, "Which edges does the interference graph have? Write each as x-y. {}",
                rule);
    else
        ask_set(function, "Which are the neighbours of {r} in the interference graph? {}",
                busiest->reg, rule);
    vector_each (const Node, node, &graph->nodes) {
        if (!whole && in_graph(node) && node != busiest)
            answer_edge(graph, busiest, node, phrase(function, "{r}", node->reg));
        for (const Node *other = node + 1; whole && other <= &vector_last(&graph->nodes); other++)
            if (in_graph(node) && in_graph(other))
                answer_edge(graph, node, other, phrase(function, "{r}-{r}", node->reg, other->reg));
    }
}

void explain_graph(Graph *graph) {
    Function *function = graph->function;
    uint32_t nodes = 0, ends = 0, precoloured = 0;
    bool has_worklists = graph->method != BY_VISITING;
    explain_heading(function, "node\tdegree\t{}neighbours", has_worklists ? "worklist\t" : "");
    vector_each (Node, node, &graph->nodes) {
        if (!in_graph(node))
            continue;
        nodes++;
        ends += node->neighbours.count;
        precoloured += colours_of(graph, node)->count - bits_count(&node->open);
        explain_row(function, "{r}\t{}\t{}{}", node->reg, node->degree,
                    has_worklists ? phrase(function, "{}\t",
                                           virtual_of(function, node->reg)->placement.worklist)
                                  : "",
                    neighbour_names(graph, node));
    }
    // On a real machine edges also depend on classes and lanes, which no question could spell out.
    if (asking(function) && function->signature && graph->round == 1 &&
        function->problem != BARE_GRAPH)
        ask_for_edges(graph, nodes, ends / 2);
    if (precoloured)
        explain_note(function,
                     "Edges to precoloured registers: {}. The code names such a register, or a "
                     "call clobbers it, while the node is live.",
                     precoloured);
    static const char *const rules[] = {
        [NO_PROBLEM] = "live-at-def", [BARE_GRAPH] = "given", [BARE_INTERVALS] = "overlap"};
    static const char *const reasons[] = {
        [NO_PROBLEM] =
            "Each def interferes with all that is live after it, except the source of a move.",
        [BARE_GRAPH] = "Two nodes with an edge between them need different colours.",
        [BARE_INTERVALS] = "Two intervals interfere if they share a point."};
    explain(function, STEP_BUILD, rules[function->problem],
            graph->method == BY_COALESCING
                ? "Build the interference graph: {n node}, {n edge} and {}. {}"
                : "Build the interference graph: {n node} and {n edge}{}. {}",
            nodes, ends / 2 + precoloured,
            graph->method == BY_COALESCING ? phrase(function, "{n move}", graph->moves.count) : "",
            reasons[function->problem]);
}

void explain_round(const Graph *graph, uint32_t removed) {
    Function *function = graph->function;
    if (!graph->incomplete) {
        explain(function, STEP_ROUND, "coloured", "Round {} has coloured every node.{}",
                graph->round,
                removed ? phrase(function,
                                 " Registers that a move joins and that have one colour become "
                                 "one, which removes {n move}.",
                                 removed)
                        : "");
        return;
    }
    each_item (Register, spilled, &graph->spilled) {
        Register survivor = register_survivor(function, spilled);
        explain_about_register(function, survivor);
        if (survivor != spilled)
            explain_decision(function, spilled, DECISION_JOINED, survivor);
    }
    explain(function, STEP_ROUND, "spills",
            "Round {} ends with {n node} to spill. Spill code changes the graph, so {} dropped, "
            "and round {} starts over.",
            graph->round, graph->spilled.count,
            graph->method == BY_COALESCING ? "the colours and the other nodes' coalescing are"
                                           : "the rest of its work is",
            graph->round + 1);
}

// The worklists

void explain_neighbours(const Graph *graph, const Node *node) {
    explain_about_register(graph->function, node->reg);
    explain_note(graph->function, "Neighbours: {}.", neighbour_names(graph, node));
}

void explain_new_worklist(const Graph *graph, const Node *node) {
    explain_note(graph->function, "{} goes to the {} worklist: it has degree {}{}.",
                 node_name(graph, node), virtual_of(graph->function, node->reg)->placement.worklist,
                 node->degree,
                 node->place == TO_SPILL          ? ""
                 : node->place == TO_FREEZE       ? " and is move-related"
                 : graph->method == BY_COALESCING ? " and no move is pending"
                                                  : "");
}

void explain_frozen(const Graph *graph, const Move *move) {
    explain_about(graph->function, move->copy);
    explain_not_joined(graph->function, move->copy);
    explain_note(graph->function, "The move `{}` at {i} is frozen.", move->copy, move->copy);
}

// Any member's name will do for a node.
static void answer_node(const Graph *graph, const Node *node, bool right, const char *reason) {
    for (const Node *member = node; member; member = member->next)
        if (right)
            answer_right(graph->function, "{r}\t{}", member->reg, reason);
        else
            answer_wrong(graph->function, "{r}\t{}", member->reg, reason);
}

void ask_for_worklist(const Graph *graph, const Node *chosen, const char *question) {
    Function *function = graph->function;
    if (!asking(function))
        return;
    ask(function, "{}", question);
    answer_chosen(function, "{r}", chosen->reg);
    vector_each (const Node, node, &graph->nodes)
        if (in_graph(node))
            answer_node(graph, node, node->place == chosen->place,
                        phrase(function, "its degree {} is {}below K = {}{}", node->degree,
                               node->place == TO_SPILL ? "not " : "",
                               colours_of(graph, node)->count,
                               node->place == TO_FREEZE ? ", and it is move-related" : ""));
}

void explain_simplify(const Graph *graph, const Node *node, bool tied) {
    if (tied && !graph->overridden)
        explain_note(graph->function, "Others could be simplified too.{}", TIE_RULE);
    explain(graph->function, STEP_SIMPLIFY, graph->overridden ? "override" : "low-degree",
            "{} {}: its degree {} is below K = {}, so its neighbours will leave it a colour. It "
            "goes on the stack.",
            graph->overridden ? "Override: simplify" : "Simplify", node_name(graph, node),
            node->degree, colours_of(graph, node)->count);
}

void explain_freeze(const Graph *graph, const Node *node, uint32_t count) {
    explain(graph->function, STEP_FREEZE, graph->overridden ? "override" : "low-degree",
            "{} {}: nothing can be simplified or coalesced, so give up its {n move}. With "
            "degree {}, below K = {}, it can then be simplified.",
            graph->overridden ? "Override: freeze" : "Freeze", node_name(graph, node), count,
            node->degree, colours_of(graph, node)->count);
}

static void ask_for_spill(const Graph *graph, const Node *chosen) {
    Function *function = graph->function;
    WordList barred = {.most = UINT32_MAX};
    bool merged = false;
    bits_each (index, &graph->worklists[TO_SPILL]) {
        const Node *node = &graph->nodes.items[index];
        merged |= node->next != NULL;
        if (node->too_short && !chosen->too_short)
            list_add(function, &barred, "{}", node_name(graph, node));
    }
    ask(function, "Every node has significant degree. Which has the least cost / degree? {}{}{}",
        spill_cost_rule(function),
        merged ? " A coalesced node costs what its names do, less the moves between them." : "",
        barred.count ? phrase(function, " Leave out {}, whose spilling would free nothing.",
                              list_phrase(function, &barred))
                     : "");
    answer_chosen(function, "{r}", chosen->reg);
    bits_each (index, &graph->worklists[TO_SPILL]) {
        const Node *node = &graph->nodes.items[index];
        answer_node(graph, node, spill_priority(node) <= spill_priority(chosen) * (1 + 1e-6),
                    node->too_short ? "it is too short for spilling it to free anything"
                                    : phrase(function, "it has {} / {} = {}", node->cost,
                                             node->degree, spill_priority(node)));
    }
}

void explain_costs(Graph *graph, Node *best, const Node *chosen) {
    Function *function = graph->function;
    if (!explaining(function))
        return;
    if (asking(function) && spill_priority(chosen) == spill_priority(best))
        ask_for_spill(graph, chosen);
    Node *shown[MOST_COSTS_SHOWN] = {best};
    uint32_t count = 1;
    while (count < MOST_COSTS_SHOWN && (shown[count] = pop_best_spill(graph)))
        count++;
    if (count > 1 && chosen == best)
        explain_compared(function, spill_priority(best), spill_priority(shown[1]));
    explain_heading(function, "node\tcost\tdegree\tcost / degree");
    for (uint32_t row = 0; row < count; row++) {
        const Node *node = shown[row];
        explain_row(function, "{}\t{}\t{}\t{}{}", node_name(graph, node), node->cost, node->degree,
                    spill_priority(node),
                    node->unspillable ? ": cannot be spilled"
                    : node->too_short ? ": too short to gain by it"
                                      : "");
        offer_for_spilling(graph, shown[row]);
    }
    bool tied = count > 1 && chosen == best && spill_priority(shown[1]) == spill_priority(best);
    explain_note(function, "{}{}{}", spill_cost_rule(function), tied ? TIE_RULE : "",
                 bits_count(&graph->worklists[TO_SPILL]) > count ? " Dearer nodes are left out."
                                                                 : "");
}

static const char *spill_rule(const Graph *graph, const Node *node) {
    return graph->overridden ? "override" : node->too_short ? "none-gains" : "cost-per-degree";
}

static const char *spill_reason(const Graph *graph, const Node *node) {
    return graph->overridden ? "you asked for this one"
           : node->too_short
               ? "none would gain by being spilled"
               : phrase(graph->function, "its cost / degree, {} / {} = {}, is the least",
                        node->cost, node->degree, spill_priority(node));
}

void explain_potential_spill(const Graph *graph, const Node *node) {
    explain(graph->function, STEP_POTENTIAL_SPILL, spill_rule(graph, node),
            "{} spill {}: every node has significant degree, and {}. It goes on the stack in the "
            "hope that a colour is left.",
            graph->overridden ? "Override: potential" : "Potential", node_name(graph, node),
            spill_reason(graph, node));
}

void explain_pessimistic_spill(const Graph *graph, const Node *node) {
    explain(graph->function, STEP_SPILL, spill_rule(graph, node),
            "{} {r}: every node has significant degree, and {}. It leaves the graph, and will live "
            "in memory.",
            graph->overridden ? "Override: spill" : "Spill", node->reg, spill_reason(graph, node));
}

void explain_search(const Graph *graph, SearchOutcome outcome, const Numbers *left_out) {
    Function *function = graph->function;
    WordList names = {.most = MOST_NEIGHBOURS_NAMED};
    double cost = 0;
    each_item (Register, reg, left_out) {
        explain_about_register(function, reg);
        list_add(function, &names, "{r}", reg);
        cost += node_of(graph, reg)->cost;
    }
    const char *found = left_out->count ? phrase(function, "spill {}, at a cost of {}",
                                                 list_phrase(function, &names), cost)
                                        : "spill nothing";
    if (left_out->count)
        explain_note(function, "{}", spill_cost_rule(function));
    if (outcome == SEARCH_TOO_LARGE)
        explain(function, STEP_SEARCH, "best-found",
                "Best found, not proved: a part of the graph is too large to search, or has "
                "tuples, so it is left to optimistic colouring.");
    else if (outcome == SEARCH_RAN_OUT)
        explain(function, STEP_SEARCH, "best-found",
                "Best found, not proved: {}. The search reached its limit of work.", found);
    else if (graph->round > 1 && left_out->count)
        explain(function, STEP_SEARCH, "best-found",
                "Best found, not proved: the spill code needs more room, so also {}. Other spills "
                "in round 1 might have cost less in all.",
                found);
    else if (graph->round > 1)
        explain(function, STEP_SEARCH, "fits",
                "The graph with its spill code can be coloured whole.");
    else
        explain(function, STEP_SEARCH, "proved", "The best choice is proved: {}.{}", found,
                !left_out->count ? ""
                : function->signature && !function->problem
                    ? " No cheaper one leaves a graph that can be coloured, with room for its "
                      "spill code."
                    : " No cheaper one leaves a graph that can be coloured.");
}

// Coalescing

static const char *end_name(const Graph *graph, Register end) {
    return is_virtual(end) ? node_name(graph, node_of(graph, end))
                           : phrase(graph->function, "{r}", end);
}

static void explain_george(Graph *graph, const Node *node, Register other) {
    Function *function = graph->function;
    bool first = true;
    each_neighbour (neighbour, graph, node) {
        if (first)
            explain_heading(function, "neighbour of {}\tdegree\tinterferes with {}",
                            node_name(graph, node), end_name(graph, other));
        first = false;
        explain_row(function, "{}\t{}{}\t{}", node_name(graph, neighbour), neighbour->degree,
                    is_significant(graph, neighbour) ? ", significant" : ", low",
                    interferes(graph, neighbour, other) ? "yes" : "no");
    }
}

static void explain_briggs(Graph *graph, const Node *kept, const Node *gone) {
    const Node *both[] = {kept, gone};
    explain_heading(graph->function, "neighbour\tdegree after\tsignificant");
    each_item (uint32_t, colour, colours_of(graph, kept))
        if (!bits_has(&kept->open, colour) || !bits_has(&gone->open, colour))
            explain_row(graph->function, "{r}\tprecoloured\tyes", colour);
    for (int side = 0; side < 2; side++) {
        each_neighbour (neighbour, graph, both[side]) {
            uint32_t degree = degree_after_join(graph, neighbour, kept, gone);
            if (!side || !are_adjacent(kept, neighbour))
                explain_row(graph->function, "{}\t{}\t{}", node_name(graph, neighbour), degree,
                            degree >= colours_of(graph, neighbour)->count ? "yes" : "no");
        }
    }
}

static void explain_move(const Graph *graph, const Move *move, Register first, Register second) {
    explain_about(graph->function, move->copy);
    explain_about_register(graph->function, first);
    explain_about_register(graph->function, second);
}

static void ask_if_safe(const Graph *graph, bool safe, Register first, Register second) {
    ask_whether(graph->function, safe, "Can {} and {} be coalesced safely, by {} test?",
                end_name(graph, first), end_name(graph, second),
                is_virtual(first) && is_virtual(second) ? "Briggs's or George's" : "George's");
}

static const char *explain_precoloured(Graph *graph, const Node *node, Register physical) {
    Register obstacle = george_obstacle(graph, node, physical);
    explain_george(graph, node, physical);
    if (obstacle)
        return phrase(graph->function,
                      "Do not coalesce {} with {r} yet. George's test fails: its neighbour {} has "
                      "significant degree and does not interfere with {r}.",
                      node_name(graph, node), physical, end_name(graph, obstacle), physical);
    return phrase(graph->function,
                  "Coalesce {} with the precoloured {r}. George's test holds: each of its "
                  "neighbours has low degree or already interferes with {r}.",
                  node_name(graph, node), physical, physical);
}

static const char *explain_nodes(Graph *graph, const Node *kept, const Node *gone,
                                 SafetyTest test) {
    Function *function = graph->function;
    const char *kept_name = node_name(graph, kept), *gone_name = node_name(graph, gone);
    uint32_t count = briggs_count(graph, kept, gone, UINT32_MAX),
             k = colours_of(graph, kept)->count;
    explain_briggs(graph, kept, gone);
    explain_compared(function, count, k);
    if (test == BRIGGS)
        return phrase(function,
                      "Coalesce {} and {}. Briggs's test holds: together they have {n neighbour} "
                      "of significant degree, fewer than K = {}.",
                      kept_name, gone_name, count, k);
    if (test == UNSAFE)
        return phrase(function,
                      "Do not coalesce {} and {} yet. Briggs's test fails: together they would "
                      "have {n neighbour} of significant degree, and K = {}. George's fails on {} "
                      "one way and on {} the other.",
                      kept_name, gone_name, count, k,
                      end_name(graph, george_obstacle(graph, kept, gone->reg)),
                      end_name(graph, george_obstacle(graph, gone, kept->reg)));
    const Node *small = test == GEORGE_FOR_FIRST ? kept : gone;
    const Node *large = small == kept ? gone : kept;
    explain_george(graph, small, large->reg);
    return phrase(function,
                  "Coalesce {} and {}. Briggs's test fails ({} significant, K = {}), but George's "
                  "holds: each neighbour of {} has low degree or already interferes with {}.",
                  kept_name, gone_name, count, k, node_name(graph, small), node_name(graph, large));
}

const char *explain_tests(Graph *graph, const Move *move, const Node *node, Register other,
                          SafetyTest test) {
    if (!explaining(graph->function))
        return "";
    explain_move(graph, move, node->reg, other);
    ask_if_safe(graph, test != UNSAFE, node->reg, other);
    if (test == UNSAFE)
        explain_not_joined(graph->function, move->copy);
    return is_virtual(other) ? explain_nodes(graph, node, node_of(graph, other), test)
                             : explain_precoloured(graph, node, other);
}

void explain_coalescing(const Graph *graph, SafetyTest test, const char *sentence) {
    explain(graph->function, STEP_COALESCE,
            test == UNSAFE   ? "unsafe"
            : test == BRIGGS ? "briggs"
                             : "george",
            "{}", sentence);
}

void explain_settled(const Graph *graph, const Move *move, Register first, Register second,
                     const char *reason) {
    Function *function = graph->function;
    explain_move(graph, move, first, second);
    if (first == second) {
        explain(function, STEP_COALESCE, "already-one",
                "The move `{}` is coalesced already: both its ends are now {}.", move->copy,
                end_name(graph, first));
    } else if (reason) {
        ask_if_safe(graph, false, first, second);
        explain_not_joined(function, move->copy);
        explain(function, STEP_COALESCE, "constrained",
                "Never coalesce {} and {}: {}. The move `{}` is constrained, and stays.",
                end_name(graph, first), end_name(graph, second), reason, move->copy);
    } else {
        explain(function, STEP_REFUSE_JOIN, "override",
                "Override: do not coalesce {} and {}, as you asked. The move `{}` stays.",
                end_name(graph, first), end_name(graph, second), move->copy);
    }
}

// Select

// A neighbour that keeps the node from having the colour, or NULL.
static const Node *holder_of(const Graph *graph, const Node *node, Register colour) {
    each_item (uint32_t, index, &node->neighbours) {
        const Node *neighbour = leader_of(graph, index | VIRTUAL_BIT);
        Register held = colour_of(graph, neighbour);
        if (held && share_family(graph->interference, colour, held))
            return neighbour;
    }
    return NULL;
}

static void explain_colour(const Graph *graph, const Node *node, Register colour) {
    Function *function = graph->function;
    const Node *neighbour = holder_of(graph, node, colour);
    Register holder = neighbour ? neighbour->reg : bits_has(&node->open, colour) ? 0 : colour;
    const char *reason = neighbour
                             ? phrase(function, "its neighbour {} has {r}",
                                      node_name(graph, neighbour), colour_of(graph, neighbour))
                             : "it interferes with this precoloured register";
    explain_row(function, "{r}\t{}", colour, holder ? reason : "free");
    explain_blocked(function, (Numbers){.items = &colour, .count = 1},
                    (Numbers){.items = &holder, .count = holder != 0}, NAN);
    if (holder)
        answer_wrong(function, "{r}\t{}", colour, reason);
    else
        answer_right(function, "{r}\tno neighbour has it", colour);
}

void explain_colours(const Graph *graph, const Node *node, Register chosen) {
    Function *function = graph->function;
    if (!explaining(function))
        return;
    ask(function,
        graph->method == BY_VISITING ? "It is the turn of {}. Which colour can it have, or none?"
                                     : "{} comes off the stack. Which colour can it have, or none?",
        node_name(graph, node));
    answer_chosen(function, chosen ? "{r}" : "none", chosen);
    if (chosen)
        answer_wrong(function, "none\t{r} is free", chosen);
    explain_heading(function, "colour\tfor {}", node_name(graph, node));
    each_item (uint32_t, colour, colours_of(graph, node))
        explain_colour(graph, node, colour);
}

void explain_select(const Graph *graph, const Node *node, Hint choice) {
    Function *function = graph->function;
    bool optimistic = graph->method != BY_VISITING && is_significant(graph, node);
    if (graph->overridden) {
        explain(function, STEP_SELECT, "override",
                "Override: select {r} for {}, as you asked: no neighbour has it.", choice.physical,
                node_name(graph, node));
        return;
    }
    explain(function, STEP_SELECT,
            optimistic       ? "optimistic"
            : choice.partner ? "hint"
                             : "first-free",
            "Select {r} for {}: {}.{}", choice.physical, node_name(graph, node),
            choice.partner
                ? phrase(function, "no neighbour has it, and a copy with {r} can then go",
                         choice.partner)
                : "it is the first colour that no neighbour has",
            optimistic ? " It was a potential spill, so optimistic colouring has paid off." : "");
}

void explain_victim(const Graph *graph, const Node *node, const Node *victim) {
    if (victim == node)
        explain_decision(graph->function, node->reg, DECISION_NO_COLOUR, 0);
    else
        explain_decision(graph->function, victim->reg, DECISION_MAKES_ROOM, node->reg);
}

void explain_actual_spill(const Graph *graph, const Node *node, const Node *victim) {
    Function *function = graph->function;
    if (victim)
        explain_about_register(function, victim->reg);
    if (victim == node)
        explain(function, STEP_ACTUAL_SPILL, "no-colour",
                "Actual spill {}: its neighbours have taken all {n colour}. It will live in "
                "memory, and select goes on, to find any other spills.",
                node_name(graph, node), colours_of(graph, node)->count);
    else if (victim)
        explain(function, STEP_ACTUAL_SPILL, "neighbour",
                "{} finds no colour, but spilling it would free nothing. Its neighbour {} is "
                "spilled to make room.",
                node_name(graph, node), node_name(graph, victim));
    else
        explain(function, STEP_ACTUAL_SPILL, "unspillable",
                "{} finds no colour, and neither it nor a neighbour with one can be spilled. In "
                "the next round it chooses before them.",
                node_name(graph, node));
}
