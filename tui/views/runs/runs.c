// The runs of the open function, to pick from.
#include "tui/views/runs/runs.h"

#include "db/query/compare.h"
#include "tui/views/shared/words.h"

#include <math.h>
#include <string.h>

enum { FIGURE_WIDTH = 8, FIGURES_END = 5 + 4 * FIGURE_WIDTH };

static double in_hundredths(double cost) {
    return round(cost * 100) / 100;
}

Costs costs_shown(const PassRow *pass) {
    Costs costs = {in_hundredths(pass->copy_cost), in_hundredths(pass->spill_cost),
                   in_hundredths(pass->reload_cost), 0};
    costs.all = in_hundredths(costs.copies + costs.spills + costs.reloads);
    return costs;
}

void add_exactly(Line *line, Style style, double figure) {
    if (fabs(figure) < 1e7)
        line_format(line, style, "%.9g", in_hundredths(figure));
    else
        add_real(line, style, figure);
}

void add_change(Line *line, double before, double after) {
    double change = after - before;
    Style style = (change < 0 ? ADDED : REMOVED) | BOLD;
    if (isnan(change))
        add_real(line, FAINT, change);
    else if (fabs(change) <= 1e-9 * before)
        line_add(line, FAINT, "0");
    else
        add_exactly(line_format(line, style, change < 0 ? "-" : "+"), style, fabs(change));
}

void add_before_and_after(Line *line, double before, double after) {
    bool same = before == after || (isnan(before) && isnan(after));
    add_real(line, same ? FAINT : PLAIN, before);
    if (!same)
        add_real(line_format(line, FAINT, " → "),
                 after > before   ? REMOVED
                 : after < before ? ADDED
                                  : PLAIN,
                 after);
}

void add_run_description(Line *line, const Scene *scene, uint32_t index) {
    const SessionRun *run = &scene->workspace->runs.items[index];
    const TraceRow *heading = &run->trace->heading;
    const SessionRun *first = scene->workspace->runs.items;
    bool several_files = false, several_functions = false, variants = false;
    vector_each (const SessionRun, other, &scene->workspace->runs) {
        bool one_file = other->file == first->file &&
                        !strcmp(other->trace->heading.file, first->trace->heading.file);
        variants |= other->variant != NULL;
        several_files |= !one_file && !run_is_own_variant(scene->workspace, other);
        several_functions |=
            one_file && strcmp(other->trace->heading.function, first->trace->heading.function) != 0;
    }
    const char *slash = strrchr(heading->file, '/');
    if (several_files)
        line_format(line, PLAIN, "%s ", run->file ? run->file : slash ? slash + 1 : heading->file);
    if (variants)
        line_format(line, PLAIN, "%s ",
                    run->variant        ? run->variant
                    : heading->observed ? "llvm"
                                        : "passwalk");
    if (several_functions)
        line_format(line, PLAIN, "%s ", run->trace->title);
    if (*heading->options || !(several_files || several_functions || variants))
        line_add(line, *heading->options ? PLAIN : FAINT,
                 *heading->options ? heading->options : "no options");
    if (*heading->failure)
        line_add(line, REMOVED, " ✗ failed");
    else if (run_is_incomplete(run->trace))
        line_add(line, REMOVED, " ✗ cut off");
}

static uint32_t count(const Scene *scene) {
    return scene->workspace->runs.count;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const PassRow *last = &vector_last(&scene->workspace->runs.items[item].trace->passes);
    const double figures[] = {last->copies, last->spills, last->reloads, pass_cost(last)};
    Line line = {0};
    line_format(&line, item == scene->shown_run ? PILL | BOLD : ACCENT, "%c%u ",
                item == scene->shown_run ? '*' : ' ', item + 1);
    area_line_before(area, 6, 0, &line);
    for (int column = 0; column < (int)COUNT_OF(figures); column++) {
        add_real(&line, figures[column] > 0 ? PLAIN : FAINT, figures[column]);
        area_line_before(area, 5 + (column + 1) * FIGURE_WIDTH, 0, &line);
    }
    add_run_description(&line, scene, item);
    return area_wrap(area, FIGURES_END + 2, 0, FIGURES_END + 4, &line);
}

static void decorate(const Scene *scene, const Window *window) {
    (void)scene;
    area_text(window->heading, 2, 0, FAINT, "run  copies  spills reloads    cost  options");
}

static uint32_t focus(const Scene *scene) {
    return scene->shown_run;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    (void)scene;
    jump->run = place.item;
}

const View runs_view = {
    .name = "runs",
    .summary = "this function's runs and what each costs, to pick from",
    .moves_by_item = true,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .focus = focus,
    .choose = choose,
    .choice = "show it",
};
