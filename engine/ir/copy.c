#include "engine/ir/copy.h"

#include "engine/ir/edit.h"

static void copy_block(Function *copy, const Block *block, Block *const *copies) {
    Block *made = copies[block->id];
    vector_each (const Edge, edge, &block->successors)
        edit_add_edge(copy, made, copies[edge->block->id], edge->probability);
    edit_set_live_ins(copy, made, block->live_ins.items, block->live_ins.count);
    OWNED Operands operands = {0};
    each_instruction (instruction, block) {
        Instruction model = *instruction;
        operands.count = 0;
        each_operand (operand, instruction) {
            vector_push(&operands, *operand);
            if (operand->kind == OPERAND_BLOCK)
                vector_last(&operands).block = copies[operand->block->id];
        }
        model.operands = operands.items;
        model.origin = NULL;
        edit_insert(copy, made->end, &model);
    }
}

Function *function_copy(const Function *function) {
    Function *copy = function_new(function->name, function->target, function->syntax);
    copy->file = function->file;
    copy->line = function->line;
    copy->source = function->source;
    copy->signature = function->signature;
    copy->variant = function->variant;
    copy->tracks_lanes = function->tracks_lanes;
    bits_copy(&copy->reserved, &function->reserved);
    vector_each (const VirtualRegister, virtual, &function->virtuals) {
        Register reg = edit_new_register(copy, virtual->name, virtual->register_class);
        virtual_of(copy, reg)->type = virtual->type;
    }
    vector_each (const SpillSlot, slot, &function->spill_slots)
        vector_push(&copy->spill_slots, *slot);
    OWNED Blocks copies = {0};
    vector_extend(&copies, function->blocks.count);
    each_block (block, function) {
        Block *made = copies.items[block->id] = edit_new_block(copy, NULL, block->number);
        edit_label(copy, made, block);
        made->name = block->name;
        made->label->line = block->label->line;
    }
    each_block (block, function)
        copy_block(copy, block, copies.items);
    vector_each (const JumpTable, table, &function->jump_tables) {
        JumpTable made = {.number = table->number};
        vector_each (Block *, target, &table->blocks)
            vector_push_in(&copy->arena, &made.blocks, copies.items[(*target)->id]);
        vector_push_in(&copy->arena, &copy->jump_tables, made);
    }
    return copy;
}
