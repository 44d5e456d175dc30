// A repair has these stages, of which most edits need only a few:
//
//  1. Take out what belonged to edges and blocks that are gone or out of reach.
//  2. Link each new access to the state that a search finds above it.
//  3. Put a phi wherever a new state meets another: on the iterated dominance frontier.
//  4. Search for each input that a phi lacks.
//  5. Carry each new state down every path, as far as the first def or phi.
//  6. Remove the phis that choose nothing.
#include "engine/passes/edits/updater.h"

#include "engine/analysis/flow.h"
#include "engine/analysis/frontier.h"
#include "engine/ir/explain.h"

const char *state_name(Updater *updater, MemoryState state) {
    return phrase(updater->function, "M{}", access_at(&updater->ssa, state)->number);
}

void add_placeholder(Updater *updater, const Block *block) {
    explain_about(updater->function, block->label);
    memory_add(&updater->ssa, block->label->id, ACCESS_PLACEHOLDER);
    vector_push(&updater->sources, block->label->id);
    vector_push(&updater->suspects, block->label->id);
    updater->added++;
}

void explain_inputs(Updater *updater, const Block *block) {
    const Access *phi = access_at(&updater->ssa, block->label->id);
    explain_heading(updater->function, "from\tstate");
    vector_each (const PhiInput, input, &phi->inputs)
        explain_row(updater->function, "{}\t{}", input->from, state_name(updater, input->state));
}

void updater_begin(Updater *updater, Function *function) {
    *updater = (Updater){.function = function, .ssa = {.function = function}};
    function->memory = &updater->ssa;
    each_entry (entry, function)
        access_at(&updater->ssa, entry->id)->kind = opcode_access(function, entry->opcode);
    memory_ssa_build(&updater->ssa);
}

void updater_end(Updater *updater) {
    each_entry (entry, updater->function)
        if (access_at(&updater->ssa, entry->id)->kind)
            memory_change(&updater->ssa, entry->id);
    updater->function->memory = NULL;
    memory_ssa_free(&updater->ssa);
    vector_free(&updater->unlinked, &updater->writing, &updater->sources, &updater->suspects,
                &updater->answers, &updater->searching);
}

// What an edit did

static bool has_def(Updater *updater, const Block *block) {
    MemoryState last = memory_state_within(&updater->ssa, block->end->previous);
    return last != NO_STATE && last != block->label->id;
}

void updater_note_inserted(Updater *updater, Instruction *instruction) {
    AccessKind kind = opcode_access(updater->function, instruction->opcode);
    if (!kind)
        return;
    // A block that had a def already has its phis.
    if (kind == ACCESS_DEF && !has_def(updater, instruction->block))
        vector_push(&updater->writing, instruction->block);
    memory_add(&updater->ssa, instruction->id, kind);
    vector_push(&updater->unlinked, instruction);
}

void updater_note_removed(Updater *updater, const Instruction *instruction) {
    const Access *access = access_at(&updater->ssa, instruction->id);
    if (access->kind)
        memory_remove(&updater->ssa, instruction->id, access->reads, &updater->suspects);
}

void updater_note_moved(Updater *updater, const Instruction *original, const Instruction *copy) {
    Access old = *access_at(&updater->ssa, original->id);
    if (!old.kind)
        return;
    *memory_change(&updater->ssa, copy->id) = (Access){.kind = old.kind, .number = old.number};
    memory_link(&updater->ssa, copy->id, old.reads);
    memory_remove(&updater->ssa, original->id, copy->id, &updater->suspects);
}

void updater_note_edge_moved(Updater *updater, const Block *block, const Block *old_from,
                             Block *new_from) {
    PhiInput *input = memory_input(&updater->ssa, block, old_from);
    if (!input)
        return;
    input->from = new_from;
    memory_change(&updater->ssa, block->label->id);
    explain_note(updater->function, "The phi {} of {} has its input {} from {} now.",
                 state_name(updater, block->label->id), block, state_name(updater, input->state),
                 new_from);
}

void updater_note_cloned(Updater *updater, Block *original, Block *clone) {
    if (memory_state_within(&updater->ssa, original->end->previous) == NO_STATE)
        return;
    vector_push(&updater->writing, original);
    vector_push(&updater->writing, clone);
}

// The repair

static bool reached(const Updater *updater, const Block *block) {
    return is_reached(flow_of(updater->function), block);
}

static void drop_lost_inputs(Updater *updater, const Block *block) {
    Access *phi = access_at(&updater->ssa, block->label->id);
    for (uint32_t index = 0; index < phi->inputs.count;) {
        PhiInput input = phi->inputs.items[index];
        bool joined = block_has_successor(input.from, block);
        if (joined && reached(updater, input.from)) {
            index++;
            continue;
        }
        vector_remove(&phi->inputs, index);
        memory_change(&updater->ssa, block->label->id);
        vector_push(&updater->suspects, block->label->id);
        explain(updater->function, STEP_DROP_INPUT, joined ? "unreachable" : "edge-gone",
                "The phi {} of {} loses its input {}, since {} {}.",
                state_name(updater, block->label->id), block, state_name(updater, input.state),
                input.from, joined ? "can no longer be reached" : "no longer leads there");
    }
}

static void retire_unreachable(Updater *updater, const Block *block) {
    bool changed = access_at(&updater->ssa, block->label->id)->kind;
    if (changed) {
        memory_remove(&updater->ssa, block->label->id, LIVE_ON_ENTRY, &updater->suspects);
        updater->removed++;
    }
    each_instruction (instruction, block) {
        const Access *access = access_at(&updater->ssa, instruction->id);
        if (access->kind && access->reads != LIVE_ON_ENTRY) {
            memory_link(&updater->ssa, instruction->id, LIVE_ON_ENTRY);
            changed = true;
        }
    }
    if (changed)
        explain(updater->function, STEP_LINK, "unreachable",
                "No path leads to {}, so it has no phi, and its accesses read M0.", block);
}

static void link_new_accesses(Updater *updater) {
    vector_each (Instruction *, each, &updater->unlinked) {
        const Instruction *instruction = *each;
        if (!reached(updater, instruction->block))
            continue;
        MemoryState state = search_state(updater, instruction->previous);
        memory_link(&updater->ssa, instruction->id, state);
        bool def = access_at(&updater->ssa, instruction->id)->kind == ACCESS_DEF;
        if (def)
            vector_push(&updater->sources, instruction->id);
        explain(updater->function, STEP_LINK, "found", "So `{}` {} {}.", instruction,
                def ? "follows" : "reads", state_name(updater, state));
    }
    updater->unlinked.count = 0;
}

static void add_frontier_phis(Updater *updater) {
    OWNED Blocks joins = {0};
    iterated_frontier(updater->function, &updater->writing, &joins);
    vector_each (Block *, join, &joins) {
        if (access_at(&updater->ssa, (*join)->label->id)->kind ||
            updater->answers.items[(*join)->id])
            continue;
        add_placeholder(updater, *join);
        explain(updater->function, STEP_ADD_PHI, "frontier",
                "{} is on the iterated dominance frontier of {}, so it gets the phi {}.", *join,
                updater->writing.count == 1
                    ? updater->writing.items[0]->name
                    : "the blocks that the edit has given states of their own",
                state_name(updater, (*join)->label->id));
    }
    updater->writing.count = 0;
}

static void fill_phi(Updater *updater, const Block *block) {
    MemoryState phi = block->label->id;
    uint32_t wanted = 0;
    vector_each (Block *, from, &block->predecessors)
        wanted += reached(updater, *from);
    vector_each (Block *, from, &block->predecessors) {
        if (access_at(&updater->ssa, phi)->inputs.count == wanted)
            return;
        if (!reached(updater, *from) || memory_input(&updater->ssa, block, *from))
            continue;
        MemoryState state = search_state(updater, (*from)->end->previous);
        memory_set_input(&updater->ssa, block, *from, state);
        vector_push(&updater->suspects, phi);
        Access *access = access_at(&updater->ssa, phi);
        access->kind = access->inputs.count == wanted ? ACCESS_PHI : ACCESS_PLACEHOLDER;
        explain(updater->function, STEP_FILL_PHI, "found", "So the phi {} of {} takes {} from {}.",
                state_name(updater, phi), block, state_name(updater, state), *from);
    }
}

typedef struct Descent {
    Updater *updater;
    MemoryState state;
    Instructions pending; // the entries to go on from
    Bits entered;         // ids of blocks
    uint32_t changed;
} Descent;

static void explain_repointed(Descent *descent, const Instruction *entry, MemoryState old) {
    Function *function = descent->updater->function;
    if (!descent->changed++)
        explain_heading(function, "at\taccess\tdid read");
    explain_about(function, entry);
    explain_row(function, "{i}\t{}\t{}", entry,
                entry->opcode == OP_NONE ? phrase(function, "the phi of {}", entry->block)
                                         : phrase(function, "{}", entry),
                state_name(descent->updater, old));
}

static void descend_edge(Descent *descent, Block *from, const Block *to) {
    Updater *updater = descent->updater;
    const PhiInput *input = memory_input(&updater->ssa, to, from);
    if (input && input->state != descent->state) {
        explain_repointed(descent, to->label, input->state);
        memory_set_input(&updater->ssa, to, from, descent->state);
        vector_push(&updater->suspects, to->label->id);
    } else if (!input && !bits_has(&descent->entered, to->id)) {
        bits_add(&descent->entered, to->id);
        vector_push(&descent->pending, to->label);
    }
}

static void descend_block(Descent *descent, const Instruction *start) {
    Block *block = start->block;
    for (const Instruction *at = start->next; at != block->end; at = at->next) {
        const Access *access = access_at(&descent->updater->ssa, at->id);
        if (access->kind && access->reads != descent->state) {
            explain_repointed(descent, at, access->reads);
            memory_link(&descent->updater->ssa, at->id, descent->state);
        }
        if (access->kind == ACCESS_DEF)
            return;
    }
    vector_each (const Edge, edge, &block->successors)
        descend_edge(descent, block, edge->block);
}

static void carry_down(Updater *updater, MemoryState state) {
    Descent descent = {.updater = updater, .state = state};
    vector_push(&descent.pending, updater->function->entries.items[state]);
    while (descent.pending.count)
        descend_block(&descent, vector_pop(&descent.pending));
    if (descent.changed)
        explain(updater->function, STEP_REPOINT, "first-on-path",
                "Carry {} down each path, as far as the first def or phi: it has {n new reader}.",
                state_name(updater, state), descent.changed);
    vector_free(&descent.pending, &descent.entered);
}

void updater_repair(Updater *updater) {
    Function *function = updater->function;
    updater->answers.count = 0;
    vector_extend(&updater->answers, function->blocks.count);
    each_block (block, function)
        if (reached(updater, block))
            drop_lost_inputs(updater, block);
    each_block (block, function)
        if (!reached(updater, block))
            retire_unreachable(updater, block);
    link_new_accesses(updater);
    add_frontier_phis(updater);
    each_block (block, function)
        if (access_at(&updater->ssa, block->label->id)->kind)
            fill_phi(updater, block);
    vector_each (const MemoryState, state, &updater->sources)
        if (access_at(&updater->ssa, *state)->kind)
            carry_down(updater, *state);
    updater->sources.count = 0;
    remove_needless_phis(updater);
}
