// How a pass reports a decision. With no observer these evaluate nothing.
//
//     explain_heading(function, "edge\tcopy");
//     explain_row(function, "{}\t{}", block, copy);
//     explain(function, STEP_PHI_COPY, "before-terminator", "Copy {r} in {}.", source, block);
//
// explain() ends the step, so edits and details come first. Each {} takes one argument and shows
// it by its type: a string, a number, a Block's name, an Instruction's brief code. A letter says
// more: {r} a Register, {s} a Slot, {l} Lanes, {c} a class, {p} a part, {i} an Instruction's slot
// number, and {n word} a count with its noun, made plural if need be. The registers, blocks and
// instructions in the sentence, but not those in details, become what the step is about.
// causes.h adds what `why` follows.
#pragma once

#include "engine/base/progress.h"
#include "engine/ir/causes.h"

// A table longer than this helps nobody; rows past it are counted, not kept.
enum { MOST_ROWS = 64 };

static inline bool explaining(const Function *function) {
    return function->reporter != NULL;
}

#define explain(function, kind, rule, ...)                                                         \
    (explaining(function) ? explain_step(function, kind, rule, WORDS(__VA_ARGS__)) : (void)0)
#define explain_heading(function, ...) EXPLAIN_DETAIL(function, DETAIL_HEADING, __VA_ARGS__)
#define explain_row(function, ...) EXPLAIN_DETAIL(function, DETAIL_ROW, __VA_ARGS__)
#define explain_note(function, ...) EXPLAIN_DETAIL(function, DETAIL_NOTE, __VA_ARGS__)

// Adds to a text in the same notation, observer or not: for errors, and for building a phrase.
#define describe(text, function, ...) describe_words(text, function, WORDS(__VA_ARGS__))
// The same as a string that lasts until the step ends; "" with no observer.
#define phrase(function, ...)                                                                      \
    (explaining(function) ? keep_words(function, WORDS(__VA_ARGS__), NULL) : "")

// "a, b and 3 more", built an item at a time. Set `most`, and leave the rest zeroed.
typedef struct WordList {
    uint32_t most, count;
    const char *named;
} WordList;

#define list_add(function, list, ...)                                                              \
    (explaining(function) && (list)->count++ < (list)->most                                        \
         ? list_append(function, list, phrase(function, __VA_ARGS__))                              \
         : (void)0)
// "none" if it is empty.
const char *list_phrase(Function *function, const WordList *list);

// A series of like decisions that each change the same long thing, such as a PHI with a thousand
// sources. A step for each would record that thing a thousand times, so they share a few steps.
typedef struct Series {
    uint32_t count, done;
} Series;

enum { MOST_STEPS_IN_SERIES = 48 };

static inline bool shares_steps(const Series *series) {
    return series->count > MOST_STEPS_IN_SERIES;
}

// Like explain(), but the sentence may become a row under a later one of the series. All such rows
// are kept.
#define explain_in_series(function, series, kind, rule, ...)                                       \
    (explaining(function) ? explain_series(function, series, kind, rule, WORDS(__VA_ARGS__))       \
                          : (void)0)

// Makes the step about something more. What is named first leads.
void explain_about(Function *function, const Instruction *entry);
void explain_about_register(Function *function, Register reg);

// Reports progress. False once the work is cancelled, when a pass should return soon.
static inline bool keep_going(Function *function, const char *activity, uint64_t done,
                              uint64_t total) {
    if (!function->cancelled && !progress_continue(function->progress, activity, done, total))
        function->cancelled = true;
    return !function->cancelled;
}

// The machinery: each argument is tagged with its type, so that a wrong one cannot be misread.

typedef enum WordKind {
    WORD_END,
    WORD_STRING,
    WORD_INTEGER,
    WORD_REAL,
    WORD_BLOCK,
    WORD_INSTRUCTION,
} WordKind;

typedef struct Word {
    WordKind kind;
    union {
        const char *string;
        uint64_t integer;
        double real;
        const Block *block;
        const Instruction *instruction;
    };
} Word;

Word word_string(const char *string);
Word word_integer(uint64_t integer);
Word word_real(double real);
Word word_block(const Block *block);
Word word_instruction(const Instruction *instruction);

// clang-format off
#define WORD(value)                                                                                \
    _Generic((value),                                                                              \
        char *: word_string, const char *: word_string,                                            \
        float: word_real, double: word_real,                                                       \
        Block *: word_block, const Block *: word_block,                                            \
        Instruction *: word_instruction, const Instruction *: word_instruction,                    \
        default: word_integer)(value)
// clang-format on
#define WORDS(...) ((const Word[]){EACH_ARGUMENT(WORD, __VA_ARGS__), {.kind = WORD_END}})
#define EXPLAIN_DETAIL(function, kind, ...)                                                        \
    (explaining(function) && explain_has_room(function, kind)                                      \
         ? explain_detail(function, kind, WORDS(__VA_ARGS__))                                      \
         : (void)0)

// Where to list what the words name.
typedef struct Subjects {
    Numbers *registers, *entries;
} Subjects;

void explain_step(Function *function, StepKind kind, const char *rule, const Word *words);
void explain_series(Function *function, Series *series, StepKind kind, const char *rule,
                    const Word *words);
void list_append(Function *function, WordList *list, const char *item);
bool explain_has_room(Function *function, DetailKind kind);
void explain_detail(Function *function, DetailKind kind, const Word *words);
void describe_words(Text *text, Function *function, const Word *words);
const char *keep_words(Function *function, const Word *words, const Subjects *subjects);
