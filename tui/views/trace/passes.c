// The passes that ran, with their steps and what each is for.
#include "tui/views/view.h"

#include <string.h>

enum { LEAST_NAME_WIDTH = 16, STEPS_WIDTH = 16 };

static uint32_t count(const Scene *scene) {
    return scene->trace->passes.count;
}

static uint32_t focus(const Scene *scene) {
    return trace_pass_of(scene->trace, scene->snapshot->step)->id;
}

static int name_width(const Trace *trace) {
    int width = LEAST_NAME_WIDTH;
    vector_each (const PassRow, pass, &trace->passes)
        width = MAXIMUM(width, (int)strlen(pass->name) + 2);
    return width;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const PassRow *pass = &scene->trace->passes.items[item];
    // The summary starts no further right than the middle.
    int steps_column = MINIMUM(name_width(scene->trace), area.width / 2 - 2 - STEPS_WIDTH);
    steps_column = MAXIMUM(steps_column, LEAST_NAME_WIDTH);
    Line line = {0};
    line_format(&line, item == focus(scene) ? ACCENT | BOLD : BOLD, "%s{plain} ", pass->name);
    line_pad(&line, steps_column);
    if (pass->first_step == pass->last_step)
        line_format(&line, FAINT, "step %u ", pass->first_step);
    else
        line_format(&line, FAINT, "steps %u–%u ", pass->first_step, pass->last_step);
    line_pad(&line, steps_column + STEPS_WIDTH);
    line_add(&line, PLAIN, pass->summary);
    int rows = area_wrap(area, 2, 0, 2 + steps_column + STEPS_WIDTH, &line);
    if (!*pass->unchanged)
        return rows;
    return area_wrap(area, 4, rows, 4, STYLED(FAINT, "no change: %s", pass->unchanged));
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    jump->step = scene->trace->passes.items[place.item].last_step;
}

const View passes_view = {
    .name = "passes",
    .summary = "the passes that ran, and what each is for",
    .count = count,
    .draw = draw,
    .focus = focus,
    .choose = choose,
    .choice = "go to its end",
};
