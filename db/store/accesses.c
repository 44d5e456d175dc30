#include "db/store/accesses.h"

#include <string.h>

static uint32_t mapped(const uint32_t *ids, uint32_t id) {
    return ids ? ids[id] : id;
}

AccessRow access_row(const Access *access, uint32_t entry, const uint32_t *entries,
                     const uint32_t *blocks) {
    AccessRow row = {.entry = mapped(entries, entry),
                     .kind = access_kind_names[access->kind],
                     .number = access->number,
                     .state = mapped(entries, access->reads == NO_STATE ? entry : access->reads)};
    vector_each (const PhiInput, input, &access->inputs) {
        vector_push(&row.states, mapped(entries, input->state));
        vector_push(&row.predecessors, mapped(blocks, input->from->id));
    }
    return row;
}

void access_row_free(AccessRow *row) {
    vector_free(&row->states);
    vector_free(&row->predecessors);
}

AccessKind access_kind_named(const char *name) {
    for (AccessKind kind = ACCESS_USE; name && kind < ACCESS_KIND_COUNT; kind++)
        if (!strcmp(name, access_kind_names[kind]))
            return kind;
    return ACCESS_NONE;
}
