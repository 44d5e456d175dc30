#include "engine/alloc/spill_parts.h"

#include "engine/alloc/code/forms.h"
#include "engine/ir/edit.h"

enum { MOST_SPILLED_SUBREGISTERS = 16 };

typedef struct SpilledSubregister {
    uint32_t subregister, register_class;
    Lanes lanes;
} SpilledSubregister;

typedef struct SpilledSubregisters {
    SpilledSubregister items[MOST_SPILLED_SUBREGISTERS];
    uint32_t count; // 0 if the class cannot be divided
} SpilledSubregisters;

// The largest class with spill code that can hold this part of the whole; or 0.
static uint32_t class_of_subregister(const Function *function, uint32_t whole,
                                     RegisterSubregister subregister) {
    const Target *target = function->target;
    for (uint32_t number = 1; number < function->variant->classes.count; number++) {
        const ClassVariant *code = &function->variant->classes.items[number];
        if (code->spill.opcode &&
            bits_has(&target->classes.items[number].members, subregister.physical) &&
            target_class_with_subregister(target, whole, subregister.subregister,
                                          code->spill_class))
            return number;
    }
    return 0;
}

// A register lists its outermost parts first, so these are the widest that can be stored.
static SpilledSubregisters divide(const Function *function, uint32_t whole) {
    const Target *target = function->target;
    const RegisterClass *members = &target->classes.items[whole];
    const ClassVariant *code = &function->variant->classes.items[whole];
    SpilledSubregisters subregisters = {0};
    if (code->spill.opcode || !members->covered || members->scalable || !code->order.count)
        return subregisters;
    Lanes left = members->lanes;
    vector_each (const RegisterSubregister, subregister,
                 &physical_of(function, code->order.items[0])->subregisters) {
        Lanes lanes = target->subregisters.items[subregister->subregister].lanes;
        uint32_t number = lanes & ~left ? 0 : class_of_subregister(function, whole, *subregister);
        if (!number || subregisters.count == MOST_SPILLED_SUBREGISTERS)
            continue;
        subregisters.items[subregisters.count++] =
            (SpilledSubregister){subregister->subregister, number, lanes};
        left &= ~lanes;
    }
    subregisters.count = left ? 0 : subregisters.count;
    return subregisters;
}

bool spills_in_subregisters(const Function *function, uint32_t register_class) {
    return divide(function, register_class).count;
}

// The pieces of one original are divided as it is, and share its slots.
static SpilledSubregisters subregisters_of(Allocation *allocation, Register temporary) {
    Function *function = allocation->function;
    Original *original = original_of(allocation, temporary);
    SpilledSubregisters subregisters = divide(function, original->register_class);
    for (uint32_t index = 0, known = original->subregister_slots;
         !known && index < subregisters.count; index++) {
        const RegisterClass *members =
            &function->target->classes.items[subregisters.items[index].register_class];
        uint32_t slot =
            edit_new_spill_slot(function, members->spill_size, members->spill_alignment);
        original->subregister_slots = 1 + slot - index;
    }
    return subregisters;
}

static Instruction *move_subregister(Allocation *allocation,
                                     const SpilledSubregisters *subregisters, uint32_t index,
                                     Operand moved, Instruction *next) {
    Function *function = allocation->function;
    const ClassVariant *code =
        &function->variant->classes.items[subregisters->items[index].register_class];
    uint32_t narrowed =
        target_class_with_subregister(function->target, class_number_of(function, moved.reg),
                                      moved.subregister, code->spill_class);
    if (narrowed)
        edit_set_class(function, moved.reg, narrowed);
    Operand operands[MOST_FORM_OPERANDS];
    uint32_t slot = original_of(allocation, moved.reg)->subregister_slots - 1 + index;
    Instruction model =
        spill_instruction(code, moved, slot, piece_of(allocation, moved.reg)->original, operands);
    return edit_insert(function, next, &model);
}

// Whether the instruction reads the part, or writes some of it and keeps the rest.
static bool needs_subregister(const Function *function, const Instruction *instruction,
                              Register reg, Lanes subregister) {
    each_operand (operand, instruction) {
        Lanes named = function->target->subregisters.items[operand->subregister].lanes;
        if (register_in(operand) == reg && operand_reads(operand) && named & subregister &&
            (!operand_writes(operand) || subregister & ~named))
            return true;
    }
    return false;
}

Instruction *reload_subregisters(Allocation *allocation, Register temporary, Instruction *reader,
                                 Instruction *next) {
    Function *function = allocation->function;
    SpilledSubregisters subregisters = subregisters_of(allocation, temporary);
    Instruction *last = NULL;
    for (uint32_t index = 0; index < subregisters.count; index++) {
        if (!needs_subregister(function, reader, temporary, subregisters.items[index].lanes))
            continue;
        Operand loaded = def_of(temporary, subregisters.items[index].subregister);
        loaded.flags |= last ? 0 : IS_UNDEF;
        last = move_subregister(allocation, &subregisters, index, loaded, next);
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

Instruction *store_subregisters(Allocation *allocation, Register temporary,
                                const Instruction *writer, Instruction *next) {
    const Target *target = allocation->function->target;
    SpilledSubregisters subregisters = subregisters_of(allocation, temporary);
    Lanes written = 0;
    each_use (operand, writer, temporary)
        if (operand_writes(operand))
            written |= target->subregisters.items[operand->subregister].lanes;
    Instruction *last = NULL;
    for (uint32_t index = 0; index < subregisters.count; index++)
        if (written & subregisters.items[index].lanes)
            last = move_subregister(allocation, &subregisters, index,
                                    use_of(temporary, subregisters.items[index].subregister), next);
    return last;
}
