// A tied input that is read again further down must be copied. If the result can wait until after
// that read, the instruction moves there, and may then overwrite the input:
//
//     %j = ADD %i, 1               STORE %i, %x
//     STORE %i, %x        =>       %j = ADD %i, 1
#include "engine/alloc/code/components.h"
#include "engine/alloc/code/forms.h"
#include "engine/alloc/code/rematerialise.h"
#include "engine/analysis/intervals.h"
#include "engine/analysis/units.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/two_address/choice.h"

#include <string.h>

enum { FARTHEST_MOVE = 30 };

static bool is_barrier(const Function *function, const Instruction *instruction) {
    return instruction->bundled || instruction->next->bundled ||
           instruction->opcode == OP_INLINEASM ||
           has_flag(function, instruction,
                    OPCODE_TERMINATOR | OPCODE_CALL | OPCODE_SIDE_EFFECTS | OPCODE_LABEL);
}

// Whether all that it does is compute one whole virtual register.
static bool can_move(Function *function, const Instruction *instruction) {
    bool may_trap = has_flag(function, instruction, OPCODE_MAY_TRAP) &&
                    !(instruction->flags && strstr(instruction->flags, "nofpexcept"));
    if (may_trap || is_barrier(function, instruction) || instruction->operands[0].subregister ||
        has_flag(function, instruction, OPCODE_LOADS | OPCODE_STORES | OPCODE_NOT_DUPLICABLE))
        return false;
    for (uint32_t index = 1; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        Register reg = register_in(operand);
        if (reg && operand_writes(operand) &&
            (is_virtual(reg) || !(operand->flags & IS_DEAD) || is_reserved(function, reg)))
            return false;
        if (is_physical(reg) && !operand_writes(operand) && !is_reserved(function, reg))
            return false;
    }
    return true;
}

// Whether `other` names the instruction's result, or changes one of its inputs.
static bool must_follow(const Function *function, const Instruction *other,
                        const Instruction *instruction) {
    each_operand (theirs, other) {
        Register reg = register_in(theirs);
        if (reg == instruction->operands[0].reg)
            return true;
        if (!reg || !operand_writes(theirs))
            continue;
        each_operand (mine, instruction)
            if (register_in(mine) && !operand_writes(mine) &&
                (mine->reg == reg || (is_physical(reg) && is_physical(mine->reg) &&
                                      target_overlap(function->target, mine->reg, reg))))
                return true;
    }
    return false;
}

static bool other_input_dies(Function *function, const Instruction *instruction, uint32_t tie) {
    const Rewrite *commute = find_rewrite(function, instruction, REWRITE_COMMUTE, 1U << tie);
    uint32_t others = commute ? commute->operands & ~(1U << tie) : 0;
    Register other = others ? register_in(&instruction->operands[__builtin_ctz(others)]) : 0;
    return is_virtual(other) && dies_at(function, other, instruction);
}

// The input's last read, if the instruction can go below it to some purpose; else NULL.
static Instruction *find_last_read(Function *function, Instruction *instruction, uint32_t tie) {
    Register input = instruction->operands[tie].reg;
    Instruction *at = instruction, *last = NULL;
    for (uint32_t passed = 0; !last && passed < FARTHEST_MOVE; passed += !at->debug) {
        at = at->next;
        if (at == instruction->block->end ||
            (!at->debug && (is_barrier(function, at) || must_follow(function, at, instruction))))
            return NULL;
        if (!at->debug && instruction_reads(at, input) && dies_at(function, input, at))
            last = at;
    }
    // One that takes over the input's register itself would need the copy instead.
    if (!last || is_copy_like(last) ||
        (only_tie(last) && last->operands[only_tie(last)].reg == input))
        return NULL;
    return last;
}

static void sink(Function *function, Instruction *instruction, Register input, Instruction *last,
                 const Rewrite *quiet) {
    Register result = instruction->operands[0].reg;
    for (Instruction *at = instruction->next; at != last; at = at->next)
        for (uint32_t index = 0; at->debug && index < at->operand_count; index++)
            if (register_in(&at->operands[index]) == result)
                drop_debug_operand(function, at, index);
    Instruction model = *instruction;
    model.origin = instruction;
    Instruction *moved = edit_insert(function, last->next, &model);
    if (quiet) {
        apply_rewrite(function, moved, quiet, 0);
        explain_note(function,
                     "It becomes {}, which leaves the flags alone, as they may be live there.",
                     opcode_of(function, moved)->name);
    }
    edit_remove(function, instruction);
    explain(function, STEP_SINK, "below-last-read",
            "Move the def of {r} down to {i}, below the last read of {r}, so that it can overwrite "
            "that input without a copy.",
            result, moved, input);
}

void sink_below_last_reads(Function *function) {
    for (Instruction *at = function->end, *above; at; at = above) {
        above = at->previous;
        uint32_t tie = at->operand_count && at->operands[0].tie ? only_tie(at) : 0;
        if (!tie || at->opcode == OP_INSERT_SUBREG ||
            at->operands[tie].reg == at->operands[0].reg ||
            dies_at(function, at->operands[tie].reg, at) || !can_move(function, at) ||
            other_input_dies(function, at, tie))
            continue;
        Instruction *last = find_last_read(function, at, tie);
        if (!last)
            continue;
        // A form with no tie needs no copy where it is, unless the result replaces the input.
        Register input = at->operands[tie].reg;
        bool clobbers = clobbers_live_register(function, at, last->next);
        const Rewrite *quiet = clobbers && comes_from_result(function, input, at)
                                   ? find_rewrite(function, at, REWRITE_THREE_ADDRESS, 0)
                                   : NULL;
        if (!clobbers || quiet)
            sink(function, at, input, last, quiet);
    }
}
