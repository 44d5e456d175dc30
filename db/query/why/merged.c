// One `ldp`, `stm` or the like may stand for the spill code of several registers. Its memory
// operands still name their slots, which lead to the accesses that it replaced.
#include "db/query/why/links.h"

#include <string.h>

#define SLOT "%stack."

static Numbers slots_named(const InstructionRow *row) {
    Numbers slots = {0};
    for (const char *at = strstr(row->text, " :: "); at && (at = strstr(at, SLOT)); at++) {
        uint32_t slot = (uint32_t)strtoul(at + strlen(SLOT), NULL, 10);
        if (!numbers_contain(&slots, slot))
            vector_push(&slots, slot);
    }
    return slots;
}

static bool is_merged(const InstructionRow *row) {
    OWNED Numbers slots = slots_named(row);
    return slots.count > 1 && words_contain("spill reload", row->role);
}

static bool accesses_only(const InstructionRow *access, uint32_t slot) {
    OWNED Numbers slots = slots_named(access);
    return slots.count == 1 && slots.items[0] == slot;
}

// Slots may be shared, so one with other registers counts as further off. It is not ruled out,
// since LLVM renames a register to make a pair.
static uint64_t distance_between(const Trace *trace, const InstructionRow *access,
                                 const InstructionRow *merged) {
    enum { RENAMED = 8 };
    uint32_t first = trace->positions.items[access->entry];
    uint32_t second = trace->positions.items[merged->entry];
    bool reloads = role_named(merged->role) == ROLE_RELOAD;
    const Numbers *own = reloads ? &access->writes : &access->reads;
    bool same =
        own->count && numbers_contain(reloads ? &merged->writes : &merged->reads, own->items[0]);
    return (uint64_t)(MAXIMUM(first, second) - MINIMUM(first, second)) * (same ? 1 : RENAMED);
}

// For each slot, the nearest access that ended in the pass which made `merged`.
static Versions find_parts(Trace *trace, const InstructionRow *merged) {
    const PassRow *pass = trace_pass_of(trace, merged->life.since);
    OWNED Numbers slots = slots_named(merged);
    Versions ended = {0}, parts = {0};
    rows_read(&ended, database_rows(trace->database, TABLE_INSTRUCTIONS,
                                    "WHERE until BETWEEN ?1 AND ?2 AND role IN ('spill', 'reload')",
                                    pass->first_step, pass->last_step));
    each_item (uint32_t, slot, &slots) {
        const InstructionRow *nearest = NULL;
        vector_each (const InstructionRow, access, &ended)
            if ((!nearest || distance_between(trace, access, merged) <
                                 distance_between(trace, nearest, merged)) &&
                !strcmp(access->role, merged->role) && accesses_only(access, slot))
                nearest = access;
        if (!nearest)
            continue;
        vector_push(&parts, *nearest);
        vector_remove(&ended, (uint32_t)(nearest - ended.items));
    }
    versions_free(&ended);
    return parts;
}

Versions merged_accesses(Trace *trace, const InstructionRow *row) {
    Versions parts = {0};
    // One that was duplicated with its block has the merging in the past of its origin.
    for (uint32_t entry = is_merged(row) ? row->entry : 0; entry && !parts.count;) {
        uint32_t position = trace->positions.items[entry];
        Versions versions = versions_through_moves(trace, position);
        uint32_t first = 0;
        while (first < versions.count && !is_merged(&versions.items[first]))
            first++;
        if (first < versions.count)
            parts = find_parts(trace, &versions.items[first]);
        versions_free(&versions);
        uint32_t origin = trace->entries.items[position].row.origin;
        entry = origin < entry ? origin : 0;
    }
    return parts;
}
