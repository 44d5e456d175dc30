// The breakpoints, each with the steps that it stops at in this run.
#include "tui/views/trace/breakpoints.h"

#include "db/query/breakpoints.h"
#include "tui/views/shared/links.h"
#include "tui/views/trace/chain.h"

enum { MOST_STOPS_LISTED = 8, WORDS_COLUMN = 6 };

typedef VECTOR(Bits) Stops; // by a breakpoint's number; one that is worked out has a word at least

static void free_stops(void *memory) {
    Stops *stops = memory;
    vector_each (Bits, steps, stops)
        vector_free(steps);
    vector_free(stops);
    free(stops);
}

const Bits *breakpoint_stops(Session *session, const Breakpoint *breakpoint) {
    Stops *stops = view_memory(session, &breakpoints_view, sizeof *stops, free_stops);
    vector_extend(stops, breakpoint->number + 1);
    Bits *steps = &stops->items[breakpoint->number];
    Error absent; // what it names may be missing from this run: then it stops nowhere
    if (!steps->count)
        breakpoint_steps(session_chronicle(session), breakpoint->words, steps, NULL, &absent);
    vector_extend(steps, 1);
    return steps;
}

static uint32_t count(Session *session) {
    return session->breakpoints.count;
}

static int draw(Session *session, uint32_t item, Area area) {
    const Breakpoint *breakpoint = &session->breakpoints.items[item];
    const Bits *steps = breakpoint_stops(session, breakpoint);
    Line line = {0};
    line_format(&line, FAINT, "%u", breakpoint->number);
    area_line_before(area, WORDS_COLUMN - 2, 0, &line);
    line_format(&line, BOLD, "%s  ", breakpoint->words);
    line_add_count(&line, FAINT, bits_count(steps), "step", "steps");
    uint32_t listed = 0;
    bits_each (step, steps) {
        line_add(&line, FAINT, listed ? " " : ": ");
        if (listed++ == MOST_STOPS_LISTED) {
            line_add(&line, FAINT, "…");
            break;
        }
        add_step_link(&line, session, step);
    }
    return area_wrap(area, WORDS_COLUMN, 0, WORDS_COLUMN + 2, &line);
}

static bool choose(Session *session, Place place, Error *error) {
    const Bits *steps = breakpoint_stops(session, &session->breakpoints.items[place.item]);
    uint32_t step = bits_next(steps, session->snapshot->step + 1);
    step = step == BITS_END ? bits_next(steps, 0) : step;
    if (step == BITS_END)
        return fail_usage(error, "no step of this run fits that breakpoint");
    follow_step(session, step);
    return true;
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
