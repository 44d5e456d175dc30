// Reading a program's text a token at a time. After the first failure nothing matches, so a
// parser may go on to the end of its rule and check once.
#pragma once

#include "engine/formats/textbook/program.h"

typedef struct Scanner {
    Program *program;
    const char *at;
    Location location; // of `at`
    bool spans_lines;  // a line's end is only space
    const char *marks; // what a name may hold besides letters and digits
    Error *error;
    bool failed;

    // For .tac and its dialects.
    Location statement;         // where the one that is being read starts
    uint32_t depth;             // of the expression
    bool closed;                // a live-out line has ended the routine
    NameTable *symbols;         // the names after @, to their numbers from 1
    const char *condition_code; // that ILOC's last `comp` sets
} Scanner;

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

Scanner scanner_start(Program *program, const char *marks, bool spans_lines, Error *error);
// Reports progress. Whether there is more to read, and the user has not stopped it.
bool scanner_continues(Scanner *scanner, const Progress *progress);
void scanner_advance(Scanner *scanner, size_t length);
// Passes over space and comments, and returns the text from there on; "" after a failure.
const char *scanner_peek(Scanner *scanner);
// Where the next token starts.
Location scanner_location(Scanner *scanner);

// Whether the file or the line ends here, or a semicolon stands here.
bool scanner_at_statement_end(Scanner *scanner);
// Moves on to where a copy has looked ahead to, if that found what it looked for.
bool scanner_commit_if(Scanner *scanner, const Scanner *ahead, bool found);

bool scanner_accept(Scanner *scanner, const char *token);
void scanner_expect(Scanner *scanner, const char *token);
// Whether the next word is this one, in any letter case.
bool scanner_at_keyword(Scanner *scanner, const char *keyword);
bool scanner_accept_keyword(Scanner *scanner, const char *keyword);
// The length of the run of name characters that starts at `text`.
size_t scanner_word_length(const Scanner *scanner, const char *text);
// Takes the next `length` bytes as a term.
Term scanner_take(Scanner *scanner, TermKind kind, size_t length);
// Likewise, and reads x₁ as x1.
Term scanner_take_name(Scanner *scanner, TermKind kind, size_t length);
// Takes a sign, such as $, and the word after it.
Term scanner_take_prefixed(Scanner *scanner, TermKind kind);
// The next word, which may be a number.
Term scanner_expect_word(Scanner *scanner, const char *what);
// The rest of the line, from the directive's dot.
void scanner_read_directive(Scanner *scanner);

// Both return false. The second says "expected WHAT", and what stands there instead.
bool scanner_fail(Scanner *scanner, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
bool scanner_fail_expecting(Scanner *scanner, const char *what);
