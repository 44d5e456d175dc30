#include "engine/passes/edges.h"

#include "engine/alloc/code/forms.h"
#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

static bool ends_in_indirect_branch(const Function *function, const Block *block) {
    for (const Instruction *at = block_first_terminator(function, block); at != block->end;
         at = at->next)
        if (has_flag(function, at, OPCODE_INDIRECT))
            return true;
    return false;
}

// The table that `from` reaches `to` through, if it is certain that no other jump uses it.
static JumpTable *private_jump_table(const Function *function, const Block *from, const Block *to) {
    vector_each (Block *, other, &to->predecessors)
        if (*other != from && ends_in_indirect_branch(function, *other))
            return NULL;
    JumpTable *found = NULL;
    vector_each (JumpTable, table, &function->jump_tables) {
        vector_each (Block *, entry, &table->blocks) {
            if (*entry == to && found && found != table)
                return NULL;
            found = *entry == to ? table : found;
        }
    }
    return to->address_taken ? NULL : found;
}

const char *edge_split_obstacle(const Function *function, const Block *from, const Block *to) {
    if (to->landing_pad)
        return "the unwinder jumps straight to a landing pad";
    if (to->asm_target)
        return "the jump is inside inline assembly";
    if (!function->target->jump)
        return "the target has no plain jump to end a new block with";
    if (ends_in_indirect_branch(function, from)) {
        if (private_jump_table(function, from, to))
            return NULL;
        return to->address_taken || !function->jump_tables.count
                   ? "the jump goes to a computed address"
                   : "the jump table may be shared with another jump";
    }
    uint32_t arms = block_falls_through(function, from) && from->end->block == to;
    for (const Instruction *at = block_first_terminator(function, from); at != from->end;
         at = at->next) {
        if (!at->debug && (!has_flag(function, at, OPCODE_BRANCH) || !is_numbered(at)))
            return "the block does not end in plain branches";
        each_operand (operand, at)
            arms += operand->kind == OPERAND_BLOCK && operand->block == to;
    }
    return arms == 1 ? NULL
           : arms    ? "both arms of the branch lead there"
                     : "no branch of the block leads there";
}

// Whether the new block leaves an interval as it is: absent there, or running straight through.
static bool undisturbed(Function *function, Register reg, const Block *from, const Block *to) {
    const Interval *interval = interval_of(function, reg);
    const Range *range = &interval->main;
    uint32_t value = range_value_before(function, range, block_end(from));
    return value == NO_VALUE || (!interval->subranges.count &&
                                 range_value_at(function, range, block_end(from)) == value &&
                                 range_value_at(function, range, block_start(to)) != NO_VALUE &&
                                 range->values.items[value] != block_end(from));
}

static void add_jump(Function *function, Block *from, Block *to) {
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = jump_instruction(function, to, operands);
    edit_insert(function, from->end, &model);
}

static void replace_block(Function *function, Instruction *instruction, const Block *old,
                          Block *new) {
    for (uint32_t index = 0; index < instruction->operand_count; index++)
        if (instruction->operands[index].kind == OPERAND_BLOCK &&
            instruction->operands[index].block == old)
            edit_operand(function, instruction, index, block_operand(new));
}

void redirect_branches(Function *function, const Block *from, const Block *old_to, Block *new_to) {
    for (Instruction *at = block_first_terminator(function, from); at != from->end; at = at->next)
        replace_block(function, at, old_to, new_to);
}

void forget_if_disturbed(Function *function, Register reg, const Block *from, const Block *to) {
    if (virtual_of(function, reg)->interval_current && !undisturbed(function, reg, from, to))
        edit_forget_interval(function, reg);
}

Block *branch_through_new_block(Function *function, Block *from, Block *to) {
    JumpTable *table =
        ends_in_indirect_branch(function, from) ? private_jump_table(function, from, to) : NULL;
    Block *next = from->end->block;
    bool fell_elsewhere =
        block_falls_through(function, from) && next != to && block_has_successor(from, next);
    Block *middle = edit_block_on_edge(function, from, to);

    redirect_branches(function, from, to, middle);
    for (uint32_t index = 0; table && index < table->blocks.count; index++)
        if (table->blocks.items[index] == to)
            table->blocks.items[index] = middle;
    if (fell_elsewhere)
        add_jump(function, from, next);
    if (next != to)
        add_jump(function, middle, to);
    return middle;
}

Block *split_edge(Function *function, Block *from, Block *to) {
    // A watcher asks for every forgotten interval at once, so it pays to keep those that stand.
    bits_each (index, &function->spanning) {
        if (explaining(function))
            forget_if_disturbed(function, index | VIRTUAL_BIT, from, to);
        else
            edit_forget_interval(function, index | VIRTUAL_BIT);
    }
    Block *middle = branch_through_new_block(function, from, to);
    each_phi (phi, to)
        replace_block(function, phi, from, middle);
    return middle;
}
