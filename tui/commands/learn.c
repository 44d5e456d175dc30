// Commands for students: the quiz, and going from lesson to lesson.
#include "engine/ir/question.h"
#include "tui/commands/commands.h"
#include "tui/session/input.h"

#include <string.h>

static bool print_step(Session *session) {
    return !session->scene.batch || present(session, &step_view);
}

static bool report_score(Session *session, const char *lead) {
    OWNED Text score = {0};
    quiz_print_score(&score, &session->scene.quiz);
    if (session->scene.batch)
        printf("%s: %s.\n", lead, score.bytes);
    else
        session_say(session, "%s: %s.", lead, score.bytes);
    return true;
}

static bool run_quiz(Session *session, const char *argument, Error *error) {
    if (!strcmp(argument, "off")) {
        quiz_leave(session);
        return report_score(session, "The quiz is off");
    }
    if (!strcmp(argument, "edges")) {
        uint32_t step = question_on_edges(session->scene.trace);
        if (!step || bits_has(&session->scene.quiz.graded, step))
            return fail_usage(
                error, step ? "the edges have been asked for; `quiz again` starts afresh"
                            : "this run builds no graph from textbook code; `try briggs` does");
        quiz_ask(session, step);
        return print_step(session);
    }
    if (!strcmp(argument, "again"))
        quiz_restart(session);
    else if (*argument)
        return fail_usage(error, "quiz takes off, again, edges or nothing");
    if (!question_from(session->scene.trace, 0))
        return fail_usage(
            error, "no step here has a question; a function of more than %d instructions has none",
            MOST_QUIZZED_INSTRUCTIONS);
    uint32_t step = quiz_next(&session->scene);
    if (!step)
        return report_score(session, "No question is left after this step");
    quiz_ask(session, step);
    return print_step(session);
}

static bool run_answer(Session *session, const char *argument, Error *error) {
    if (!quiz_is_asking(&session->scene))
        return fail_usage(error, "no question is open; `quiz` asks one");
    if (quiz_reply(session, argument) == GRADE_UNREADABLE && session->scene.batch)
        return fail_usage(error, "%s", session->scene.quiz.comment.bytes);
    return print_step(session);
}

static bool run_lesson(Session *session, const char *argument, Error *error) {
    uint32_t current = lesson_number(session->workspace.file), number = current + 1;
    // One stray key must not close the user's own work.
    if (session->scene.trace && !current &&
        (!strcmp(argument, "next") || !strcmp(argument, "previous"))) {
        session_say(session, "This is not a lesson; `lesson 1` opens the first.");
        return true;
    }
    if (!strcmp(argument, "previous"))
        number = MAXIMUM(current, 2) - 1;
    else if (*argument && strcmp(argument, "next") != 0 &&
             (!parse_number(argument, &number) || !number || number > lesson_count()))
        return fail_usage(error, "lesson takes next, previous, or a number from 1 to %u",
                          lesson_count());
    if (number > lesson_count()) {
        session_show(session, &samples_view);
        session_say(session, "That was the last lesson. The samples after it are real functions.");
        return true;
    }
    OWNED Text file = sample_name(number - 1);
    return session_open_file(session, file.bytes, NULL, error);
}

const Command learn_commands[] = {
    {"quiz", "[off|again|edges]",
     "ask for the next decision; stop; start afresh; or ask for the graph", .run = run_quiz},
    {"answer", "[TEXT]", "reply to the quiz's question, or skip it", .run = run_answer},
    {"lesson", "[N|next|previous]", "open a lesson", .run = run_lesson, .needs = SHOWS_ITSELF},
    {0},
};
