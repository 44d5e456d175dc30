// Iterated register coalescing, after George and Appel. Registers are the nodes of a graph, with
// an edge between two that interfere, and the K physical registers are colours.
//
// A round builds the graph, and takes it apart by the first of these that applies:
//
//  1. simplify: push a node with fewer than K neighbours and no move, as it is sure of a colour;
//  2. coalesce: make the two ends of a move one node, if that is safe;
//  3. freeze: give up the moves of a node with fewer than K neighbours;
//  4. potential spill: push the node that is cheapest to spill, and hope.
//
// Select then pops each node and colours it. One that finds no colour is an actual spill: it gets
// spill code, and another round begins. Until a round ends, coalescing changes only the graph.
#include "engine/alloc/irc/narration.h"

#include "engine/alloc/allocators.h"
#include "engine/alloc/spiller.h"
#include "engine/base/groups.h"
#include "engine/ir/edit.h"

static bool take_one_step(Irc *irc) {
    uint32_t simple = bits_next(&irc->worklists[TO_SIMPLIFY], 0);
    uint32_t move = simple == BITS_END ? bits_next(&irc->waiting_moves, 0) : BITS_END;
    if (simple != BITS_END)
        simplify(irc, &irc->nodes.items[simple]);
    else if (move != BITS_END)
        coalesce(irc, &irc->moves.items[move]);
    else if (bits_next(&irc->worklists[TO_FREEZE], 0) != BITS_END)
        freeze(irc);
    else if (bits_next(&irc->worklists[TO_SPILL], 0) != BITS_END)
        choose_potential_spill(irc);
    else
        return false;
    return true;
}

static bool colour_graph(Irc *irc) {
    Function *function = irc->function;
    uint64_t total = 2 * (uint64_t)irc->nodes.count;
    while (keep_going(function, "allocate", irc->stack.count, total) && take_one_step(irc))
        continue;
    while (irc->stack.count && keep_going(function, "allocate", total - irc->stack.count, total))
        if (!select_colour(irc, &irc->nodes.items[vector_pop(&irc->stack)]))
            return false;
    return true;
}

static bool have_one_home(const Irc *irc, Register first, Register second) {
    if (!is_virtual(first) || !is_virtual(second))
        return false;
    if (irc->incomplete)
        return leader_of(irc, first) == leader_of(irc, second) &&
               leader_of(irc, first)->place == SPILLED;
    return assigned_to(irc->function, first) == assigned_to(irc->function, second);
}

static void join_groups(Function *function, Groups *groups, Register first, Register second) {
    first = groups_leader(groups, virtual_index(first)) | VIRTUAL_BIT;
    second = groups_leader(groups, virtual_index(second)) | VIRTUAL_BIT;
    Register colour = assigned_to(function, first);
    uint32_t common = target_common_class(function->target, class_number_of(function, first),
                                          class_number_of(function, second));
    if (common && (!colour || bits_has(&function->target->classes.items[common].members, colour)) &&
        groups_join(groups, virtual_index(first), virtual_index(second)))
        edit_set_class(function, MINIMUM(first, second), common);
}

// Makes one register of a move's ends if they are to be spilled together or, after the last round,
// have one colour. Returns how many moves went.
static uint32_t merge_in_code(Irc *irc) {
    Function *function = irc->function;
    OWNED Groups groups = {0};
    groups_reset(&groups, irc->nodes.count);
    vector_each (Move, move, &irc->moves)
        if (have_one_home(irc, move->copy->operands[0].reg, move->copy->operands[1].reg))
            join_groups(function, &groups, move->copy->operands[0].reg,
                        move->copy->operands[1].reg);
    each_virtual (reg, function) {
        Register leader = groups_leader(&groups, virtual_index(reg)) | VIRTUAL_BIT;
        if (leader == reg)
            continue;
        edit_merge_register(function, reg, leader, 0);
        explain_note(function, "{r} is now {r}.", reg, leader);
    }
    uint32_t removed = 0;
    vector_each (Move, move, &irc->moves) {
        if (!is_identity_copy(move->copy))
            continue;
        edit_remove(function, move->copy);
        removed++;
    }
    return removed;
}

static void clear_placements(const Irc *irc) {
    vector_each (const Node, node, &irc->nodes) {
        if (!node->palette)
            continue;
        Placement *placement = edit_placement(irc->function, node->reg);
        *placement = (Placement){.weight = placement->weight,
                                 .assigned = irc->incomplete ? 0 : placement->assigned};
    }
}

static void rewrite_program(Irc *irc) {
    OWNED Numbers made = {0};
    each_item (Register, spilled, &irc->spilled) {
        Register reg = register_survivor(irc->function, spilled);
        if (node_of(irc, spilled)->next)
            *original_of(irc->allocation, reg) = study_original(irc->allocation, reg);
        insert_spill_code(irc->allocation, reg, &made);
    }
}

static void end_round(Irc *irc) {
    coalesce_spills(irc);
    clear_placements(irc);
    uint32_t removed = merge_in_code(irc);
    each_item (Register, spilled, &irc->spilled)
        edit_placement(irc->function, register_survivor(irc->function, spilled))->worklist =
            "spilled";
    explain_round(irc, removed);
    rewrite_program(irc);
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    Irc irc = {
        .allocation = allocation, .function = function, .interference = &allocation->interference};
    vector_extend(&irc.reaches, function->target->classes.count * function->target->classes.count);
    bool good = true;
    for (bool again = true; again;) {
        irc.round++;
        good = obey(&irc, OVERRIDE_SPILL);
        vector_extend(&irc.failures, function->virtuals.count);
        good = good && build_graph(&irc) && obey(&irc, OVERRIDE_ASSIGN) && colour_graph(&irc);
        if (good && !function->cancelled)
            end_round(&irc);
        again = good && !function->cancelled && irc.incomplete;
        free_graph(&irc);
    }
    vector_free(&irc.reaches, &irc.failures);
    return good;
}

const Allocator irc_allocator = {
    .name = "irc",
    .summary = "Colours the interference graph by iterated register coalescing, as in textbooks.",
    .coalesces = true,
    .allocate = allocate,
};
