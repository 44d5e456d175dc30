#include "db/store/accesses.h"

#include <string.h>

AccessRow access_row(const Access *access, uint32_t entry) {
    AccessRow row = {.entry = entry,
                     .kind = access_kind_names[access->kind],
                     .number = access->number,
                     .state = access->reads == NO_STATE ? entry : access->reads};
    vector_each (const PhiInput, input, &access->inputs) {
        vector_push(&row.states, input->state);
        vector_push(&row.predecessors, input->from->id);
    }
    return row;
}

void access_row_free(AccessRow *row) {
    vector_free(&row->states, &row->predecessors);
}

AccessKind access_kind_named(const char *name) {
    for (AccessKind kind = ACCESS_USE; name && kind < ACCESS_KIND_COUNT; kind++)
        if (!strcmp(name, access_kind_names[kind]))
            return kind;
    return ACCESS_NONE;
}
