#include "db/query/phis.h"

#include <string.h>

uint32_t phi_whole_until(const Trace *trace, uint32_t phi) {
    const TraceEntry *entries = trace->entries.items;
    uint32_t step = UINT32_MAX;
    for (uint32_t at = entries[phi].first_made; at != NOWHERE; at = entries[at].next_made)
        step = MINIMUM(step, entries[at].row.first_step - 1);
    return step;
}

bool phi_copy_gives_result(Trace *trace, uint32_t copy) {
    InstructionRow first;
    trace_instruction(trace, copy, trace->entries.items[copy].row.first_step, &first);
    bool result = first.role && !strcmp(first.role, "phi-result");
    row_free(TABLE_INSTRUCTIONS, &first);
    return result;
}
