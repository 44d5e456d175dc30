#include "tui/session/input.h"
#include "tui/session/session.h"

#include <string.h>

#define CHOOSE "choose "

uint32_t quiz_next(const Scene *scene) {
    uint32_t step = scene->snapshot->step;
    // A run that starts with the graph takes it as given. A lesson leaves nothing out.
    if (!step && question_on_edges(scene->trace) == 1 && !lesson_number(scene->workspace->file))
        step = 1;
    do
        step = question_from(scene->trace, step + 1);
    while (step && bits_has(&scene->quiz.graded, step));
    return step;
}

void quiz_ask(Session *session, uint32_t step) {
    Scene *scene = &session->scene;
    // The graph would give its edges away.
    bool builds = step == question_on_edges(scene->trace);
    scene->quiz.tab = builds ? scene->tab : NULL;
    session_go(session, step - 1);
    question_pose(scene->snapshot);
    scene->changed.count = 0;
    scene->quiz.on = true;
    scene->playing = false;
    session->prompt.kind = scene->batch ? '\0' : PROMPT_ANSWER;
    if (quiz_hides_intervals(scene))
        session_select(session, 0);
    session_show(session, builds || quiz_hides_intervals(scene) ? session->workspace.catalogue->code
                                                                : scene->tab);
}

// One run follows all the student's choices, so the newest takes its place. Not so if that has been
// saved or has bookmarks, or if later runs may count on it.
static void replace_own_run(Session *session, uint32_t old) {
    Workspace *workspace = &session->workspace;
    SessionRun *run = &workspace->runs.items[old];
    if (!old || old + 2 != workspace->runs.count || run->trace->bookmarks.count ||
        old < session->saving.saved_runs)
        return;
    scene_leave_run(&session->scene, true);
    trace_close(run->trace);
    uint32_t base = run->base;
    *run = vector_pop(&workspace->runs);
    run->base = base;
    session->scene.compared = (RunChoice){{base, old}, NULL};
    session_show_run(session, old);
}

// Runs the passes again with this choice at that step. False if the pass takes no choice there.
static bool follow_choice(Session *session, uint32_t step, const char *name) {
    Scene *scene = &session->scene;
    PassOptions options = scene_run_options(scene);
    OWNED Strings overrides = {0};
    for (uint32_t index = 0; index < options.override_count; index++) {
        const char *words = options.overrides[index];
        if (!string_starts_with(words, CHOOSE) || strtoul(words + strlen(CHOOSE), NULL, 10) < step)
            vector_push(&overrides, words);
    }
    OWNED Text choice = {0};
    text_format(&choice, CHOOSE "%u %s", step, name);
    vector_push(&overrides, choice.bytes);
    options.overrides = overrides.items;
    options.override_count = overrides.count;
    options.overridden = options.overridden ? options.overridden : scene->trace->heading.function;

    // Showing another run would end the quiz.
    Quiz quiz = scene->quiz;
    scene->quiz = (Quiz){0};
    bool followed = session_rerun(session, &options, &(Error){0});
    if (followed) {
        replace_own_run(session, quiz.own_run);
        quiz.own_run = scene->shown_run;
        for (uint32_t later; (later = bits_next(&quiz.graded, step)) != BITS_END;)
            bits_remove(&quiz.graded, later);
    }
    scene->quiz = quiz;
    return followed;
}

Grade quiz_reply(Session *session, const char *reply) {
    Scene *scene = &session->scene;
    Quiz *quiz = &scene->quiz;
    Text comment = {0};
    OWNED Text choice = {0};
    uint32_t step = scene->snapshot->step + 1;
    Grade grade = question_judge(scene->snapshot, reply, &comment, &choice);
    if (choice.length)
        text_format(&comment, " The run goes on with %s.",
                    follow_choice(session, step, choice.bytes) ? "yours" : "passwalk's");
    if (grade != GRADE_UNREADABLE) {
        session_go(session, step);
        if (quiz->tab)
            session_show(session, quiz->tab);
        bits_add(&quiz->graded, scene->snapshot->step);
        quiz->counts[grade]++;
    } else if (!scene->batch) {
        session->prompt.kind = PROMPT_ANSWER;
    }
    text_free(&quiz->comment);
    quiz->comment = comment;
    quiz->grade = grade;
    return grade;
}

void quiz_restart(Session *session) {
    Scene *scene = &session->scene;
    uint32_t own_run = scene->quiz.own_run;
    if (own_run && own_run == scene->shown_run)
        session_show_run(session, session->workspace.runs.items[own_run].base);
    vector_free(&scene->quiz.graded);
    memset(scene->quiz.counts, 0, sizeof scene->quiz.counts);
    scene->quiz.own_run = own_run;
    session_go(session, 0);
}

void quiz_leave(Session *session) {
    session->scene.quiz.on = false;
    session_go(session, session->scene.snapshot->step);
}

bool quiz_is_asking(const Scene *scene) {
    return scene->snapshot && question_is_posed(scene->snapshot);
}

bool quiz_hides_intervals(const Scene *scene) {
    if (!quiz_is_asking(scene))
        return false;
    const char *pass = trace_pass_of(scene->trace, scene->snapshot->reason.step)->name;
    return !strcmp(pass, "ssa") || !strcmp(pass, "liveness") || !strcmp(pass, "intervals");
}

bool require_no_quiz(const Scene *scene, Error *error) {
    return !scene->quiz.on ||
           fail_usage(error, "that would give the quiz away; `quiz off` leaves it");
}

const char *quiz_instructions(const Scene *scene) {
    const char *form = scene->snapshot->reason.rule;
    return !strcmp(form, "whether") ? "Answer yes or no."
           : !strcmp(form, "set")   ? "Name them all, with spaces between, or answer none."
                                    : "Give one answer; if several are valid, any will do.";
}

void quiz_print_score(Text *text, const Quiz *quiz) {
    const uint32_t *counts = quiz->counts;
    text_format(text, "%u of %u right", counts[GRADE_RIGHT],
                counts[GRADE_RIGHT] + counts[GRADE_WRONG]);
    if (counts[GRADE_SKIPPED])
        text_format(text, ", %u skipped", counts[GRADE_SKIPPED]);
}
