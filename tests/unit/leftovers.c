#include "tests/unit/leftovers.h"

#include "engine/target/teaching.h"

static bool has_path(const Block *from, const Block *to, const Block *avoided) {
    Bits seen = {0};
    VECTOR(const Block *) pending = {0};
    vector_push(&pending, from);
    while (pending.count) {
        const Block *block = vector_pop(&pending);
        if (block == avoided || bits_has(&seen, block->id))
            continue;
        bits_add(&seen, block->id);
        vector_each (const Edge, edge, &block->successors)
            vector_push(&pending, edge->block);
    }
    bool found = bits_has(&seen, to->id);
    vector_free(&seen);
    vector_free(&pending);
    return found;
}

static bool on_every_path(const Function *function, const Block *above, const Block *below) {
    return !has_path(function->first->block, below, above);
}

// Redundancies

static bool is_pure(const Function *function, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (is_physical(register_in(operand)))
            return false;
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    return is_phi(instruction) || operation == OP_COPY ||
           (operation >= DO_INTEGER && operation <= DO_NEGATE);
}

static bool same_operand(const Operand *left, const Operand *right) {
    return left->kind == right->kind &&
           (left->kind == OPERAND_REGISTER ? left->reg == right->reg
            : left->kind == OPERAND_BLOCK  ? left->block == right->block
                                           : left->immediate == right->immediate);
}

static bool repeats(const Function *function, const Instruction *later, const Instruction *first) {
    if (later->opcode != first->opcode || later->operand_count != first->operand_count ||
        (is_phi(later) && later->block != first->block))
        return false;
    const Operand *left = later->operands, *right = first->operands;
    bool same = true;
    for (uint32_t index = 1; index < later->operand_count; index++)
        same &= same_operand(&left[index], &right[index]);
    uint32_t operation = teaching_operation(function->target, later->opcode);
    bool commutes = operation == DO_ADD || operation == DO_MULTIPLY || operation == DO_AND ||
                    operation == DO_OR || operation == DO_XOR || operation == DO_UNEQUAL;
    return same ||
           (commutes && same_operand(&left[1], &right[2]) && same_operand(&left[2], &right[1]));
}

static bool only_moves(const Instruction *instruction) {
    Bits sources = {0};
    for (uint32_t index = 1; is_phi(instruction) && index < instruction->operand_count; index += 2)
        if (instruction->operands[index].reg != instruction->operands[0].reg)
            bits_add(&sources, virtual_index(instruction->operands[index].reg));
    bool one = bits_count(&sources) == 1;
    vector_free(&sources);
    return one || instruction->opcode == OP_COPY;
}

uint32_t count_redundancies(const Function *function) {
    uint32_t count = 0;
    each_entry (later, function) {
        if (!is_pure(function, later))
            continue;
        bool redundant = only_moves(later);
        each_entry (other, function)
            redundant |= other != later && is_pure(function, other) &&
                         repeats(function, later, other) &&
                         on_every_path(function, other->block, later->block);
        count += redundant;
    }
    return count;
}

// Loops

static bool in_loop(const Function *function, const Block *header, const Block *block) {
    vector_each (Block *, latch, &header->predecessors)
        if (on_every_path(function, header, *latch) &&
            (block == header || has_path(block, *latch, header)))
            return true;
    return false;
}

static uint32_t count_exit_blocks(const Function *function, const Block *header) {
    Bits exits = {0};
    each_block (block, function)
        if (in_loop(function, header, block))
            vector_each (const Edge, edge, &block->successors)
                if (!in_loop(function, header, edge->block))
                    bits_add(&exits, edge->block->id);
    uint32_t count = bits_count(&exits);
    vector_free(&exits);
    return count;
}

uint32_t count_loops_with_exits(const Function *function, uint32_t *nested) {
    uint32_t count = 0;
    each_block (header, function) {
        if (count_exit_blocks(function, header) < 2)
            continue;
        count++;
        bool inner = false;
        each_block (outer, function)
            inner |= outer != header && in_loop(function, outer, header);
        *nested += inner;
    }
    return count;
}
