// The steps and questions of iterated register coalescing.
#pragma once

#include "engine/alloc/irc/irc.h"
#include "engine/ir/explain.h"

// "a&b" for a node that two registers share.
const char *node_name(const Irc *irc, const Node *node);

// These add to the open step.
void ask_for_worklist(const Irc *irc, const Node *chosen, const char *question);
void explain_neighbours(const Irc *irc, const Node *node);
void explain_new_worklist(const Irc *irc, const Node *node);
void explain_frozen(const Irc *irc, const Move *move);
void explain_costs(Irc *irc, Node *best);
void explain_colours(const Irc *irc, const Node *node, Register chosen);
void explain_victim(const Irc *irc, const Node *node, const Node *victim);
// Returns the step's sentence, which speaks of the graph as it is before the join.
const char *explain_tests(Irc *irc, const Move *move, const Node *node, Register other,
                          SafetyTest test);

// These end it.
void explain_graph(Irc *irc);
void explain_simplify(const Irc *irc, const Node *node);
void explain_freeze(const Irc *irc, const Node *node, uint32_t count);
void explain_potential_spill(const Irc *irc, const Node *node);
void explain_coalescing(const Irc *irc, SafetyTest test, const char *sentence);
// A move that needs no test: its ends are one, or `reason` or else an override keeps them apart.
void explain_settled(const Irc *irc, const Move *move, Register first, Register second,
                     const char *reason);
void explain_select(const Irc *irc, const Node *node, Hint choice);
void explain_actual_spill(const Irc *irc, const Node *node, const Node *victim);
void explain_round(const Irc *irc, uint32_t removed);
