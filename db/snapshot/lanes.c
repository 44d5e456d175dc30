#include "db/snapshot/lanes.h"

#include <inttypes.h>

const Numbers *register_parts(const Snapshot *snapshot, uint32_t reg) {
    static const Numbers none = {0};
    uint32_t class = snapshot->virtuals[reg].class;
    return class < snapshot->trace->classes.count ? &snapshot->trace->classes.items[class].parts
                                                  : &none;
}

uint64_t part_lanes(const Snapshot *snapshot, uint32_t reg, uint32_t part) {
    uint64_t lanes = 0;
    if (!part)
        vector_each (const uint32_t, inner, register_parts(snapshot, reg))
            lanes |= trace_part(snapshot->trace, *inner).lanes;
    return lanes ? lanes : trace_part(snapshot->trace, part).lanes;
}

void print_lanes(Text *text, const Snapshot *snapshot, uint32_t reg, uint64_t lanes) {
    size_t start = text->length;
    vector_each (const uint32_t, id, register_parts(snapshot, reg)) {
        PartRow part = trace_part(snapshot->trace, *id);
        if (part.lanes & ~lanes)
            continue;
        text_format(text, "%s%s", text->length > start ? "+" : "", part.name);
        lanes &= ~part.lanes;
    }
    if (lanes)
        text_format(text, "%s0x%" PRIX64, text->length > start ? "+" : "", lanes);
}

uint32_t lanes_rank(const Snapshot *snapshot, uint32_t reg, uint64_t lanes) {
    const Numbers *parts = register_parts(snapshot, reg);
    uint32_t rank = 0;
    while (rank < parts->count && trace_part(snapshot->trace, parts->items[rank]).lanes & ~lanes)
        rank++;
    return rank;
}

bool reads_lanes(const Trace *trace, const InstructionRow *line, uint32_t reg, uint64_t lanes) {
    for (uint32_t index = 0; index < line->reads.count; index++)
        if (line->reads.items[index] == reg &&
            trace_part(trace, part_listed(&line->read_parts, index)).lanes & lanes)
            return true;
    return false;
}
