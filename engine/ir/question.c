#include "engine/ir/question.h"

#include <string.h>

void question_begin(Function *function, QuestionForm form, const Word *words) {
    Question *question = &function->reporter->step.question;
    question->form = form;
    question->answers.count = question->registers.count = question->entries.count = 0;
    question->text =
        keep_words(function, words, &(Subjects){&question->registers, &question->entries});
}

void question_answer(Function *function, AnswerVerdict verdict, const Word *words) {
    Reporter *reporter = function->reporter;
    const char *line = keep_words(function, words, NULL);
    size_t length = strcspn(line, "\t");
    vector_push(&reporter->step.question.answers,
                (Answer){.verdict = verdict,
                         .text = arena_string(&reporter->arena, line, length),
                         .reason = line[length] ? line + length + 1 : ""});
}
