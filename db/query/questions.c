#include "db/query/questions.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS " \t,;{}[]"

enum { MOST_LISTED = 12 };

typedef struct Judging {
    const Snapshot *snapshot;
    VECTOR(AnswerRow) answers; // the chosen first, then the right, then the wrong
    VECTOR(const char *) words;
    Text *comment, *other_choice;
} Judging;

uint32_t question_from(Trace *trace, uint32_t step) {
    return database_number(trace->database, "SELECT min(step) FROM questions WHERE step >= ?1",
                           step, 0);
}

uint32_t question_on_edges(Trace *trace) {
    return database_number(
        trace->database,
        "SELECT min(step) FROM questions JOIN steps USING (step) WHERE kind = 'build'", 0, 0);
}

// The quiz passes over a step with no question, but its remarks may be needed for the next one.
static void keep_unseen_remarks(Snapshot *snapshot) {
    bool seen = question_from(snapshot->trace, snapshot->step) == snapshot->step;
    uint32_t kept = 0;
    vector_each (DetailRow, detail, &snapshot->details) {
        if (seen || strcmp(detail->kind, "remark") != 0)
            row_free(TABLE_DETAILS, detail);
        else
            snapshot->details.items[kept++] = *detail;
    }
    snapshot->details.count = kept;
}

void question_pose(Snapshot *snapshot) {
    keep_unseen_remarks(snapshot);
    Query query = database_rows(snapshot->trace->database, TABLE_QUESTIONS, "WHERE step = ?1",
                                snapshot->step + 1, 0);
    for (QuestionRow row; query_row(&query, &row); row_free(TABLE_QUESTIONS, &row)) {
        row_free(TABLE_STEPS, &snapshot->reason);
        row_copy(TABLE_STEPS, &snapshot->reason,
                 &(StepRow){.step = row.step,
                            .kind = "question",
                            .rule = row.form,
                            .text = row.text,
                            .registers = row.registers,
                            .entries = row.entries});
    }
}

// Reading a reply

static const char *bare(const char *name) {
    return name + (*name == '$' || *name == '%');
}

static bool is_number(const char *word) {
    return *word && !word[strspn(word, "0123456789")];
}

// "48r" is as good as "48", "y" as "yes", and the node "a&b" as "a".
static const char *plain_word(char *word, bool whether) {
    word[1 + strcspn(word + 1, "&")] = '\0';
    size_t digits = strspn(word, "0123456789");
    if (digits && word[digits] && strchr("Berd", word[digits]) && !word[digits + 1])
        word[digits] = '\0';
    if (whether && (!strcasecmp(word, "y") || !strcasecmp(word, "n")))
        return !strcasecmp(word, "y") ? "yes" : "no";
    return strcmp(word, "-") ? word : "none";
}

static bool is_same_name(const char *name, const char *other, bool exactly) {
    return exactly ? !strcmp(name, other) : !strcasecmp(bare(name), bare(other));
}

// An edge, "a-b", may be given from either end.
static bool is_named_by(const char *answer, const char *word, bool exactly) {
    const char *dash = strchr(word, '-');
    OWNED Text turned = {0};
    if (dash)
        text_format(&turned, "%s-%.*s", dash + 1, (int)(dash - word), word);
    return is_same_name(answer, word, exactly) ||
           (dash && is_same_name(answer, turned.bytes, exactly));
}

// Makes one word of "a - b" and of "a -- b".
static void close_up_edges(char *reply) {
    char *end = reply;
    for (const char *at = reply; *at; at++) {
        bool after_dash = end > reply && end[-1] == '-';
        if (!(*at == ' ' && at[strspn(at, " ")] == '-') && !(after_dash && strchr(" -", *at)))
            *end++ = *at;
    }
    *end = '\0';
}

// Letter case counts only where it tells two answers apart.
static const AnswerRow *answer_named(const Judging *judging, const char *word) {
    for (int exactly = 1; exactly >= 0; exactly--)
        vector_each (const AnswerRow, answer, &judging->answers)
            if (is_named_by(answer->text, word, exactly))
                return answer;
    return NULL;
}

static bool could_be_answer(const Judging *judging, const char *word) {
    const Snapshot *snapshot = judging->snapshot;
    const Trace *trace = snapshot->trace;
    if (judging->answers.count && strchr(judging->answers.items->text, '-'))
        return answer_named(judging, word) || !strcasecmp(word, "none");
    bool known = answer_named(judging, word) || is_number(word) || !strcasecmp(word, "none");
    for (uint32_t reg = 1; !known && reg < trace->registers.count; reg++)
        known = !strcasecmp(bare(register_name(trace, reg)), bare(word));
    for (uint32_t block = 0; !known && block < trace->block_count; block++)
        known = snapshot->blocks[block].name && !strcasecmp(snapshot->blocks[block].name, word);
    return known;
}

static bool is_readable(const Judging *judging, const char *form) {
    const char *first = judging->words.items[0];
    if (!strcmp(form, "whether") && (judging->words.count > 1 || (strcasecmp(first, "yes") != 0 &&
                                                                  strcasecmp(first, "no") != 0)))
        text_add(judging->comment, "Answer yes or no.");
    else if (!strcmp(form, "one") && judging->words.count > 1)
        text_add(judging->comment, "Give just one answer; any valid one will do.");
    vector_each (const char *, word, &judging->words)
        if (!judging->comment->length && strcmp(form, "whether") != 0 &&
            !could_be_answer(judging, *word))
            text_format(judging->comment, "There is no '%s' here; try again.", *word);
    return !judging->comment->length;
}

// Judging it

static bool is_valid(const AnswerRow *answer) {
    return answer && strcmp(answer->verdict, "wrong") != 0;
}

static void add_clause(Text *comment, const char *lead, const char *word, const AnswerRow *answer) {
    const char *reason = answer ? answer->reason : "";
    text_format(comment, "%s%s%s%s. ", lead, answer ? answer->text : word, *reason ? ": " : "",
                reason);
}

static void add_solution(const Judging *judging, bool is_set) {
    OWNED Text list = {0};
    uint32_t count = 0;
    vector_each (const AnswerRow, answer, &judging->answers)
        if (is_valid(answer) && count++ < MOST_LISTED)
            text_format(&list, "%s%s", count == 1 ? "" : is_set ? " " : " or ", answer->text);
    text_format(judging->comment, "The answer is %s%s.", count ? list.bytes : "none",
                count > MOST_LISTED ? " ..." : "");
}

static bool judge_one(const Judging *judging, bool whether) {
    const char *word = judging->words.items[0];
    const AnswerRow *answer = answer_named(judging, word), *first = judging->answers.items;
    if (!is_valid(answer)) {
        if (whether && !answer)
            text_add(judging->comment, "Wrong. ");
        else if (!answer && !strcasecmp(word, "none"))
            text_add(judging->comment, "There is one. ");
        else
            add_clause(judging->comment, "Not ", word, answer);
        return false;
    }
    text_format(judging->comment, "Right%s%s.", *answer->reason ? ": " : "", answer->reason);
    if (answer != first && !strcmp(first->verdict, "chosen")) {
        text_format(judging->comment, " passwalk chose %s, which is as valid.", first->text);
        text_add(judging->other_choice, answer->text);
    }
    return true;
}

static bool is_given(const Judging *judging, const AnswerRow *answer) {
    vector_each (const char *, word, &judging->words)
        if (answer_named(judging, *word) == answer)
            return true;
    return false;
}

// Explains the first member too many, and the first too few.
static bool judge_set(const Judging *judging) {
    Text *comment = judging->comment;
    vector_each (const char *, word, &judging->words) {
        const AnswerRow *answer = answer_named(judging, *word);
        if (!comment->length && !is_valid(answer) && (answer || strcasecmp(*word, "none") != 0))
            add_clause(comment, "Not ", *word, answer);
    }
    size_t length = comment->length;
    vector_each (const AnswerRow, answer, &judging->answers)
        if (comment->length == length && is_valid(answer) && !is_given(judging, answer))
            add_clause(comment, "You left out ", NULL, answer);
    bool right = !comment->length;
    text_add(comment, right ? "Right." : "");
    return right;
}

static Grade judge(const Judging *judging, const char *form) {
    bool is_set = !strcmp(form, "set");
    if (!judging->words.count)
        text_add(judging->comment, "Skipped. ");
    else if (!is_readable(judging, form))
        return GRADE_UNREADABLE;
    else if (is_set ? judge_set(judging) : judge_one(judging, !strcmp(form, "whether")))
        return GRADE_RIGHT;
    add_solution(judging, is_set);
    return judging->words.count ? GRADE_WRONG : GRADE_SKIPPED;
}

static void read_answers(Judging *judging) {
    const Snapshot *snapshot = judging->snapshot;
    rows_read(&judging->answers, database_rows(snapshot->trace->database, TABLE_ANSWERS,
                                               "WHERE step = ?1 ORDER BY verdict, position",
                                               snapshot->reason.step, 0));
}

Grade question_judge(const Snapshot *snapshot, const char *reply, Text *comment,
                     Text *other_choice) {
    const char *form = snapshot->reason.rule;
    OWNED Text said = {0};
    Judging judging = {.snapshot = snapshot, .comment = &said, .other_choice = other_choice};
    read_answers(&judging);
    char *copy = memory_string(reply), *rest;
    close_up_edges(copy);
    for (char *word = strtok_r(copy, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest))
        vector_push(&judging.words, plain_word(word, !strcmp(form, "whether")));
    if (!judging.words.count && strpbrk(reply, "{["))
        vector_push(&judging.words, "none");

    Grade grade = judge(&judging, form);
    text_add(comment, said.bytes);
    rows_free(TABLE_ANSWERS, &judging.answers);
    vector_free(&judging.words);
    free(copy);
    return grade;
}

static void add_choice(MultipleChoice *question, Judging *judging, const char *word,
                       const AnswerRow *answer) {
    const char *form = judging->snapshot->reason.rule;
    OWNED Text comment = {0}, other_choice = {0};
    judging->comment = &comment;
    judging->other_choice = &other_choice;
    judging->words.count = 0;
    vector_push(&judging->words, word);
    if (strcmp(form, "set") != 0)
        judge_one(judging, !strcmp(form, "whether"));
    else
        add_clause(&comment, is_valid(answer) ? "You left out " : "Not ", word, answer);
    vector_push(&question->choices,
                (QuizChoice){arena_format(&question->arena, "%s", word),
                             text_keep(&comment, &question->arena), is_valid(answer)});
}

MultipleChoice question_with_choices(const Snapshot *snapshot) {
    MultipleChoice question = {0};
    OWNED Text solution = {0};
    Judging judging = {.snapshot = snapshot, .comment = &solution};
    read_answers(&judging);
    add_solution(&judging, !strcmp(snapshot->reason.rule, "set"));
    question.solution = text_keep(&solution, &question.arena);
    if (!strcmp(snapshot->reason.rule, "whether")) {
        add_choice(&question, &judging, "yes", answer_named(&judging, "yes"));
        add_choice(&question, &judging, "no", answer_named(&judging, "no"));
    } else {
        vector_each (const AnswerRow, answer, &judging.answers)
            add_choice(&question, &judging, answer->text, answer);
        // A lone choice would be no question.
        if (!strcmp(snapshot->reason.rule, "one") && judging.answers.count == 1 &&
            !answer_named(&judging, "none"))
            add_choice(&question, &judging, "none", NULL);
    }
    rows_free(TABLE_ANSWERS, &judging.answers);
    vector_free(&judging.words);
    return question;
}

void multiple_choice_free(MultipleChoice *question) {
    vector_free(&question->choices);
    arena_free(&question->arena);
}
