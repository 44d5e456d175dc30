// The state shared by the parts of the MIR function reader.
#pragma once

#include "engine/formats/mir/mir.h"

typedef struct Reader {
    Module *module;
    Function *function;
    Target *target;
    Error *error;
    bool from_log; // a pass log lists all successors, and spells some operands its own way

    uint32_t line;
    const char *line_start;
    const char *at, *end; // what is left of the line, its comment aside
    Span rest_of_line;    // the statements that follow this one on its line

    // The first few registers are numbered by their index, as in llc's own list all are.
    uint32_t registers_in_order;
    NameTable registers; // the others: "%7" to its index
    NameTable blocks;    // "7" to its place in the layout, which is also its id
    Operands operands;
    Text scratch;
    Text notices;
} Reader;

// Makes the function, with no code yet. It is there to be freed even if this fails.
bool reader_begin(Reader *reader, Module *module, uint32_t index, Error *error);
void reader_free(Reader *reader);
// Tells the user something about a line of this function.
void add_notice(Reader *reader, uint32_t line, const char *format, ...) PRINTF_LIKE(3, 4);
// Records what keeps the passes from changing the function. Only the first counts.
void add_flaw(Reader *reader, uint32_t line, const char *cause);

// Moves to the next statement: a label, a list, an instruction or a bundle's closing brace.
bool next_line(Reader *reader, Span *rest);
bool next_label(Reader *reader, Span *rest);
bool at_label(const Reader *reader);
// Past the characters that llc takes in a name.
const char *after_name(const char *at);
// Takes the word and a colon, if both are next.
bool take_list_name(Reader *reader, const char *word);
// The body less its /* comments */, but for those that explain a number. It may be held in `copy`.
Span without_comments(Span body, Text *copy);

// Fails with the place of `at`, which is in the current line.
bool syntax_error(Reader *reader, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
bool take_number(Reader *reader, uint64_t *number);
const char *keep(Reader *reader, Span span);

// These run for every operand. Inline, their constant arguments become a few comparisons.

static inline bool is_any_of(const char *characters, char character) {
    while (*characters && *characters != character)
        characters++;
    return *characters;
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool is_letter(char character) {
    return (character | 32) >= 'a' && (character | 32) <= 'z';
}

static inline bool is_alphanumeric(char character) {
    return is_digit(character) || is_letter(character);
}

static inline void skip_spaces(Reader *reader) {
    const char *at = reader->at;
    while (at < reader->end && (*at == ' ' || *at == '\t'))
        at++;
    reader->at = at;
}

// Takes the word, and the spaces after it, if it is next.
static inline bool take(Reader *reader, const char *word) {
    const char *at = reader->at;
    for (; *word; word++, at++)
        if (at == reader->end || *at != *word)
            return false;
    if (is_alphanumeric(word[-1]) && (is_alphanumeric(*at) || *at == '-' || *at == '_'))
        return false;
    reader->at = at;
    skip_spaces(reader);
    return true;
}

// Takes the run of letters, digits and `others` that is next; it may be empty.
static inline Span take_word(Reader *reader, const char *others) {
    Span word = {reader->at, reader->at};
    while (word.end < reader->end && (is_alphanumeric(*word.end) || is_any_of(others, *word.end)))
        word.end++;
    reader->at = word.end;
    return word;
}

// The digits that start here, less leading zeros: %007 is %7, and bb.01 is bb.1.
enum { MOST_DIGITS = 9 };
Span digits_at(const char *start);

// The virtual register of this name, % included; made if it is new.
Register virtual_named(Reader *reader, Span name);
// These take the name in any letter case. "noreg" is register 0, and "_" class 0.
Register physical_named(Reader *reader, Span name);
uint32_t class_named(Reader *reader, Span name);

bool read_block_reference(Reader *reader, uint32_t *id);
// Appends the line's instruction. A block operand holds its block's id until the body is read.
bool read_instruction(Reader *reader, bool bundled);
bool read_body(Reader *reader, Span body, uint32_t line);
