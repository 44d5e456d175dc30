// What the allocators that colour a graph share. Registers are its nodes, with an edge between two
// that interfere, and the K physical registers are colours. Each allocator is a file here that says
// how one round colours the graph; rounds.c does the rest.
#pragma once

#include "engine/alloc/choice.h"

#include <math.h>

// A node is in exactly one place. The first three are the worklists, and make up the graph.
typedef enum NodePlace {
    TO_SIMPLIFY, // low degree, and not move-related
    TO_FREEZE,   // low degree, and move-related
    TO_SPILL,    // significant degree
    WORKLIST_COUNT,
    UNSORTED = WORKLIST_COUNT,
    ON_STACK,
    VISITED, // it has its place in an order of colouring
    COALESCED,
    COLOURED,
    SPILLED,
} NodePlace;

// A virtual register, and all that have been coalesced into it. A precoloured register needs no
// node: an edge to it is a colour missing from `open`.
typedef struct Node {
    Register reg;
    NodePlace place;
    Register alias;    // once coalesced: another node's register, or a physical one
    struct Node *next; // chains those that were coalesced into it
    struct Node *last;
    uint32_t merges;       // how many those are
    uint32_t palette;      // the class whose K registers are its colours
    uint32_t common_class; // one that suits all its members
    Bits open;
    Numbers neighbours; // rising indexes; those that leave the graph stay listed
    uint32_t degree;    // the most colours that its neighbours in the graph could take
    Numbers moves;
    uint32_t pending; // those of its moves that may yet be coalesced
    double cost;      // of spilling it
    bool unspillable, too_short;
    uint64_t heap_key; // its entry in the heap, or 0
} Node;

typedef enum MoveState {
    MOVE_WAITING, // on the worklist
    MOVE_ACTIVE,  // found unsafe; it waits again when a degree near it falls
    MOVE_SETTLED, // coalesced, constrained or frozen
} MoveState;

typedef struct Move {
    Instruction *copy;
    double frequency;
    MoveState state;
    bool refused; // it has been found unsafe before
} Move;

// With BY_VISITING the graph is not taken apart, so all its nodes are on the first worklist.
typedef enum ColouringMethod { BY_COALESCING, BY_SIMPLIFYING, BY_VISITING } ColouringMethod;

typedef struct Graph {
    Allocation *allocation;
    Function *function;
    Interference *interference;
    ColouringMethod method;
    uint32_t round;
    Numbers edge_weights; // by two classes: 1 + what edge_weight() returns, or 0 until it is asked
    Numbers failures;     // by virtual index: the rounds in which only unspillables kept it out

    // The rest lasts for one round.
    VECTOR(Node) nodes; // by virtual index
    VECTOR(Move) moves; // the most frequent first
    Bits worklists[WORKLIST_COUNT], waiting_moves;
    Keys spill_heap;
    Numbers stack, spilled;
    uint32_t remaining; // nodes in the graph
    bool incomplete;    // some node has no colour
    bool has_precolours;
    bool order_is_forced; // a node has been visited out of its rank
    bool overridden;      // the user made the choice of the open step
} Graph;

static inline Node *node_of(const Graph *graph, Register reg) {
    return &graph->nodes.items[virtual_index(reg)];
}

static inline bool in_graph(const Node *node) {
    return node->place < WORKLIST_COUNT;
}

static inline const Numbers *colours_of(const Graph *graph, const Node *node) {
    return class_order(graph->allocation, node->palette);
}

static inline bool is_significant(const Graph *graph, const Node *node) {
    return node->degree >= colours_of(graph, node)->count;
}

static inline Register colour_of(const Graph *graph, const Node *node) {
    return assigned_to(graph->function, node->reg);
}

static inline double spill_priority(const Node *node) {
    return node->too_short ? INFINITY : MAXIMUM(node->cost, 0) / MAXIMUM(node->degree, 1);
}

// The neighbours that are still in the graph.
#define each_neighbour(neighbour, graph, node)                                                     \
    vector_each (uint32_t, neighbour##_index, &(node)->neighbours)                                 \
        for (Node *neighbour = &(graph)->nodes.items[*neighbour##_index];                          \
             (neighbour) && in_graph(neighbour); (neighbour) = NULL)

// In the order that they are named.
#define each_in_graph(node, graph)                                                                 \
    vector_each (Node, node##_any, &(graph)->nodes)                                                \
        for (Node *node = node##_any; (node) && in_graph(node); (node) = NULL)

// rounds.c
// Builds the graph and calls `colour`; then, if that spilled, adds the spill code and starts again.
bool colour_in_rounds(Allocation *allocation, ColouringMethod method, bool (*colour)(Graph *graph));
// False too once the work is cancelled.
bool has_nodes_left(Graph *graph);

// briggs.c
bool colour_optimistically(Graph *graph);

// graph.c
bool build_graph(Graph *graph);
void free_graph(Graph *graph);
// How many of the node's colours one colour of the other can rule out: 1, but for tuples.
uint32_t edge_weight(Graph *graph, const Node *node, const Node *other);
bool are_adjacent(const Node *node, const Node *other);
void add_edge(Graph *graph, Node *node, Node *other);
// The node that the virtual register is part of now.
Node *leader_of(const Graph *graph, Register reg);
// That node's register, or the physical one that it was coalesced with.
Register alias_of(const Graph *graph, Register reg);
void paint(const Graph *graph, const Node *node, Register colour);
// Takes out of the colours all that overlap the physical register.
void close_colour(const Graph *graph, Bits *colours, Register physical);

// worklists.c
void move_node(Graph *graph, Node *node, NodePlace place);
// Puts a node of the graph on the worklist that its degree and its moves now call for.
void sort_node(Graph *graph, Node *node);
// Has the node's active moves tried again: those with this other end, or all if that is 0.
void enable_moves(Graph *graph, const Node *node, Register end);
void settle_move(Graph *graph, Move *move);
void sort_ends(Graph *graph, const Move *move);
// Like coalesce(), these two take one step, or return false if they have no candidate.
bool simplify(Graph *graph);
bool freeze(Graph *graph);
// The node with the least cost / degree. One of the next two must end the step.
Node *choose_spill(Graph *graph);
void push_potential_spill(Graph *graph, Node *node);
void spill_at_once(Graph *graph, Node *node);
void spill_as_planned(Graph *graph, Node *node);
// Takes it off the heap; NULL if there is none.
Node *pop_best_spill(Graph *graph);
void offer_for_spilling(Graph *graph, Node *node);

// coalesce.c
// George's test looks at the neighbours of one of the two.
typedef enum SafetyTest { UNSAFE, BRIGGS, GEORGE_FOR_FIRST, GEORGE_FOR_SECOND } SafetyTest;
uint32_t degree_after_join(Graph *graph, const Node *neighbour, const Node *kept, const Node *gone);
// The joined node's neighbours of significant degree. It stops counting once it has enough.
uint32_t briggs_count(Graph *graph, const Node *kept, const Node *gone, uint32_t enough);
bool interferes(Graph *graph, const Node *node, Register other);
// The neighbour of `node` that fails George's test against `other`, or 0 if none does.
Register george_obstacle(Graph *graph, const Node *node, Register other);
bool coalesce(Graph *graph);
bool have_common_class(const Graph *graph, const Node *node, const Node *other);
// Makes the one's registers members of the other. Edges and moves are the caller's to mend.
void absorb(Graph *graph, Node *kept, Node *gone);

// Takes the node out of the graph, with this colour for the rest of the round.
void precolour(Graph *graph, Node *gone, Register physical);

// obey.c
bool obey(Graph *graph, OverrideKind kind);
// The first node on that worklist, or on any for UNSORTED, that the user has listed for this kind
// of step; NULL if there is none.  It sets `overridden`.
Node *wanted_node(Graph *graph, OverrideKind kind, NodePlace place);
Move *wanted_move(Graph *graph);
bool must_stay_apart(Graph *graph, Register first, Register second);

// spills.c
void coalesce_spills(Graph *graph);

// select.c
// Gives it the colour that is planned, or else the first that is left, or else spills it.
bool select_colour(Graph *graph, Node *node, Register planned);
// The same for each node of the stack in turn.
bool select_colours(Graph *graph);
