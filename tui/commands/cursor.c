// Commands that move the cursor within a view.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/pager.h"

#include <string.h>

static bool move(const Scene *scene, const char *argument, int direction, Error *error) {
    uint32_t rows = INT32_MAX;
    if (!strcmp(argument, "page"))
        rows = (uint32_t)MAXIMUM(pager_scroll(scene)->shown.height - 1, 1);
    else if (strcmp(argument, "all") != 0 && !take_count(argument, &rows, error))
        return false;
    pager_move(scene, direction * (int)MINIMUM(rows, INT32_MAX));
    return true;
}

static bool run_down(Session *session, const char *argument, Error *error) {
    return move(&session->scene, argument, 1, error);
}

static bool run_up(Session *session, const char *argument, Error *error) {
    return move(&session->scene, argument, -1, error);
}

static bool run_line(Session *session, const char *argument, Error *error) {
    uint32_t position = position_named(session->scene.snapshot, argument);
    if (position == NOWHERE)
        return fail(error, "there is no block or slot index '%s' at this step", argument);
    session_show_position(session, position);
    return true;
}

static bool run_focus(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    (void)argument, (void)error;
    OWNED Numbers lines = {0};
    vector_each (uint32_t, position, &scene->changed)
        vector_push(&lines, *position);
    vector_each (uint32_t, entry, &scene->snapshot->reason.entries)
        if (snapshot_line(scene->snapshot, scene->trace->positions.items[*entry]))
            vector_push(&lines, scene->trace->positions.items[*entry]);
    vector_sort(&lines, numbers_compare);
    uint32_t cursor = scene_code_position(scene), next = 0;
    while (next < lines.count && lines.items[next] <= cursor)
        next++;
    uint32_t position = lines.count ? lines.items[next % lines.count] : code_view.focus(scene);
    if (position == NOWHERE)
        session_say(session, "This step is about no line in particular.");
    else
        session_show_position(session, position);
    return true;
}

static bool run_choose(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    (void)argument;
    Place cursor = pager_scroll(scene)->cursor;
    if (!scene->view->choose)
        return command_run(session, "close", error);
    if (cursor.item == NOWHERE)
        return true;
    Jump jump = jump_from(scene, cursor);
    OWNED Text its_argument = jump.argument;
    if (jump.refusal)
        return fail_usage(error, "%s", jump.refusal);
    if (jump.command)
        return command_named(jump.command, strlen(jump.command), error)
            ->run(session, its_argument.bytes, error);
    if (jump.remark)
        session_say(session, "%s", jump.remark);
    Bits *unfolded = &view_state(scene, scene->view)->unfolded;
    if (jump.unfolds)
        (bits_has(unfolded, cursor.item) ? bits_remove : bits_add)(unfolded, cursor.item);
    session_jump(session, &jump);
    return true;
}

const Command cursor_commands[] = {
    {"down", "[N|page|all]", "move the cursor down", .run = run_down, .needs = SHOWS_ITSELF},
    {"up", "[N|page|all]", "move the cursor up", .run = run_up, .needs = SHOWS_ITSELF},
    {"line", "SLOT|BLOCK", "put the cursor at a slot index, such as 96r, or at a block",
     .run = run_line, .complete = complete_block},
    {"focus", NULL, "go to the next line that the step changed or is about", .run = run_focus},
    {"choose", NULL, "act on the line at the cursor", .run = run_choose, .needs = SHOWS_ITSELF},
    {0},
};
