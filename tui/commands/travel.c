// Commands that move from step to step.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/session/input.h"
#include "tui/session/keys.h"
#include "tui/session/missing_pass.h"
#include "tui/views/shared/links.h"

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

const Command step_command = {
    .name = "step", .arguments = "[N]", .summary = "go forward N steps", .run = run_step};

static bool run_back(Session *session, const char *argument, Error *error) {
    uint32_t count;
    return take_count(argument, &count, error) &&
           travel(session, (int64_t)session->scene.snapshot->step - count);
}

const Command back_command = {
    .name = "back", .arguments = "[N]", .summary = "go back N steps", .run = run_back};

static bool run_goto(Session *session, const char *argument, Error *error) {
    uint32_t step;
    if (!strcmp(argument, "start") || !strcmp(argument, "end"))
        return travel(session, *argument == 's' ? 0 : last_step(&session->scene));
    if (parse_number(argument, &step))
        return step <= last_step(&session->scene)
                   ? travel(session, step)
                   : fail(error, "there is no step %s; the last is %u", argument,
                          last_step(&session->scene));
    const PassRow *named = trace_pass_named(session->scene.trace, argument);
    if (named)
        return travel(session, named->last_step);
    const Bookmark *bookmark = bookmark_named(&session->scene.trace->bookmarks, argument);
    if (bookmark)
        return travel(session, bookmark->step);
    const PassRow *earlier = trace_pass_before_unchanged(session->scene.trace, argument);
    if (earlier) {
        travel(session, earlier->last_step);
        session_say(session, "%s changes nothing; this is the code after %s", argument,
                    earlier->name);
        return true;
    }
    if (advise_running(&session->scene, argument, error))
        return false;
    OWNED Text names = {0};
    vector_each (PassRow, pass, &session->scene.trace->passes)
        text_format(&names, "%s, ", pass->name);
    fail(error, "no pass '%s' ran; give %sstart, end or a step's number", argument, names.bytes);
    return false;
}

static void complete_goto(const Scene *scene, Strings *words) {
    vector_push(words, "start");
    vector_push(words, "end");
    complete_pass(scene, words);
    complete_bookmark(scene, words);
}

const Command goto_command = {
    .name = "goto",
    .arguments = "N|PASS|start|end",
    .summary = "go to a step, a pass's last, or a bookmark by its name",
    .run = run_goto,
    .complete = complete_goto,
};

static bool run_follow(Session *session, const char *argument, Error *error) {
    uint32_t step;
    if (!parse_number(argument, &step) || step > last_step(&session->scene))
        return fail(error, "there is no step %s; the last is %u", argument,
                    last_step(&session->scene));
    session_follow(session, step);
    return true;
}

const Command follow_command = {
    .name = "follow",
    .arguments = "N",
    .summary = "go to a step from a list, to which `close` returns",
    .run = run_follow,
};

static bool run_pass(Session *session, const char *argument, Error *error) {
    uint32_t step = session->scene.snapshot->step;
    if (!strcmp(argument, "previous"))
        return travel(session, (int64_t)trace_pass_of(session->scene.trace, step)->first_step - 1);
    if (!strcmp(argument, "next"))
        return travel(session,
                      MAXIMUM(trace_pass_of(session->scene.trace, step + 1)->last_step, step + 1));
    return fail_usage(error, "pass takes next or previous; `goto %s` goes to a pass", argument);
}

const Command pass_command = {
    .name = "pass",
    .arguments = "next|previous",
    .summary = "go to the next end of a pass, or the previous",
    .run = run_pass,
    .complete = complete_direction,
};

static bool run_play(Session *session, const char *argument, Error *error) {
    uint32_t speed = session->scene.speed;
    if (!strcmp(argument, "faster") || !strcmp(argument, "slower")) {
        speed = *argument == 'f' ? speed * 2 : speed / 2;
        session->scene.speed = MAXIMUM(MINIMUM(speed, FASTEST), 1);
        if (!session->scene.playing)
            session_say(session, "Steps a second when playing: %u.", session->scene.speed);
        return true;
    }
    if (*argument && (!parse_number(argument, &speed) || speed < 1 || speed > FASTEST))
        return fail_usage(error, "play takes faster, slower, or 1 to %d steps a second", FASTEST);
    if (session->scene.batch)
        return fail_usage(error, "play needs the screen; `show steps` prints every step");
    bool again = session->scene.snapshot->step == last_step(&session->scene);
    travel(session, again ? 0 : session->scene.snapshot->step);
    session->scene.speed = speed;
    session->scene.playing = *argument || !session->scene.playing;
    return true;
}

const Command play_command = {
    .name = "play",
    .arguments = "[N|faster|slower]",
    .summary = "play at N steps a second, or pause",
    .run = run_play,
};
