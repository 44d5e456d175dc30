// Copies, spills and reloads after each pass, and what they cost.
#include "tui/draw/table.h"
#include "tui/views/runs/runs.h"

#include <math.h>

enum { BAR_COLUMN = 5 };

static void start_pass_row(TextTable *table, const Scene *scene, const PassRow *pass) {
    bool current = pass == trace_pass_of(scene->trace, scene->snapshot->step);
    line_add_link(table_start_row(table), current ? ACCENT | BOLD : PLAIN, pass->name,
                  (Link){"goto", pass->name});
}

// A figure stands out where the pass changed it.
static void add_figure(TextTable *table, double figure, double previous) {
    previous = isnan(previous) ? 0 : previous;
    Style style = (float)figure == (float)previous ? PLAIN
                  : figure < previous              ? ADDED | BOLD
                                                   : CHANGED | BOLD;
    add_exactly(table_next_cell(table), figure > 0 || previous > 0 ? style : FAINT, figure);
}

static int draw_counts(const Scene *scene, Area area, int y) {
    TextTable table = {.right_aligned = ~UINT64_C(1)};
    table_add_row(&table, FAINT,
                  "after\tsteps\tinstructions\tPHIs\tcopies\tspills\treloads\tremats");
    vector_each (const PassRow, pass, &scene->trace->passes) {
        const PassRow *previous = pass->id ? pass - 1 : pass;
        start_pass_row(&table, scene, pass);
        line_format(table_next_cell(&table), FAINT, "%u", pass->last_step - previous->last_step);
        add_figure(&table, pass->instructions, previous->instructions);
        add_figure(&table, pass->phis, previous->phis);
        add_figure(&table, pass->copies, previous->copies);
        add_figure(&table, pass->spills, previous->spills);
        add_figure(&table, pass->reloads, previous->reloads);
        add_figure(&table, pass->rematerialised, previous->rematerialised);
    }
    return table_draw(area, 2, y, &table);
}

static void add_bar(Line *line, const PassRow *pass, double most, int width) {
    const double costs[] = {pass->copy_cost, pass->spill_cost, pass->reload_cost};
    static const Style styles[] = {ACCENT, REMOVED, CHANGED};
    static const char *const marks[] = {"■", "▒", "█"};
    double sum = 0;
    for (uint32_t part = 0; part < COUNT_OF(costs) && most > 0 && !isnan(costs[part]); part++) {
        sum += costs[part];
        while (line_width(line) + 0.5 < sum / most * width)
            line_add(line, styles[part], marks[part]);
    }
}

static int draw_costs(const Scene *scene, Area area, int y) {
    double most = 0;
    vector_each (const PassRow, pass, &scene->trace->passes)
        most = MAXIMUM(most, fmax(pass->copy_cost, pass_cost(pass)));
    TextTable table = {.right_aligned = 0x1E};
    table_add_row(&table, FAINT, "after\t■ copies\t▒ spills\t█ reloads\tall");
    vector_each (const PassRow, pass, &scene->trace->passes) {
        Costs costs = costs_shown(pass), previous = costs_shown(pass->id ? pass - 1 : pass);
        start_pass_row(&table, scene, pass);
        add_figure(&table, costs.copies, previous.copies);
        add_figure(&table, costs.spills, previous.spills);
        add_figure(&table, costs.reloads, previous.reloads);
        add_figure(&table, costs.all, isnan(previous.all) ? previous.copies : previous.all);
        table_next_cell(&table);
    }
    // The bars take the room that the names and figures leave.
    int room = MINIMUM(area.width - 60, area.width - 2 - table_width(&table));
    vector_each (TableCell, cell, &table.cells)
        if (cell->column == BAR_COLUMN)
            add_bar(&cell->line, &scene->trace->passes.items[cell->row - 1], most, room);
    return table_draw(area, 2, y, &table);
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    (void)item;
    int y = draw_counts(scene, area, 0) + 1;
    Line *title =
        STYLED(BOLD, "Cost{faint}  how often they are expected to run in one call of the function");
    return draw_costs(scene, area, area_wrap(area, 2, y, 2, title));
}

const View stats_view = {
    .name = "stats",
    .summary = "copies, spills and reloads after each pass, and what they cost",
    .has_tab = true,
    .count = one_item,
    .draw = draw,
};
