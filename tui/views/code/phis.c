// Each PHI, edge by edge, with the copies that it became and what happened to them.
//
// A PHI's rows are a title, one for each edge, one for its result and a blank.
#include "db/query/phis.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

typedef struct Phi {
    uint32_t position, block;
    InstructionRow row;
    int edge_count;
    int block_width, source_width; // of the widest name on any edge
    bool lowered;
} Phi;

static uint32_t count(const Scene *scene) {
    return scene->trace->phis.count;
}

static void measure_edges(const Scene *scene, Phi *phi) {
    for (uint32_t index = 0; index < phi->row.incoming.count; index += 2) {
        const uint32_t *edge = &phi->row.incoming.items[index];
        int block = text_width(snapshot_block_name(scene->snapshot, edge[1]));
        int source = edge[0] ? text_width(register_name(scene->trace, edge[0])) : 0;
        phi->block_width = MAXIMUM(phi->block_width, block);
        phi->source_width = MAXIMUM(phi->source_width, source);
    }
}

static Phi load_phi(const Scene *scene, uint32_t item) {
    const TraceEntry *entries = scene->trace->entries.items;
    Phi phi = {.position = scene->trace->phis.items[item]};
    phi.block = entries[phi.position].row.block;
    uint32_t step = MINIMUM(scene->snapshot->step, phi_whole_until(scene->trace, phi.position));
    InstructionRow last;
    trace_instruction(scene->trace, phi.position, scene->snapshot->step, &last);
    trace_instruction(scene->trace, phi.position, step, &phi.row);
    phi.row.life.until = last.life.until;
    row_free(TABLE_INSTRUCTIONS, &last);
    phi.edge_count = (int)phi.row.incoming.count / 2;
    measure_edges(scene, &phi);
    phi.lowered = !snapshot_line(scene->snapshot, phi.position);
    return phi;
}

// What was made, so far, for an edge; or for the result, which follows the last edge. Late
// lowering may take several instructions, and then it is the last, which writes the result.
static uint32_t copy_for(const Scene *scene, const Phi *phi, int edge) {
    const TraceEntry *entries = scene->trace->entries.items;
    bool result = edge >= phi->edge_count;
    uint32_t block = result ? phi->block : phi->row.incoming.items[2 * edge + 1];
    uint32_t found = NOWHERE;
    for (uint32_t at = entries[phi->position].first_made; at != NOWHERE;
         at = entries[at].next_made) {
        const EntryRow *entry = &entries[at].row;
        if (entry->block == block && entry->first_step <= scene->snapshot->step &&
            entries[at].numbered && phi_copy_gives_result(scene->trace, at) == result)
            found = at;
    }
    return found;
}

static void add_fate(Line *line, const Scene *scene, const char *fate, uint32_t step) {
    line_add(line, PLAIN, "  ");
    line_format(line, step == scene->snapshot->step ? CHANGED : FAINT, "%s by %s, step %u", fate,
                trace_pass_of(scene->trace, step)->name, step);
}

static void draw_copy(const Scene *scene, Area area, int x, int y, uint32_t position) {
    const Snapshot *snapshot = scene->snapshot;
    bool alive = snapshot_line(snapshot, position);
    InstructionRow row;
    trace_instruction(scene->trace, position, snapshot->step, &row);
    uint32_t removed = row.life.until;
    // One that is gone is shown as it was made, before any join renamed its registers.
    if (!alive) {
        row_free(TABLE_INSTRUCTIONS, &row);
        trace_instruction(scene->trace, position,
                          scene->trace->entries.items[position].row.first_step, &row);
    }
    Line line = {0};
    if (scene_changed(scene, position))
        area_put(area, 1, y, (alive ? ADDED : REMOVED) | BOLD, alive ? '+' : '-');
    x += listing_number_width(scene->trace);
    if (alive)
        area_line_before(area, x, y, STYLED(FAINT, "%u", snapshot_number(snapshot, position)));
    add_code(&line, scene, snapshot, position, alive ? PLAIN : FAINT,
             row.text ? chosen_text(scene, &row) : "");
    if (!alive)
        add_fate(&line, scene, "removed", removed);
    area_line(area, x + 1, y, &line);
    row_free(TABLE_INSTRUCTIONS, &row);
}

static void draw_edge(const Scene *scene, const Phi *phi, int edge, Area area) {
    const Snapshot *snapshot = scene->snapshot;
    bool result = edge == phi->edge_count;
    int source = MAXIMUM(15 + digit_count(scene->trace->block_count), 11 + phi->block_width);
    int copy =
        source + MAXIMUM(3 + digit_count(scene->trace->registers.count), phi->source_width + 1);
    Line line = {0};
    line_format(&line, RULE, result ? "└ {faint}then " : "├ {faint}from ");
    if (!result)
        line_add(&line, PLAIN,
                 snapshot_block_name(snapshot, phi->row.incoming.items[2 * edge + 1]));
    line_pad(&line, source - 3);
    if (!result && phi->row.incoming.items[2 * edge])
        add_register(&line, scene, snapshot, phi->row.incoming.items[2 * edge]);
    area_line(area, 3, edge + 1, &line);
    uint32_t position = copy_for(scene, phi, edge);
    if (position != NOWHERE)
        draw_copy(scene, area, copy, edge + 1, position);
    else
        area_text(area, copy + listing_number_width(scene->trace) + 1, edge + 1, FAINT,
                  phi->lowered ? "no copy of its own" : "no copy yet");
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    Phi phi = load_phi(scene, item);
    if (!phi.edge_count) {
        row_free(TABLE_INSTRUCTIONS, &phi.row);
        return 0;
    }
    Line line = {0};
    line_add(&line, ACCENT | BOLD, "φ ");
    vector_each (uint32_t, reg, &phi.row.writes)
        add_register(&line, scene, scene->snapshot, *reg);
    if (phi.row.subject && !numbers_contain(&phi.row.writes, phi.row.subject)) {
        line_add(&line, FAINT, " for ");
        add_register(&line, scene, scene->snapshot, phi.row.subject);
    }
    line_format(&line, FAINT, " in {bold}%s", snapshot_block_name(scene->snapshot, phi.block));
    if (phi.lowered)
        add_fate(&line, scene, "replaced", phi.row.life.until);
    area_line(area, 3, 0, &line);
    for (int edge = 0; edge <= phi.edge_count; edge++)
        if (area_shows(area, edge + 1))
            draw_edge(scene, &phi, edge, area);
    row_free(TABLE_INSTRUCTIONS, &phi.row);
    return phi.edge_count + 3;
}

static uint32_t item_for(const Trace *trace, uint32_t position) {
    uint32_t origin = trace->entries.items[position].row.origin;
    uint32_t wanted = origin ? trace->positions.items[origin] : position;
    uint32_t item = 0;
    bisect(item, trace->phis.count, trace->phis.items[item] < wanted);
    return item < trace->phis.count && trace->phis.items[item] == wanted ? item : NOWHERE;
}

static uint32_t focus(const Scene *scene) {
    const Trace *trace = scene->trace;
    uint32_t item = NOWHERE;
    vector_each (uint32_t, entry, &scene->snapshot->reason.entries)
        item = item == NOWHERE ? item_for(trace, trace->positions.items[*entry]) : item;
    vector_each (uint32_t, position, &scene->changed)
        item = item == NOWHERE ? item_for(trace, *position) : item;
    return item;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    Phi phi = load_phi(scene, place.item);
    uint32_t copy = copy_for(scene, &phi, place.row ? place.row - 1 : phi.edge_count);
    jump->position = copy == NOWHERE ? phi.position : copy;
    row_free(TABLE_INSTRUCTIONS, &phi.row);
}

const View phis_view = {
    .name = "phis",
    .summary = "each PHI, edge by edge, with the copies that it became",
    .has_tab = true,
    .count = count,
    .draw = draw,
    .empty = "This function has no PHI.",
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
};
