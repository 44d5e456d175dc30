#include "engine/alloc/code/rematerialise.h"

#include "engine/alloc/code/forms.h"
#include "engine/analysis/units.h"
#include "engine/ir/annotations.h"
#include "engine/ir/edit.h"
#include "engine/match/idioms.h"

#include <string.h>

// Past this many instructions, a physical register is taken to be live.
enum { FARTHEST_LOOK = 100 };

static bool names_stack_argument(const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand->kind == OPERAND_TEXT && string_starts_with(operand->text, "%fixed-stack."))
            return true;
    return false;
}

// A tail call's arguments overlap the function's own under other names, so it is all or none.
bool only_loads_stack_arguments(const Function *function) {
    each_entry (entry, function)
        if (!entry->debug && names_stack_argument(entry) &&
            (!has_flag(function, entry, OPCODE_LOADS) || has_flag(function, entry, OPCODE_STORES)))
            return false;
    return true;
}

static bool reads_unchanging_memory(const Instruction *load, bool arguments_stay) {
    const char *memory = load->memory;
    return memory && !strstr(memory, "volatile") && !strstr(memory, "), (") &&
           (strstr(memory, "from constant-pool") || strstr(memory, "from got") ||
            strstr(memory, "dereferenceable invariant") ||
            (arguments_stay && names_stack_argument(load)));
}

// Whether its result depends on nothing but the virtual registers that it reads.
static bool is_pure(Function *function, const Instruction *instruction, bool arguments_stay) {
    const Opcode *opcode = opcode_of(function, instruction);
    const uint32_t forbidden = OPCODE_STORES | OPCODE_SIDE_EFFECTS | OPCODE_MAY_TRAP |
                               OPCODE_NOT_DUPLICABLE | OPCODE_TERMINATOR | OPCODE_CALL;
    if ((instruction->opcode != OP_COPY && !(opcode->flags & OPCODE_REMATERIALISABLE)) ||
        opcode->flags & forbidden || !instruction->operand_count ||
        instruction->operand_count >= MOST_FORM_OPERANDS || defines_symbol(instruction) ||
        (opcode->flags & OPCODE_LOADS && !reads_unchanging_memory(instruction, arguments_stay)))
        return false;
    const Operand *result = instruction->operands;
    if (!operand_writes(result) || !is_virtual(result->reg) || operand_reads(result) || result->tie)
        return false;
    for (const Operand *operand = result + 1; operand < result + instruction->operand_count;
         operand++) {
        Register reg = register_in(operand);
        if (operand->kind == OPERAND_STACK || (is_virtual(reg) && operand_writes(operand)))
            return false;
        if (is_physical(reg) &&
            (operand_writes(operand)
                 ? !(operand->flags & IS_DEAD) || physical_of(function, reg)->allocatable
             : instruction->opcode == OP_COPY ? !physical_of(function, reg)->constant
                                              : !is_unchanging(function, reg)))
            return false;
    }
    return true;
}

static bool names_virtual_source(const Instruction *instruction) {
    for (uint32_t index = 1; index < instruction->operand_count; index++)
        if (is_virtual(register_in(&instruction->operands[index])))
            return true;
    return false;
}

bool is_repeatable(Function *function, const Instruction *instruction, bool arguments_stay) {
    return !names_virtual_source(instruction) && is_pure(function, instruction, arguments_stay);
}

bool is_repeatable_from_sources(Function *function, const Instruction *instruction) {
    return instruction->opcode != OP_COPY && !has_flag(function, instruction, OPCODE_LOADS) &&
           is_pure(function, instruction, false) && names_virtual_source(instruction);
}

const Instruction *repeat_model(Function *function, const Instruction *def) {
    Instruction *model = arena_copy(&function->arena, def, sizeof *def);
    model->operands =
        arena_copy(&function->arena, def->operands, def->operand_count * sizeof(Operand));
    if (def->role != ROLE_REMATERIALISED) {
        model->role = ROLE_REMATERIALISED;
        model->origin = def;
        model->subject = def->operands[0].reg;
    }
    return model;
}

static bool physical_may_be_live(const Function *function, Register reg, const Instruction *next) {
    const Block *block = next->previous->block;
    for (uint32_t looked = 0; next != block->end; next = next->next) {
        bool overwritten = false;
        each_operand (operand, next) {
            if (next->debug || !is_physical(register_in(operand)) ||
                !target_overlap(function->target, operand->reg, reg))
                continue;
            if (operand_reads(operand))
                return true;
            overwritten |= operand_writes(operand) && operand->reg == reg;
        }
        if (overwritten || (looked += !next->debug) > FARTHEST_LOOK)
            return !overwritten;
    }
    vector_each (Edge, edge, &block->successors)
        vector_each (LiveIn, live_in, &edge->block->live_ins)
            if (target_overlap(function->target, live_in->reg, reg))
                return true;
    return false;
}

// The operand that a repeat writes; its register is 0 if `result` has no such part.
static Operand written_operand(const Function *function, const Instruction *def, Operand result) {
    const Target *target = function->target;
    uint32_t subregister = target_compose(target, result.subregister, def->operands[0].subregister);
    if (!subregister && (result.subregister || def->operands[0].subregister))
        return def_of(0, 0);
    if (is_physical(result.reg))
        return def_of(
            subregister ? target_sub_register(target, result.reg, subregister) : result.reg, 0);
    Operand written = def_of(result.reg, subregister);
    written.flags |= (subregister ? IS_UNDEF : 0) | (def->operands[0].flags & IS_EARLY_CLOBBER);
    return written;
}

bool clobbers_live_register(const Function *function, const Instruction *def,
                            const Instruction *next) {
    each_operand (operand, def)
        if (operand_writes(operand) && is_physical(operand->reg) &&
            physical_may_be_live(function, operand->reg, next))
            return true;
    return false;
}

bool can_repeat_at(const Function *function, const Instruction *def, Operand result,
                   const Instruction *next) {
    Operand written = written_operand(function, def, result);
    uint32_t narrowed = written.reg ? class_as_operand(function, &written, def->opcode, 0) : 0;
    if (!narrowed || operand_reads(&result))
        return false;
    Register assigned = is_virtual(written.reg) ? assigned_to(function, written.reg) : 0;
    if (assigned && !bits_has(&function->target->classes.items[narrowed].members, assigned))
        return false;
    return !clobbers_live_register(function, def, next) ||
           quiet_zero_opcode(function->target, def->opcode);
}

static Instruction make_repeat(Function *function, const Instruction *def, Operand result,
                               const Instruction *next, Operand operands[MOST_FORM_OPERANDS]) {
    Instruction model = {
        .opcode = def->opcode,
        .operands = memcpy(operands, def->operands, def->operand_count * sizeof *operands),
        .operand_count = def->operand_count,
        .role = ROLE_REMATERIALISED,
        .origin = def->role == ROLE_REMATERIALISED ? def->origin : def,
        .subject = def->role == ROLE_REMATERIALISED ? def->subject : def->operands[0].reg,
        .flags = def->flags,
        .annotations = annotations_unnumbered(function, def),
        .memory = def->memory};
    operands[0] = written_operand(function, def, result);
    uint32_t quiet = quiet_zero_opcode(function->target, def->opcode);
    if (quiet && clobbers_live_register(function, def, next)) {
        model.opcode = quiet;
        model.operand_count = 2;
        operands[1] = (Operand){.kind = OPERAND_IMMEDIATE};
    }
    if (is_virtual(result.reg)) {
        edit_set_class(function, result.reg, class_as_operand(function, operands, def->opcode, 0));
    } else if (operands[0].reg != result.reg) {
        operands[model.operand_count] = def_of(result.reg, 0);
        operands[model.operand_count++].flags |= IS_IMPLICIT;
    }
    return model;
}

Instruction *repeat_before(Function *function, const Instruction *def, Operand result,
                           Instruction *next) {
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = make_repeat(function, def, result, next, operands);
    return edit_insert(function, next, &model);
}

void repeat_in_place(Function *function, const Instruction *def, Operand result, Instruction *old) {
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = make_repeat(function, def, result, old, operands);
    edit_replace(function, old, &model);
}

bool repeat_for_copy(Function *function, const Instruction *def, Instruction *copy) {
    Operand operands[MOST_FORM_OPERANDS], whole[MOST_FORM_OPERANDS], result = copy->operands[0];
    uint32_t read_subregister = copy->operands[1].subregister;
    if (copy->operand_count > 2 ||
        (read_subregister && read_subregister != def->operands[0].subregister))
        return false;
    // Setting a reserved register is an effect, which stays as the program has it.
    if (is_physical(result.reg) && is_reserved(function, result.reg))
        return false;
    // A copy of just the part that was written takes the whole result.
    Instruction source = *def;
    source.operands = memcpy(whole, def->operands, def->operand_count * sizeof *whole);
    whole[0].subregister = read_subregister ? 0 : whole[0].subregister;
    // A copy from a constant register must not change size or cross to another register file.
    if (def->opcode == OP_COPY &&
        (is_physical(result.reg)
             ? !bits_has(&class_of(function, def->operands[0].reg)->members, result.reg)
             : class_of(function, result.reg)->bank !=
                   class_of(function, def->operands[0].reg)->bank))
        return false;
    if (!can_repeat_at(function, &source, result, copy))
        return false;
    Instruction model = make_repeat(function, &source, result, copy, operands);
    model.origin = model.origin == &source ? def : model.origin;
    edit_replace(function, copy, &model);
    return true;
}
