// Edits of loops, and those that clone code.
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/passes/edits/editor.h"
#include "engine/target/teaching.h"

// Copies the instruction to the end of the block. What it assigns gets a new name, for its twin.
static void clone_instruction(Editor *editor, const Instruction *model, const Instruction *original,
                              Block *block, Twins *twins) {
    Function *function = editor->function;
    Instruction *clone = append_copy_of(function, block, model);
    updater_note_inserted(&editor->updater, clone);
    if (!defines_variable(clone))
        return;
    edit_operand(function, clone, 0, new_version(function, original));
    vector_push(twins, (Twin){original, clone});
}

// Gives the clone the original's edges, and their share of the PHIs there.
static void clone_edges(Function *function, const Block *original, Block *clone) {
    vector_each (const Edge, edge, &original->successors) {
        edit_add_edge(function, clone, edge->block, edge->probability);
        phis_copy_source(function, edge->block, original, clone);
    }
}

static bool can_clone_into(Editor *editor, const Block *block, const Block *into) {
    if (!require_reached(editor, into))
        return false;
    if (into == block)
        return refuse(editor, "{} cannot be cloned into itself; clone-loop copies a loop", block);
    if (into->successors.count > 1)
        return refuse(editor, "{} has another successor besides {}; split that edge first", into,
                      block);
    vector_each (Block *, other, &block->predecessors)
        if (*other != into && is_reached(flow_of(editor->function), *other))
            return true;
    return refuse(editor, "only {} leads to {}; merge-blocks joins them", into, block);
}

// A PHI's clone is a copy. They all read before any writes, as they did: see repair_registers().
bool clone_block(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Block *block, *into;
    if (!take_edge(editor, (const char *[]){arguments[1], arguments[0]}, &into, &block) ||
        !can_clone_into(editor, block, into))
        return false;
    pin_exit(editor, block);
    remove_branches(function, into);
    OWNED Twins twins = {0};
    each_instruction (original, block) {
        Operand operands[2];
        Instruction copy = {.opcode = OP_COPY, .operands = operands, .operand_count = 2};
        if (is_phi(original)) {
            operands[0] = original->operands[0];
            operands[1] = phi_source(original, into);
        }
        clone_instruction(editor, is_phi(original) ? &copy : original, original, into, &twins);
    }
    edit_remove_edge(function, into, block);
    phis_drop_lost_sources(function, block);
    clone_edges(function, block, into);
    vector_push(&editor->pinned, into);
    updater_note_cloned(&editor->updater, block, into);
    repair_registers(function, &twins);
    explain_edit(editor, "{} gets its own copy of {}, and goes where that goes.", into, block);
    return true;
}

// Loops

static const Loop *take_loop(Editor *editor, const char *name) {
    const Block *header = take_block(editor, name);
    const Loop *loop = header ? loop_of(editor->function, header) : NULL;
    if (header && !loop)
        refuse(editor, "{} is in no loop that has a single entry", header);
    else if (header && loop->header != header)
        refuse(editor, "{} is not a loop's header; that of its loop is {}", header, loop->header);
    else
        return loop;
    return NULL;
}

// The header's predecessors inside the loop, or those outside, in layout order.
static Blocks edges_to_header(Function *function, const Loop *loop, bool inside) {
    Blocks found = {0};
    each_block (block, function)
        if (block_has_successor(block, loop->header) &&
            loop_contains(function, loop, block) == inside)
            vector_push(&found, block);
    return found;
}

bool single_back_edge(Editor *editor, const char *const *arguments) {
    const Loop *loop = take_loop(editor, arguments[0]);
    if (!loop)
        return false;
    Block *header = loop->header;
    OWNED Blocks latches = edges_to_header(editor->function, loop, true);
    if (latches.count < 2)
        return refuse(editor, "the loop at {} has only one back edge", header);
    Block *latch = gather_edges(editor, &latches, header, vector_last(&latches), "back");
    explain_edit(editor, "The new block {} gathers the {n edge} back to {}.", latch, latches.count,
                 header);
    return true;
}

typedef struct LoopCopy {
    Block *header, *guard;
    Blocks members; // in layout order
    Blocks clones;  // by the original's id; NULL outside the loop
    Twins twins;
} LoopCopy;

// The copies follow the guard, and still branch to the originals.
static void clone_members(Editor *editor, LoopCopy *copy) {
    Function *function = editor->function;
    vector_extend(&copy->clones, function->blocks.count);
    pin_exit(editor, copy->guard);
    Block *previous = copy->guard;
    vector_each (Block *, member, &copy->members) {
        pin_exit(editor, *member);
        Block *clone = previous = new_block(function, previous, *member, "copy");
        copy->clones.items[(*member)->id] = clone;
        edit_set_live_ins(function, clone, (*member)->live_ins.items, (*member)->live_ins.count);
        each_instruction (original, *member)
            clone_instruction(editor, original, original, clone, &copy->twins);
        vector_push(&editor->pinned, clone);
        updater_note_cloned(&editor->updater, *member, clone);
    }
}

// Edges within the loop lead to the copies; so do its back edges, if the copy is to loop itself.
static void connect_clone(Editor *editor, const LoopCopy *copy, Block *member, bool loops) {
    Function *function = editor->function;
    Block *clone = copy->clones.items[member->id];
    vector_each (const Edge, edge, &member->successors) {
        Block *to = edge->block, *twin = copy->clones.items[to->id];
        bool stays = twin && (loops || to != copy->header);
        edit_add_edge(function, clone, to, edge->probability);
        phis_copy_source(function, stays ? twin : to, member, clone);
        if (stays)
            retarget(editor, clone, to, twin);
    }
}

// With a condition, the guard chooses between the loop and its copy. Without, it enters the copy.
static void connect_guard(Editor *editor, const LoopCopy *copy, const Operand *condition) {
    Function *function = editor->function;
    Block *guard = copy->guard, *twin = copy->clones.items[copy->header->id];
    if (!condition) {
        retarget(editor, guard, copy->header, twin);
        phis_drop_lost_sources(function, copy->header);
        return;
    }
    Operand operands[] = {*condition, block_operand(twin), block_operand(copy->header)};
    bool bril = is_bril(function);
    remove_branches(function, guard);
    append_operation(function, guard, bril ? DO_BRANCH : DO_IF, operands, bril ? 3 : 2);
    if (!bril)
        append_jump(editor, guard, copy->header);
    edit_add_edge(function, guard, twin, CERTAIN / 2);
}

static void add_guard(Editor *editor, LoopCopy *copy, const Loop *loop) {
    Function *function = editor->function;
    each_block (block, function)
        if (loop_contains(function, loop, block))
            vector_push(&copy->members, block);
    OWNED Blocks entries = edges_to_header(function, loop, false);
    copy->guard = gather_edges(editor, &entries, copy->header,
                               copy->members.items[0]->label->previous->block, "enter");
    explain_edit(editor, "Before it is cloned, the loop at {} gets one way in: {}.", copy->header,
                 copy->guard);
    updater_repair(&editor->updater);
}

bool clone_loop(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    const Loop *loop = take_loop(editor, arguments[0]);
    bool chosen = arguments[1];
    Operand condition;
    if (!loop || (chosen && !take_value(editor, arguments[1], "bool", loop->header,
                                        loop->header->label, &condition)))
        return false;
    LoopCopy copy = {.header = loop->header};
    add_guard(editor, &copy, loop);
    clone_members(editor, &copy);
    vector_each (Block *, member, &copy.members)
        connect_clone(editor, &copy, *member, chosen);
    connect_guard(editor, &copy, chosen ? &condition : NULL);
    vector_each (Block *, member, &copy.members)
        phis_drop_lost_sources(function, copy.clones.items[(*member)->id]);
    repair_registers(function, &copy.twins);
    finish_surgery(editor);
    explain(function, STEP_CLONE, chosen ? "two-versions" : "first-round",
            chosen
                ? "{} starts a copy of the loop's {n block}, which runs in its place if {} holds."
                : "{} starts a copy of the loop's {n block}, which runs the first round{}.",
            copy.clones.items[copy.header->id], copy.members.count, chosen ? arguments[1] : "");
    vector_free(&copy.members, &copy.clones, &copy.twins);
    return true;
}
