// A tie costs a copy, and the copy is free only if its source dies there, so that the two can be
// joined. These tests look for the input that gives the best chance of that.
#include "engine/passes/two_address/choice.h"

#include "engine/alloc/code/forms.h"
#include "engine/analysis/intervals.h"

// How far a value is followed through copies.
enum { LONGEST_CHAIN = 4 };

// The register that the instruction passes on to its result: a copy's source or the tied input.
static Register passed_on(const Instruction *instruction) {
    if (instruction->opcode == OP_SUBREG_TO_REG || instruction->opcode == OP_INSERT_SUBREG)
        return instruction->operands[2].reg;
    if (instruction->opcode == OP_COPY)
        return instruction->operands[1].reg;
    uint32_t tie = instruction->operand_count ? instruction->operands[0].tie : 0;
    return tie ? instruction->operands[tie - 1].reg : 0;
}

bool is_copy_like(const Instruction *instruction) {
    uint32_t opcode = instruction->opcode;
    return opcode == OP_COPY || opcode == OP_SUBREG_TO_REG || opcode == OP_INSERT_SUBREG;
}

// The nearest use of the register in the same block, above or below the instruction.
static const Instruction *neighbour(Function *function, Register reg,
                                    const Instruction *instruction, bool below) {
    const Instructions *use_list = register_uses(function, reg);
    uint32_t low = 0, key = entry_key(function, instruction) + below;
    bisect(low, use_list->count, entry_key(function, use_list->items[low]) < key);
    for (uint32_t at = below ? low : low - 1; at < use_list->count; at += below ? 1 : UINT32_MAX)
        if (!use_list->items[at]->debug)
            return use_list->items[at]->block == instruction->block ? use_list->items[at] : NULL;
    return NULL;
}

// A copy will probably be joined with its source, so that must die too.
static bool really_dies(Function *function, Register reg, const Instruction *instruction) {
    for (uint32_t depth = 0; is_virtual(reg); depth++) {
        if (!dies_at(function, reg, instruction))
            return false;
        instruction = def_reaching(function, reg, instruction);
        if (!instruction || !is_copy_like(instruction) || depth == LONGEST_CHAIN)
            break;
        reg = passed_on(instruction);
    }
    return true;
}

// The physical register that the value was copied from in this block, or 0.
static Register physical_origin(Function *function, Register reg, const Instruction *instruction) {
    for (uint32_t depth = 0; is_virtual(reg); depth++) {
        const Instruction *def = def_reaching(function, reg, instruction);
        if (!def || def->block != instruction->block || depth == LONGEST_CHAIN)
            return 0;
        reg = passed_on(instruction = def);
    }
    return reg;
}

// Where the result goes through copies and ties in this block: a physical register, or `goal`.
static Register destination(Function *function, const Instruction *instruction, Register goal) {
    Register reg = instruction->operands[0].reg;
    for (uint32_t depth = 0; is_virtual(reg) && reg != goal; depth++) {
        do
            instruction = neighbour(function, reg, instruction, true);
        while (instruction && passed_on(instruction) != reg && depth++ < LONGEST_CHAIN);
        if (!instruction || depth >= 2 * LONGEST_CHAIN || passed_on(instruction) != reg ||
            (goal && !dies_at(function, reg, instruction) && instruction->opcode != OP_COPY))
            return 0;
        reg = instruction->operands[0].reg;
    }
    return reg;
}

bool comes_from_result(Function *function, Register reg, const Instruction *instruction) {
    const Instruction *reader = instruction;
    for (uint32_t depth = 0; depth < LONGEST_CHAIN; depth++) {
        reader = def_reaching(function, reg, reader);
        if (!reader || !is_virtual(reg = passed_on(reader)))
            return false;
        if (!is_copy_like(reader) || reader->role != ROLE_PHI_RESULT)
            continue;
        const Instructions *fills = register_uses(function, reg);
        for (uint32_t index = 0; index < fills->count && index <= LONGEST_CHAIN * 2; index++) {
            const Instruction *fill = fills->items[index];
            if (fill->opcode == OP_COPY && fill->operands[0].reg == reg &&
                destination(function, instruction, fill->operands[1].reg) == fill->operands[1].reg)
                return true;
        }
        return false;
    }
    return false;
}

static bool decide(TieChoice *choice, bool swap, const char *rule, const char *reason) {
    choice->rule = rule;
    choice->reason = reason;
    return swap;
}

static bool should_commute(Function *function, TieChoice *choice) {
    const Instruction *instruction = choice->instruction;
    Register tied = choice->tied, other = choice->other;
    if (!choice->tied_dies && choice->other_dies)
        return decide(choice, true, "other-dies",
                      "{r} lives on, while {r} dies here and can be overwritten");
    if (!dies_at(function, other, instruction) || (choice->tied_dies && !choice->other_dies))
        return decide(choice, false, "other-survives",
                      "{r} is no worse to overwrite than {r}, whose value lives on");

    Register goal = destination(function, instruction, 0);
    Register from_tied = physical_origin(function, tied, instruction);
    Register from_other = physical_origin(function, other, instruction);
    bool tied_suits = goal && from_tied && target_overlap(function->target, from_tied, goal);
    bool other_suits = goal && from_other && target_overlap(function->target, from_other, goal);
    if (goal && !tied_suits && (other_suits || (from_tied && !from_other)))
        return decide(
            choice, true, "physical-origin",
            "{r} is less likely than {r} to be in the physical register that the result goes to");
    if (goal && !other_suits && (tied_suits || (from_other && !from_tied)))
        return decide(
            choice, false, "physical-origin",
            "{r} is more likely than {r} to be in the physical register that the result goes to");

    if (comes_from_result(function, tied, instruction))
        return decide(choice, false, "loop-carried",
                      "the result flows back into {r} through a PHI, and not into {r}");
    if (comes_from_result(function, other, instruction))
        return decide(choice, true, "loop-carried",
                      "the result flows back through a PHI, not into {r} but into {r}");

    const Instruction *last_tied = neighbour(function, tied, instruction, false);
    const Instruction *last_other = neighbour(function, other, instruction, false);
    if (last_other && !instruction_writes(last_other, other))
        return decide(choice, false, "other-read",
                      "{r} is as good as {r}, which has been read since its def");
    if (last_tied && !instruction_writes(last_tied, tied))
        return decide(choice, true, "tied-read",
                      "{r} has been read since its def, and {r} has not");
    if (last_tied && last_other && entry_key(function, last_other) > entry_key(function, last_tied))
        return decide(
            choice, true, "later-def",
            "both die here, and {r} was defined before {r}, whose interval is the shorter");
    return decide(choice, false, "no-gain", "nothing makes {r} worse to overwrite than {r}");
}

uint32_t only_tie(const Instruction *instruction) {
    uint32_t found = 0;
    for (uint32_t index = 1; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (!operand->tie || operand_writes(operand))
            continue;
        if (found || !is_virtual(operand->reg) || !operand_reads(operand) || operand->tie != 1)
            return 0;
        found = index;
    }
    return found < MOST_FORM_OPERANDS && is_virtual(instruction->operands[0].reg) ? found : 0;
}

TieChoice choose_for_tie(Function *function, Instruction *instruction) {
    TieChoice choice = {.instruction = instruction};
    uint32_t index = only_tie(instruction);
    if (!index)
        return choice;
    choice.tied = instruction->operands[index].reg;
    choice.tied_dies = really_dies(function, choice.tied, instruction);

    const Rewrite *commute = find_rewrite(function, instruction, REWRITE_COMMUTE, 1U << index);
    uint32_t others = commute ? commute->operands & ~(1U << index) : 0;
    const Operand *other = others ? &instruction->operands[__builtin_ctz(others)] : NULL;
    if (other && is_virtual(register_in(other)) && operand_reads(other) &&
        other->reg != choice.tied) {
        choice.other = other->reg;
        choice.other_dies = really_dies(function, other->reg, instruction);
        choice.commute = should_commute(function, &choice) ? commute : NULL;
    }

    choice.input_dies = choice.commute ? choice.other_dies : choice.tied_dies;
    Register from =
        physical_origin(function, choice.commute ? choice.other : choice.tied, instruction);
    Register goal = from ? destination(function, instruction, 0) : 0;
    choice.untie = !choice.input_dies || (goal && !target_overlap(function->target, from, goal));
    return choice;
}
