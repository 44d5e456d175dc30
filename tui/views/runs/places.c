#include "tui/views/runs/places.h"

#include <string.h>

enum { WIDEST_NAME = 24, PLACE_WIDTH = 22 };

// The step with the answer to a problem without code, or 0.
static uint32_t answer_step(const Trace *trace) {
    return database_number(
        trace->database,
        "SELECT step FROM steps WHERE kind = 'result' AND rule IN ('spills', 'no-spills')", 0, 0);
}

// The answer's table has the costs, but only of its first names.
static const char *place_of(const Snapshot *snapshot, const char *name, Arena *arena) {
    Trace *trace = snapshot->trace;
    uint32_t reg = trace_register_named(trace, name, strlen(name));
    if (!reg || register_kind(trace, reg) != REGISTER_VIRTUAL)
        return "no such name";
    if (snapshot->virtuals[reg].assigned)
        return register_name(trace, snapshot->virtuals[reg].assigned);
    const char *start = arena_format(arena, "%s\tmemory\t", name);
    vector_each (const DetailRow, row, &snapshot->details)
        if (string_starts_with(row->text, start))
            return arena_format(arena, "spilled, cost %s", row->text + strlen(start));
    return "spilled";
}

static bool differs(const NamePlaces *row) {
    return strcmp(row->places[0], row->places[1]) != 0;
}

ComparedPlaces places_compare(Trace *const traces[2]) {
    ComparedPlaces places = {.name_width = (int)strlen("name")};
    uint32_t steps[] = {answer_step(traces[0]), answer_step(traces[1])};
    if (!steps[0] || !steps[1])
        return places;
    Snapshot *ends[] = {snapshot_new(traces[0], steps[0]), snapshot_new(traces[1], steps[1])};
    for (int side = 0; side < 2; side++) {
        for (uint32_t reg = 1; reg < traces[side]->registers.count; reg++) {
            const char *name = register_name(traces[side], reg);
            if (register_kind(traces[side], reg) != REGISTER_VIRTUAL ||
                (side && trace_register_named(traces[0], name, strlen(name))))
                continue;
            NamePlaces row = {
                name,
                {place_of(ends[0], name, &places.arena), place_of(ends[1], name, &places.arena)}};
            vector_push(&places.names, row);
            places.different += differs(&row);
            places.name_width = MAXIMUM(places.name_width, (int)MINIMUM(strlen(name), WIDEST_NAME));
        }
    }
    snapshot_free(ends[0]);
    snapshot_free(ends[1]);
    return places;
}

void places_free(ComparedPlaces *places) {
    vector_free(&places->names);
    arena_free(&places->arena);
}

static int column_of(const ComparedPlaces *places, int side) {
    return 4 + places->name_width + side * PLACE_WIDTH;
}

void draw_places_heading(const ComparedPlaces *places, const RunChoice *choice, Area area, int y) {
    area_line(area, 2, y, STYLED(FAINT, "name"));
    for (int side = 0; side < 2; side++)
        area_line(area, column_of(places, side), y,
                  STYLED(FAINT, "run %u", choice->runs[side] + 1));
}

void draw_name_places(const ComparedPlaces *places, uint32_t index, Area area) {
    const NamePlaces *row = &places->names.items[index];
    Line name = {0};
    line_add(&name, BOLD, row->name);
    line_cut(&name, places->name_width);
    area_line(area, 2, 0, &name);
    if (differs(row))
        area_put(area, 0, 0, CHANGED | BOLD, '~');
    for (int side = 0; side < 2; side++) {
        Line place = {0};
        line_add(&place, differs(row) ? CHANGED : PLAIN, row->places[side]);
        area_line(area, column_of(places, side), 0, &place);
    }
}
