#include "engine/ir/explain.h"

#include "engine/ir/slots.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// A step that is about more than this is about nothing in particular.
enum { MOST_SUBJECTS = 32, LONGEST_QUOTE = 120 };
enum { SHARED_STEPS = 4 }; // of a long series

Word word_string(const char *string) {
    return (Word){.kind = WORD_STRING, .string = string};
}

Word word_integer(uint64_t integer) {
    return (Word){.kind = WORD_INTEGER, .integer = integer};
}

Word word_real(double real) {
    return (Word){.kind = WORD_REAL, .real = real};
}

Word word_block(const Block *block) {
    return (Word){.kind = WORD_BLOCK, .block = block};
}

Word word_instruction(const Instruction *instruction) {
    return (Word){.kind = WORD_INSTRUCTION, .instruction = instruction};
}

static void add_subject(Numbers *subjects, uint32_t subject) {
    if (subjects->count < MOST_SUBJECTS && !numbers_contain(subjects, subject))
        vector_push(subjects, subject);
}

void explain_about(Function *function, const Instruction *entry) {
    if (explaining(function))
        add_subject(&function->reporter->step.entries, entry->id);
}

void explain_about_register(Function *function, Register reg) {
    if (explaining(function) && reg)
        add_subject(&function->reporter->step.registers, reg);
}

static void print_real(Text *text, double real) {
    if (isinf(real))
        text_add(text, "infinite");
    else
        text_format(text, fabs(real) >= 100 && fabs(real) < 1e9 ? "%.0f" : "%.3g", real);
}

static void print_count(Text *text, uint64_t count, const char *noun, size_t length) {
    bool y_to_ies = count != 1 && noun[length - 1] == 'y';
    text_add_number(text, (int64_t)count);
    text_add_bytes(text, noun, length - y_to_ies);
    text_add(text, count == 1 ? "" : y_to_ies ? "ies" : "s");
}

static void print_quote(Text *text, const Function *function, const Instruction *instruction) {
    size_t start = text->length;
    function->syntax->print_instruction(text, function, instruction, PRINT_BRIEF);
    if (text->length - start <= LONGEST_QUOTE)
        return;
    size_t end = start + LONGEST_QUOTE;
    while (end > start && text->bytes[end] != ' ')
        end--;
    text_truncate(text, end);
    text_add(text, " ...");
}

// Bare intervals have points of their own, which their lines end with.
static void print_point(Text *text, Function *function, Slot slot) {
    const Instruction *line = slot_entry(function, slot);
    if (function->problem == BARE_INTERVALS && line->operand_count)
        text_add(text, line->operands[line->operand_count - 1].text);
    else
        print_slot(text, function, slot);
}

static void print_integer(Text *text, Function *function, const char *style, size_t length,
                          uint64_t integer) {
    switch (*style) {
    case 'r':
        print_register(text, function, (Register)integer);
        break;
    case 's':
        print_point(text, function, (Slot)integer);
        break;
    case 'l':
        text_format(text, "0x%" PRIX64, integer);
        break;
    case 'c':
        text_add(text, integer ? function->target->classes.items[integer].name : "any");
        break;
    case 'p':
        text_add(text, integer ? function->target->subregisters.items[integer].name : "the whole");
        break;
    case 'n':
        print_count(text, integer, style + 1, length - 1);
        break;
    default:
        text_add_number(text, (int64_t)integer);
    }
}

static void print_word(Text *text, Function *function, const char *style, size_t length,
                       const Word *word) {
    switch (word->kind) {
    case WORD_STRING:
        text_add(text, word->string);
        break;
    case WORD_INTEGER:
        print_integer(text, function, style, length, word->integer);
        break;
    case WORD_REAL:
        print_real(text, word->real);
        break;
    case WORD_BLOCK:
        text_add(text, word->block->name);
        break;
    case WORD_INSTRUCTION:
        if (*style == 'i')
            text_add_number(text, slot_number(function, slot_at(word->instruction, SLOT_BLOCK)));
        else
            print_quote(text, function, word->instruction);
        break;
    case WORD_END:
        break;
    }
}

static void note_subject(const Subjects *subjects, const char *style, const Word *word) {
    if (word->kind == WORD_INTEGER && *style == 'r' && word->integer)
        add_subject(subjects->registers, (Register)word->integer);
    else if (word->kind == WORD_INSTRUCTION)
        add_subject(subjects->entries, word->instruction->id);
    else if (word->kind == WORD_BLOCK)
        add_subject(subjects->entries, word->block->label->id);
}

static void print_words(Text *text, Function *function, const Word *words,
                        const Subjects *subjects) {
    const char *format = (words++)->string;
    for (const char *open; words->kind != WORD_END && (open = strchr(format, '{')); words++) {
        size_t length = strcspn(open + 1, "}");
        text_add_bytes(text, format, (size_t)(open - format));
        print_word(text, function, open + 1, length, words);
        if (subjects)
            note_subject(subjects, open + 1, words);
        format = open + length + 2;
    }
    text_add(text, format);
}

void describe_words(Text *text, Function *function, const Word *words) {
    print_words(text, function, words, NULL);
}

const char *keep_words(Function *function, const Word *words, const Subjects *subjects) {
    Reporter *reporter = function->reporter;
    text_truncate(&reporter->words, 0);
    print_words(&reporter->words, function, words, subjects);
    return arena_string(&reporter->arena, reporter->words.bytes, reporter->words.length);
}

void list_append(Function *function, WordList *list, const char *item) {
    list->named = list->named ? phrase(function, "{}, {}", list->named, item) : item;
}

const char *list_phrase(Function *function, const WordList *list) {
    if (list->count > list->most)
        return phrase(function, "{} and {} more", list->named, list->count - list->most);
    return list->named ? list->named : "none";
}

static void add_detail(Function *function, DetailKind kind, const Word *words) {
    StepDetail detail = {.kind = kind, .text = keep_words(function, words, NULL)};
    vector_push(&function->reporter->step.details, detail);
}

static void close_table(Function *function) {
    uint32_t rows = function->reporter->rows;
    function->reporter->rows = 0;
    if (rows > MOST_ROWS)
        add_detail(function, DETAIL_NOTE, WORDS("... and {} more.", rows - MOST_ROWS));
}

bool explain_has_room(Function *function, DetailKind kind) {
    return kind != DETAIL_ROW || ++function->reporter->rows <= MOST_ROWS;
}

void explain_detail(Function *function, DetailKind kind, const Word *words) {
    if (kind != DETAIL_ROW)
        close_table(function);
    add_detail(function, kind, words);
}

void explain_step(Function *function, StepKind kind, const char *rule, const Word *words) {
    close_table(function);
    Step *step = &function->reporter->step;
    step->kind = kind;
    step->rule = rule;
    step->text = keep_words(function, words, &(Subjects){&step->registers, &step->entries});
    observer_end_step(function);
}

void explain_series(Function *function, Series *series, StepKind kind, const char *rule,
                    const Word *words) {
    uint32_t share = (series->count + SHARED_STEPS - 1) / SHARED_STEPS;
    if (!shares_steps(series) || ++series->done % share == 0 || series->done == series->count) {
        explain_step(function, kind, rule, words);
        return;
    }
    if (series->done % share == 1)
        explain_heading(function, "also in this step, as there are {} such decisions",
                        series->count);
    Step *step = &function->reporter->step;
    const char *text = keep_words(function, words, &(Subjects){&step->registers, &step->entries});
    add_detail(function, DETAIL_ROW, WORDS("{}", text));
}
