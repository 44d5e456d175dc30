#include "engine/check/matching.h"

#include "engine/check/cells.h"
#include "engine/ir/explain.h"

#include <string.h>

bool reject_words(Matching *matching, const Instruction *instruction, const Word *words) {
    Function *function = matching->function;
    const Instruction *present = function->entries.items[instruction->id];
    explain_about(function, present->removed ? present->block->label : present);
    OWNED Text text = {0};
    describe(&text, function, "the checker rejects {}", function->name);
    if (instruction->opcode != OP_NONE)
        describe(&text, function, " at `{}`", instruction);
    describe(&text, function, " in {}: ", instruction->block);
    describe_words(&text, function, words);
    while (!instruction->line && instruction->origin)
        instruction = instruction->origin;
    uint32_t line = instruction->line ? instruction->line : function->line;
    fail_at(matching->error, (Location){function->file, line, 0}, "%s", text_string(&text));
    return false;
}

// Control flow

const Block *block_in_input(const Witness *witness, const Block *block) {
    enum { MOST_IN_A_ROW = 64 };
    for (uint32_t steps = 0; block && !witness_block(witness, block); steps++)
        block = block->successors.count == 1 && steps < MOST_IN_A_ROW
                    ? block->successors.items[0].block
                    : NULL;
    return block;
}

static bool match_edges(Matching *matching, const Block *block) {
    const Witness *witness = matching->witness;
    const WitnessBlock *input = witness_block(witness, block);
    const Block *onward = block_onward(matching->function, block);
    if (onward && !block_has_successor(block, onward))
        return reject(matching, block->label, "it jumps to {}, which is not a successor", onward);
    if (!input)
        return (onward && block_in_input(witness, block)) ||
               reject(matching, block->label, "a new block must lead straight to an old one");
    bool same = block->successors.count == input->successors.count &&
                (!input->onward || block_in_input(witness, onward) == input->onward);
    for (uint32_t index = 0; same && index < input->successors.count; index++)
        same = block_in_input(witness, block->successors.items[index].block) ==
               input->successors.items[index];
    return same || reject(matching, block->label, "it does not lead where it did in the input");
}

static bool match_entry_and_tables(Matching *matching) {
    const Function *function = matching->function;
    const Witness *witness = matching->witness;
    if (block_in_input(witness, function->first->block) != witness->entry)
        return reject(matching, function->first, "the input starts at {}", witness->entry);
    for (uint32_t table = 0; table < witness->jump_tables.count; table++) {
        const Blocks *before = &witness->jump_tables.items[table];
        const JumpTable *after = &function->jump_tables.items[table];
        for (uint32_t index = 0; index < before->count; index++)
            if (block_in_input(witness, after->blocks.items[index]) != before->items[index])
                return reject(matching, before->items[index]->label,
                              "jump table {} no longer leads here", after->number);
    }
    return true;
}

// What may be dropped, and what repeated

static bool says(const char *text, const char *word) {
    return text && strstr(text, word);
}

static bool is_fixed(const Function *function, Register reg) {
    return is_physical(reg) && is_reserved(function, reg) && !physical_of(function, reg)->constant;
}

static bool has_effect(const Function *function, const Instruction *input) {
    each_operand (operand, input)
        if (operand_writes(operand) && is_fixed(function, register_in(operand)))
            return true;
    return !opcode_of(function, input)->known || input->opcode == OP_INLINEASM ||
           input->opcode == OP_INLINEASM_BR || says(input->memory, "volatile ") ||
           has_flag(function, input,
                    OPCODE_TERMINATOR | OPCODE_CALL | OPCODE_STORES | OPCODE_SIDE_EFFECTS |
                        OPCODE_LABEL) ||
           (has_flag(function, input, OPCODE_MAY_TRAP) && !says(input->flags, "nofpexcept"));
}

static bool never_changes(const Matching *matching, Register reg) {
    if (is_virtual(reg))
        return false;
    const PhysicalRegister *physical = physical_of(matching->function, reg);
    vector_each (const RegisterUnit, unit, &physical->units)
        if (bits_has(&matching->witness->written_units, unit->unit))
            return physical->constant;
    return physical->constant || is_reserved(matching->function, reg);
}

static bool always_gives_the_same(const Matching *matching, const Instruction *input) {
    const Function *function = matching->function;
    each_operand (operand, input)
        if (register_in(operand) && !operand_writes(operand) && operand_reads(operand) &&
            !never_changes(matching, operand->reg))
            return false;
    bool invariant = says(input->memory, "invariant ") || says(input->memory, "from got") ||
                     says(input->memory, "from constant-pool");
    return !has_effect(function, input) && input->operand_count &&
           operand_writes(input->operands) && has_flag(function, input, OPCODE_REMATERIALISABLE) &&
           (invariant || !has_flag(function, input, OPCODE_LOADS));
}

// Rules for registers

static Register placed_in(const Function *function, const Operand *operand) {
    Operand placed = operand_placed(function, operand);
    return is_physical(register_in(&placed)) ? placed.reg : 0;
}

// The class that the instruction demands of the operand, or 0.
static uint32_t class_demanded(const Matching *matching, const Instruction *final,
                               const Pair *pair) {
    const Opcode *opcode = opcode_of(matching->function, final);
    uint32_t index = (uint32_t)(pair->final - final->operands);
    if (final->opcode == OP_INLINEASM || final->opcode == OP_INLINEASM_BR)
        return pair->input->subregister
                   ? 0
                   : matching->witness->classes.items[virtual_index(pair->input->reg)];
    return opcode->operands && index < opcode->operand_count && !(pair->final->flags & IS_IMPLICIT)
               ? opcode->operands[index].register_class
               : 0;
}

// Such an input has to move to the result's register, even from a physical one.
static bool is_tied_elsewhere(const Instruction *input, const Operand *operand) {
    return operand->tie && !operand_writes(operand) &&
           input->operands[operand->tie - 1].reg != operand->reg;
}

static bool keeps_to_register(Matching *matching, const Instruction *final, const Pair *pair) {
    const Function *function = matching->function;
    Register reg = placed_in(function, pair->final);
    bool cloned_result =
        matching->matches[final->id].kind == MATCH_CLONE && pair->final == final->operands;
    if (is_physical(pair->input->reg) && !cloned_result &&
        !is_tied_elsewhere(matching->matches[final->id].input, pair->input))
        return reg == pair->input->reg ||
               reject(matching, final, "the input has {r} here", pair->input->reg);
    if (is_fixed(function, reg))
        return reject(matching, final, "{r} is reserved", reg);
    uint32_t demanded =
        reg && is_virtual(pair->input->reg) ? class_demanded(matching, final, pair) : 0;
    return !demanded || bits_has(&function->target->classes.items[demanded].members, reg) ||
           reject(matching, final, "{r} is not in class {c}", reg, demanded);
}

static bool results_collide(const Function *function, const Pair *one, const Pair *other) {
    Register first = placed_in(function, one->final), second = placed_in(function, other->final);
    return operand_writes(other->input) && one->input->reg != other->input->reg &&
           (is_virtual(one->input->reg) || is_virtual(other->input->reg)) && first && second &&
           !physical_of(function, first)->constant &&
           target_overlap(function->target, first, second);
}

static bool keeps_rules(Matching *matching, const Instruction *final, const Reading *reading) {
    const Function *function = matching->function;
    const Instruction *input = matching->matches[final->id].input;
    for (const Pair *pair = reading->pairs; pair < reading->pairs + reading->count; pair++) {
        if (!keeps_to_register(matching, final, pair))
            return false;
        for (const Pair *other = reading->pairs; operand_writes(pair->input) && other < pair;
             other++)
            if (results_collide(function, pair, other))
                return reject(matching, final, "two results go to {r}",
                              placed_in(function, pair->final));
    }
    // Inline assembly carries its own ties, so an instruction that is as it was has the input's.
    const Instruction *tied = input->opcode == final->opcode ? input : final;
    for (uint32_t index = 0; index < MINIMUM(tied->operand_count, final->operand_count); index++) {
        uint32_t tie = tied->operands[index].tie;
        Register one = tie ? placed_in(function, &final->operands[index]) : 0;
        Register other = tie ? placed_in(function, &final->operands[tie - 1]) : 0;
        if (one && other && one != other)
            return reject(matching, final, "{r} and {r} are tied, so they must be one register",
                          one, other);
    }
    return true;
}

// Instructions

static bool match_input(Matching *matching, const Instruction *input, const Instruction *final,
                        MatchKind kind) {
    const Reading *readings = find_readings(matching, input, final);
    matching->matches[final->id] = (Match){.kind = kind, .input = input, .readings = readings};
    if (!readings)
        return reject(matching, final, "no rewrite in the description makes this of `{}`", input);
    return keeps_rules(matching, final, readings);
}

static bool names_physical(const FormOperand *wanted) {
    return wanted->kind == FORM_PHYSICAL || wanted->kind == FORM_READS ||
           wanted->kind == FORM_CLOBBERS;
}

static bool has_form(const Instruction *final, const Form *form, const Operand **reg,
                     const Operand **slot) {
    if (form->opcode != final->opcode || form->operands.count > final->operand_count)
        return false;
    *reg = *slot = NULL;
    for (uint32_t index = 0; index < form->operands.count; index++) {
        const FormOperand *wanted = &form->operands.items[index];
        const Operand *operand = &final->operands[index];
        if (wanted->kind == FORM_OPERAND && register_in(operand))
            *reg = operand;
        else if (wanted->kind == FORM_SLOT && operand->kind == OPERAND_STACK)
            *slot = operand;
        else if (!(wanted->kind == FORM_IMMEDIATE && operand->kind == OPERAND_IMMEDIATE &&
                   operand->immediate == wanted->value) &&
                 !(names_physical(wanted) && operand->kind == OPERAND_REGISTER &&
                   operand->reg == wanted->value))
            return false;
    }
    return *reg && *slot;
}

// The class whose spill or reload this is, or NULL.
static const RegisterClass *find_transfer(Matching *matching, const Instruction *final) {
    const Function *function = matching->function;
    for (uint32_t number = 1; number < function->variant->classes.count; number++) {
        const ClassVariant *forms = &function->variant->classes.items[number];
        const RegisterClass *members = &function->target->classes.items[number];
        const Operand *reg, *slot;
        bool spill = has_form(final, &forms->spill, &reg, &slot);
        if (!spill && !has_form(final, &forms->reload, &reg, &slot))
            continue;
        Register physical = placed_in(function, reg);
        if (physical && !bits_has(&members->members, physical))
            continue;
        matching->matches[final->id] = (Match){.kind = MATCH_TRANSFER,
                                               .bytes = members->spill_size,
                                               .to = spill ? slot : reg,
                                               .from = spill ? reg : slot};
        return members;
    }
    return NULL;
}

static bool fits_slot(Matching *matching, const Instruction *final, const RegisterClass *members) {
    const Match *match = &matching->matches[final->id];
    const Operand *operand = match->to->kind == OPERAND_STACK ? match->to : match->from;
    const SpillSlot *slot = &matching->function->spill_slots.items[operand->number];
    return (slot->size >= members->spill_size && slot->alignment >= members->spill_alignment) ||
           reject(matching, final,
                  "it needs {n byte} aligned to {}, and the slot has {} aligned to {}",
                  members->spill_size, members->spill_alignment, slot->size, slot->alignment);
}

// A copy into a reserved register is kept like any instruction, but may have become a reload.
static bool match_kept(Matching *matching, const Instruction *input, const Instruction *final) {
    const RegisterClass *members = input->opcode == OP_COPY ? find_transfer(matching, final) : NULL;
    if (!members)
        return match_input(matching, input, final, MATCH_KEPT);
    Match *match = &matching->matches[final->id];
    Pair pairs[] = {{input->operands, match->to, 0}, {input->operands + 1, match->from, 0}};
    Reading reading = {arena_copy(&matching->arena, pairs, sizeof pairs), COUNT_OF(pairs), NULL};
    match->kind = MATCH_KEPT;
    match->input = input;
    match->readings = arena_copy(&matching->arena, &reading, sizeof reading);
    return fits_slot(matching, final, members) && keeps_rules(matching, final, &reading);
}

static const Instruction *cloned_input(const Matching *matching, const Instruction *final) {
    for (const Instruction *origin = final->origin; origin; origin = origin->origin) {
        const Instruction *input = witness_instruction(matching->witness, origin->id);
        if (input && !is_move(matching->function, input))
            return input;
        if (origin == origin->origin)
            break;
    }
    return NULL;
}

// As x87's spill code sets the status word, whatever the allocator does.
static bool is_side_result(const Function *function, const Instruction *final,
                           const Operand *operand) {
    const Opcode *opcode = opcode_of(function, final);
    for (uint32_t index = 0; index < opcode->implicit_def_count; index++)
        if (opcode->implicit_defs[index] == operand->reg && operand->flags & IS_IMPLICIT)
            return spill_slot_operand(final);
    return false;
}

// An instruction that does none of the input's work.
static bool match_added(Matching *matching, const Instruction *final) {
    const Function *function = matching->function;
    each_operand (operand, final)
        if (operand_writes(operand) && is_fixed(function, placed_in(function, operand)) &&
            !is_side_result(function, final, operand))
            return reject(matching, final, "{r} is reserved", placed_in(function, operand));
    if (has_flag(function, final->previous, OPCODE_TERMINATOR) && !final->bundled)
        return reject(matching, final, "it follows a branch, so it may not run");
    if (final->block->landing_pad && final->next->opcode == OP_EH_LABEL && !is_phi(final) &&
        block_after_phis(function, final->block) == final &&
        final->previous->opcode != OP_EH_LABEL &&
        !witness_instruction(matching->witness, final->id))
        return reject(matching, final, "it precedes the label that the unwinder jumps to");
    if (is_move(function, final)) {
        matching->moves++;
        matching->matches[final->id].kind = MATCH_MOVE;
        return true;
    }
    const RegisterClass *members = find_transfer(matching, final);
    if (members) {
        matching->transfers++;
        return fits_slot(matching, final, members);
    }
    const Instruction *input = cloned_input(matching, final);
    if (!input)
        return reject(matching, final, "it is not in the input, and is no copy, spill or reload");
    if (!always_gives_the_same(matching, input))
        return reject(matching, final, "it repeats `{}`, which may not do the same twice", input);
    matching->clones++;
    return match_input(matching, input, final, MATCH_CLONE);
}

static bool may_drop(Matching *matching, const Instruction *input, const Instruction *end) {
    for (; input != end; input++) {
        if (is_move(matching->function, input))
            continue;
        if (!matching->function->entries.items[input->id]->removed)
            return reject(matching, input, "it is no longer where the input had it");
        if (has_effect(matching->function, input))
            return reject(matching, input, "it has an effect, yet it is gone");
        matching->dropped++;
    }
    return true;
}

static bool match_block(Matching *matching, const Block *block) {
    const Function *function = matching->function;
    const WitnessBlock *before = witness_block(matching->witness, block);
    const Instruction *next = before ? before->first : NULL;
    each_instruction (final, block) {
        const Instruction *input = witness_instruction(matching->witness, final->id);
        if (!input || is_move(function, input)) {
            if (!is_inert(function, final) && !match_added(matching, final))
                return false;
            continue;
        }
        if (input->block != block || input < next)
            return reject(matching, final, "it is no longer where the input had it");
        if (!may_drop(matching, next, input) || !match_kept(matching, input, final))
            return false;
        matching->kept++;
        next = input + 1;
    }
    return (!before || may_drop(matching, next, before->end)) && match_edges(matching, block);
}

bool match_code(Matching *matching) {
    matching->matches = ARENA_NEW(&matching->arena, Match, matching->function->entries.count);
    each_block (block, matching->function)
        if (!match_block(matching, block))
            return false;
    return match_entry_and_tables(matching);
}
