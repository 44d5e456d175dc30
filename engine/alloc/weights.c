// How much a register is worth keeping in a physical one, and in which.
#include "engine/alloc/allocation.h"

#include "engine/alloc/spiller.h"
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

#include <math.h>

// A value that can be computed again needs no slot and no store.
#define REPEATABLE_FACTOR 0.25

// What the edge of a PHI's source counts for at the most, given that for each block.
static double on_edge(const double *by_block, const Instruction *phi, const Operand *source) {
    return MINIMUM(by_block[source[1].block->id], by_block[phi->block->id]);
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

// The hint that one copy gives, if the register is on one side and the other has its place.
static void add_copy_hint(Allocation *allocation, Register reg, const Operand *result,
                          const Operand *source, double frequency, Hints *hints) {
    const Function *function = allocation->function;
    const Operand *mine = register_in(result) == reg ? result : source;
    const Operand *other = mine == result ? source : result;
    Register partner = register_in(other);
    if (register_in(mine) != reg || partner == reg)
        return;
    Register physical = is_virtual(partner) ? assigned_to(function, partner) : partner;
    if (physical && other->subregister)
        physical = target_sub_register(function->target, physical, other->subregister);
    if (physical && mine->subregister)
        physical = target_super_register(function->target, physical, mine->subregister,
                                         class_number_of(function, reg));
    if (physical && numbers_contain(register_order(allocation, reg), physical))
        add_hint(hints, (Hint){physical, partner, frequency});
}

void find_hints(Allocation *allocation, Register reg, Hints *hints) {
    Register preferred = virtual_of(allocation->function, reg)->preferred;
    hints->count = 0;
    if (preferred && numbers_contain(register_order(allocation, reg), preferred))
        add_hint(hints, (Hint){.physical = preferred, .partner = preferred});
    each_user (user, allocation->function, reg) {
        if (user->opcode == OP_COPY)
            add_copy_hint(allocation, reg, user->operands, &user->operands[1],
                          frequency_at(allocation, user), hints);
        // Each edge is a copy from its source to the result.
        if (is_phi(user))
            each_source(source, user) {
                if ((register_in(source) == reg || register_in(user->operands) == reg) &&
                    operand_reads(source))
                    add_copy_hint(allocation, reg, user->operands, source,
                                  on_edge(allocation->frequencies, user, source), hints);
            }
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

static double uses_in_phi(const double *by_block, Register reg, const Instruction *phi) {
    double uses = register_in(phi->operands) == reg ? by_block[phi->block->id] : 0;
    each_source(source, phi) {
        if (register_in(source) == reg)
            uses += on_edge(by_block, phi, source);
    }
    return uses;
}

double spill_cost(Allocation *allocation, Register reg) {
    double cost = virtual_of(allocation->function, reg)->cost;
    if (cost)
        return cost;
    each_user (user, allocation->function, reg)
        cost += is_phi(user) ? uses_in_phi(allocation->frequencies, reg, user)
                             : (instruction_reads(user, reg) + instruction_writes(user, reg)) *
                                   frequency_at(allocation, user);
    return cost;
}

const char *spill_cost_rule(const Function *function) {
    return function->problem ? "A cost is what the problem gives, or else 1."
           : function->signature
               ? "A cost counts each line that reads the name and each that writes it, times 10 "
                 "for every loop that the line is in, unless the file gives it."
               : "A cost counts defs and uses, each by how often its block runs.";
}

Weight weigh_register(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    const Range *range = range_of(function, reg);
    Weight weight = {.factor = original_of(allocation, reg)->repeatable ? REPEATABLE_FACTOR : 1,
                     .unspillable = spill_obstacle(allocation, reg)};
    bool copied = false, in_phi = false;
    each_user (instruction, function, reg) {
        if (instruction->debug || instruction->opcode == OP_IMPLICIT_DEF ||
            is_identity_copy(instruction))
            continue;
        if (is_phi(instruction)) {
            weight.uses += uses_in_phi(allocation->costs, reg, instruction);
            copied = in_phi = true;
            continue;
        }
        bool writes = instruction_writes(instruction, reg);
        // A def that a loop's exit test follows is likely to be its counter's.
        bool steps_loop = writes && instruction->block->successors.count == 2 &&
                          leaves_loop(function, instruction->block) &&
                          live_out_of(function, reg, instruction->block);
        // Spilling a value that often changes costs a store each time, and most often a reload.
        weight.uses += (instruction_reads(instruction, reg) + 2 * writes) *
                       cost_at(allocation, instruction) * (steps_loop ? 3 : 1);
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
    if (!weight.unspillable && !in_phi && !function->problem &&
        !has_instruction_inside(function, range) && !crosses_call(&allocation->interference, reg))
        weight.unspillable = "no instruction lies inside it, so spilling it would free nothing";
    weight.value = weight.unspillable ? INFINITY
                   : function->signature
                       ? (float)spill_cost(allocation, reg)
                       : (float)(weight.uses * weight.factor / (weight.size + SIZE_BIAS));
    edit_placement(function, reg)->weight = weight.value;
    return weight;
}

void explain_weight(Function *function, const Weight *weight) {
    if (weight->unspillable)
        explain_note(function, "Its weight is infinite: {}.", weight->unspillable);
    else if (function->signature)
        explain_note(function, "Its weight is its spill cost, {}. {}", weight->value,
                     spill_cost_rule(function));
    else
        explain_note(function, "Weight {} = {} for its reads and writes{} / (length {} + {}).",
                     weight->value, weight->uses,
                     weight->factor == 1 ? "" : phrase(function, " * {}", weight->factor),
                     weight->size, SIZE_BIAS);
    if (weight->steps_loop && !weight->unspillable && !function->signature)
        explain_note(
            function,
            "An instruction that writes it just before a loop's exit test counts three times.");
}

const char *explain_cost_name(Function *function) {
    if (function->signature)
        return "cost";
    explain_note(function,
                 "A blended cost counts an instruction {}% by its block's frequency and {}% by the "
                 "typical block's. The costs in the list of spills go by frequency alone.",
                 100 * (1 - TYPICAL_SHARE), 100 * TYPICAL_SHARE);
    return "blended cost";
}
