// Commands that move from step to step.
#include "tui/commands/arguments.h"
#include "tui/session/input.h"
#include "tui/session/keys.h"
#include "tui/session/step_names.h"
#include "tui/views/shared/chronicle.h"

#include <string.h>

enum { FASTEST = 64 };

static uint32_t last_step(const Scene *scene) {
    return scene->trace->heading.last_step;
}

// Goes as far as it can, and says so if that is nowhere.
static bool travel(Session *session, int64_t step) {
    uint32_t reached = (uint32_t)MAXIMUM(MINIMUM(step, (int64_t)last_step(&session->scene)), 0);
    if (reached == session->scene.snapshot->step && step != reached)
        keys_say(session, step < 0 ? "This is the input: there is no step before it."
                          : lesson_number(session->workspace.file)
                              ? "This is the last step. Press {x} for the next lesson."
                              : "This is the last step.");
    session_go(session, reached);
    if (session->scene.view->shows != SHOWS_TRACE)
        session_show(session, session->scene.tab);
    return true;
}

static bool run_step(Session *session, const char *argument, Error *error) {
    uint32_t count, step = session->scene.snapshot->step;
    if (!take_count(argument, &count, error))
        return false;
    if (count == 1 && session->scene.quiz.on && !session->scene.batch &&
        quiz_next(&session->scene) == step + 1)
        quiz_ask(session, step + 1);
    else
        travel(session, (int64_t)step + count);
    return true;
}

static bool run_back(Session *session, const char *argument, Error *error) {
    uint32_t count;
    return take_count(argument, &count, error) &&
           travel(session, (int64_t)session->scene.snapshot->step - count);
}

static bool run_goto(Session *session, const char *argument, Error *error) {
    Steps steps;
    if (!steps_named(&session->scene, argument, "start, end or a step's number", &steps, error))
        return false;
    if (steps.earlier)
        session_say(session, "%s changes nothing; this is the code after %s", argument,
                    steps.earlier->name);
    return travel(session, steps.last);
}

static void complete_goto(const Scene *scene, Strings *words) {
    complete_pass(scene, words);
    complete_bookmark(scene, words);
}

static bool run_follow(Session *session, const char *argument, Error *error) {
    uint32_t step;
    if (!parse_number(argument, &step) || step > last_step(&session->scene))
        return fail(error, "there is no step %s; the last is %u", argument,
                    last_step(&session->scene));
    session_follow(session, step);
    return true;
}

static bool run_pass(Session *session, const char *argument, Error *error) {
    uint32_t step = session->scene.snapshot->step;
    if (!strcmp(argument, "previous"))
        return travel(session, (int64_t)trace_pass_of(session->scene.trace, step)->first_step - 1);
    if (!strcmp(argument, "next"))
        return travel(session,
                      MAXIMUM(trace_pass_of(session->scene.trace, step + 1)->last_step, step + 1));
    return fail_usage(error, "pass takes next or previous; `goto %s` goes to a pass", argument);
}

static bool run_play(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    uint32_t speed = scene->speed;
    if (!strcmp(argument, "faster") || !strcmp(argument, "slower")) {
        speed = *argument == 'f' ? speed * 2 : speed / 2;
        scene->speed = MAXIMUM(MINIMUM(speed, FASTEST), 1);
        if (!scene->playing)
            session_say(session, "Steps a second when playing: %u.", scene->speed);
        return true;
    }
    if (*argument && (!parse_number(argument, &speed) || speed < 1 || speed > FASTEST))
        return fail_usage(error, "play takes faster, slower, or 1 to %d steps a second", FASTEST);
    if (scene->batch)
        return fail_usage(error, "play needs the screen; `show steps` prints every step");
    bool again = scene->snapshot->step == last_step(scene);
    travel(session, again ? 0 : scene->snapshot->step);
    scene->speed = speed;
    scene->playing = *argument || !scene->playing;
    return true;
}

static bool run_about(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    bool forward = !strcmp(argument, "next");
    if (!forward && strcmp(argument, "previous") != 0)
        return fail_usage(error,
                          "about takes next or previous; `select` or `line` says about what");
    uint32_t position = scene_code_position(scene), now = scene->snapshot->step, found = now;
    Numbers steps = {0};
    if (scene->selected) {
        steps = scene_chronicle(scene)->registers[scene->selected].steps;
    } else if (position < scene->trace->entries.count) {
        steps = scene_chronicle(scene)->entries[position].steps;
        uint32_t made = scene->trace->entries.items[position].row.first_step;
        found = (forward ? made > now : made < now) ? made : now;
    }
    vector_each (uint32_t, step, &steps)
        if (forward ? *step > now && found == now : *step < now)
            found = *step;
    if (found == now) {
        session_say(session, "No %s step is about %s.", forward ? "later" : "earlier",
                    scene->selected ? register_name(scene->trace, scene->selected) : "this line");
        return true;
    }
    session_go(session, found);
    if (!scene->selected)
        session_show_position(session, position);
    else if (scene->view->shows != SHOWS_TRACE)
        session_show(session, scene->tab);
    return true;
}

const Command travel_commands[] = {
    {"step", "[N]", "go forward N steps", .run = run_step},
    {"back", "[N]", "go back N steps", .run = run_back},
    {"goto", "N|PASS|start|end", "go to a step, a pass's last, or a bookmark by its name",
     .run = run_goto, .complete = complete_goto},
    {"follow", "N", "go to a step from a list, to which `close` returns", .run = run_follow},
    {"pass", "next|previous", "go to the next end of a pass, or the previous", .run = run_pass},
    {"play", "[N|faster|slower]", "play at N steps a second, or pause", .run = run_play},
    {"about", "next|previous", "go to a step about the selected register, or the cursor's line",
     .run = run_about},
    {0},
};
