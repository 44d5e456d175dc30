#include "engine/alloc/spill_parts.h"

#include "engine/alloc/code/forms.h"
#include "engine/ir/edit.h"

enum { MOST_SPILLED_PARTS = 16 };

typedef struct SpilledPart {
    uint32_t part, register_class;
    Lanes lanes;
} SpilledPart;

typedef struct SpilledParts {
    SpilledPart items[MOST_SPILLED_PARTS];
    uint32_t count; // 0 if the class cannot be divided
} SpilledParts;

// The largest class with spill code that can hold this part of the whole; or 0.
static uint32_t class_of_part(const Function *function, uint32_t whole, RegisterPart part) {
    const Target *target = function->target;
    for (uint32_t number = 1; number < function->variant->classes.count; number++) {
        const ClassVariant *code = &function->variant->classes.items[number];
        if (code->spill.opcode && bits_has(&target->classes.items[number].members, part.physical) &&
            target_class_with_part(target, whole, part.part, code->spill_class))
            return number;
    }
    return 0;
}

// A register lists its outermost parts first, so these are the widest that can be stored.
static SpilledParts divide(const Function *function, uint32_t whole) {
    const Target *target = function->target;
    const RegisterClass *members = &target->classes.items[whole];
    const ClassVariant *code = &function->variant->classes.items[whole];
    SpilledParts parts = {0};
    if (code->spill.opcode || !members->covered || members->scalable || !code->order.count)
        return parts;
    Lanes left = members->lanes;
    vector_each (const RegisterPart, part, &physical_of(function, code->order.items[0])->parts) {
        Lanes lanes = target->parts.items[part->part].lanes;
        uint32_t number = lanes & ~left ? 0 : class_of_part(function, whole, *part);
        if (!number || parts.count == MOST_SPILLED_PARTS)
            continue;
        parts.items[parts.count++] = (SpilledPart){part->part, number, lanes};
        left &= ~lanes;
    }
    parts.count = left ? 0 : parts.count;
    return parts;
}

bool spills_in_parts(const Function *function, uint32_t register_class) {
    return divide(function, register_class).count;
}

// The pieces of one original are divided as it is, and share its slots.
static SpilledParts parts_of(Allocation *allocation, Register temporary) {
    Function *function = allocation->function;
    Original *original = original_of(allocation, temporary);
    SpilledParts parts = divide(function, original->register_class);
    for (uint32_t index = 0, known = original->part_slots; !known && index < parts.count; index++) {
        const RegisterClass *members =
            &function->target->classes.items[parts.items[index].register_class];
        uint32_t slot =
            edit_new_spill_slot(function, members->spill_size, members->spill_alignment);
        original->part_slots = 1 + slot - index;
    }
    return parts;
}

static Instruction *move_part(Allocation *allocation, const SpilledParts *parts, uint32_t index,
                              Operand moved, Instruction *next) {
    Function *function = allocation->function;
    const ClassVariant *code =
        &function->variant->classes.items[parts->items[index].register_class];
    uint32_t narrowed =
        target_class_with_part(function->target, virtual_of(function, moved.reg)->register_class,
                               moved.part, code->spill_class);
    if (narrowed)
        edit_set_class(function, moved.reg, narrowed);
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model =
        form_instruction(operand_writes(&moved) ? &code->reload : &code->spill, moved,
                         original_of(allocation, moved.reg)->part_slots - 1 + index, operands);
    model.role = operand_writes(&moved) ? ROLE_RELOAD : ROLE_SPILL;
    model.subject = piece_of(allocation, moved.reg)->original;
    return edit_insert(function, next, &model);
}

// Whether the instruction reads the part, or writes some of it and keeps the rest.
static bool needs_part(const Function *function, const Instruction *instruction, Register reg,
                       Lanes part) {
    each_operand (operand, instruction) {
        Lanes named = function->target->parts.items[operand->part].lanes;
        if (register_in(operand) == reg && operand_reads(operand) && named & part &&
            (!operand_writes(operand) || part & ~named))
            return true;
    }
    return false;
}

Instruction *reload_parts(Allocation *allocation, Register temporary, Instruction *reader,
                          Instruction *next) {
    Function *function = allocation->function;
    SpilledParts parts = parts_of(allocation, temporary);
    Instruction *last = NULL;
    for (uint32_t index = 0; index < parts.count; index++) {
        if (!needs_part(function, reader, temporary, parts.items[index].lanes))
            continue;
        Operand loaded = def_of(temporary, parts.items[index].part);
        loaded.flags |= last ? 0 : IS_UNDEF;
        last = move_part(allocation, &parts, index, loaded, next);
    }
    // The parts that it leaves alone stay in their slots.
    for (uint32_t index = 0; !last && index < reader->operand_count; index++) {
        Operand operand = reader->operands[index];
        operand.flags |= IS_UNDEF;
        if (register_in(&operand) == temporary)
            edit_operand(function, reader, index, operand);
    }
    return last;
}

Instruction *store_parts(Allocation *allocation, Register temporary, const Instruction *writer,
                         Instruction *next) {
    const Target *target = allocation->function->target;
    SpilledParts parts = parts_of(allocation, temporary);
    Lanes written = 0;
    each_operand (operand, writer)
        if (register_in(operand) == temporary && operand_writes(operand))
            written |= target->parts.items[operand->part].lanes;
    Instruction *last = NULL;
    for (uint32_t index = 0; index < parts.count; index++)
        if (written & parts.items[index].lanes)
            last = move_part(allocation, &parts, index, use_of(temporary, parts.items[index].part),
                             next);
    return last;
}
