#include "db/snapshot/lanes.h"

#include <inttypes.h>

const Numbers *register_subregisters(const Snapshot *snapshot, uint32_t reg) {
    static const Numbers none = {0};
    uint32_t class = snapshot->virtuals[reg].class;
    return class < snapshot->trace->classes.count
               ? &snapshot->trace->classes.items[class].subregisters
               : &none;
}

void print_lanes(Text *text, const Snapshot *snapshot, uint32_t reg, uint64_t lanes) {
    size_t start = text->length;
    vector_each (const uint32_t, id, register_subregisters(snapshot, reg)) {
        SubregisterRow subregister = trace_subregister(snapshot->trace, *id);
        if (subregister.lanes & ~lanes)
            continue;
        text_format(text, "%s%s", text->length > start ? "+" : "", subregister.name);
        lanes &= ~subregister.lanes;
    }
    if (lanes)
        text_format(text, "%s0x%" PRIX64, text->length > start ? "+" : "", lanes);
}

uint32_t lanes_rank(const Snapshot *snapshot, uint32_t reg, uint64_t lanes) {
    const Numbers *subregisters = register_subregisters(snapshot, reg);
    uint32_t rank = 0;
    while (rank < subregisters->count &&
           trace_subregister(snapshot->trace, subregisters->items[rank]).lanes & ~lanes)
        rank++;
    return rank;
}

bool reads_lanes(const Trace *trace, const InstructionRow *line, uint32_t reg, uint64_t lanes) {
    for (uint32_t index = 0; index < line->reads.count; index++)
        if (line->reads.items[index] == reg &&
            trace_subregister(trace, subregister_listed(&line->read_subregisters, index)).lanes &
                lanes)
            return true;
    return false;
}
