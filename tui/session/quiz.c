#include "tui/session/session.h"

#include <string.h>

uint32_t quiz_next(const Scene *scene) {
    uint32_t step = scene->snapshot->step;
    do
        step = question_from(scene->trace, step + 1);
    while (step && bits_has(&scene->quiz.graded, step));
    return step;
}

void quiz_ask(Session *session, uint32_t step) {
    Scene *scene = &session->scene;
    session_go(session, step - 1);
    question_pose(scene->snapshot);
    scene->changed.count = 0;
    scene->quiz.on = true;
    scene->playing = false;
    session->prompt.kind = scene->batch ? '\0' : PROMPT_ANSWER;
    if (quiz_hides_intervals(scene))
        session_select(session, 0);
    session_show(session,
                 quiz_hides_intervals(scene) ? session->workspace.catalogue->code : scene->tab);
}

Grade quiz_reply(Session *session, const char *reply) {
    Scene *scene = &session->scene;
    Quiz *quiz = &scene->quiz;
    Text comment = {0};
    Grade grade = question_judge(scene->snapshot, reply, &comment);
    if (grade != GRADE_UNREADABLE) {
        session_go(session, scene->snapshot->step + 1);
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
