// Commands that move the cursor within a view.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/pager.h"

#include <string.h>

static bool move(Session *session, const char *argument, int direction, Error *error) {
    uint32_t rows = INT32_MAX;
    if (!strcmp(argument, "page"))
        rows = (uint32_t)MAXIMUM(pager_scroll(session)->shown.height - 1, 1);
    else if (strcmp(argument, "all") != 0 && !take_count(argument, &rows, error))
        return false;
    pager_move(session, direction * (int)MINIMUM(rows, INT32_MAX));
    return true;
}

static bool run_down(Session *session, const char *argument, Error *error) {
    return move(session, argument, 1, error);
}

const Command down_command = {.name = "down",
                              .arguments = "[N|page|all]",
                              .summary = "move the cursor down",
                              .needs = SHOWS_ITSELF,
                              .run = run_down};

static bool run_up(Session *session, const char *argument, Error *error) {
    return move(session, argument, -1, error);
}

const Command up_command = {.name = "up",
                            .arguments = "[N|page|all]",
                            .summary = "move the cursor up",
                            .needs = SHOWS_ITSELF,
                            .run = run_up};

static bool run_line(Session *session, const char *argument, Error *error) {
    uint32_t position = position_named(session->snapshot, argument);
    if (position == NOWHERE)
        return fail(error, "there is no block or slot index '%s' at this step", argument);
    session_show_position(session, position);
    return true;
}

const Command line_command = {
    .name = "line",
    .arguments = "SLOT|BLOCK",
    .summary = "put the cursor at a slot index, such as 96r, or at a block",
    .run = run_line,
    .complete = complete_block,
};

static bool run_focus(Session *session, const char *argument, Error *error) {
    (void)argument, (void)error;
    OWNED Numbers lines = {0};
    vector_each (uint32_t, position, &session->changed)
        vector_push(&lines, *position);
    vector_each (uint32_t, entry, &session->snapshot->reason.entries)
        if (snapshot_line(session->snapshot, session->trace->positions.items[*entry]))
            vector_push(&lines, session->trace->positions.items[*entry]);
    vector_sort(&lines, numbers_compare);
    uint32_t cursor = session_code_position(session), next = 0;
    while (next < lines.count && lines.items[next] <= cursor)
        next++;
    uint32_t position = lines.count ? lines.items[next % lines.count] : code_view.focus(session);
    if (position == NOWHERE)
        session_say(session, "This step is about no line in particular.");
    else
        session_show_position(session, position);
    return true;
}

const Command focus_command = {.name = "focus",
                               .summary = "go to the next line that the step changed or is about",
                               .run = run_focus};

static bool run_choose(Session *session, const char *argument, Error *error) {
    (void)argument;
    Place cursor = pager_scroll(session)->cursor;
    if (!session->view->choose)
        return command_run(session, "close", error);
    return cursor.item == NOWHERE || session->view->choose(session, cursor, error);
}

const Command choose_command = {.name = "choose",
                                .summary = "act on the line at the cursor",
                                .needs = SHOWS_ITSELF,
                                .run = run_choose};
