// How much a register is worth keeping in a physical one, and in which.
#include "engine/alloc/allocation.h"

#include "engine/alloc/spiller.h"
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

#include <math.h>

static Register hint_from_copy(Allocation *allocation, Register reg, const Operand *mine,
                               const Operand *other) {
    const Function *function = allocation->function;
    const Target *target = function->target;
    Register physical =
        is_virtual(other->reg) ? virtual_of(function, other->reg)->placement.assigned : other->reg;
    if (physical && other->subregister)
        physical = target_sub_register(target, physical, other->subregister);
    if (physical && mine->subregister)
        physical = target_super_register(target, physical, mine->subregister,
                                         virtual_of(function, reg)->register_class);
    return physical && other->reg != reg &&
                   numbers_contain(register_order(allocation, reg), physical)
               ? physical
               : 0;
}

static void add_hint(Hints *hints, Hint hint) {
    uint32_t place = 0;
    while (place < hints->count && hints->items[place].physical != hint.physical)
        place++;
    if (place == hints->count) {
        vector_push(hints, hint);
    } else {
        hint.partner =
            hint.weight > hints->items[place].weight ? hint.partner : hints->items[place].partner;
        hint.weight += hints->items[place].weight;
    }
    for (; place && hints->items[place - 1].weight < hint.weight; place--)
        hints->items[place] = hints->items[place - 1];
    hints->items[place] = hint;
}

// Each edge is a copy from its source to the result.
static void add_phi_hints(Allocation *allocation, Register reg, const Instruction *phi,
                          Hints *hints) {
    const Operand *result = phi->operands;
    for (const Operand *source = result + 1; source < result + phi->operand_count; source += 2) {
        const Operand *mine = register_in(result) == reg ? result : source;
        const Operand *other = mine == result ? source : result;
        Register physical = register_in(mine) == reg && register_in(other) && operand_reads(source)
                                ? hint_from_copy(allocation, reg, mine, other)
                                : 0;
        if (physical)
            add_hint(hints, (Hint){physical, other->reg, edge_frequency(allocation, phi, source)});
    }
}

void find_hints(Allocation *allocation, Register reg, Hints *hints) {
    Function *function = allocation->function;
    const Instructions *use_list = register_uses(function, reg);
    Register preferred = virtual_of(function, reg)->preferred;
    hints->count = 0;
    if (preferred && numbers_contain(register_order(allocation, reg), preferred))
        add_hint(hints, (Hint){.physical = preferred, .partner = preferred});
    vector_each (Instruction *, user, use_list) {
        if (is_phi(*user))
            add_phi_hints(allocation, reg, *user, hints);
        if ((*user)->opcode != OP_COPY)
            continue;
        const Operand *operands = (*user)->operands;
        bool is_source = operands[0].reg != reg;
        Register physical =
            operands[is_source].reg == reg
                ? hint_from_copy(allocation, reg, &operands[is_source], &operands[!is_source])
                : 0;
        if (physical)
            add_hint(hints,
                     (Hint){physical, operands[!is_source].reg, frequency_at(allocation, *user)});
    }
}

static bool leaves_loop(Function *function, const Block *block) {
    const Loop *loop = loop_of(function, block);
    vector_each (Edge, edge, &block->successors)
        if (loop && !loop_contains(function, loop, edge->block))
            return true;
    return false;
}

static bool has_instruction_inside(const Function *function, const Range *range) {
    vector_each (const Segment, segment, &range->segments) {
        const Instruction *next = slot_entry(function, segment->start)->next;
        while (next->debug)
            next = next->next;
        if (entry_key(function, next) < entry_key(function, slot_entry(function, segment->end)))
            return true;
    }
    return false;
}

static double uses_in_phi(const Allocation *allocation, Register reg, const Instruction *phi) {
    double uses = register_in(phi->operands) == reg ? frequency_at(allocation, phi) : 0;
    for (uint32_t index = 1; index < phi->operand_count; index += 2)
        if (register_in(&phi->operands[index]) == reg)
            uses += edge_frequency(allocation, phi, &phi->operands[index]);
    return uses;
}

Weight weigh_register(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    const Range *range = &interval_of(function, reg)->main;
    const Instructions *use_list = register_uses(function, reg);
    Weight weight = {.factor = original_of(allocation, reg)->repeatable ? 0.5 : 1,
                     .unspillable = spill_obstacle(allocation, reg)};
    bool copied = false, in_phi = false;
    vector_each (Instruction *, user, use_list) {
        const Instruction *instruction = *user;
        if (instruction->debug || instruction->opcode == OP_IMPLICIT_DEF ||
            is_identity_copy(instruction))
            continue;
        if (is_phi(instruction)) {
            weight.uses += uses_in_phi(allocation, reg, instruction);
            copied = in_phi = true;
            continue;
        }
        bool writes = instruction_writes(instruction, reg);
        // A def that a loop's exit test follows is likely to be its counter's.
        bool steps_loop = writes && instruction->block->successors.count == 2 &&
                          leaves_loop(function, instruction->block) &&
                          live_out_of(function, reg, instruction->block);
        weight.uses += (instruction_reads(instruction, reg) + writes) *
                       frequency_at(allocation, instruction) * (steps_loop ? 3 : 1);
        weight.steps_loop |= steps_loop;
        copied |= instruction->opcode == OP_COPY;
    }
    uint64_t keys = 0;
    vector_each (const Segment, segment, &range->segments)
        keys += slot_key(function, segment->end) - slot_key(function, segment->start);
    weight.size =
        (uint32_t)((keys + KEY_DISTANCE / SLOT_DISTANCE / 2) / (KEY_DISTANCE / SLOT_DISTANCE));
    weight.factor *= copied ? 1.01 : 1;
    // A PHI needs no register for what is on the stack.
    if (!weight.unspillable && !in_phi && !has_instruction_inside(function, range) &&
        !crosses_call(&allocation->interference, range))
        weight.unspillable = "no instruction lies inside it, so spilling it would free nothing";
    weight.value = weight.unspillable
                       ? INFINITY
                       : (float)(weight.uses * weight.factor / (weight.size + SIZE_BIAS));
    edit_placement(function, reg)->weight = weight.value;
    return weight;
}

void explain_weight(Function *function, const Weight *weight) {
    if (weight->unspillable)
        explain_note(function, "Its weight is infinite: {}.", weight->unspillable);
    else
        explain_note(function, "Weight {} = {} reads and writes per run{} / (length {} + {}).",
                     weight->value, weight->uses,
                     weight->factor == 1 ? "" : phrase(function, " * {}", weight->factor),
                     weight->size, SIZE_BIAS);
    if (weight->steps_loop && !weight->unspillable)
        explain_note(
            function,
            "An instruction that writes it just before a loop's exit test counts three times.");
}
