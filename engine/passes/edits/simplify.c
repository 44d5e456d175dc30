// Removes the memory phis that choose nothing, and then looks again at the phis that read them.
#include "engine/analysis/flow.h"
#include "engine/ir/explain.h"
#include "engine/passes/edits/updater.h"

static void remove_phi(Updater *updater, MemoryState phi, MemoryState heir) {
    explain_about(updater->function, updater->function->entries.items[phi]);
    memory_remove(&updater->ssa, phi, heir, &updater->suspects);
    updater->removed++;
}

bool remove_if_trivial(Updater *updater, const Block *block) {
    MemoryState phi = block->label->id, only = NO_STATE;
    const Access *access = access_at(&updater->ssa, phi);
    vector_each (const PhiInput, input, &access->inputs) {
        if (input->state != phi && input->state != only && only != NO_STATE)
            return false;
        only = input->state == phi ? only : input->state;
    }
    explain_inputs(updater, block);
    remove_phi(updater, phi, only);
    explain(updater->function, STEP_REMOVE_PHI, "trivial",
            "The phi {} of {} is trivial: it can only be {}, which takes its place.",
            state_name(updater, phi), block, state_name(updater, only));
    return true;
}

// What leaves the block's immediate dominator.
static MemoryState state_above(Updater *updater, const Block *block) {
    const Flow *flow = flow_of(updater->function);
    while ((block = flow->dominator.items[block->id])) {
        MemoryState state = memory_state_within(&updater->ssa, block->end->previous);
        if (state != NO_STATE)
            return state;
    }
    return LIVE_ON_ENTRY;
}

// Adds the phis that feed those in `cycle`. False if any def but `outer` feeds them.
static bool gather_cycle(Updater *updater, Numbers *cycle, MemoryState outer) {
    OWNED Bits gathered = {0};
    bits_add(&gathered, outer);
    bits_add(&gathered, cycle->items[0]);
    bool closed = true;
    for (uint32_t index = 0; closed && index < cycle->count; index++) {
        const Access *phi = access_at(&updater->ssa, cycle->items[index]);
        vector_each (const PhiInput, input, &phi->inputs) {
            if (bits_has(&gathered, input->state))
                continue;
            closed &= access_at(&updater->ssa, input->state)->kind == ACCESS_PHI;
            bits_add(&gathered, input->state);
            vector_push(cycle, input->state);
        }
    }
    return closed;
}

// In a cycle with several entries, phis can keep each other from being trivial.
static void remove_if_idle_cycle(Updater *updater, const Block *block) {
    Function *function = updater->function;
    MemoryState outer = state_above(updater, block);
    OWNED Numbers cycle = {0};
    vector_push(&cycle, block->label->id);
    if (gather_cycle(updater, &cycle, outer)) {
        explain_heading(function, "phi\tof");
        vector_each (const MemoryState, phi, &cycle) {
            explain_row(function, "{}\t{}", state_name(updater, *phi),
                        function->entries.items[*phi]->block);
            remove_phi(updater, *phi, outer);
        }
        explain(function, STEP_REMOVE_PHI, "only-each-other",
                "These {n phi} read only each other and {}, which takes the place of them all.",
                cycle.count, state_name(updater, outer));
    }
}

void remove_needless_phis(Updater *updater) {
    for (uint32_t index = 0; index < updater->suspects.count; index++) {
        const Instruction *entry = updater->function->entries.items[updater->suspects.items[index]];
        if (access_at(&updater->ssa, entry->id)->kind == ACCESS_PHI &&
            !remove_if_trivial(updater, entry->block))
            remove_if_idle_cycle(updater, entry->block);
    }
    updater->suspects.count = 0;
}
