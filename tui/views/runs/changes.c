// The functions that differ between two compilations, those whose cost changed most first.
#include "tui/views/runs/runs.h"
#include "tui/views/shared/words.h"
#include "tui/views/view.h"

enum { CHANGE_END = 11, PAIR_WIDTH = 11, WIDE_SCREEN = 100 };

static const FigureKind columns[] = {FIGURE_SPILLS, FIGURE_RELOADS, FIGURE_COPIES,
                                     FIGURE_INSTRUCTIONS};

static int column_count(Area area) {
    return (int)COUNT_OF(columns) - (area.width < WIDE_SCREEN);
}

static int column_end(int column) {
    return CHANGE_END + (column + 1) * PAIR_WIDTH +
           (columns[column] == FIGURE_INSTRUCTIONS ? 3 : 0);
}

static uint32_t count(const Scene *scene) {
    return scene->workspace->comparison.changes.count;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const FigureChange *change = &scene->workspace->comparison.changes.items[item];
    const char *name =
        symbols_readable(&workspace_listing(scene->workspace)->symbols, change->name);
    if (!scene_matches(scene, name) && !(change->file && scene_matches(scene, change->file)))
        return 0;
    Line line = {0};
    add_change(&line, change->values[0][FIGURE_COST], change->values[1][FIGURE_COST]);
    area_line_before(area, CHANGE_END, 0, &line);
    for (int column = 0; column < column_count(area); column++) {
        add_before_and_after(&line, change->values[0][columns[column]],
                             change->values[1][columns[column]]);
        area_line_before(area, column_end(column), 0, &line);
    }
    line_add(&line, PLAIN, name);
    if (change->file)
        line_format(&line, FAINT, "  %s", change->file);
    if (!change->present[0] || !change->present[1])
        line_add(&line, FAINT, change->present[0] ? "  (gone)" : "  (new)");
    int x = column_end(column_count(area) - 1) + 2;
    return area_wrap(area, x, 0, x + 2, &line);
}

static void decorate(const Scene *scene, const Window *window) {
    const ModuleComparison *comparison = &scene->workspace->comparison;
    if (!comparison->other)
        return;
    Area area = window->heading;
    area_line(area, 2, 0,
              STYLED(BOLD, "With %s, %u function%s changed{faint}; the list has %u",
                     comparison->other, COUNTED(comparison->changes.count),
                     comparison->function_count));
    area_line_before(area, CHANGE_END, 1, STYLED(FAINT, "cost"));
    for (int column = 0; column < column_count(area); column++)
        area_line_before(area, column_end(column), 1,
                         STYLED(FAINT, "%s", figure_name(columns[column])));
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const FigureChange *change = &scene->workspace->comparison.changes.items[place.item];
    if (!change->present[0] || !change->present[1]) {
        jump->refusal = "only one of the two has this function";
        return;
    }
    jump->command = "compare";
    text_format(&jump->argument, "changed %s%s%s", change->file ? change->file : "",
                change->file ? ":" : "", change->name);
}

const View changes_view = {
    .name = "changes",
    .summary = "the functions that `compare all` found to differ, to pick from",
    .empty = "No function is known to differ. `compare all llvm 19` or `compare all FILE` looks.",
    .shows = SHOWS_FILE,
    .filters = true,
    .moves_by_item = true,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .heading = 2,
    .choose = choose,
    .choice = "compare",
};
