#include "tui/views/view.h"

#include <string.h>

uint32_t quiz_next(const Session *session) {
    uint32_t step = session->snapshot->step;
    do
        step = question_from(session->trace, step + 1);
    while (step && bits_has(&session->quiz.graded, step));
    return step;
}

void quiz_ask(Session *session, uint32_t step) {
    session_go(session, step - 1);
    question_pose(session->snapshot);
    session->changed.count = 0;
    session->quiz.on = true;
    session->playing = false;
    session->prompt = session->batch ? '\0' : PROMPT_ANSWER;
    if (quiz_hides_intervals(session))
        session_select(session, 0);
    session_show(session, quiz_hides_intervals(session) ? &code_view : session->tab);
}

Grade quiz_reply(Session *session, const char *reply) {
    Quiz *quiz = &session->quiz;
    Text comment = {0};
    Grade grade = question_judge(session->snapshot, reply, &comment);
    if (grade != GRADE_UNREADABLE) {
        session_go(session, session->snapshot->step + 1);
        bits_add(&quiz->graded, session->snapshot->step);
        quiz->counts[grade]++;
    } else if (!session->batch) {
        session->prompt = PROMPT_ANSWER;
    }
    text_free(&quiz->comment);
    quiz->comment = comment;
    quiz->grade = grade;
    return grade;
}

void quiz_leave(Session *session) {
    session->quiz.on = false;
    session_go(session, session->snapshot->step);
}

bool quiz_is_asking(const Session *session) {
    return session->snapshot && question_is_posed(session->snapshot);
}

bool quiz_hides_intervals(const Session *session) {
    if (!quiz_is_asking(session))
        return false;
    const char *pass = trace_pass_of(session->trace, session->snapshot->reason.step)->name;
    return !strcmp(pass, "ssa") || !strcmp(pass, "liveness") || !strcmp(pass, "intervals");
}

const char *quiz_instructions(const Session *session) {
    const char *form = session->snapshot->reason.rule;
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
