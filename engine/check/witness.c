#include "engine/check/witness.h"

static const Instruction *closing_jump(const Function *function, const Block *block) {
    const Instruction *last = block->end->previous;
    while (last->debug)
        last = last->previous;
    bool plain = last->opcode == function->target->jump && last->operand_count == 1 &&
                 last->operands[0].kind == OPERAND_BLOCK;
    return plain ? last : NULL;
}

const Block *block_onward(const Function *function, const Block *block) {
    const Instruction *jump = closing_jump(function, block);
    if (jump)
        return jump->operands[0].block;
    const Block *next = block->end->block;
    return block_falls_through(function, block) && block_has_successor(block, next) ? next : NULL;
}

bool is_inert(const Function *function, const Instruction *instruction) {
    return instruction->debug || instruction->opcode == OP_BUNDLE ||
           (instruction->opcode == function->target->jump &&
            instruction == closing_jump(function, instruction->block));
}

bool is_move(const Function *function, const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    uint32_t count = instruction->operand_count;
    Register result = count ? register_in(operands) : 0;
    // Setting the stack pointer or the like is an effect.
    if (is_physical(result) && is_reserved(function, result) &&
        !physical_of(function, result)->constant)
        return false;
    switch (instruction->opcode) {
    case OP_PHI:
    case OP_GENERIC_PHI:
    case OP_COPY:
    case OP_IMPLICIT_DEF:
    case OP_KILL:
        return true;
    case OP_REG_SEQUENCE:
    case OP_EXTRACT_SUBREG:
        return count > 2 && operands[2].kind == OPERAND_SUBREGISTER;
    case OP_INSERT_SUBREG:
    case OP_SUBREG_TO_REG:
        return count > 3 && operands[3].kind == OPERAND_SUBREGISTER;
    default:
        return false;
    }
}

const Instruction *witness_early_exit(const WitnessBlock *from, const Block *to) {
    return to->landing_pad ? from->throwing : to->asm_target ? from->jumping : NULL;
}

static const Instruction *remember_instruction(Witness *witness, const Function *function,
                                               const Instruction *instruction) {
    vector_push(&witness->code, *instruction);
    Instruction *copy = &vector_last(&witness->code);
    copy->operands =
        arena_copy(&witness->arena, copy->operands, copy->operand_count * sizeof(Operand));
    witness->by_id.items[copy->id] = copy;
    each_operand (operand, copy)
        if (operand_writes(operand) && is_physical(register_in(operand)))
            vector_each (const RegisterUnit, unit, &physical_of(function, operand->reg)->units)
                bits_add(&witness->written_units, unit->unit);
    return copy;
}

static void remember_block(Witness *witness, const Function *function, const Block *block) {
    WitnessBlock *kept = &witness->blocks.items[block->id];
    kept->first = witness->code.items + witness->code.count;
    each_instruction (instruction, block) {
        if (is_inert(function, instruction))
            continue;
        const Instruction *copy = remember_instruction(witness, function, instruction);
        if (copy->opcode == OP_INLINEASM_BR)
            kept->jumping = copy;
        else if (has_flag(function, copy, OPCODE_CALL))
            kept->throwing = copy;
    }
    kept->end = witness->code.items + witness->code.count;
    kept->onward = block_onward(function, block);
    vector_each (const Edge, edge, &block->successors)
        vector_push_in(&witness->arena, &kept->successors, edge->block);
    vector_each (Block *, predecessor, &block->predecessors)
        vector_push_in(&witness->arena, &kept->predecessors, *predecessor);
    vector_each (const LiveIn, live_in, &block->live_ins)
        vector_push_in(&witness->arena, &kept->live_ins, *live_in);
}

Witness *witness_new(const Function *function) {
    Witness *witness = memory_allocate(1, sizeof *witness);
    witness->entry = function->first->block;
    // With room for them all, the copies never move.
    vector_reserve(&witness->code, function->entries.count);
    vector_extend(&witness->by_id, function->entries.count);
    vector_extend(&witness->blocks, function->blocks.count);
    each_block (block, function)
        remember_block(witness, function, block);
    each_virtual (reg, function)
        vector_push(&witness->classes, virtual_of(function, reg)->register_class);
    vector_each (const JumpTable, table, &function->jump_tables) {
        Blocks targets = {0};
        vector_each (Block *, target, &table->blocks)
            vector_push_in(&witness->arena, &targets, *target);
        vector_push(&witness->jump_tables, targets);
    }
    return witness;
}

static bool same_operand(const Function *function, const Operand *now, const Operand *then) {
    Register reg = register_in(now);
    if (now->kind != then->kind || now->subregister != then->subregister ||
        (now->flags ^ then->flags) & ~(IS_KILLED | IS_DEAD))
        return false;
    if (is_virtual(reg) && virtual_of(function, reg)->placement.assigned)
        return false;
    return now->kind == OPERAND_BLOCK ? now->block == then->block : reg == register_in(then);
}

bool witness_is_unchanged(const Witness *witness, const Function *function) {
    uint32_t count = 0;
    each_block (block, function) {
        const WitnessBlock *before = witness_block(witness, block);
        if (!before || before->onward != block_onward(function, block))
            return false;
        each_instruction (now, block) {
            if (is_inert(function, now))
                continue;
            const Instruction *then = witness_instruction(witness, now->id);
            if (!then || then != witness->code.items + count++ || then->opcode != now->opcode ||
                then->operand_count != now->operand_count)
                return false;
            for (uint32_t index = 0; index < now->operand_count; index++)
                if (!same_operand(function, &now->operands[index], &then->operands[index]))
                    return false;
        }
    }
    return count == witness->code.count;
}

void witness_free(Witness *witness) {
    if (!witness)
        return;
    vector_free(&witness->code);
    vector_free(&witness->by_id);
    vector_free(&witness->blocks);
    vector_free(&witness->jump_tables);
    vector_free(&witness->classes);
    vector_free(&witness->written_units);
    text_free(&witness->passes);
    arena_free(&witness->arena);
    free(witness);
}

void retake_witness(Run *run) {
    if (!run->witness)
        return;
    witness_free(run->witness);
    run->witness = witness_new(run->function);
    run->witness->after = run->pass->name;
    run->may_have_changed = false;
}
