// `a + (b + c)` for `(a + b) + c` misreads twice, yet may be right. The checker knows no
// arithmetic, but it can see the pattern: the misreads only exchange values among themselves, and
// the results of those instructions go into one value. A slip of the allocation nearly always loses
// a value.
#include "engine/check/proof.h"

// Whether what two misreading instructions of the earlier version compute comes together.
static bool results_meet(const Proof *proof) {
    const CodeListing *before = &proof->listings.sides[SIDE_BEFORE];
    OWNED Bits misreading = {0};
    OWNED Numbers origins = {0}; // by virtual index: 1 + the misreading action that it comes from
    vector_extend(&origins, before->function->virtuals.count);
    vector_each (const Misread, misread, &proof->misreads)
        bits_add(&misreading, action_index(&proof->listings, SIDE_BEFORE, misread->original));
    for (uint32_t index = 0; index < before->actions.count; index++) {
        const CodeAction *action = &before->actions.items[index];
        uint32_t origin = bits_has(&misreading, index) ? index + 1 : 0;
        each_operand (operand, &action->code) {
            uint32_t other = is_virtual(register_in(operand)) && operand_reads(operand)
                                 ? origins.items[virtual_index(operand->reg)]
                                 : 0;
            if (origin && other && origin != other && action->kind == ACTION_WORK &&
                operand_writes(action->code.operands))
                return true;
            origin = origin ? origin : other;
        }
        each_operand (operand, &action->code)
            if (is_virtual(register_in(operand)) && operand_writes(operand))
                origins.items[virtual_index(operand->reg)] = origin;
    }
    return false;
}

// The virtual registers that have the value at some time in the region that was last run.
static void find_holders(const Proof *proof, Token held, Bits *holders) {
    const CellOwner *owners = proof->storage.owners.items;
    vector_each (const PastWrite, past, &proof->history) {
        const CellOwner *owner = &owners[past->write.cell];
        if (owner->kind == CELL_NAME && is_virtual(owner->number) && past->write.token > ZERO &&
            state_gives(&proof->state, held, past->write.token))
            bits_add(holders, virtual_index(owner->number));
    }
    vector_each (const Fact, fact, &proof->state.facts)
        if (fact->place == held && is_virtual(owners[fact->name].number))
            bits_add(holders, virtual_index(owners[fact->name].number));
}

// Finds a misread that is not yet `served`, and wants what this one got. Tokens last for one
// region, so between two the names must do.
static bool serves_another(Proof *proof, const Misread *misread, Bits *served) {
    const Finding *findings = proof->judgement.findings.items;
    OWNED Bits holders = {0};
    if (proof->misreads.items->region != vector_last(&proof->misreads).region)
        find_holders(proof, misread->held, &holders);
    for (uint32_t index = 0; index < proof->misreads.count; index++) {
        const Misread *other = &proof->misreads.items[index];
        Register wanted = findings[other->finding].wanted;
        if (!bits_has(served, index) &&
            (other->region == misread->region
                 ? state_gives(&proof->state, misread->held, other->wanted)
                 : is_virtual(wanted) && wanted != findings[misread->finding].wanted &&
                       bits_has(&holders, virtual_index(wanted)))) {
            bits_add(served, index);
            return true;
        }
    }
    return false;
}

// A name that is dead has no facts, so a value that a later region takes is known by its place.
static void serve_from_later(const Proof *proof, uint32_t index, Bits *served, Bits *serving) {
    const Misread *misread = &proof->misreads.items[index];
    for (uint32_t later = index + 1; later < proof->misreads.count && !bits_has(served, index);
         later++) {
        const Misread *other = &proof->misreads.items[later];
        if (other->region != misread->region && !bits_has(serving, later) &&
            other->held < proof->storage.owners.count &&
            state_gives(&proof->state, state_token(&proof->state, other->held), misread->wanted)) {
            bits_add(served, index);
            bits_add(serving, later);
        }
    }
}

bool may_be_regrouped(Proof *proof) {
    OWNED Bits served = {0}, serving = {0};
    if (!results_meet(proof))
        return false;
    proof->stop_edge = NULL;
    for (uint32_t index = 0; index < proof->misreads.count; index++) {
        const Misread *misread = &proof->misreads.items[index];
        if (!index || misread->region != misread[-1].region)
            run_region(proof, misread->region);
        if (!bits_has(&serving, index) && !serves_another(proof, misread, &served))
            return false;
        serve_from_later(proof, index, &served, &serving);
    }
    return true;
}
