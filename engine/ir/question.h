// How a pass turns the open step into a question for the quiz.
//
//     ask(function, "Which register can {r} have?", reg);
//     answer_chosen(function, "{r}", physical);
//     answer_right(function, "{r}\tit is free too", other);
//     answer_wrong(function, "{r}\t{r} holds it at {s}", taken, holder, slot);
//
// The notation is that of explain.h. An answer is what the student types; after a tab may come the
// reason, as a clause. The student sees the state before the step, so ask before editing, and only
// what that state settles. Nothing is evaluated unless asking().
#pragma once

#include "engine/ir/explain.h"

// Listing every valid answer at every step is quadratic, so larger functions get no questions.
enum { MOST_QUIZZED_INSTRUCTIONS = 250 };

static inline bool asking(const Function *function) {
    return explaining(function) && function->reporter->asking;
}

// Any one right answer will do. A later question in the same step replaces an earlier one.
#define ask(function, ...) ASK(function, QUESTION_ONE, __VA_ARGS__)
// The reply must name every right answer and nothing else; with no right answer it is "none".
#define ask_set(function, ...) ASK(function, QUESTION_SET, __VA_ARGS__)
// Needs no answers: the step's own sentence is the reason.
#define ask_whether(function, yes, ...)                                                            \
    (ASK(function, QUESTION_WHETHER, __VA_ARGS__), answer_chosen(function, (yes) ? "yes" : "no"))

// The chosen one is what the pass did. An answer given twice keeps its better verdict.
#define answer_chosen(function, ...) ANSWER(function, ANSWER_CHOSEN, __VA_ARGS__)
#define answer_right(function, ...) ANSWER(function, ANSWER_RIGHT, __VA_ARGS__)
#define answer_wrong(function, ...) ANSWER(function, ANSWER_WRONG, __VA_ARGS__)

#define ASK(function, form, ...)                                                                   \
    (asking(function) ? question_begin(function, form, WORDS(__VA_ARGS__)) : (void)0)
#define ANSWER(function, verdict, ...)                                                             \
    (asking(function) ? question_answer(function, verdict, WORDS(__VA_ARGS__)) : (void)0)

void question_begin(Function *function, QuestionForm form, const Word *words);
void question_answer(Function *function, AnswerVerdict verdict, const Word *words);
