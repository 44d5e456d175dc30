// A split can leave a piece that nothing computes with: it is only copied, stored and reloaded.
// If the value is in its slot anyway, such a carrier may cost more in a register than on the stack.
#include "engine/alloc/slot_uses.h"

#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// What it would save to keep the piece on the stack; nothing if some instruction computes with it.
static double saving_without(Allocation *allocation, Register piece, const Bits *stale_at) {
    Function *function = allocation->function;
    double saved = 0;
    each_user (user, function, piece) {
        if (user->debug)
            continue;
        if (is_own_spill_code(allocation, piece, user)) {
            saved += cost_at(allocation, user);
            continue;
        }
        if (!is_sibling_copy(allocation, user) || !becomes_spill_code(function, piece, user))
            return 0;
        Register to = user->operands[0].reg, from = user->operands[1].reg;
        if (!live_at_slot(function, to, slot_at(user, SLOT_DEAD)))
            return 0;
        bool runs_now = assigned_to(function, to) != assigned_to(function, from);
        bool would_run = from == piece || bits_has(stale_at, user->id);
        saved += (runs_now - would_run) * cost_at(allocation, user);
    }
    return saved;
}

static bool spill_carriers_of(Tidier *tidier, uint32_t slot) {
    Function *function = tidier->function;
    SlotUse *use = &tidier->uses[slot];
    if (!use->original || !use->assigned.count ||
        original_of(tidier->allocation, use->original)->repeatable)
        return false;
    bool changed = false;
    OWNED Bits stale_at = {0};
    find_stale(tidier, slot, &stale_at);
    each_item (Register, piece, &use->assigned) {
        double saved = is_pinned(&tidier->allocation->interference, piece)
                           ? 0
                           : saving_without(tidier->allocation, piece, &stale_at);
        if (saved < ROUNDING)
            continue;
        Register physical = assigned_to(function, piece);
        edit_placement(function, piece)->assigned = 0;
        // Copies and its own spill code need no temporaries.
        spill_register(tidier->allocation, piece, &(Numbers){0}, true);
        vector_push_in(tidier->arena, &use->spilled, piece);
        changed = true;
        explain(function, STEP_SPILL_CODE, "only-carries",
                "Take {r} out of {r}: it only carries a value that goes to the stack anyway, so "
                "using the slot saves a {} of {}.",
                piece, physical, explain_cost_name(function), saved);
    }
    return changed;
}

bool spill_carriers(Tidier *tidier) {
    uint32_t count = tidier->function->spill_slots.count;
    bool changed = false;
    for (uint32_t slot = 0; slot < count && keep_going(tidier->function, "allocate", slot, count);
         slot++)
        changed |= spill_carriers_of(tidier, slot);
    if (changed)
        gather_slot_uses(tidier);
    return changed;
}
