// Moving between the steps that concern one register or one instruction.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/view.h"

#include <string.h>

// The selected register's, or else those of the instruction under the cursor.
static void find_steps(const Scene *scene, uint32_t position, Numbers *steps) {
    if (scene->selected)
        trace_steps_about_register(scene->trace, scene->selected, steps);
    else
        trace_steps_about_entry(scene->trace, position, steps);
}

static bool run_about(Session *session, const char *argument, Error *error) {
    bool forward = !strcmp(argument, "next");
    if (!forward && strcmp(argument, "previous") != 0)
        return fail_usage(error,
                          "about takes next or previous; `select` or `line` says about what");
    uint32_t position = scene_code_position(&session->scene), now = session->scene.snapshot->step,
             found = now;
    OWNED Numbers steps = {0};
    if (position < session->scene.trace->entries.count || session->scene.selected)
        find_steps(&session->scene, position, &steps);
    vector_each (uint32_t, step, &steps)
        if (forward ? *step > now && found == now : *step < now)
            found = *step;
    if (found == now) {
        session_say(session, "No %s step is about %s.", forward ? "later" : "earlier",
                    session->scene.selected
                        ? register_name(session->scene.trace, session->scene.selected)
                        : "this line");
        return true;
    }
    session_go(session, found);
    if (!session->scene.selected)
        session_show_position(session, position);
    else if (session->scene.view->shows != SHOWS_TRACE)
        session_show(session, session->scene.tab);
    return true;
}

const Command about_command = {
    .name = "about",
    .arguments = "next|previous",
    .summary = "go to a step about the selected register, or the cursor's line",
    .run = run_about,
    .complete = complete_direction,
};
