// Every step's sentence, under the name of its pass.
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

enum { KIND_WIDTH = 14 };

static uint32_t count(Session *session) {
    return session->trace->heading.last_step + 1;
}

static int draw(Session *session, uint32_t step, Area area) {
    const PassRow *pass = trace_pass_of(session->trace, step);
    Line line = {0};
    int y = 0;
    if (step == pass->first_step) {
        line_add_link(&line, ACCENT | BOLD, pass->name, (Link){"goto", pass->name});
        line_format(&line, FAINT, "  %s", pass->summary);
        area_line(area, 2, y++, &line);
    }
    if (session->quiz.on && step > session->snapshot->step) {
        line_format(&line, FAINT, "%u  hidden during the quiz", step);
        area_line(area, 3, y, &line);
        return y + 1;
    }
    StepRow row;
    trace_step(session->trace, step, &row);
    uint32_t current = session->batch ? NOWHERE : session->snapshot->step;
    int x = 3 + digit_count(session->trace->heading.last_step);
    line_format(&line, step == current ? PILL | BOLD : FAINT, " %u ", step);
    area_line_before(area, x + 1, y, &line);
    if (bookmark_at(&session->trace->bookmarks, step))
        area_put(area, 1, y, CHANGED | BOLD, L'◆');
    line_add(&line, FAINT, row.kind ? row.kind : "");
    line_cut(&line, session->batch ? area.width : KIND_WIDTH - 1);
    line_pad(&line, MAXIMUM(KIND_WIDTH, line_width(&line) + 1));
    add_words(&line, session,
              step == current  ? BOLD
              : step < current ? PLAIN
                               : FAINT,
              row.text ? row.text : "");
    row_free(TABLE_STEPS, &row);
    return area_wrap(area, x + 2, y, x + 2 + KIND_WIDTH, &line);
}

static uint32_t focus(Session *session) {
    return session->snapshot->step;
}

static bool choose(Session *session, Place place, Error *error) {
    (void)error;
    session_go(session, place.item);
    session_show(session, &code_view);
    return true;
}

const View steps_view = {
    .name = "steps",
    .summary = "every step's sentence, in order",
    .has_tab = true,
    .count = count,
    .draw = draw,
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
    .choice = "go there",
};
