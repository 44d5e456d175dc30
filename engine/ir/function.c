#include "engine/ir/function.h"

#include "engine/ir/observer.h"
#include "engine/ir/slots.h"

#include <string.h>

Function *function_new(const char *name, Target *target, const Syntax *syntax) {
    Function *function = memory_allocate(1, sizeof *function);
    function->name = arena_string(&function->arena, name, strlen(name));
    function->target = target;
    function->variant = target_variant(target, NULL);
    function->syntax = syntax;
    function->first = function->end = ARENA_NEW(&function->arena, Instruction, 1);
    vector_push(&function->entries, function->end);
    vector_push(&function->order, 0);
    return function;
}

void function_free(Function *function) {
    if (!function)
        return;
    function_observe(function, NULL);
    if (function->analyses)
        function->free_analyses(function->analyses);
    slots_free(function);
    vector_free(&function->reserved, &function->entries, &function->blocks, &function->virtuals,
                &function->spill_slots, &function->order, &function->given_indexes,
                &function->sorting, &function->spanning);
    names_free(&function->register_names);
    names_free(&function->block_names);
    arena_free(&function->arena);
    free(function);
}

uint32_t function_instruction_count(const Function *function) {
    uint32_t count = 0;
    each_entry (entry, function)
        count += entry->opcode != OP_NONE && is_numbered(entry);
    return count;
}

const Operand *spill_slot_operand(const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand->kind == OPERAND_STACK)
            return operand;
    return NULL;
}

const Mask *instruction_mask(const Function *function, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand->kind == OPERAND_MASK)
            return &function->target->masks.items[operand->number];
    return NULL;
}

Instruction *block_after_phis(const Function *function, const Block *block) {
    Instruction *at = block->label->next;
    while (at != block->end && (is_phi(at) || has_flag(function, at, OPCODE_LABEL)))
        at = at->next;
    return at;
}

Instruction *block_first_terminator(const Function *function, const Block *block) {
    Instruction *first = block->end;
    bool in_terminator = false; // a bundle is one if any of its members is
    for (Instruction *at = block->end->previous; at != block->label; at = at->previous) {
        in_terminator |= has_flag(function, at, OPCODE_TERMINATOR);
        if (!is_numbered(at))
            continue;
        if (!in_terminator)
            break;
        first = at;
        in_terminator = false;
    }
    return first;
}

bool is_plain_jump(const Function *function, const Instruction *instruction) {
    if (instruction->opcode == OP_NONE || (instruction->opcode != function->target->jump &&
                                           !has_flag(function, instruction, OPCODE_JUMP)))
        return false;
    each_operand (operand, instruction)
        if (register_in(operand))
            return false;
    return instruction->operand_count && instruction->operands[0].kind == OPERAND_BLOCK;
}

bool block_falls_through(const Function *function, const Block *block) {
    const Instruction *last = block->end->previous;
    while (last->debug)
        last = last->previous;
    return block->end->block && !has_flag(function, last, OPCODE_BARRIER);
}

bool block_has_successor(const Block *block, const Block *successor) {
    // One of the two lists is nearly always short.
    if (successor->predecessors.count < block->successors.count) {
        vector_each (Block *, predecessor, &successor->predecessors)
            if (*predecessor == block)
                return true;
        return false;
    }
    vector_each (Edge, edge, &block->successors)
        if (edge->block == successor)
            return true;
    return false;
}

void print_register(Text *text, const Function *function, Register reg) {
    if (is_virtual(reg)) {
        text_add(text, virtual_of(function, reg)->name);
        return;
    }
    text_add_character(text, '$');
    text_add(text, reg ? physical_of(function, reg)->name : "noreg");
}

void print_blocks(Text *text, const Function *function) {
    each_block (block, function) {
        function->syntax->print_label(text, function, block, PRINT_FULL);
        text_add_character(text, '\n');
        each_instruction (instruction, block) {
            text_add(text, instruction->bundled ? "      " : "    ");
            function->syntax->print_instruction(text, function, instruction, PRINT_FULL);
            text_add_character(text, '\n');
        }
    }
}

const char *role_name(Role role) {
    static const char *const names[] = {
        [ROLE_INPUT] = "input",           [ROLE_JUMP] = "jump",
        [ROLE_PHI_SOURCE] = "phi-source", [ROLE_PHI_RESULT] = "phi-result",
        [ROLE_TIE_COPY] = "tie-copy",     [ROLE_PART_COPY] = "part-copy",
        [ROLE_SPLIT] = "split",           [ROLE_SPILL] = "spill",
        [ROLE_RELOAD] = "reload",         [ROLE_REMATERIALISED] = "rematerialised",
    };
    return names[role];
}
