// The quiz: while it is on, a step that has a question is asked for before it is shown.
#pragma once

#include "db/query/questions.h"
#include "engine/base/error.h"

typedef struct Scene Scene;
typedef struct Session Session;

// It lasts as long as the function is open.
typedef struct Quiz {
    bool on;
    Bits graded; // the steps whose question has had its reply
    uint32_t counts[GRADE_UNREADABLE];
    Text comment; // on the last reply, until the next move
    Grade grade;
    uint32_t own_run;       // the index of the run that follows the student's choices, or 0
    const struct View *tab; // the one that the open question has put aside, or NULL
} Quiz;

// The first step after the current one whose question is still to be asked, or 0.
uint32_t quiz_next(const Scene *scene);
// Goes to the step before, and puts the question.
void quiz_ask(Session *session, uint32_t step);
// Unless the reply is unreadable, goes on to the step that was asked about. A valid choice of the
// student's own is followed, in another run.
Grade quiz_reply(Session *session, const char *reply);
// Clears the score, and goes to the start of the run that the quiz began with.
void quiz_restart(Session *session);
void quiz_leave(Session *session);

bool quiz_is_asking(const Scene *scene);
// Whether the question is one that the chart of intervals would answer.
bool quiz_hides_intervals(const Scene *scene);
// For what would give an answer away: fails while the quiz is on.
bool require_no_quiz(const Scene *scene, Error *error);
// How to reply to the open question.
const char *quiz_instructions(const Scene *scene);
void quiz_print_score(Text *text, const Quiz *quiz);
