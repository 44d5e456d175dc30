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
    Answer answer = {.verdict = verdict,
                     .text = arena_string(&reporter->arena, line, length),
                     .reason = line[length] ? line + length + 1 : ""};
    vector_each (Answer, earlier, &reporter->step.question.answers) {
        if (strcmp(earlier->text, answer.text) != 0)
            continue;
        Answer other = answer.verdict < earlier->verdict ? *earlier : answer;
        *earlier = answer.verdict < earlier->verdict ? answer : *earlier;
        if (!*earlier->reason && other.verdict != ANSWER_WRONG)
            earlier->reason = other.reason;
        return;
    }
    vector_push(&reporter->step.question.answers, answer);
}
