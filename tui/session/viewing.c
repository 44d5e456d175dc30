// Changing what the user is looking at: the step, the view, the cursor and the message.
#include "tui/session/session.h"

void session_go(Session *session, uint32_t step) {
    scene_go(&session->scene, step);
}

void session_show(Session *session, const View *view) {
    Scene *scene = &session->scene;
    if (view != scene->view && (view->filters || scene->view->filters))
        text_truncate(&scene->search, 0);
    if (!view->choose)
        view_state(scene, view)->scroll.placed = false;
    scene->view = view;
    if (view->has_tab)
        scene->tab = view;
    else
        scene->playing = false;
    if (!view->has_tab)
        scene->followed_from = NULL;
}

void session_select(Session *session, uint32_t reg) {
    session->scene.selected = reg;
    text_truncate(&session->scene.search, 0);
}

void session_say(Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&session->prompt.message, format, arguments);
    va_end(arguments);
    text_add_character(&session->prompt.message, '\n');
}

void session_complain(Session *session, const Error *error) {
    text_truncate(&session->prompt.message, 0);
    error_print(&session->prompt.message, error);
    session->prompt.message_is_error = !error->cancelled;
}

void session_show_position(Session *session, uint32_t position) {
    scene_place_cursor(&session->scene, position);
    session_show(session, session->scene.view->lists_code ? session->scene.view
                                                          : session->workspace.catalogue->code);
}

// Where Esc is to return after a link is followed.
static const View *list_shown(const Scene *scene) {
    return scene->view->has_tab ? scene->followed_from : scene->view;
}

void session_follow(Session *session, uint32_t step) {
    const View *list = list_shown(&session->scene);
    session_go(session, step);
    session_show(session, session->scene.tab);
    session->scene.followed_from = list;
}

void session_jump(Session *session, const Jump *jump) {
    Scene *scene = &session->scene;
    const View *list = list_shown(&session->scene);
    if (jump->run != NOWHERE)
        session_show_run(session, jump->run);
    if (jump->step != NOWHERE)
        scene_go(scene, jump->step);
    bool moved = jump->run != NOWHERE || jump->step != NOWHERE;
    if (moved)
        session_show(session,
                     scene->view->has_tab ? session->workspace.catalogue->code : scene->tab);
    if (jump->reg != NOWHERE)
        session_select(session, jump->reg);
    uint32_t position = jump->slot == NOWHERE
                            ? jump->position
                            : snapshot_position_numbered(scene->snapshot, jump->slot);
    if (position != NOWHERE &&
        (!moved || snapshot_line(scene->snapshot, position) || scene_changed(scene, position)))
        session_show_position(session, position);
    else if (!moved && jump->reg != NOWHERE && !scene->view->lists_code)
        session_show(session, session->workspace.catalogue->code);
    if (jump->returns)
        scene->followed_from = list;
}
