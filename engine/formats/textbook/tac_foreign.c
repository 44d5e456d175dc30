#include "engine/formats/textbook/tac_foreign.h"

#include <string.h>

// Whether a name or a number follows the word, which as a variable it could not have.
static bool at_prefix(const Scanner *scanner, const char *word) {
    Scanner ahead = *scanner;
    if (!scanner_at_keyword(&ahead, word))
        return false;
    scanner_advance(&ahead, strlen(word));
    return scanner_word_length(&ahead, scanner_peek(&ahead));
}

static void advise(Scanner *scanner, const char *advice) {
    scanner_fail(scanner, scanner_location(scanner), "%s", advice);
}

#define READ_ADVICE "to read memory, write 'x = M[p]'"
#define WRITE_ADVICE "to write memory, write 'M[p] = x'"
#define CALL_ADVICE "write a call with its arguments, as 'x = f(a, b)' or 'f(a, b)'"
#define ELSE_ADVICE                                                                                \
    "there is no 'else': when an 'if' fails the next line runs, so write 'goto B' there"
#define UNLESS_ADVICE                                                                              \
    "to jump when x is false, write 'if x == 0 goto A'; for a comparison, write its opposite"
#define LOOP_ADVICE                                                                                \
    "write a loop with labels: 'loop: if x >= 3 goto done', its body, 'goto loop' and 'done:'"

void refuse_foreign_expression(Scanner *scanner) {
    if (*scanner_peek(scanner) == '*' || at_prefix(scanner, "load"))
        advise(scanner, READ_ADVICE);
    else if (*scanner_peek(scanner) == '&')
        advise(scanner, "a variable has no address; keep the value in memory, with 'M[p] = x'");
    else if (at_prefix(scanner, "call"))
        advise(scanner, CALL_ADVICE);
}

void refuse_foreign_statement(Scanner *scanner, bool like_call) {
    static const struct {
        const char *word, *advice;
        bool takes_condition; // so a parenthesis after it is not a call's
    } words[] = {
        {"ifFalse", UNLESS_ADVICE, true},
        {"ifnot", UNLESS_ADVICE, true},
        {"ifz", UNLESS_ADVICE, true},
        {"unless", UNLESS_ADVICE, true},
        {"ifTrue", "to jump when x is true, write 'if x goto A'", true},
        {"while", LOOP_ADVICE, true},
        {"for", LOOP_ADVICE, true},
        {"do", LOOP_ADVICE, false},
        {"repeat", LOOP_ADVICE, false},
        {"else", ELSE_ADVICE, false},
        {"load", READ_ADVICE, false},
        {"store", WRITE_ADVICE, false},
        {"call", CALL_ADVICE, false},
        {"param", CALL_ADVICE, false},
    };
    if (*scanner_peek(scanner) == '*')
        advise(scanner, WRITE_ADVICE);
    for (size_t index = 0; index < COUNT_OF(words); index++)
        if (scanner_at_keyword(scanner, words[index].word) &&
            (words[index].takes_condition || !like_call))
            advise(scanner, words[index].advice);
}

void refuse_foreign_branch(Scanner *scanner) {
    if (!scanner_at_keyword(scanner, "goto"))
        advise(scanner, "an 'if' only jumps: write 'if x < y goto A', and put the rest after 'A:'");
}

void refuse_else(Scanner *scanner) {
    if (scanner_at_keyword(scanner, "else"))
        advise(scanner, ELSE_ADVICE);
}
