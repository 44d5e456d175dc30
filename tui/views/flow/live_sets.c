#include "tui/views/flow/live_sets.h"

#include "engine/ir/slots.h"
#include "tui/views/shared/words.h"

#include <string.h>

static uint32_t block_at(const Trace *trace, uint32_t position) {
    return trace->entries.items[position].row.block;
}

// The position of its last line, which may be its label.
static uint32_t last_line_of(const Snapshot *snapshot, uint32_t block) {
    const Trace *trace = snapshot->trace;
    uint32_t last = trace->positions.items[snapshot->blocks[block].label];
    for (uint32_t at = last + 1; at + 1 < trace->entries.count && block_at(trace, at) == block;
         at++)
        last = snapshot_line(snapshot, at) ? at : last;
    return last;
}

// The name is lit if the step is the unit's turn.
static void add_unit_set(Line *line, const Scene *scene, const LiveUnit *unit, BlockEnd end) {
    const StepRow *reason = &scene->snapshot->reason;
    LiveSetPair pair = live_unit_sets(unit);
    const char *members = end == BLOCK_TOP ? pair.in : pair.out;
    bool lit =
        !strcmp(reason->kind, "live-sets") &&
        numbers_contain(&reason->entries, scene->trace->entries.items[unit->position].row.id);
    line_add(line, lit ? ACCENT | BOLD : FAINT, end == BLOCK_TOP ? "in {" : "out {");
    add_words(line, scene, PLAIN, strcmp(members, "-") ? members : "");
    line_add(line, lit ? ACCENT | BOLD : FAINT, "}");
}

// A PHI's result is live from the label, but the block writes it.
static void remove_phi_results(const Snapshot *snapshot, uint32_t block, Bits *members) {
    vector_each (const uint32_t, phi, &snapshot->trace->phis)
        if (block_at(snapshot->trace, *phi) == block && snapshot->lines[*phi].incoming.count)
            vector_each (const uint32_t, reg, &snapshot->lines[*phi].writes)
                bits_remove(members, *reg);
}

static void add_interval_set(Line *line, const Scene *scene, uint32_t block, BlockEnd end) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t label = scene->trace->positions.items[snapshot->blocks[block].label];
    uint32_t position = end == BLOCK_TOP ? label : last_line_of(snapshot, block);
    Point point = point_at(position, end == BLOCK_TOP ? SLOT_BLOCK : SLOT_DEAD);
    OWNED LiveSegments segments = {0};
    OWNED Bits members = {0};
    liveness_between(&snapshot->liveness, position, position, &segments);
    vector_each (LiveSegment *, found, &segments) {
        const LiveSegment *segment = *found;
        if (segment->start <= point && point < segment->end &&
            scene->trace->registers.items[segment->reg].bank != NO_BANK)
            bits_add(&members, segment->reg);
    }
    if (end == BLOCK_TOP)
        remove_phi_results(snapshot, block, &members);
    line_add(line, FAINT, end == BLOCK_TOP ? "in {" : "out {");
    uint32_t start = line->count;
    bits_each (reg, &members) {
        line_add(line, PLAIN, line->count > start ? ", " : "");
        add_register(line, scene, snapshot, reg);
    }
    line_add(line, FAINT, "}");
}

void add_block_set(Line *line, const Scene *scene, const LiveSets *sets, uint32_t block,
                   BlockEnd end) {
    const LiveUnit *chosen = NULL;
    vector_each (const LiveUnit, unit, &sets->units)
        if (sets->solving && unit->position != NOWHERE &&
            block_at(scene->trace, unit->position) == block && (!chosen || end == BLOCK_BOTTOM))
            chosen = unit;
    if (chosen)
        add_unit_set(line, scene, chosen, end);
    else if (!sets->solving)
        add_interval_set(line, scene, block, end);
}

// A statement has both sets on its row. A block has one beside its label, and one at its end.
Line sets_on_row(const Scene *scene, const LiveSets *sets, uint32_t position, int width) {
    const Trace *trace = scene->trace;
    Line line = {0};
    vector_each (const LiveUnit, unit, &sets->units) {
        if (unit->position == NOWHERE)
            continue;
        uint32_t last = trace->entries.items[unit->position].label
                            ? last_line_of(scene->snapshot, block_at(trace, unit->position))
                            : unit->position;
        if (position == unit->position)
            add_unit_set(&line, scene, unit, BLOCK_TOP);
        if (position == unit->position && position == last)
            line_pad(&line, MAXIMUM(MINIMUM(width / 2, 24) - 1, line_width(&line) + 1));
        if (position == last)
            add_unit_set(&line, scene, unit, BLOCK_BOTTOM);
    }
    line_cut(&line, width);
    return line;
}

void chart_keep_to_solved(Picture *picture, Chart *chart, const Scene *scene, int start, int end) {
    LiveSets sets = live_sets_read(scene->snapshot);
    chart->names_only = sets.solving;
    while (sets.solving && chart->row_count &&
           chart->rows[chart->row_count - 1].item >= sets.solved_end) {
        Place row = chart->rows[--chart->row_count];
        if (chart_line(scene->snapshot, row))
            picture_add_label(picture, (Spot){start, chart->row_count}, 0,
                              sets_on_row(scene, &sets, row.item, end - start));
    }
    chart->cursor = MINIMUM(chart->cursor, chart->row_count - 1);
    live_sets_free(&sets);
}
