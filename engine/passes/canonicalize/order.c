// The order of a block. An instruction is loose if all it does is compute one virtual register from
// others. The rest keep their order; each loose one sinks to its first reader, and those that read
// nothing rise to the top.
//
// Instructions leave and arrive only at quiet places, where no physical register is live. So a
// loose one may clobber the flags, and none gets between a call and the copies of its arguments.
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/ir/slots.h"
#include "engine/passes/canonicalize/canonicalize.h"

typedef struct Sinking {
    Instruction *instruction;
    Instruction *place; // the fixed instruction that it is to stand before
    Register reader;    // the result of the loose instruction that needs it, or 0
    bool read;          // in this block
    uint32_t operand;   // the next to look at, while it is on the stack
} Sinking;

typedef struct Order {
    Canon *canon;
    Function *function;
    Block *block;
    uint32_t base;               // an id at or below all of the block's
    uint32_t first_new;          // the lowest id of those that have been moved
    Bits quiet;                  // the ids, less `base`, of those with a quiet place before them
    Bits loose;                  // likewise; those yet to be planned
    Instructions constants;      // loose, but reading no virtual register
    VECTOR(Sinking) stack, plan; // the plan is in the new order
} Order;

static void set_live(const Function *function, Bits *units, Register reg, bool live) {
    if (!is_physical(reg) || is_reserved(function, reg))
        return;
    vector_each (const RegisterUnit, unit, &physical_of(function, reg)->units)
        live ? bits_add(units, unit->unit) : bits_remove(units, unit->unit);
}

static void find_quiet_places(Order *order) {
    const Function *function = order->function;
    OWNED Bits live = {0};
    vector_each (const Edge, edge, &order->block->successors)
        vector_each (const LiveIn, live_in, &edge->block->live_ins)
            set_live(function, &live, live_in->reg, true);
    for (Instruction *at = order->block->end; at != order->block->label; at = at->previous) {
        for (int reading = 0; reading < 2 && !at->debug; reading++)
            each_operand (operand, at)
                if (reading ? operand_reads(operand) : operand_writes(operand))
                    set_live(function, &live, register_in(operand), reading);
        if (!bits_count(&live) && !at->bundled && !at->debug && !is_phi(at))
            bits_add(&order->quiet, at->id - order->base);
    }
}

static bool is_quiet(const Order *order, const Instruction *next) {
    return bits_has(&order->quiet, next->id - order->base);
}

static bool is_loose(const Order *order, const Instruction *instruction) {
    const Function *function = order->function;
    const uint32_t effects = OPCODE_LOADS | OPCODE_STORES | OPCODE_SIDE_EFFECTS | OPCODE_MAY_TRAP |
                             OPCODE_CALL | OPCODE_TERMINATOR | OPCODE_LABEL | OPCODE_NOT_DUPLICABLE;
    if (!is_quiet(order, instruction) || instruction->next->bundled ||
        !instruction->operand_count || has_flag(function, instruction, effects) ||
        instruction->opcode == OP_INLINEASM ||
        sole_def(order->canon, register_in(instruction->operands)) != instruction)
        return false;
    for (uint32_t index = 1; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        Register reg = register_in(operand);
        if (is_virtual(reg) && (operand_writes(operand) || !sole_def(order->canon, reg)))
            return false;
        if (is_physical(reg) &&
            (operand_writes(operand) ? !(operand->flags & IS_DEAD) || is_reserved(function, reg)
                                     : !physical_of(function, reg)->constant))
            return false;
    }
    return true;
}

static bool is_constant(const Instruction *instruction) {
    for (uint32_t index = 1; index < instruction->operand_count; index++)
        if (is_virtual(register_in(&instruction->operands[index])))
            return false;
    return true;
}

// Also gives each result its fingerprint. That of a fixed instruction includes which one it is.
static void classify(Order *order) {
    Numbers *fingerprints = &order->canon->fingerprints;
    uint64_t fixed = (uint64_t)layout_of(order->function)->layout_position.items[order->block->id]
                     << 32;
    each_instruction (instruction, order->block) {
        if (instruction->debug)
            continue;
        uint32_t fingerprint = hash_instruction(order->function, instruction, fingerprints);
        if (!is_loose(order, instruction))
            fingerprint = hash_number(fingerprint, fixed++);
        else if (is_constant(instruction))
            vector_push(&order->constants, instruction);
        else
            bits_add(&order->loose, instruction->id - order->base);
        each_operand (operand, instruction)
            if (is_virtual(register_in(operand)) && operand_writes(operand))
                fingerprints->items[virtual_index(operand->reg)] = fingerprint++;
    }
}

static bool is_unplanned(const Order *order, const Instruction *instruction) {
    return instruction && instruction->block == order->block &&
           bits_has(&order->loose, instruction->id - order->base);
}

// Plans the instruction, if it is loose, after the loose ones that it needs.
static void plan_with_operands(Order *order, Sinking first) {
    if (!is_unplanned(order, first.instruction))
        return;
    vector_push(&order->stack, first);
    while (order->stack.count) {
        Sinking *top = &vector_last(&order->stack);
        const Operand *operands = top->instruction->operands;
        bits_remove(&order->loose, top->instruction->id - order->base);
        if (++top->operand == top->instruction->operand_count) {
            vector_push(&order->plan, vector_pop(&order->stack));
            continue;
        }
        Instruction *def = sole_def(order->canon, register_in(&operands[top->operand]));
        if (is_unplanned(order, def))
            vector_push(&order->stack, (Sinking){def, first.place, operands[0].reg, true, 0});
    }
}

static void plan_sinking(Order *order) {
    Instruction *place = NULL, *last = block_first_terminator(order->function, order->block);
    bool past_last = false;
    OWNED Instructions loose = {0};
    for (Instruction *at = order->block->label; at != order->block->end;) {
        at = at->next;
        if (is_unplanned(order, at)) {
            vector_push(&loose, at);
            continue;
        }
        place = !past_last && is_quiet(order, at) ? at : place;
        past_last |= at == last;
        each_operand (operand, at)
            if (!at->debug && !is_phi(at))
                plan_with_operands(order, (Sinking){sole_def(order->canon, register_in(operand)),
                                                    place, 0, true, 0});
    }
    OWNED Keys rest = {0};
    for (uint32_t index = 0; index < loose.count; index++) {
        uint64_t fingerprint =
            order->canon->fingerprints.items[virtual_index(loose.items[index]->operands[0].reg)];
        vector_push(&rest, fingerprint << 32 | index);
    }
    keys_sort(&rest);
    vector_each (uint64_t, key, &rest)
        plan_with_operands(order,
                           (Sinking){.instruction = loose.items[(uint32_t)*key], .place = place});
}

static Instruction *skip_debug(Instruction *instruction) {
    while (instruction->debug)
        instruction = instruction->next;
    return instruction;
}

// An entry never moves, so a copy takes its place.
static Instruction *move_before(Order *order, Instruction *instruction, Instruction *next) {
    Instruction model = *instruction;
    model.origin = instruction;
    Instruction *moved = edit_insert(order->function, next, &model);
    edit_remove(order->function, instruction);
    return order->canon->defs.items[virtual_index(moved->operands[0].reg)] = moved;
}

// From the bottom up, so that no instruction passes one that reads it.
static void sink(Order *order) {
    Function *function = order->function;
    Instruction *place = NULL, *next = NULL;
    while (order->plan.count) {
        Sinking sinking = vector_pop(&order->plan);
        next = sinking.place == place ? next : sinking.place;
        place = sinking.place;
        if (skip_debug(sinking.instruction->next) == next) {
            next = sinking.instruction;
            continue;
        }
        next = move_before(order, sinking.instruction, next);
        Register reg = next->operands[0].reg;
        if (sinking.reader)
            explain(function, STEP_SINK, "first-reader",
                    "Move the def of {r} down to {i}, with the other operands of the def of {r}.",
                    reg, next, sinking.reader);
        else if (sinking.read)
            explain(function, STEP_SINK, "first-reader",
                    "Move the def of {r} down to {i}, as near to its first reader as it may go.",
                    reg, next);
        else
            explain(function, STEP_SINK, "read-elsewhere",
                    "Move the def of {r} down to {i}, since nothing in {} has to follow it.", reg,
                    next, order->block);
    }
}

typedef struct Constant {
    uint32_t fingerprint, first_read;
    Instruction *def;
} Constant;

static int compare_constants(const void *left, const void *right) {
    const Constant *first = left, *second = right;
    int order = COMPARE(first->fingerprint, second->fingerprint);
    order = order ? order : COMPARE(first->first_read, second->first_read);
    return order ? order : COMPARE(first->def->id, second->def->id);
}

// Equal ones go by their first readers, which have their places by now.
static Constant rank_constant(const Order *order, Instruction *def) {
    Register reg = def->operands[0].reg;
    Constant constant = {order->canon->fingerprints.items[virtual_index(reg)], UINT32_MAX, def};
    each_user (user, order->function, reg)
        if (user != def && !user->debug && constant.first_read == UINT32_MAX)
            constant.first_read = slot_key(order->function, slot_at(user, SLOT_BLOCK));
    return constant;
}

static void lift_constants(Order *order) {
    Function *function = order->function;
    OWNED VECTOR(Constant) constants = {0};
    vector_each (Instruction *, def, &order->constants)
        vector_push(&constants, rank_constant(order, *def));
    vector_sort(&constants, compare_constants);
    // Whatever has sunk stands at a quiet place, but is too new to be listed as one.
    Instruction *top = order->block->label->next;
    while (constants.count && (has_flag(function, top, OPCODE_LABEL) ||
                               !(is_quiet(order, top) || top->id >= order->first_new)))
        top = top->next;
    vector_each (Constant, constant, &constants) {
        if (constant->def == top) {
            top = skip_debug(top->next);
            continue;
        }
        const Instruction *moved = move_before(order, constant->def, top);
        explain(
            function, STEP_LIFT, "constant",
            "Move the def of {r} up to {i}: it reads no register, so it joins the constants at the "
            "top of {}.",
            moved->operands[0].reg, moved, order->block);
    }
}

// Control may leave in the middle, or at an instruction that the description lacks.
static bool must_keep_order(const Function *function, const Block *block) {
    vector_each (const Edge, edge, &block->successors)
        if (edge->block->landing_pad || edge->block->asm_target)
            return true;
    each_instruction (instruction, block)
        if (!opcode_of(function, instruction)->known)
            return true;
    return function->returns_twice || !function->target->described;
}

void order_block(Canon *canon, Block *block) {
    Order order = {.canon = canon,
                   .function = canon->function,
                   .block = block,
                   .base = block->end->id,
                   .first_new = canon->function->entries.count};
    each_instruction (instruction, block)
        order.base = MINIMUM(order.base, instruction->id);
    if (!must_keep_order(canon->function, block))
        find_quiet_places(&order);
    classify(&order);
    plan_sinking(&order);
    sink(&order);
    lift_constants(&order);
    vector_free(&order.quiet, &order.loose, &order.constants, &order.stack, &order.plan);
}
