#include "db/query/interference.h"

#include "engine/ir/slots.h"

#include <string.h>

static LiveRange range_of(const InterferenceGraph *graph, uint32_t reg) {
    return liveness_main_range(&graph->snapshot->liveness, reg);
}

static uint32_t find_node(const Snapshot *snapshot, uint32_t reg) {
    // Counted, since a damaged trace could lead round in a circle.
    for (uint32_t left = snapshot->trace->registers.count;
         left && snapshot->virtuals[reg].merged_into; left--)
        reg = snapshot->virtuals[reg].merged_into;
    return trace_family(snapshot->trace, reg);
}

void interference_graph_read(InterferenceGraph *graph, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    graph->snapshot = snapshot;
    graph->virtuals.count = graph->nodes.count = graph->next.count = graph->calls.count = 0;
    vector_extend(&graph->next, trace->registers.count);
    for (uint32_t reg = 0; reg < trace->registers.count; reg++) {
        bool live = register_kind(trace, reg) == REGISTER_VIRTUAL && range_of(graph, reg).count;
        vector_push(&graph->nodes, live ? find_node(snapshot, reg) : reg);
        if (live)
            vector_push(&graph->virtuals, reg);
    }
    for (uint32_t reg = trace->registers.count; reg--;) {
        uint32_t node = graph->nodes.items[reg];
        if (node == reg || graph->nodes.items[node] != node)
            continue;
        graph->next.items[reg] = graph->next.items[node];
        graph->next.items[node] = reg;
    }
    for (uint32_t position = 0; position < trace->entries.count; position++)
        if (snapshot->lines[position].mask)
            vector_push(&graph->calls, position);
}

void interference_graph_free(InterferenceGraph *graph) {
    vector_free(&graph->virtuals);
    vector_free(&graph->nodes);
    vector_free(&graph->next);
    vector_free(&graph->calls);
    vector_free(&graph->found);
}

// In MIR a part follows its register after a dot.
static bool is_move(const Trace *trace, const InstructionRow *row) {
    return row->life.until && !strcmp(row->opcode, "COPY") && row->writes.count == 1 &&
           row->reads.count == 1 && !(strchr(row->brief, '%') && strchr(row->brief, '.')) &&
           trace->registers.items[row->writes.items[0]].bank ==
               trace->registers.items[row->reads.items[0]].bank;
}

// Whether `segment` begins at a def that interferes with `other`.
static bool def_meets(const Snapshot *snapshot, const LiveSegment *segment,
                      const LiveSegment *other) {
    if (segment->start != segment->def || segment->start < other->start ||
        segment->start >= other->end)
        return false;
    uint32_t position = point_position(segment->start);
    if (slot_kind(segment->start) != SLOT_BLOCK)
        return !is_move(snapshot->trace, &snapshot->lines[position]) ||
               snapshot->lines[position].reads.items[0] != other->reg;
    // A PHI-def writes nothing, unless the block still has its PHIs.
    while (++position + 1 < snapshot->trace->entries.count && !snapshot_line(snapshot, position))
        continue;
    return position < snapshot->trace->entries.count && snapshot->lines[position].incoming.count;
}

static void add_if_colour(const Trace *trace, const Numbers *colours, uint32_t physical,
                          Numbers *others) {
    vector_each (uint32_t, colour, colours)
        if (trace_related(trace, *colour, physical))
            vector_push(others, trace_family(trace, *colour));
}

static void add_clobbered(const InterferenceGraph *graph, uint32_t reg, const Numbers *colours,
                          Numbers *others) {
    const Snapshot *snapshot = graph->snapshot;
    OWNED Bits masks = {0};
    vector_each (uint32_t, position, &graph->calls) {
        Point call = point_at(*position, SLOT_REGISTER);
        const LiveSegment *segment = live_at(range_of(graph, reg), call);
        if (segment && segment->start < call)
            bits_add(&masks, snapshot->lines[*position].mask);
    }
    bits_each (mask, &masks)
        vector_each (uint32_t, colour, colours)
            if (numbers_contain(&snapshot->trace->masks.items[mask].clobbered, *colour))
                vector_push(others, trace_family(snapshot->trace, *colour));
}

void add_interfering(InterferenceGraph *graph, uint32_t reg, Numbers *others) {
    const Snapshot *snapshot = graph->snapshot;
    const Trace *trace = snapshot->trace;
    const Numbers *colours = &trace->classes.items[snapshot->virtuals[reg].class].allocatable;
    LiveRange range = range_of(graph, reg);
    for (uint32_t index = 0; index < range.count; index++) {
        const LiveSegment *mine = range.items[index];
        liveness_between(&snapshot->liveness, point_position(mine->start),
                         point_position(mine->end), &graph->found);
        vector_each (LiveSegment *, found, &graph->found) {
            const LiveSegment *other = *found;
            if (other->reg == reg || other->start >= mine->end || mine->start >= other->end)
                continue;
            if (register_kind(trace, other->reg) == REGISTER_PHYSICAL)
                add_if_colour(trace, colours, other->reg, others);
            else if (register_kind(trace, other->reg) == REGISTER_VIRTUAL &&
                     trace->registers.items[other->reg].bank == trace->registers.items[reg].bank &&
                     (def_meets(snapshot, mine, other) || def_meets(snapshot, other, mine)))
                vector_push(others, other->reg);
        }
    }
    add_clobbered(graph, reg, colours, others);
}

void add_move_partners(const InterferenceGraph *graph, uint32_t reg, Numbers *others) {
    const Snapshot *snapshot = graph->snapshot;
    LiveRange range = range_of(graph, reg);
    for (uint32_t index = 0; index < range.count; index++) {
        for (uint32_t position = point_position(range.items[index]->start);
             position <= point_position(range.items[index]->end); position++) {
            const InstructionRow *row = &snapshot->lines[position];
            bool writes = row->writes.count && row->writes.items[0] == reg;
            if ((writes || (row->reads.count && row->reads.items[0] == reg)) &&
                is_move(snapshot->trace, row))
                vector_push(others, trace_family(snapshot->trace,
                                                 (writes ? row->reads : row->writes).items[0]));
        }
    }
}
