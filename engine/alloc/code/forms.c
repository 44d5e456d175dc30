#include "engine/alloc/code/forms.h"

#include "engine/ir/annotations.h"
#include "engine/ir/edit.h"

uint32_t operand_class(const Target *target, uint32_t opcode, uint32_t index) {
    const Opcode *described = &target->opcodes.items[opcode];
    return described->operands && index < described->operand_count
               ? described->operands[index].register_class
               : 0;
}

uint32_t class_as_operand(const Function *function, const Operand *operand, uint32_t opcode,
                          uint32_t index) {
    const Target *target = function->target;
    uint32_t needed = operand_class(target, opcode, index);
    if (!is_virtual(operand->reg))
        return !needed || !operand->reg ||
               bits_has(&target->classes.items[needed].members, operand->reg);
    uint32_t has = class_number_of(function, operand->reg);
    return needed ? target_class_with_subregister(target, has, operand->subregister, needed) : has;
}

static bool form_operand_fits(const Function *function, const Instruction *instruction,
                              const Form *form, uint32_t index) {
    const FormOperand *wanted = &form->operands.items[index];
    if (wanted->kind != FORM_OPERAND && wanted->kind != FORM_NEGATED &&
        wanted->kind != FORM_WIDENED)
        return true;
    const Operand *operand = &instruction->operands[wanted->value];
    if (wanted->kind == FORM_NEGATED)
        return operand->kind == OPERAND_IMMEDIATE && operand->immediate > INT32_MIN &&
               operand->immediate <= INT32_MAX;
    if (wanted->kind == FORM_WIDENED)
        return is_virtual(register_in(operand)) && operand_reads(operand) &&
               target_class_with_subregister(function->target,
                                             operand_class(function->target, form->opcode, index),
                                             wanted->subregister, 0);
    return operand->kind != OPERAND_REGISTER ||
           class_as_operand(function, operand, form->opcode, index);
}

// The assembler may need this very opcode for such an operand, as for i386's GOT address.
static bool needs_its_opcode(const Operand *operand) {
    return operand->kind == OPERAND_TEXT && string_starts_with(operand->text, "target-flags");
}

static bool rewrite_fits(const Function *function, const Instruction *instruction,
                         const Rewrite *rewrite) {
    uint32_t explicit_count = opcode_of(function, instruction)->operand_count;
    if (instruction->operand_count < explicit_count ||
        rewrite->form.operands.count + instruction->operand_count - explicit_count >
            MOST_FORM_OPERANDS)
        return false;
    const Operand *condition = rewrite->when < 0 ? NULL : &instruction->operands[rewrite->when];
    if (condition &&
        (condition->kind != OPERAND_IMMEDIATE || condition->immediate != rewrite->when_value))
        return false;
    for (uint32_t index = 0; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (needs_its_opcode(operand))
            return false;
        bool implicit = operand->flags & IS_IMPLICIT;
        bool droppable =
            operand_writes(operand) && operand->flags & IS_DEAD && is_physical(operand->reg);
        if (implicit != (index >= explicit_count) ||
            (implicit && rewrite->kind == REWRITE_THREE_ADDRESS && !droppable))
            return false;
    }
    for (uint32_t index = 0; index < rewrite->form.operands.count; index++)
        if (!form_operand_fits(function, instruction, &rewrite->form, index))
            return false;
    return true;
}

const Rewrite *find_rewrite(const Function *function, const Instruction *instruction,
                            RewriteKind kind, uint32_t with) {
    const Opcode *opcode = opcode_of(function, instruction);
    for (uint32_t index = 0; index < opcode->rewrite_count; index++) {
        const Rewrite *rewrite = &opcode->rewrites[index];
        uint32_t operands = kind == REWRITE_FOLD ? rewrite->operands : rewrite->operands & with;
        if (rewrite->kind == kind && operands == with &&
            rewrite_fits(function, instruction, rewrite))
            return rewrite;
    }
    return NULL;
}

static Operand build_operand(const FormOperand *wanted, const Operand *originals,
                             uint32_t spill_slot) {
    switch (wanted->kind) {
    case FORM_IMMEDIATE:
        return (Operand){.kind = OPERAND_IMMEDIATE, .immediate = wanted->value};
    case FORM_NEGATED:
        return (Operand){.kind = OPERAND_IMMEDIATE,
                         .immediate = -originals[wanted->value].immediate};
    case FORM_PHYSICAL:
        return use_of((Register)wanted->value, 0);
    case FORM_READS:
    case FORM_CLOBBERS: {
        Operand implicit = use_of((Register)wanted->value, 0);
        implicit.flags |= IS_IMPLICIT | (wanted->kind == FORM_CLOBBERS ? IS_DEF | IS_DEAD : 0);
        return implicit;
    }
    case FORM_SLOT:
        return (Operand){.kind = OPERAND_STACK, .number = spill_slot};
    default: {
        Operand operand = originals[wanted->value];
        operand.tie = 0;
        return operand;
    }
    }
}

Instruction spill_instruction(const ClassVariant *code, Operand moved, uint32_t spill_slot,
                              Register subject, Operand operands[MOST_FORM_OPERANDS]) {
    const Form *form = operand_writes(&moved) ? &code->reload : &code->spill;
    uint32_t count = MINIMUM(form->operands.count, MOST_FORM_OPERANDS);
    for (uint32_t index = 0; index < count; index++)
        operands[index] = build_operand(&form->operands.items[index], &moved, spill_slot);
    return (Instruction){.opcode = form->opcode,
                         .operands = operands,
                         .operand_count = count,
                         .role = operand_writes(&moved) ? ROLE_RELOAD : ROLE_SPILL,
                         .subject = subject};
}

// A function that is rebuilt from a trace has only the jump's opcode.
Instruction jump_instruction(const Function *function, Block *to,
                             Operand operands[MOST_FORM_OPERANDS]) {
    const Form *form = &function->variant->jump;
    uint32_t count = 1;
    operands[0] = block_operand(to);
    for (; count < MINIMUM(form->operands.count, MOST_FORM_OPERANDS); count++)
        operands[count] = build_operand(&form->operands.items[count], operands, 0);
    return (Instruction){.opcode = form->opcode ? form->opcode : function->target->jump,
                         .operands = operands,
                         .operand_count = count,
                         .role = ROLE_JUMP};
}

// Copies a narrow input into part of a new wide register, unless the copy just above did that.
static Operand widen(Function *function, Instruction *instruction, Operand narrow,
                     uint32_t subregister, uint32_t wide_class) {
    const Instruction *above = instruction->previous;
    if (above->origin == instruction && above->opcode == OP_COPY &&
        above->operands[1].reg == narrow.reg &&
        above->operands[1].subregister == narrow.subregister)
        return use_of(above->operands[0].reg, 0);
    Register wide = edit_new_register(
        function, NULL,
        target_class_with_subregister(function->target, wide_class, subregister, 0));
    Operand piece = def_of(wide, subregister);
    piece.flags |= IS_UNDEF;
    edit_insert_copy(function, instruction, piece, narrow, ROLE_PART_COPY, instruction);
    return use_of(wide, 0);
}

static Instruction rewritten(Function *function, Instruction *instruction, const Rewrite *rewrite,
                             uint32_t spill_slot, Operand operands[MOST_FORM_OPERANDS]) {
    const Form *form = &rewrite->form;
    Instruction model = *instruction;
    model.opcode = form->opcode;
    model.operands = operands;
    model.operand_count = form->operands.count;
    for (uint32_t index = 0; index < model.operand_count; index++) {
        const FormOperand *wanted = &form->operands.items[index];
        Operand *operand = &operands[index];
        *operand = build_operand(wanted, instruction->operands, spill_slot);
        if (wanted->kind == FORM_WIDENED)
            *operand = widen(function, instruction, *operand, wanted->subregister,
                             operand_class(function->target, form->opcode, index));
        uint32_t narrowed = is_virtual(register_in(operand))
                                ? class_as_operand(function, operand, form->opcode, index)
                                : 0;
        if (narrowed)
            edit_set_class(function, operand->reg, narrowed);
    }
    each_operand (operand, instruction)
        if (operand->flags & IS_IMPLICIT && rewrite->kind != REWRITE_THREE_ADDRESS)
            operands[model.operand_count++] = *operand;
    if (rewrite->kind == REWRITE_FOLD)
        model.annotations = annotations_unnumbered(function, instruction);
    return model;
}

void apply_rewrite(Function *function, Instruction *instruction, const Rewrite *rewrite,
                   uint32_t spill_slot) {
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = rewritten(function, instruction, rewrite, spill_slot, operands);
    edit_replace(function, instruction, &model);
}

static uint32_t slot_place(const Form *form) {
    uint32_t index = 0;
    while (index < form->operands.count && form->operands.items[index].kind != FORM_SLOT)
        index++;
    return index;
}

// A reload is its result and then an address, which begins with the slot.
bool can_fold_load(const Rewrite *fold, const Form *reload, const Instruction *load) {
    uint32_t place = slot_place(&fold->form);
    if (load->opcode != reload->opcode || load->operand_count != reload->operands.count ||
        load->operands[0].subregister || slot_place(reload) != 1 ||
        place + load->operand_count - 1 > fold->form.operands.count)
        return false;
    for (uint32_t index = 1; index < load->operand_count; index++) {
        const FormOperand *usual = &reload->operands.items[index];
        const FormOperand *folded = &fold->form.operands.items[place + index - 1];
        if (usual->kind != folded->kind || usual->value != folded->value ||
            needs_its_opcode(&load->operands[index]))
            return false;
    }
    return true;
}

void fold_load(Function *function, Instruction *instruction, const Rewrite *fold,
               const Instruction *load) {
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = rewritten(function, instruction, fold, 0, operands);
    for (uint32_t index = 1; index < load->operand_count; index++)
        operands[slot_place(&fold->form) + index - 1] = load->operands[index];
    model.memory = load->memory;
    edit_replace(function, instruction, &model);
}
