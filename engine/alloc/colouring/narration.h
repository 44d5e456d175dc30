// The steps and questions of the allocators that colour a graph.
#pragma once

#include "engine/alloc/colouring/colouring.h"
#include "engine/ir/explain.h"

#define TIE_RULE " Ties go to the node that is named first."

// From best to worst.
typedef enum SearchOutcome { SEARCH_PROVED, SEARCH_RAN_OUT, SEARCH_TOO_LARGE } SearchOutcome;

// "a&b" for a node that two registers share.
const char *node_name(const Graph *graph, const Node *node);

// These add to the open step.
void ask_for_worklist(const Graph *graph, const Node *chosen, const char *question);
void explain_neighbours(const Graph *graph, const Node *node);
void explain_new_worklist(const Graph *graph, const Node *node);
void explain_frozen(const Graph *graph, const Move *move);
void explain_costs(Graph *graph, Node *best, const Node *chosen);
void explain_colours(const Graph *graph, const Node *node, Register chosen);
void explain_victim(const Graph *graph, const Node *node, const Node *victim);
// Returns the step's sentence, which speaks of the graph as it is before the join.
const char *explain_tests(Graph *graph, const Move *move, const Node *node, Register other,
                          SafetyTest test);

// These end it.
void explain_graph(Graph *graph);
void explain_simplify(const Graph *graph, const Node *node, bool tied);
void explain_freeze(const Graph *graph, const Node *node, uint32_t count);
void explain_potential_spill(const Graph *graph, const Node *node);
void explain_pessimistic_spill(const Graph *graph, const Node *node);
void explain_search(const Graph *graph, SearchOutcome outcome, const Numbers *left_out);
void explain_coalescing(const Graph *graph, SafetyTest test, const char *sentence);
// A move that needs no test: its ends are one, or `reason` or else an override keeps them apart.
void explain_settled(const Graph *graph, const Move *move, Register first, Register second,
                     const char *reason);
void explain_select(const Graph *graph, const Node *node, Hint choice);
void explain_actual_spill(const Graph *graph, const Node *node, const Node *victim);
void explain_round(const Graph *graph, uint32_t removed);
