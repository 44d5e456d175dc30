// The steps for blocks. A new edge changes the interval of every register that crosses blocks, so
// all that a pass did to the control flow is one step.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"

#include <string.h>

static bool same_string(const char *one, const char *other) {
    return !strcmp(one ? one : "", other ? other : "");
}

static Block *block_for(const Replay *replay, const Block *fresh) {
    return replay->blocks.items[fresh->id];
}

void label_as(Replay *replay, Block *block, const Block *fresh) {
    Block model = *fresh;
    model.title = replay_keep(replay, fresh->title);
    model.attributes = replay_keep(replay, fresh->attributes);
    edit_label(replay->function, block, &model);
}

// Gives the operands that name a block in `replacements` that block instead. It may be the same
// one, under a new name.
static void redirect_operands(Function *function, Block *const *replacements) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_BLOCK && replacements[operand->block->id])
                edit_operand(
                    function, entry, (uint32_t)(operand - entry->operands),
                    (Operand){.kind = OPERAND_BLOCK, .block = replacements[operand->block->id]});
}

// New numbers are no change, so they wait for a pass that has steps.
static void renumber(Replay *replay) {
    Function *function = replay->function;
    OWNED Block **renamed = memory_allocate(function->blocks.count, sizeof(Block *));
    bool any = false;
    each_block (fresh, replay->dump.code) {
        Block *block = block_for(replay, fresh);
        if (!block || block->number == fresh->number)
            continue;
        Block model = *block;
        model.number = fresh->number;
        edit_label(function, block, &model);
        renamed[block->id] = block;
        any = true;
    }
    if (any)
        redirect_operands(function, renamed);
    replay->renumbered |= any;
}

static bool same_edges(const Replay *replay, const Block *block, const Block *fresh, bool odds) {
    bool same = block->successors.count == fresh->successors.count;
    for (uint32_t index = 0; same && index < fresh->successors.count; index++) {
        const Edge *edge = &block->successors.items[index],
                   *wanted = &fresh->successors.items[index];
        same = edge->block == block_for(replay, wanted->block) &&
               (!odds || edge->probability == wanted->probability);
    }
    return same;
}

static bool same_label(const Block *block, const Block *fresh) {
    return same_string(block->title, fresh->title) &&
           same_string(block->attributes, fresh->attributes);
}

static bool flow_differs(const Replay *replay) {
    each_block (fresh, replay->dump.code) {
        const Block *block = block_for(replay, fresh);
        if (!block || !same_edges(replay, block, fresh, true) || !same_label(block, fresh))
            return true;
    }
    return false;
}

static void carry_over(Replay *replay, const Block *source, Block *block) {
    Function *function = replay->function;
    block->label->origin = source->label;
    each_instruction (instruction, source) {
        Instruction model = *instruction;
        model.origin = instruction;
        edit_insert(function, block->end, &model);
    }
    edit_set_live_ins(function, block, source->live_ins.items, source->live_ins.count);
}

typedef struct FlowCounts {
    uint32_t added, moved, redirected, relabelled;
} FlowCounts;

// Entries never move, so a block that does is made anew.
static void place_blocks(Replay *replay, FlowCounts *counts) {
    Function *function = replay->function;
    OWNED Block **replacements =
        memory_allocate(function->blocks.count + replay->blocks.count, sizeof(Block *));
    Block *previous = NULL;
    each_block (fresh, replay->dump.code) {
        Block *block = block_for(replay, fresh), *source = replay->sources.items[fresh->id];
        if (!block) {
            block = replay->blocks.items[fresh->id] =
                edit_new_block(function, previous, fresh->number);
            explain_about(function, block->label);
            explain_row(function, "{}\t{} after {}", block, source ? "moves to" : "is new,",
                        previous);
            ++*(source ? &counts->moved : &counts->added);
            label_as(replay, block, fresh);
        } else if (!same_label(block, fresh)) {
            label_as(replay, block, fresh);
            explain_row(function, "{}\tis now marked: {}", block,
                        block->attributes ? block->attributes : "nothing");
            counts->relabelled++;
        }
        if (source) {
            carry_over(replay, source, block);
            replacements[source->id] = block;
        }
        previous = block;
    }
    redirect_operands(function, replacements);
}

void connect_as(Replay *replay, Block *block, const Block *fresh) {
    Function *function = replay->function;
    while (block->successors.count)
        edit_remove_edge(function, block, block->successors.items[0].block);
    vector_each (const Edge, edge, &fresh->successors)
        edit_add_edge(function, block, block_for(replay, edge->block), edge->probability);
    block->has_probabilities = fresh->has_probabilities;
}

// Whether it led to the same blocks before any of them moved.
static bool leads_as_before(const Replay *replay, const Block *before, const Block *fresh) {
    bool same = before && before->successors.count == fresh->successors.count;
    for (uint32_t index = 0; same && index < fresh->successors.count; index++) {
        const Edge *edge = &before->successors.items[index],
                   *wanted = &fresh->successors.items[index];
        const Block *source = replay->sources.items[wanted->block->id];
        same = edge->block == (source ? source : block_for(replay, wanted->block)) &&
               edge->probability == wanted->probability;
    }
    return same;
}

static void connect_blocks(Replay *replay, FlowCounts *counts) {
    Function *function = replay->function;
    each_block (fresh, replay->dump.code) {
        Block *block = block_for(replay, fresh), *source = replay->sources.items[fresh->id];
        bool as_before = leads_as_before(replay, source ? source : block, fresh);
        bool same_blocks = same_edges(replay, block, fresh, false);
        if (!same_edges(replay, block, fresh, true))
            connect_as(replay, block, fresh);
        if (as_before)
            continue;
        OWNED Text names = {0};
        vector_each (const Edge, edge, &fresh->successors)
            text_add_listed(&names, edge->block->name);
        explain_about(function, block->label);
        if (same_blocks && block->successors.count)
            explain_row(function, "{}\thas new branch probabilities", block);
        else
            explain_row(function, "{}\tleads to {}", block,
                        names.length ? names.bytes : "no block");
        counts->redirected++;
    }
    vector_each (Block *, source, &replay->sources)
        if (*source)
            edit_remove_block(function, *source);
}

static void explain_flow(Function *function, const FlowCounts *counts) {
    WordList changes = {.most = UINT32_MAX};
    if (counts->added)
        list_add(function, &changes, "adds {n block}", counts->added);
    if (counts->moved)
        list_add(function, &changes, "moves {n block}", counts->moved);
    if (counts->redirected)
        list_add(function, &changes, "changes the edges out of {n block}", counts->redirected);
    if (counts->relabelled)
        list_add(function, &changes, "changes the attributes of {n block}", counts->relabelled);
    explain(function, STEP_BLOCKS, OBSERVED, "LLVM {}.", list_phrase(function, &changes));
}

void adopt_block_operands(Replay *replay) {
    each_entry (entry, replay->dump.code)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_BLOCK)
                operand->block = block_for(replay, operand->block);
}

void replay_flow(Replay *replay) {
    Function *function = replay->function;
    renumber(replay);
    replay->flow_changed = flow_differs(replay);
    if (replay->flow_changed) {
        replay_announce(replay, replay->place);
        FlowCounts counts = {0};
        explain_heading(function, "block\tchange");
        place_blocks(replay, &counts);
        connect_blocks(replay, &counts);
        explain_flow(function, &counts);
    }
    adopt_block_operands(replay);
}

bool same_live_ins(const Block *block, const Block *fresh) {
    bool same = block->live_ins.count == fresh->live_ins.count;
    for (uint32_t index = 0; same && index < block->live_ins.count; index++)
        same = block->live_ins.items[index].reg == fresh->live_ins.items[index].reg &&
               block->live_ins.items[index].lanes == fresh->live_ins.items[index].lanes;
    return same;
}

void replay_live_ins(Replay *replay) {
    Function *function = replay->function;
    uint32_t count = 0;
    OWNED Text names = {0};
    each_block (fresh, replay->dump.code) {
        Block *block = block_for(replay, fresh);
        if (same_live_ins(block, fresh))
            continue;
        replay_announce(replay, replay->place);
        if (!count++)
            explain_heading(function, "block\tlive into it");
        edit_set_live_ins(function, block, fresh->live_ins.items, fresh->live_ins.count);
        text_truncate(&names, 0);
        vector_each (const LiveIn, live_in, &block->live_ins)
            describe(&names, function, "{}{r}", names.length ? " " : "", live_in->reg);
        explain_about(function, block->label);
        explain_row(function, "{}\t{}", block, names.length ? names.bytes : "nothing");
    }
    if (count)
        explain(function, STEP_LIVE_INS, OBSERVED,
                "LLVM lists other physical registers as live into {n block}.", count);
}

void remove_lost_blocks(Replay *replay) {
    Function *function = replay->function;
    OWNED Bits kept = {0};
    vector_each (Block *, block, &replay->blocks)
        bits_add(&kept, (*block)->id);
    uint32_t count = 0;
    each_block (block, function) {
        if (bits_has(&kept, block->id))
            continue;
        replay_announce(replay, replay->place);
        if (!count++)
            explain_heading(function, "block\tinstructions left in it");
        uint32_t instructions = 0;
        each_instruction (instruction, block)
            instructions++;
        explain_row(function, "{}\t{}", block, instructions);
        explain_about(function, block->label);
        edit_remove_block(function, block);
    }
    if (count)
        explain(function, STEP_REMOVE_BLOCK, OBSERVED, "LLVM removes {n block}.", count);
}
