// Edits that remove, split and merge edges and blocks.
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/passes/edges.h"
#include "engine/passes/edits/editor.h"

static bool has_test(const Function *function, const Block *block) {
    const Instruction *first = block_first_terminator(function, block);
    return has_flag(function, first, OPCODE_BRANCH) && first->opcode != function->target->jump;
}

bool remove_edge(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Block *from, *to;
    if (!take_edge(editor, arguments, &from, &to))
        return false;
    if (from->successors.count == 1)
        return refuse(editor, "{} would have nowhere to go{}", from,
                      has_test(function, from) ? "; remove-duplicate-edge takes one arm away" : "");
    edit_remove_edge(function, from, to);
    phis_drop_lost_sources(function, to);
    remove_branches(function, from);
    Block *kept = from->successors.items[0].block;
    append_jump(editor, from, kept);
    explain_edit(editor, "Remove the edge from {} to {}: it always goes on to {} now.", from, to,
                 kept);
    return true;
}

bool remove_duplicate_edge(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Block *from, *to;
    if (!take_edge(editor, arguments, &from, &to))
        return false;
    if (from->successors.count != 1 || !has_test(function, from))
        return refuse(editor, "only one edge leads from {} to {}", from, to);
    remove_branches(function, from);
    append_jump(editor, from, to);
    explain_edit(editor,
                 "Both arms of {} lead to {}, so the test goes. They brought the same state, and "
                 "a phi keeps its one input for them.",
                 from, to);
    return true;
}

bool remove_unreachable(Editor *editor, const char *const *arguments) {
    (void)arguments;
    Function *function = editor->function;
    OWNED Blocks lost = {0};
    each_block (block, function)
        if (!is_reached(flow_of(function), block))
            vector_push(&lost, block);
    if (!lost.count)
        return refuse(editor, "every block can be reached");
    vector_each (Block *, block, &lost) {
        each_instruction (instruction, *block)
            updater_note_removed(&editor->updater, instruction);
        edit_remove_block(function, *block);
    }
    each_block (block, function)
        phis_drop_lost_sources(function, block);
    explain_edit(editor,
                 "Remove the {n block} that no path leads to. No access elsewhere read them.",
                 lost.count);
    return true;
}

bool split_named_edge(Editor *editor, const char *const *arguments) {
    Block *from, *to;
    if (!take_edge(editor, arguments, &from, &to))
        return false;
    const char *obstacle = edge_split_obstacle(editor->function, from, to);
    if (obstacle)
        return refuse(editor, "the edge from {} to {} cannot be split: {}", from, to, obstacle);
    Block *middle = split_edge(editor->function, from, to);
    updater_note_edge_moved(&editor->updater, to, from, middle);
    explain_edit(editor, "Put the block {} on the edge from {} to {}.", middle, from, to);
    return true;
}

// Moves the lines from `first` on to the end of `heir`, and the edges that leave the block.
static void hand_over(Editor *editor, Block *block, Instruction *first, Block *heir) {
    Function *function = editor->function;
    for (Instruction *at = first; at != block->end; at = at->next) {
        updater_note_moved(&editor->updater, at, append_copy_of(function, heir, at));
        edit_remove(function, at);
    }
    while (block->successors.count) {
        Edge edge = block->successors.items[0];
        edit_remove_edge(function, block, edge.block);
        edit_add_edge(function, heir, edge.block, edge.probability);
        phis_copy_source(function, edge.block, block, heir);
        phis_drop_lost_sources(function, edge.block);
        updater_note_edge_moved(&editor->updater, edge.block, block, heir);
    }
}

bool split_block(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Block *block;
    Instruction *line = take_line(editor, arguments[0], &block);
    if (!line)
        return false;
    const Instruction *last_kept = line->previous;
    Block *rest = new_block(function, block, block, "rest");
    hand_over(editor, block, last_kept->next, rest);
    edit_add_edge(function, block, rest, CERTAIN);
    explain_edit(editor, "The new block {} takes over the rest of {}, with its accesses.", rest,
                 block);
    return true;
}

bool merge_blocks(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Block *first, *second;
    if (!take_edge(editor, arguments, &first, &second) || !require_reached(editor, first))
        return false;
    if (first->successors.count > 1)
        return refuse(editor, "{} has another successor besides {}", first, second);
    if (second->predecessors.count > 1)
        return refuse(editor, "{} has another predecessor besides {}", second, first);
    pin_exit(editor, second);
    remove_branches(function, first);
    edit_remove_edge(function, first, second);
    each_phi (phi, second) {
        edit_insert_copy(function, first->end, phi->operands[0], phi->operands[1], ROLE_INPUT,
                         NULL);
        edit_remove(function, phi);
    }
    hand_over(editor, second, second->label->next, first);
    edit_remove_block(function, second);
    vector_push(&editor->pinned, first);
    explain_edit(editor, "{} takes in {}, with its accesses.", first, second);
    return true;
}
