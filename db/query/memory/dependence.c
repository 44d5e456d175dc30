// What a load depends on: scan up its block, and then follow the chain of defs as far as a phi.
//
// The chain stops there for a reason. Each def on it dominates the load, so a value that both name
// is the same at both. Past a phi it might be the value of an earlier round of a loop.
#include "db/query/memory/memory.h"

static Alias ask(const MemoryLine *load, const MemoryLine *other) {
    if (other->kind == ACCESS_DEF && load->address.kind == OBJECT_CONSTANT)
        return (Alias){ALIAS_NO, "nothing writes constant memory"};
    if (other->allocates && load->address.known &&
        load->address.terms[0] == other->address.terms[0] && !load->address.terms[1])
        return (Alias){ALIAS_MUST, "it allocates that memory"};
    return alias(&load->address, &other->address);
}

// Whether the access settles the matter. A load changes nothing, so it only can by being the same.
static bool settles(Dependence *found, const MemoryMap *map, uint32_t load, uint32_t position) {
    const MemoryLine *other = &map->lines.items[position];
    Alias answer = ask(&map->lines.items[load], other);
    vector_push(&found->answers, (AliasAnswer){position, answer});
    found->position = position;
    found->kind = answer.answer == ALIAS_MUST ? DEPENDS_ON_DEF : DEPENDS_ON_CLOBBER;
    return answer.answer == ALIAS_MUST || (answer.answer != ALIAS_NO && other->kind == ACCESS_DEF);
}

// Returns the block's label, or NOWHERE if the search ends before that.
static uint32_t scan_block(Dependence *found, const MemoryMap *map, uint32_t load) {
    const TraceEntry *entries = map->snapshot->trace->entries.items;
    uint32_t position = load - 1;
    for (uint32_t scanned = 0; !entries[position].label; position--) {
        scanned += entries[position].numbered && snapshot_line(map->snapshot, position);
        if (scanned > MOST_SCANNED) {
            found->kind = DEPENDS_ON_UNKNOWN;
            return NOWHERE;
        }
        if (map->lines.items[position].kind && settles(found, map, load, position))
            return NOWHERE;
    }
    return position;
}

static void follow_chain(Dependence *found, const MemoryMap *map, uint32_t load, uint32_t label) {
    const uint32_t *positions = map->snapshot->trace->positions.items;
    MemoryState state = map->lines.items[load].row.state;
    for (uint32_t asked = 0; state != LIVE_ON_ENTRY;) {
        uint32_t position = positions[state];
        const MemoryLine *maker = &map->lines.items[position];
        bool scanned = label < position && position < load;
        if (maker->kind == ACCESS_PHI || asked == MOST_SCANNED) {
            found->kind = maker->kind == ACCESS_PHI ? DEPENDS_ON_JOIN : DEPENDS_ON_UNKNOWN;
            found->position = position;
            return;
        }
        if (!scanned && settles(found, map, load, position))
            return;
        asked += !scanned;
        state = maker->row.state;
    }
    found->kind = DEPENDS_ON_CALLER;
}

Dependence memory_dependence(const MemoryMap *map, uint32_t load) {
    Dependence found = {.kind = DEPENDS_ON_NOTHING};
    uint32_t label = map->lines.items[load].reached ? scan_block(&found, map, load) : NOWHERE;
    found.non_local = label != NOWHERE;
    if (found.non_local)
        follow_chain(&found, map, load, label);
    return found;
}
