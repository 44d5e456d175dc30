#include "db/query/live_sets.h"

#include <string.h>

enum { MOST_CELLS = 4 };

typedef struct TableLine {
    const char *cells[MOST_CELLS];
} TableLine;

typedef VECTOR(TableLine) TableLines;

static void read_table(LiveSets *sets, const Trace *trace, uint32_t step, TableLines *lines) {
    VECTOR(DetailRow) details = {0};
    rows_read(&details, database_rows(trace->database, TABLE_DETAILS,
                                      "WHERE step = ?1 AND kind = 'row' ORDER BY position LIMIT ?2",
                                      step, MOST_UNITS_GATHERED + 1));
    lines->count = 0;
    vector_each (const DetailRow, detail, &details) {
        TableLine line;
        const char *rest = detail->text;
        for (int cell = 0; cell < MOST_CELLS; cell++) {
            size_t length = strcspn(rest, "\t");
            line.cells[cell] = arena_string(&sets->arena, rest, length);
            rest += length + !!rest[length];
        }
        vector_push(lines, line);
    }
    rows_free(TABLE_DETAILS, &details);
}

static uint32_t position_of(const Trace *trace, const StepRow *step) {
    return step->entries.count ? trace->positions.items[step->entries.items[0]] : NOWHERE;
}

static void note_turn(LiveSets *sets, LiveUnit *unit, LiveSetPair pair) {
    if (unit->rounds.count < sets->rounds)
        vector_push(&unit->rounds, pair);
}

// `positions` are those of the units, if they have steps of their own.
static void follow_step(LiveSets *sets, const Trace *trace, const StepRow *step,
                        const Numbers *positions) {
    OWNED TableLines lines = {0};
    read_table(sets, trace, step->step, &lines);
    if (!strcmp(step->kind, "use-def") && !sets->units.count &&
        lines.count <= MOST_UNITS_GATHERED) {
        for (uint32_t index = 0; index < lines.count; index++) {
            const char **cells = lines.items[index].cells;
            uint32_t position = positions->count == lines.count ? positions->items[index] : NOWHERE;
            vector_push(&sets->units, (LiveUnit){cells[0], cells[1], cells[2], position, {0}});
        }
    } else if (!strcmp(step->kind, "live-sets") && lines.count) {
        vector_each (LiveUnit, unit, &sets->units)
            if (unit->position == position_of(trace, step))
                note_turn(sets, unit, (LiveSetPair){lines.items->cells[3], lines.items->cells[0]});
    } else if (!strcmp(step->kind, "round") && lines.count == sets->units.count) {
        for (uint32_t index = 0; index < lines.count; index++)
            note_turn(sets, &sets->units.items[index],
                      (LiveSetPair){lines.items[index].cells[1], lines.items[index].cells[2]});
    }
}

LiveSets live_sets_read(const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    const PassRow *pass = trace_pass_named(trace, "liveness");
    LiveSets sets = {0};
    if (!pass || snapshot->step + 1 < pass->first_step)
        return sets;
    VECTOR(StepRow) steps = {0};
    rows_read(&steps, database_rows(trace->database, TABLE_STEPS,
                                    "WHERE step BETWEEN ?1 AND ?2 ORDER BY step", pass->first_step,
                                    pass->last_step));
    OWNED Numbers positions = {0};
    vector_each (const StepRow, step, &steps)
        if (!strcmp(step->kind, "live-sets") &&
            !numbers_contain(&positions, position_of(trace, step)))
            vector_push(&positions, position_of(trace, step));
    vector_sort(&positions, numbers_compare);
    if (steps.count)
        follow_step(&sets, trace, steps.items, &positions);
    vector_each (LiveUnit, unit, &sets.units)
        if (snapshot->step < pass->first_step)
            unit->use = unit->def = "";
    bool round_over = true, line_by_line = false;
    vector_each (const StepRow, step, &steps) {
        bool ends_round = !strcmp(step->kind, "round");
        if (step->step > snapshot->step) {
            // The blocks are worked through from the first, so the next one's label is the end.
            sets.solved_end = line_by_line ? position_of(trace, step) : 0;
            break;
        }
        line_by_line = !strcmp(step->kind, "live-after");
        if (ends_round || !strcmp(step->kind, "live-sets")) {
            sets.rounds += round_over;
            round_over = ends_round;
        }
        if (step != steps.items && sets.units.count)
            follow_step(&sets, trace, step, &positions);
    }
    sets.solving = positions.count && snapshot->step <= pass->last_step;
    if (snapshot->step >= pass->last_step)
        sets.solved_end = NOWHERE;
    rows_free(TABLE_STEPS, &steps);
    return sets;
}

void live_sets_free(LiveSets *sets) {
    vector_each (LiveUnit, unit, &sets->units)
        vector_free(&unit->rounds);
    vector_free(&sets->units);
    arena_free(&sets->arena);
}

LiveSetPair live_unit_sets(const LiveUnit *unit) {
    return unit->rounds.count ? vector_last(&unit->rounds) : (LiveSetPair){"-", "-"};
}
