// Breakpoints, and running to them in either direction.
#include "db/query/breakpoints.h"
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/session/keys.h"
#include "tui/views/pager.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/trace/breakpoints.h"

#include <string.h>

static void remove_breakpoint(Session *session, Breakpoint *breakpoint) {
    if (!session->scene.batch)
        session_say(session, "Deleted breakpoint %u, on %s.", breakpoint->number,
                    breakpoint->words);
    free(breakpoint->words);
    vector_remove(&session->workspace.breakpoints,
                  breakpoint - session->workspace.breakpoints.items);
}

static bool set_breakpoint(Session *session, const char *words, Error *error) {
    OWNED Bits steps = {0};
    OWNED Text meaning = {0};
    if (!breakpoint_steps(scene_chronicle(&session->scene), words, &steps, &meaning, error))
        return false;
    uint32_t stops = bits_count(&steps);
    const Breakpoint *set = workspace_add_breakpoint(&session->workspace, meaning.bytes);
    OWNED Text advice = {0};
    keys_add_sentence(&advice, stops ? " Press {c} to continue, or {r} to reverse." : "");
    if (!session->scene.batch || !stops)
        session_say(session, "Breakpoint %u, on %s, stops at %u step%s.%s", set->number,
                    meaning.bytes, COUNTED(stops), text_string(&advice));
    return true;
}

// On the selected register, or else the cursor's block; in the list, on the one at the cursor.
static bool toggle_here(Session *session, Error *error) {
    Scene *scene = &session->scene;
    if (scene->view == &breakpoints_view && session->workspace.breakpoints.count) {
        remove_breakpoint(session,
                          &session->workspace.breakpoints.items[pager_scroll(scene)->cursor.item]);
        return true;
    }
    Topic topic = topic_at_cursor(session);
    const char *block =
        topic.reg
            ? NULL
            : scene->snapshot->blocks[scene->trace->entries.items[topic.position].row.block].name;
    if (!topic.reg && !block)
        return fail(error, "the cursor is in no block; select a register");
    OWNED Text words = {0};
    text_format(&words, block ? "block %s" : "register %s",
                block ? block : register_name(scene->trace, topic.reg));
    Breakpoint *set = workspace_find_breakpoint(&session->workspace, words.bytes);
    bool done = set || set_breakpoint(session, words.bytes, error);
    if (set)
        remove_breakpoint(session, set);
    return done;
}

static bool run_break(Session *session, const char *argument, Error *error) {
    if (!*argument)
        return command_run(session, "show breakpoints", error);
    return !strcmp(argument, "here") ? toggle_here(session, error)
                                     : set_breakpoint(session, argument, error);
}

static void complete_break(const Scene *scene, Strings *words) {
    complete_pass(scene, words);
    vector_each (uint32_t, kind, &scene_chronicle(scene)->kinds)
        vector_push(words, step_kind_name(*kind));
    complete_block(scene, words);
    complete_register(scene, words);
}

static bool run_delete(Session *session, const char *argument, Error *error) {
    uint32_t number;
    if (!strcmp(argument, "all")) {
        while (session->workspace.breakpoints.count)
            remove_breakpoint(session, &vector_last(&session->workspace.breakpoints));
        return true;
    }
    if (!parse_number(argument, &number))
        return fail_usage(error, "delete takes a breakpoint's number, or all");
    vector_each (Breakpoint, breakpoint, &session->workspace.breakpoints)
        if (breakpoint->number == number) {
            remove_breakpoint(session, breakpoint);
            return true;
        }
    return fail(error, "there is no breakpoint %u; `break` lists them", number);
}

static bool run_to_breakpoint(Session *session, const char *argument, bool forward, Error *error) {
    Scene *scene = &session->scene;
    uint32_t count, step = scene->snapshot->step;
    uint32_t end = forward ? scene->trace->heading.last_step : 0;
    if (!take_count(argument, &count, error))
        return false;
    OWNED Bits stops = {0};
    vector_each (const Breakpoint, breakpoint, &session->workspace.breakpoints)
        bits_unite(&stops, breakpoint_stops(scene, breakpoint));
    while (count && step != end) {
        step = forward ? step + 1 : step - 1;
        count -= bits_has(&stops, step);
    }
    if (count && !session->workspace.breakpoints.count)
        session_say(session, "There is no breakpoint, so this is the %s. `break` sets one.",
                    forward ? "last step" : "input");
    else if (count)
        session_say(session, "No %s step fits a breakpoint, so this is the %s.",
                    forward ? "later" : "earlier", forward ? "last step" : "input");
    session_go(session, step);
    if (!scene->view->has_tab && scene->view != &step_view)
        session_show(session, scene->tab);
    return true;
}

static bool run_continue(Session *session, const char *argument, Error *error) {
    return run_to_breakpoint(session, argument, true, error);
}

static bool run_reverse(Session *session, const char *argument, Error *error) {
    return run_to_breakpoint(session, argument, false, error);
}

const Command break_commands[] = {
    {"break", "[WHAT ...|here]",
     "stop at a register, block, pass or kind of step; alone, list the breakpoints",
     .run = run_break, .complete = complete_break},
    {"delete", "N|all", "delete a breakpoint", .run = run_delete},
    {"continue", "[N]", "go forward to the next breakpoint, or the Nth", .run = run_continue},
    {"reverse", "[N]", "go back to the last breakpoint, or the Nth", .run = run_reverse},
    {0},
};
