// The breakpoints, each with the steps that it stops at in this run.
#include "tui/views/trace/breakpoints.h"

#include "db/query/breakpoints.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/links.h"

enum { MOST_STOPS_LISTED = 8, WORDS_COLUMN = 6 };

// By a breakpoint's number. A set that has been worked out has a word, even if it is empty.
typedef VECTOR(Bits) BreakpointStops;

VIEW_MEMORY(kept, BreakpointStops, &breakpoints_view,
            vector_each (Bits, steps, memory) vector_free(steps);
            vector_free(memory))

const Bits *breakpoint_stops(const Scene *scene, const Breakpoint *breakpoint) {
    BreakpointStops *stops = kept(scene);
    vector_extend(stops, breakpoint->number + 1);
    Bits *steps = &stops->items[breakpoint->number];
    Error absent; // what it names may be missing from this run: then it stops nowhere
    if (!steps->count)
        breakpoint_steps(scene_chronicle(scene), breakpoint->words, steps, NULL, &absent);
    vector_extend(steps, 1);
    return steps;
}

static uint32_t count(const Scene *scene) {
    return scene->workspace->breakpoints.count;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Breakpoint *breakpoint = &scene->workspace->breakpoints.items[item];
    const Bits *steps = breakpoint_stops(scene, breakpoint);
    area_line_before(area, WORDS_COLUMN - 2, 0, STYLED(FAINT, "%u", breakpoint->number));
    Line line = {0};
    line_format(&line, BOLD, "%s  {faint}%u step%s", breakpoint->words, COUNTED(bits_count(steps)));
    uint32_t listed = 0;
    bits_each (step, steps) {
        line_add(&line, FAINT, listed ? " " : ": ");
        if (listed++ == MOST_STOPS_LISTED) {
            line_add(&line, FAINT, "…");
            break;
        }
        add_step_link(&line, scene, step);
    }
    return area_wrap(area, WORDS_COLUMN, 0, WORDS_COLUMN + 2, &line);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const Bits *steps = breakpoint_stops(scene, &scene->workspace->breakpoints.items[place.item]);
    uint32_t step = bits_next(steps, scene->snapshot->step + 1);
    jump->step = step == BITS_END ? bits_next(steps, 0) : step;
    jump->refusal = jump->step == BITS_END ? "no step of this run fits that breakpoint" : NULL;
    jump->returns = true;
}

const View breakpoints_view = {
    .name = "breakpoints",
    .summary = "the breakpoints, and the steps that they stop at",
    .moves_by_item = true,
    .count = count,
    .draw = draw,
    .empty = "There is no breakpoint. `break` takes a register, block, pass or kind of step.",
    .choose = choose,
    .choice = "its next stop",
};
