// The half of the session that says what the user is looking at: step, view, cursor and message.
#include "tui/session/session.h"
#include "tui/views/view.h"

#include <strings.h>

void session_go(Session *session, uint32_t step) {
    snapshot_move(session->snapshot, step);
    text_truncate(&session->quiz.comment, 0);
    trace_changed_positions(session->trace, step ? step - 1 : 0, step, &session->changed);
    vector_each (ViewState *, state, &session->states)
        (*state)->scroll.placed &= !(*state)->view->focus;
}

void session_show(Session *session, const View *view) {
    if (view != session->view && (view->filters || session->view->filters))
        text_truncate(&session->search, 0);
    if (!view->choose)
        session_state(session, view)->scroll.placed = false;
    session->view = view;
    if (view->has_tab)
        session->tab = view;
    else
        session->playing = false;
    if (!view->has_tab)
        session->followed_from = NULL;
}

void session_select(Session *session, uint32_t reg) {
    session->selected = reg;
    text_truncate(&session->search, 0);
}

void session_say(Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&session->message, format, arguments);
    va_end(arguments);
    text_add_character(&session->message, '\n');
}

void session_complain(Session *session, const Error *error) {
    text_truncate(&session->message, 0);
    error_print(&session->message, error);
    session->message_is_error = !error->cancelled;
}

ViewState *session_state(Session *session, const View *view) {
    vector_each (ViewState *, state, &session->states)
        if ((*state)->view == view)
            return *state;
    ViewState *state = memory_allocate(1, sizeof *state);
    *state = (ViewState){.view = view, .scroll.width = (int)session->options->width};
    vector_push(&session->states, state);
    return state;
}

uint32_t session_code_position(Session *session) {
    const Scroll *scroll = &session_state(session, &code_view)->scroll;
    return scroll->placed ? scroll->cursor.item : code_view.focus(session);
}

void session_show_position(Session *session, uint32_t position) {
    Scroll *scroll = &session_state(session, &code_view)->scroll;
    scroll->cursor = (Place){.item = position};
    scroll->placed = true;
    session_show(session, session->view->lists_code ? session->view : &code_view);
}

uint32_t session_changes_before(const Session *session, uint32_t position) {
    uint32_t low = 0, high = session->changed.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (session->changed.items[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool session_changed(const Session *session, uint32_t position) {
    uint32_t index = session_changes_before(session, position);
    return index < session->changed.count && session->changed.items[index] == position;
}

bool session_matches(const Session *session, const char *text) {
    const Text *search = &session->search;
    do
        if (!strncasecmp(text, text_string(search), search->length))
            return true;
    while (*text++);
    return false;
}
