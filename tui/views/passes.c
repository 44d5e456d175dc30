// The passes that ran, with their steps and what each is for.
#include "tui/views/view.h"

enum { STEPS_COLUMN = 18, SUMMARY_COLUMN = 34 };

static uint32_t count(Session *session) {
    return session->trace->passes.count;
}

static uint32_t focus(Session *session) {
    return trace_pass_of(session->trace, session->snapshot->step)->id;
}

static int draw(Session *session, uint32_t item, Area area) {
    const PassRow *pass = &session->trace->passes.items[item];
    Line line = {0};
    line_add(&line, item == focus(session) ? ACCENT | BOLD : BOLD, pass->name);
    line_pad(&line, STEPS_COLUMN - 2);
    if (pass->first_step == pass->last_step)
        line_format(&line, FAINT, "step %u ", pass->first_step);
    else
        line_format(&line, FAINT, "steps %u–%u ", pass->first_step, pass->last_step);
    line_pad(&line, SUMMARY_COLUMN - 2);
    line_add(&line, PLAIN, pass->summary);
    return area_wrap(area, 2, 0, SUMMARY_COLUMN, &line);
}

static bool choose(Session *session, Place place, Error *error) {
    (void)error;
    session_go(session, session->trace->passes.items[place.item].last_step);
    session_show(session, session->tab);
    return true;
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
