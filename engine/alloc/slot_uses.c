// A slot is treated like a register whose defs are its stores, so the range builder tells where it
// is live.
#include "engine/alloc/slot_uses.h"

#include "engine/analysis/analyses.h"

// Only a PHI names more than one.
bool writes_slot(const Instruction *instruction, uint32_t slot) {
    return is_phi(instruction)
               ? is_slot(instruction->operands, slot)
               : instruction->role == ROLE_SPILL && is_slot(spill_slot_operand(instruction), slot);
}

bool reads_slot(const Function *function, const Instruction *instruction, uint32_t slot) {
    return !is_phi(instruction) && is_slot(spill_slot_operand(instruction), slot) &&
           (instruction->role != ROLE_SPILL ||
            (instruction->folded && has_flag(function, instruction, OPCODE_LOADS)));
}

Register new_value_in(const Tidier *tidier, const Instruction *instruction, uint32_t slot) {
    Allocation *allocation = tidier->allocation;
    Register original = tidier->uses[slot].original;
    if (is_sibling_copy(allocation, instruction) ||
        (spill_code_register(instruction) && instruction->subject == original &&
         !spill_code_register(instruction)->subregister))
        return 0;
    each_operand (operand, instruction)
        if (operand_writes(operand) && is_virtual(operand->reg) &&
            piece_of(allocation, operand->reg)->original == original)
            return operand->reg;
    return 0;
}

bool is_sibling_store(const Tidier *tidier, const Instruction *instruction, uint32_t slot) {
    const Operand *moved = writes_slot(instruction, slot) ? spill_code_register(instruction) : NULL;
    return moved && is_virtual(moved->reg) && !moved->subregister &&
           piece_of(tidier->allocation, moved->reg)->original == tidier->uses[slot].original;
}

void gather_slot_uses(Tidier *tidier) {
    Allocation *allocation = tidier->allocation;
    for (uint32_t slot = 0; slot < tidier->function->spill_slots.count; slot++)
        tidier->uses[slot].instructions.count = 0;
    each_entry (entry, tidier->function) {
        each_operand (operand, entry) {
            uint32_t slot = operand->kind == OPERAND_STACK ? operand->number + 1
                            : operand_writes(operand) && is_virtual(operand->reg)
                                ? original_of(allocation, operand->reg)->spill_slot
                                : 0;
            Instructions *listed = slot ? &tidier->uses[slot - 1].instructions : NULL;
            if (listed && (!listed->count || vector_last(listed) != entry))
                vector_push_in(tidier->arena, listed, entry);
        }
    }
}

// The def is at the block's very top, so that even an unread one shares with no other PHI's.
static void add_phi_events(RangeBuilder *builder, const Instruction *phi, uint32_t slot,
                           bool defines) {
    if (defines)
        vector_push(&builder->events, (Event){phi, block_start(phi->block), EVENT_DEF});
    each_source(source, phi) {
        if (is_slot(source, slot) && !(source->flags & IS_UNDEF))
            vector_push(&builder->phi_reads, (PhiRead){phi, source[1].block});
    }
}

static const Range *build_range(const Tidier *tidier, uint32_t slot, bool from_stores) {
    Function *function = tidier->function;
    RangeBuilder *builder = &analyses_of(function)->builder;
    each_item (Instruction *, at, &tidier->uses[slot].instructions) {
        if (at->removed)
            continue;
        bool defines = from_stores ? writes_slot(at, slot) : makes_value(tidier, at, slot);
        if (reads_slot(function, at, slot))
            vector_push(&builder->events, (Event){at, slot_at(at, SLOT_REGISTER), EVENT_READ});
        if (is_phi(at))
            add_phi_events(builder, at, slot, defines);
        else if (defines)
            vector_push(&builder->events, (Event){at, slot_at(at, SLOT_REGISTER), EVENT_DEF});
    }
    range_build(function, builder);
    return &builder->range;
}

const Range *slot_range(const Tidier *tidier, uint32_t slot) {
    return build_range(tidier, slot, true);
}

const Range *range_to_reloads(const Tidier *tidier, uint32_t slot) {
    return build_range(tidier, slot, false);
}

// A value that can be computed again is the same each time, so it is new only on entry.
static bool outdates_slot(const Tidier *tidier, const Instruction *instruction, uint32_t slot) {
    return !original_of(tidier->allocation, tidier->uses[slot].original)->repeatable &&
           new_value_in(tidier, instruction, slot);
}

// Finds the blocks that some path enters with a value that the slot does not hold yet.
static void spread_staleness(const Tidier *tidier, uint32_t slot, Bits *stale_in) {
    const SlotUse *use = &tidier->uses[slot];
    OWNED Blocks pending = {0};
    OWNED Bits stored = {0}; // the blocks whose own instructions leave the slot up to date
    if (original_of(tidier->allocation, use->original)->repeatable) {
        vector_push(&pending, tidier->function->first->block);
        bits_add(stale_in, tidier->function->first->block->id);
    }
    each_item (Instruction *, at, &use->instructions) {
        if (outdates_slot(tidier, at, slot)) {
            bits_remove(&stored, at->block->id);
            if (!pending.count || vector_last(&pending) != at->block)
                vector_push(&pending, at->block);
        } else if (writes_slot(at, slot)) {
            bits_add(&stored, at->block->id);
        }
    }
    while (pending.count) {
        const Block *block = vector_pop(&pending);
        vector_each (Edge, edge, &block->successors) {
            // Control may take an early exit before the block's last store.
            if ((bits_has(&stored, block->id) && !is_early_exit(edge->block)) ||
                bits_has(stale_in, edge->block->id))
                continue;
            bits_add(stale_in, edge->block->id);
            vector_push(&pending, edge->block);
        }
    }
}

void find_stale(const Tidier *tidier, uint32_t slot, Bits *stale_at) {
    OWNED Bits stale_in = {0};
    spread_staleness(tidier, slot, &stale_in);
    const Block *block = NULL;
    bool stale = false;
    each_item (Instruction *, at, &tidier->uses[slot].instructions) {
        if (at->block != block)
            stale = bits_has(&stale_in, (block = at->block)->id);
        if (stale)
            bits_add(stale_at, at->id);
        stale = outdates_slot(tidier, at, slot) || (stale && !writes_slot(at, slot));
    }
}
