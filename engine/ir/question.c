#include "engine/ir/question.h"

#include <string.h>

void question_begin(Function *function, QuestionForm form, const Word *words) {
    Question *question = &function->reporter->step.question;
    question->form = form;
    question->text = phrase_words(function, words);
    question->answers.count = 0;
}

void question_answer(Function *function, AnswerVerdict verdict, const Word *words) {
    Reporter *reporter = function->reporter;
    const char *line = phrase_words(function, words);
    size_t length = strcspn(line, "\t");
    vector_push(&reporter->step.question.answers,
                (Answer){.verdict = verdict,
                         .text = arena_string(&reporter->arena, line, length),
                         .reason = line[length] ? line + length + 1 : ""});
}
