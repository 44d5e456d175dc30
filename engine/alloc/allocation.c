#include "engine/alloc/allocation.h"

#include "engine/alloc/code/forms.h"
#include "engine/alloc/code/rematerialise.h"
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"

#include <math.h>

// Rarer blocks count as this in the mean, or one that never runs would bring it to 0.
#define LEAST_FREQUENCY 0.01

Original study_original(const Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    const Instruction *def = register_only_def(function, reg);
    Original original = {.register_class = class_number_of(function, reg)};
    // A copy, since the def itself may be renamed or turned into something else.
    if (def && is_repeatable(function, def, allocation->arguments_stay))
        original.repeatable = repeat_model(function, def);
    if (def && def->opcode == OP_COPY)
        original.copy_of = def->operands[1].reg;
    each_user (user, function, reg)
        original.def_cost += instruction_writes(user, reg) ? cost_at(allocation, user) : 0;
    return original;
}

static double *find_costs(const Function *function, const double *frequencies) {
    double *costs = memory_allocate(function->blocks.count, sizeof *costs);
    double logarithms = 0, count = 0;
    each_block (block, function) {
        logarithms += log(MAXIMUM(frequencies[block->id], LEAST_FREQUENCY));
        count++;
    }
    double typical = count ? exp(logarithms / count) : 0;
    each_block (block, function) {
        double own = frequencies[block->id];
        costs[block->id] = function->signature ? own : own + (typical - own) * TYPICAL_SHARE;
    }
    return costs;
}

void allocation_begin(Allocation *allocation, const Run *run) {
    Function *function = run->function;
    slots_spread(function);
    *allocation =
        (Allocation){.function = function,
                     .options = run->options,
                     .error = run->error,
                     .overrides = run->overrides,
                     .arguments_stay = only_loads_stack_arguments(function),
                     .frequencies = block_frequencies(function),
                     .orders = memory_allocate(function->target->classes.count, sizeof(Numbers))};
    allocation->costs = find_costs(function, allocation->frequencies);
    interference_begin(&allocation->interference, function);
    each_virtual (reg, function) {
        if (assigned_to(function, reg))
            edit_placement(function, reg)->assigned = 0;
        vector_push(&allocation->originals, study_original(allocation, reg));
        vector_push(&allocation->pieces, (Piece){.original = reg});
    }
}

void allocation_end(Allocation *allocation) {
    each_virtual (reg, allocation->function) {
        const Piece *piece = piece_of(allocation, reg);
        if (piece->original != reg && !piece->temporary)
            virtual_of(allocation->function, reg)->variable = piece->original;
    }
    interference_end(&allocation->interference);
    for (uint32_t index = 0; index < allocation->function->target->classes.count; index++)
        vector_free(&allocation->orders[index]);
    free(allocation->orders);
    free(allocation->costs);
    vector_free(&allocation->originals, &allocation->pieces, &allocation->hints,
                &allocation->holders, &allocation->to_spill, &allocation->to_place,
                &allocation->spilled_variables);
}

bool is_callee_saved(const Function *function, Register physical) {
    const Target *target = function->target;
    uint32_t own = function->variant->saved_mask, mask = own ? own : target->usual_mask;
    return mask && bits_has(&target->masks.items[mask].preserved, physical);
}

void list_class_order(const Function *function, uint32_t register_class, uint32_t limit,
                      Numbers *order) {
    for (int saved = 0; saved <= 1; saved++)
        each_item (uint32_t, physical, &function->variant->classes.items[register_class].order)
            if (!is_reserved(function, physical) && is_callee_saved(function, physical) == saved &&
                (!limit || order->count < limit))
                vector_push(order, physical);
}

const Numbers *class_order(Allocation *allocation, uint32_t register_class) {
    Numbers *order = &allocation->orders[register_class];
    if (!order->count)
        list_class_order(allocation->function, register_class, allocation->options->register_limit,
                         order);
    return order;
}

const Numbers *register_order(Allocation *allocation, Register reg) {
    return class_order(allocation, class_number_of(allocation->function, reg));
}

Piece *piece_of(Allocation *allocation, Register reg) {
    while (allocation->pieces.count <= virtual_index(reg)) {
        Register made = allocation->pieces.count | VIRTUAL_BIT;
        Register parent = virtual_of(allocation->function, made)->parent;
        Piece piece = {.original = allocation->pieces.items[virtual_index(parent)].original};
        vector_push(&allocation->pieces, piece);
    }
    return &allocation->pieces.items[virtual_index(reg)];
}

Original *original_of(Allocation *allocation, Register reg) {
    return &allocation->originals.items[virtual_index(piece_of(allocation, reg)->original)];
}

// The class that the operand leaves of `allowed`; 0 if the description does not say what it needs.
static uint32_t class_allowed(const Function *function, const Instruction *instruction,
                              uint32_t index, uint32_t allowed) {
    const Operand *operand = &instruction->operands[index];
    uint32_t needed = operand_class(function->target, instruction->opcode, index);
    if (!needed && instruction->opcode != OP_COPY && instruction->opcode != OP_IMPLICIT_DEF)
        return 0;
    return needed || operand->subregister
               ? target_class_with_subregister(function->target, allowed, operand->subregister,
                                               needed)
               : allowed;
}

void relax_class(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    uint32_t current = class_number_of(function, reg);
    uint32_t allowed = function->variant->classes.items[current].widest;
    each_user (user, function, reg)
        for (uint32_t index = 0; index < user->operand_count && allowed && allowed != current;
             index++)
            if (register_in(&user->operands[index]) == reg && !user->debug)
                allowed = class_allowed(function, user, index, allowed);
    if (allowed &&
        function->target->classes.items[allowed].spill_size ==
            class_of(function, reg)->spill_size &&
        class_order(allocation, allowed)->count > class_order(allocation, current)->count)
        edit_set_class(function, reg, allowed);
}
