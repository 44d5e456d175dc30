#include "engine/analysis/memory/alias.h"

static bool is_slot(const Address *address) {
    return address->kind == OBJECT_SPILL_SLOT || address->kind == OBJECT_STACK_SLOT;
}

// NULL if they may be in one object.
static const char *why_apart(const Address *first, const Address *second) {
    if (first->kind == second->kind && first->object == second->object)
        return NULL;
    if (is_slot(first) && is_slot(second))
        return "different stack slots";
    if (first->kind == OBJECT_SPILL_SLOT || second->kind == OBJECT_SPILL_SLOT)
        return "nothing else reaches a spill slot";
    // A global may be a constant too.
    if (!first->kind || !second->kind || first->kind == OBJECT_CONSTANT ||
        second->kind == OBJECT_CONSTANT)
        return NULL;
    return first->kind == second->kind ? "different allocations" : "only one is local";
}

AliasResult alias(const Address *first, const Address *second) {
    const char *apart = why_apart(first, second);
    if (apart)
        return (AliasResult){ALIAS_NO, apart};
    if (!first->known || !second->known)
        return (AliasResult){ALIAS_MAY, "an address is not known"};
    if (first->terms[0] != second->terms[0] || first->terms[1] != second->terms[1])
        return (AliasResult){ALIAS_MAY, "unrelated addresses"};
    if (!first->size || !second->size)
        return (AliasResult){ALIAS_MAY, "same base, and a size is not known"};
    uint64_t distance = second->offset - first->offset;
    if (!distance && first->size == second->size)
        return (AliasResult){ALIAS_MUST, "same address"};
    if (distance < first->size || -distance < second->size)
        return (AliasResult){ALIAS_PARTLY, "same base, overlapping bytes"};
    return (AliasResult){ALIAS_NO, first->terms[0] ? "same base, different offsets"
                                                   : "different constant addresses"};
}

const char *aliasing_name(Aliasing answer) {
    static const char *const names[] = {"no alias", "may alias", "partial alias", "must alias"};
    return names[answer];
}

bool address_add(Address *sum, const Address *left, const Address *right) {
    if ((left->terms[1] && right->terms[0]) || (left->terms[0] && right->terms[1]))
        return false;
    uint64_t second = left->terms[1] | right->terms[1];
    *sum = (Address){.kind = left->kind,
                     .object = left->object,
                     .known = true,
                     .terms = {MAXIMUM(left->terms[0], right->terms[0]),
                               second ? second : MINIMUM(left->terms[0], right->terms[0])},
                     .offset = left->offset + right->offset};
    return true;
}
