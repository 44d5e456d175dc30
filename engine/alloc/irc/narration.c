#include "engine/alloc/irc/narration.h"

#include "engine/ir/question.h"

enum { MOST_MEMBERS_NAMED = 3, MOST_NEIGHBOURS_NAMED = 8, MOST_COSTS_SHOWN = 12 };

// The graph

const char *node_name(const Irc *irc, const Node *node) {
    const char *name = phrase(irc->function, "{r}", node->reg);
    for (uint32_t named = 1; (node = node->next); named++) {
        if (named == MOST_MEMBERS_NAMED)
            return phrase(irc->function, "{}&...", name);
        name = phrase(irc->function, "{}&{r}", name, node->reg);
    }
    return name;
}

// Its neighbours in the graph, the precoloured ones too.
static const char *neighbour_names(const Irc *irc, const Node *node) {
    WordList names = {.most = MOST_NEIGHBOURS_NAMED};
    each_neighbour (neighbour, irc, node)
        list_add(irc->function, &names, "{}", node_name(irc, neighbour));
    each_item (uint32_t, colour, colours_of(irc, node))
        if (!bits_has(&node->open, colour))
            list_add(irc->function, &names, "{r}", colour);
    return list_phrase(irc->function, &names);
}

void explain_graph(Irc *irc) {
    Function *function = irc->function;
    uint32_t nodes = 0, ends = 0, precoloured = 0;
    explain_heading(function, "node\tdegree\tworklist\tneighbours");
    vector_each (Node, node, &irc->nodes) {
        if (!in_graph(node))
            continue;
        nodes++;
        ends += node->neighbours.count;
        precoloured += colours_of(irc, node)->count - bits_count(&node->open);
        explain_row(function, "{r}\t{}\t{}\t{}", node->reg, node->degree,
                    virtual_of(function, node->reg)->placement.worklist,
                    neighbour_names(irc, node));
    }
    if (precoloured)
        explain_note(function,
                     "Edges to precoloured registers: {}. The code names such a register, or a "
                     "call clobbers it, while the node is live.",
                     precoloured);
    explain(function, STEP_BUILD, "live-at-def",
            "Build the interference graph: {n node}, {n edge} and {n move}. Each def interferes "
            "with all that is live after it, except the source of a move.",
            nodes, ends / 2 + precoloured, irc->moves.count);
}

void explain_round(const Irc *irc, uint32_t removed) {
    Function *function = irc->function;
    if (!irc->incomplete) {
        explain(function, STEP_ROUND, "coloured", "Round {} has coloured every node.{}", irc->round,
                removed ? phrase(function,
                                 " Registers that a move joins and that have one colour become "
                                 "one, which removes {n move}.",
                                 removed)
                        : "");
        return;
    }
    each_item (Register, spilled, &irc->spilled) {
        Register survivor = register_survivor(function, spilled);
        explain_about_register(function, survivor);
        if (survivor != spilled)
            explain_decision(function, spilled, DECISION_JOINED, survivor);
    }
    explain(function, STEP_ROUND, "spills",
            "Round {} ends with {n node} to spill. Spill code changes the graph, so the colours "
            "and the other nodes' coalescing are dropped, and round {} starts over.",
            irc->round, irc->spilled.count, irc->round + 1);
}

// The worklists

void explain_neighbours(const Irc *irc, const Node *node) {
    explain_about_register(irc->function, node->reg);
    explain_note(irc->function, "Neighbours: {}.", neighbour_names(irc, node));
}

void explain_new_worklist(const Irc *irc, const Node *node) {
    explain_note(irc->function, "{} goes to the {} worklist: it has degree {}{}.",
                 node_name(irc, node), virtual_of(irc->function, node->reg)->placement.worklist,
                 node->degree,
                 node->place == TO_SPILL    ? ""
                 : node->place == TO_FREEZE ? " and is move-related"
                                            : " and no move is pending");
}

void explain_frozen(const Irc *irc, const Move *move) {
    explain_about(irc->function, move->copy);
    explain_not_joined(irc->function, move->copy);
    explain_note(irc->function, "The move `{}` at {i} is frozen.", move->copy, move->copy);
}

// Any member's name will do for a node.
static void answer_node(const Irc *irc, const Node *node, bool right, const char *reason) {
    for (const Node *member = node; member; member = member->next)
        if (right)
            answer_right(irc->function, "{r}\t{}", member->reg, reason);
        else
            answer_wrong(irc->function, "{r}\t{}", member->reg, reason);
}

void ask_for_worklist(const Irc *irc, const Node *chosen, const char *question) {
    Function *function = irc->function;
    if (!asking(function))
        return;
    ask(function, "{}", question);
    answer_chosen(function, "{r}", chosen->reg);
    vector_each (const Node, node, &irc->nodes)
        if (in_graph(node))
            answer_node(irc, node, node->place == chosen->place,
                        phrase(function, "its degree {} is {}below K = {}{}", node->degree,
                               node->place == TO_SPILL ? "not " : "", colours_of(irc, node)->count,
                               node->place == TO_FREEZE ? ", and it is move-related" : ""));
}

void explain_simplify(const Irc *irc, const Node *node) {
    explain(irc->function, STEP_SIMPLIFY, "low-degree",
            "Simplify {}: its degree {} is below K = {}, so its neighbours will leave it a colour. "
            "It goes on the stack.",
            node_name(irc, node), node->degree, colours_of(irc, node)->count);
}

void explain_freeze(const Irc *irc, const Node *node, uint32_t count) {
    explain(irc->function, STEP_FREEZE, "low-degree",
            "Freeze {}: nothing can be simplified or coalesced, so give up its {n move}. With "
            "degree {}, below K = {}, it can then be simplified.",
            node_name(irc, node), count, node->degree, colours_of(irc, node)->count);
}

static void ask_for_spill(const Irc *irc, const Node *chosen) {
    Function *function = irc->function;
    ask(function, "Every node has significant degree. Which has the least cost / degree? The cost "
                  "counts its defs and uses, each as often as its block runs.");
    answer_chosen(function, "{r}", chosen->reg);
    bits_each (index, &irc->worklists[TO_SPILL]) {
        const Node *node = &irc->nodes.items[index];
        answer_node(irc, node, spill_priority(node) <= spill_priority(chosen) * (1 + 1e-6),
                    node->too_short ? "it is too short for spilling it to free anything"
                                    : phrase(function, "it has {} / {} = {}", node->cost,
                                             node->degree, spill_priority(node)));
    }
}

void explain_costs(Irc *irc, Node *best) {
    Function *function = irc->function;
    if (!explaining(function))
        return;
    if (asking(function))
        ask_for_spill(irc, best);
    Node *shown[MOST_COSTS_SHOWN] = {best};
    uint32_t count = 1;
    while (count < MOST_COSTS_SHOWN && (shown[count] = pop_best_spill(irc)))
        count++;
    if (count > 1)
        explain_compared(function, spill_priority(best), spill_priority(shown[1]));
    explain_heading(function, "node\tcost\tdegree\tcost / degree");
    for (uint32_t row = 0; row < count; row++) {
        const Node *node = shown[row];
        explain_row(function, "{}\t{}\t{}\t{}{}", node_name(irc, node), node->cost, node->degree,
                    spill_priority(node),
                    node->unspillable ? ": cannot be spilled"
                    : node->too_short ? ": too short to gain by it"
                                      : "");
        offer_for_spilling(irc, shown[row]);
    }
    explain_note(function, "The cost counts defs and uses, each by how often its block runs.{}",
                 bits_count(&irc->worklists[TO_SPILL]) > count ? " Dearer nodes are left out."
                                                               : "");
}

void explain_potential_spill(const Irc *irc, const Node *node) {
    Function *function = irc->function;
    explain(function, STEP_POTENTIAL_SPILL, node->too_short ? "none-gains" : "cost-per-degree",
            "Potential spill {}: every node has significant degree, and {}. It goes on the stack "
            "in the hope that a colour is left.",
            node_name(irc, node),
            node->too_short ? "none would gain by being spilled"
                            : phrase(function, "its cost / degree, {} / {} = {}, is the least",
                                     node->cost, node->degree, spill_priority(node)));
}

// Coalescing

static const char *end_name(const Irc *irc, Register end) {
    return is_virtual(end) ? node_name(irc, node_of(irc, end)) : phrase(irc->function, "{r}", end);
}

static void explain_george(Irc *irc, const Node *node, Register other) {
    Function *function = irc->function;
    bool first = true;
    each_neighbour (neighbour, irc, node) {
        if (first)
            explain_heading(function, "neighbour of {}\tdegree\tinterferes with {}",
                            node_name(irc, node), end_name(irc, other));
        first = false;
        explain_row(function, "{}\t{}{}\t{}", node_name(irc, neighbour), neighbour->degree,
                    is_significant(irc, neighbour) ? ", significant" : ", low",
                    interferes(irc, neighbour, other) ? "yes" : "no");
    }
}

static void explain_briggs(Irc *irc, const Node *kept, const Node *gone) {
    const Node *both[] = {kept, gone};
    explain_heading(irc->function, "neighbour\tdegree after\tsignificant");
    each_item (uint32_t, colour, colours_of(irc, kept))
        if (!bits_has(&kept->open, colour) || !bits_has(&gone->open, colour))
            explain_row(irc->function, "{r}\tprecoloured\tyes", colour);
    for (int side = 0; side < 2; side++) {
        each_neighbour (neighbour, irc, both[side]) {
            uint32_t degree = degree_after_join(irc, neighbour, kept, gone);
            if (!side || !are_adjacent(kept, neighbour))
                explain_row(irc->function, "{}\t{}\t{}", node_name(irc, neighbour), degree,
                            degree >= colours_of(irc, neighbour)->count ? "yes" : "no");
        }
    }
}

static void explain_move(const Irc *irc, const Move *move, Register first, Register second) {
    explain_about(irc->function, move->copy);
    explain_about_register(irc->function, first);
    explain_about_register(irc->function, second);
}

static void ask_if_safe(const Irc *irc, bool safe, Register first, Register second) {
    ask_whether(irc->function, safe, "Can {} and {} be coalesced safely?", end_name(irc, first),
                end_name(irc, second));
}

static const char *explain_precoloured(Irc *irc, const Node *node, Register physical) {
    Register obstacle = george_obstacle(irc, node, physical);
    explain_george(irc, node, physical);
    if (obstacle)
        return phrase(irc->function,
                      "Do not coalesce {} with {r} yet. George's test fails: its neighbour {} has "
                      "significant degree and does not interfere with {r}.",
                      node_name(irc, node), physical, end_name(irc, obstacle), physical);
    return phrase(irc->function,
                  "Coalesce {} with the precoloured {r}. George's test holds: each of its "
                  "neighbours has low degree or already interferes with {r}.",
                  node_name(irc, node), physical, physical);
}

static const char *explain_nodes(Irc *irc, const Node *kept, const Node *gone, SafetyTest test) {
    Function *function = irc->function;
    const char *kept_name = node_name(irc, kept), *gone_name = node_name(irc, gone);
    uint32_t count = briggs_count(irc, kept, gone, UINT32_MAX), k = colours_of(irc, kept)->count;
    explain_briggs(irc, kept, gone);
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
                      end_name(irc, george_obstacle(irc, kept, gone->reg)),
                      end_name(irc, george_obstacle(irc, gone, kept->reg)));
    const Node *small = test == GEORGE_FOR_FIRST ? kept : gone;
    const Node *large = small == kept ? gone : kept;
    explain_george(irc, small, large->reg);
    return phrase(function,
                  "Coalesce {} and {}. Briggs's test fails ({} significant, K = {}), but George's "
                  "holds: each neighbour of {} has low degree or already interferes with {}.",
                  kept_name, gone_name, count, k, node_name(irc, small), node_name(irc, large));
}

const char *explain_tests(Irc *irc, const Move *move, const Node *node, Register other,
                          SafetyTest test) {
    if (!explaining(irc->function))
        return "";
    explain_move(irc, move, node->reg, other);
    ask_if_safe(irc, test != UNSAFE, node->reg, other);
    if (test == UNSAFE)
        explain_not_joined(irc->function, move->copy);
    return is_virtual(other) ? explain_nodes(irc, node, node_of(irc, other), test)
                             : explain_precoloured(irc, node, other);
}

void explain_coalescing(const Irc *irc, SafetyTest test, const char *sentence) {
    explain(irc->function, STEP_COALESCE,
            test == UNSAFE   ? "unsafe"
            : test == BRIGGS ? "briggs"
                             : "george",
            "{}", sentence);
}

void explain_settled(const Irc *irc, const Move *move, Register first, Register second,
                     const char *reason) {
    Function *function = irc->function;
    explain_move(irc, move, first, second);
    if (first == second) {
        explain(function, STEP_COALESCE, "already-one",
                "The move `{}` is coalesced already: both its ends are now {}.", move->copy,
                end_name(irc, first));
    } else if (reason) {
        ask_if_safe(irc, false, first, second);
        explain_not_joined(function, move->copy);
        explain(function, STEP_COALESCE, "constrained",
                "Never coalesce {} and {}: {}. The move `{}` is constrained, and stays.",
                end_name(irc, first), end_name(irc, second), reason, move->copy);
    } else {
        explain(function, STEP_REFUSE_JOIN, "override",
                "Override: do not coalesce {} and {}, as you asked. The move `{}` stays.",
                end_name(irc, first), end_name(irc, second), move->copy);
    }
}

// Select

// A neighbour that keeps the node from having the colour, or NULL.
static const Node *holder_of(const Irc *irc, const Node *node, Register colour) {
    each_item (uint32_t, index, &node->neighbours) {
        const Node *neighbour = leader_of(irc, index | VIRTUAL_BIT);
        Register held = colour_of(irc, neighbour);
        if (held && share_family(irc->interference, colour, held))
            return neighbour;
    }
    return NULL;
}

static void explain_colour(const Irc *irc, const Node *node, Register colour) {
    Function *function = irc->function;
    const Node *neighbour = holder_of(irc, node, colour);
    Register holder = neighbour ? neighbour->reg : bits_has(&node->open, colour) ? 0 : colour;
    const char *reason = neighbour ? phrase(function, "its neighbour {} has {r}",
                                            node_name(irc, neighbour), colour_of(irc, neighbour))
                                   : "it interferes with this precoloured register";
    explain_row(function, "{r}\t{}", colour, holder ? reason : "free");
    explain_blocked(function, (Numbers){.items = &colour, .count = 1},
                    (Numbers){.items = &holder, .count = holder != 0}, NAN);
    if (holder)
        answer_wrong(function, "{r}\t{}", colour, reason);
    else
        answer_right(function, "{r}\tno neighbour has it", colour);
}

void explain_colours(const Irc *irc, const Node *node, Register chosen) {
    Function *function = irc->function;
    if (!explaining(function))
        return;
    ask(function, "{} comes off the stack. Which colour can it have, or none?",
        node_name(irc, node));
    answer_chosen(function, chosen ? "{r}" : "none", chosen);
    if (chosen)
        answer_wrong(function, "none\t{r} is free", chosen);
    explain_heading(function, "colour\tfor {}", node_name(irc, node));
    each_item (uint32_t, colour, colours_of(irc, node))
        explain_colour(irc, node, colour);
}

void explain_select(const Irc *irc, const Node *node, Hint choice) {
    Function *function = irc->function;
    bool optimistic = is_significant(irc, node);
    explain(function, STEP_SELECT,
            optimistic       ? "optimistic"
            : choice.partner ? "hint"
                             : "first-free",
            "Select {r} for {}: {}.{}", choice.physical, node_name(irc, node),
            choice.partner
                ? phrase(function, "no neighbour has it, and a copy with {r} can then go",
                         choice.partner)
                : "it is the first colour that no neighbour has",
            optimistic ? " It was a potential spill, so optimistic colouring has paid off." : "");
}

void explain_victim(const Irc *irc, const Node *node, const Node *victim) {
    if (victim == node)
        explain_decision(irc->function, node->reg, DECISION_NO_COLOUR, 0);
    else
        explain_decision(irc->function, victim->reg, DECISION_MAKES_ROOM, node->reg);
}

void explain_actual_spill(const Irc *irc, const Node *node, const Node *victim) {
    Function *function = irc->function;
    if (victim)
        explain_about_register(function, victim->reg);
    if (victim == node)
        explain(function, STEP_ACTUAL_SPILL, "no-colour",
                "Actual spill {}: its neighbours have taken all {n colour}. It will live in "
                "memory, and select goes on, to find any other spills.",
                node_name(irc, node), colours_of(irc, node)->count);
    else if (victim)
        explain(function, STEP_ACTUAL_SPILL, "neighbour",
                "{} finds no colour, but spilling it would free nothing. Its neighbour {} is "
                "spilled to make room.",
                node_name(irc, node), node_name(irc, victim));
    else
        explain(function, STEP_ACTUAL_SPILL, "unspillable",
                "{} finds no colour, and neither it nor a neighbour with one can be spilled. In "
                "the next round it chooses before them.",
                node_name(irc, node));
}
