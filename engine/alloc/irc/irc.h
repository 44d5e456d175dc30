// What the parts of iterated register coalescing share. irc.c tells the story.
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
    double cost;      // reads and writes, each times its block's frequency
    bool unspillable, too_short;
    uint64_t spill_key; // its entry in the heap, or 0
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

typedef struct Irc {
    Allocation *allocation;
    Function *function;
    Interference *interference;
    uint32_t round;
    Numbers reaches;  // by two classes: 1 + what reach() returns, or 0 until it is asked
    Numbers failures; // by virtual index: the rounds in which only unspillables kept it out

    // The rest lasts for one round.
    VECTOR(Node) nodes; // by virtual index
    VECTOR(Move) moves; // the most frequent first
    Bits worklists[WORKLIST_COUNT], waiting_moves;
    Keys spill_heap;
    Numbers stack, spilled;
    bool incomplete; // some node has no colour
} Irc;

static inline Node *node_of(const Irc *irc, Register reg) {
    return &irc->nodes.items[virtual_index(reg)];
}

static inline bool in_graph(const Node *node) {
    return node->place < WORKLIST_COUNT;
}

static inline const Numbers *colours_of(const Irc *irc, const Node *node) {
    return class_order(irc->allocation, node->palette);
}

static inline bool is_significant(const Irc *irc, const Node *node) {
    return node->degree >= colours_of(irc, node)->count;
}

static inline Register colour_of(const Irc *irc, const Node *node) {
    return assigned_to(irc->function, node->reg);
}

static inline double spill_priority(const Node *node) {
    return node->too_short ? INFINITY : MAXIMUM(node->cost, 0) / MAXIMUM(node->degree, 1);
}

// The neighbours that are still in the graph.
#define each_neighbour(neighbour, irc, node)                                                       \
    vector_each (uint32_t, neighbour##_index, &(node)->neighbours)                                 \
        for (Node *neighbour = &(irc)->nodes.items[*neighbour##_index];                            \
             (neighbour) && in_graph(neighbour); (neighbour) = NULL)

// graph.c
bool build_graph(Irc *irc);
void free_graph(Irc *irc);
// How many of the node's colours one colour of the other can rule out: 1, but for tuples.
uint32_t reach(Irc *irc, const Node *node, const Node *other);
bool are_adjacent(const Node *node, const Node *other);
void add_edge(Irc *irc, Node *node, Node *other);
// The node that the virtual register is part of now.
Node *leader_of(const Irc *irc, Register reg);
// That node's register, or the physical one that it was coalesced with.
Register alias_of(const Irc *irc, Register reg);
void paint(const Irc *irc, const Node *node, Register colour);

// worklists.c
void move_node(Irc *irc, Node *node, NodePlace place);
// Puts a node of the graph on the worklist that its degree and its moves now call for.
void sort_node(Irc *irc, Node *node);
// Has the node's active moves tried again: those with this other end, or all if that is 0.
void enable_moves(Irc *irc, const Node *node, Register end);
void settle_move(Irc *irc, Move *move);
void sort_ends(Irc *irc, const Move *move);
void simplify(Irc *irc, Node *node);
void freeze(Irc *irc);
void choose_potential_spill(Irc *irc);
// Takes it off the heap; NULL if there is none.
Node *pop_best_spill(Irc *irc);
void offer_for_spilling(Irc *irc, Node *node);

// coalesce.c
// George's test looks at the neighbours of one of the two.
typedef enum SafetyTest { UNSAFE, BRIGGS, GEORGE_FOR_FIRST, GEORGE_FOR_SECOND } SafetyTest;
uint32_t degree_after_join(Irc *irc, const Node *neighbour, const Node *kept, const Node *gone);
// The joined node's neighbours of significant degree. It stops counting once it has enough.
uint32_t briggs_count(Irc *irc, const Node *kept, const Node *gone, uint32_t enough);
bool interferes(Irc *irc, const Node *node, Register other);
// The neighbour of `node` that fails George's test against `other`, or 0 if none does.
Register george_obstacle(Irc *irc, const Node *node, Register other);
void coalesce(Irc *irc, Move *move);
bool have_common_class(const Irc *irc, const Node *node, const Node *other);
// Makes the one's registers members of the other. Edges and moves are the caller's to mend.
void absorb(Irc *irc, Node *kept, Node *gone);

// Takes the node out of the graph, with this colour for the rest of the round.
void precolour(Irc *irc, Node *gone, Register physical);

// obey.c
bool obey(Irc *irc, OverrideKind kind);
bool must_stay_apart(Irc *irc, Register first, Register second);

// spills.c
void coalesce_spills(Irc *irc);

// select.c
bool select_colour(Irc *irc, Node *node);
