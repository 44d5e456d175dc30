#include "tui/views/shared/links.h"

void add_step_link(Line *line, const Session *session, uint32_t step) {
    bool current = !session->batch && step == session->snapshot->step;
    OWNED Text number = {0};
    text_add_number(&number, step);
    line_add_link(line, current ? PILL | BOLD : ACCENT | UNDERLINED, number.bytes,
                  (Link){.command = "follow"});
}

void follow_step(Session *session, uint32_t step) {
    const View *list = session->view->has_tab ? session->followed_from : session->view;
    session_go(session, step);
    session_show(session, session->tab);
    session->followed_from = list;
}
