// What a load depends on: scan up its block, and then follow the chain of defs as far as a phi.
//
// The chain stops there for a reason. Each def on it dominates the load, so a value that both name
// is the same at both. Past a phi it might be the value of an earlier round of a loop.
#include "engine/analysis/memory/map.h"

#include "engine/analysis/flow.h"
#include "engine/ir/slots.h"

static AliasResult ask(const MemoryLine *load, const MemoryLine *other) {
    if (other->kind == ACCESS_DEF && load->address.kind == OBJECT_CONSTANT)
        return (AliasResult){ALIAS_NO, "nothing writes constant memory"};
    if (other->allocates && load->address.known &&
        load->address.terms[0] == other->address.terms[0] && !load->address.terms[1])
        return (AliasResult){ALIAS_MUST, "it allocates that memory"};
    return alias(&load->address, &other->address);
}

// Whether the access settles the matter. A load changes nothing, so it only can by being the same.
static bool settles(Dependence *found, const MemoryMap *map, uint32_t load, uint32_t entry) {
    const MemoryLine *other = &map->lines.items[entry];
    AliasResult answer = ask(&map->lines.items[load], other);
    vector_push(&found->answers, (AliasAnswer){entry, answer});
    found->entry = entry;
    found->kind = answer.answer == ALIAS_MUST ? DEPENDS_ON_DEF : DEPENDS_ON_CLOBBER;
    return answer.answer == ALIAS_MUST || (answer.answer != ALIAS_NO && other->kind == ACCESS_DEF);
}

// False if the search ends before the block's label.
static bool scan_block(Dependence *found, const MemoryMap *map, const Instruction *load) {
    uint32_t scanned = 0;
    for (const Instruction *at = load->previous; at->opcode != OP_NONE; at = at->previous) {
        scanned += is_numbered(at);
        if (scanned > MOST_SCANNED) {
            found->kind = DEPENDS_ON_UNKNOWN;
            return false;
        }
        if (map->lines.items[at->id].kind && settles(found, map, load->id, at->id))
            return false;
    }
    return true;
}

static void follow_chain(Dependence *found, const MemoryMap *map, const Instruction *load) {
    const Access *accesses = map->ssa.accesses.items;
    MemoryState state = accesses[load->id].reads;
    for (uint32_t asked = 0; state != LIVE_ON_ENTRY; state = accesses[state].reads) {
        bool joins = accesses[state].kind == ACCESS_PHI;
        if (joins || asked == MOST_SCANNED) {
            found->kind = joins ? DEPENDS_ON_JOIN : DEPENDS_ON_UNKNOWN;
            found->entry = state;
            return;
        }
        bool scanned = map->ssa.function->entries.items[state]->block == load->block;
        if (!scanned && settles(found, map, load->id, state))
            return;
        asked += !scanned;
    }
    found->kind = DEPENDS_ON_CALLER;
}

Dependence memory_dependence(const MemoryMap *map, uint32_t entry) {
    Function *function = map->ssa.function;
    const Instruction *load = function->entries.items[entry];
    Dependence found = {.kind = DEPENDS_ON_NOTHING};
    found.non_local = is_reached(flow_of(function), load->block) && scan_block(&found, map, load);
    if (found.non_local)
        follow_chain(&found, map, load);
    return found;
}
