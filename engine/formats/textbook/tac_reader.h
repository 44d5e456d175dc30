// The parts of the reader of .tac. ILOC and x86 are read by it too: their dialects add their own
// instructions, and share its labels, numbers, directives and statements.
#pragma once

#include "engine/formats/textbook/scanner.h"

// Operations that last only until their routine has been read.
enum {
    TAC_NUMBER = OPERATION_END, // a statement's number, which may become a label
    TAC_COMPARISON,             // left, right: it waits for the instruction that asks its outcome
    TAC_DROPPED,
};

static inline Term number_term(int64_t number) {
    return (Term){.kind = TERM_NUMBER, .number = number};
}

// tac_read.c
bool tac_read(Module *module, const Dialect *dialect, const Progress *progress, Error *error);

// tac_terms.c
size_t tac_name_length(Scanner *scanner);
// Accepts the keyword only if a name or a number follows it, which as a variable it could not have.
bool tac_accept_prefix(Scanner *scanner, const char *keyword);
bool tac_at_number(const Scanner *scanner);
bool tac_at_slot(Scanner *scanner);
Term tac_parse_name(Scanner *scanner, TermKind kind, const char *what);
Term tac_parse_label(Scanner *scanner);
Term tac_parse_variable(Scanner *scanner, const char *what);
Term tac_parse_number(Scanner *scanner);
Term tac_parse_value(Scanner *scanner);
// From its first character, which may be any sign.
Term tac_parse_slot(Scanner *scanner);
// The address that "@name" stands for: a constant, far from that of any other name.
Term tac_symbol(Scanner *scanner, Term name);

// tac_expression.c. What an expression computes on the way becomes statements of its own.
Term tac_parse_expression(Scanner *scanner);
// Likewise, but `=` compares.
Term tac_parse_condition(Scanner *scanner);
// The binary operator that stands here, or 0.
uint32_t tac_accept_operator(Scanner *scanner);
// If a cell stands here, gives the name before its bracket and its index.
bool tac_accept_cell(Scanner *scanner, Term *cell);
bool tac_at_call(const Scanner *scanner);
void tac_parse_values(Scanner *scanner, Statement *statement);

// tac_routine.c. The routine is the last one; the first call makes `main` if there is none.
Routine *tac_routine(Scanner *scanner);
// The statement lasts until the next is added.
Statement *tac_add(Scanner *scanner, uint32_t operation, Term result, const Term *terms,
                   uint32_t count);
void tac_add_label(Scanner *scanner, const char *name);
void tac_add_jump(Scanner *scanner, Term label);
// Adds a statement whose result is a new temporary, and returns that.
Term tac_compute(Scanner *scanner, uint32_t operation, const Term *terms, uint32_t count);
// The last statement, or NULL if there is none.
Statement *tac_last(Scanner *scanner);
// The last statement if it computes this temporary, so that it may be put to another use; or NULL.
Statement *tac_computation_of(Scanner *scanner, Term value);
// Makes the TAC_COMPARISON just before into one with this outcome: a branch to the label, or else
// a result. One comparison may serve several branches.
void tac_use_comparison(Scanner *scanner, uint32_t comparison, Term outcome);
// Moves the routine's statements from `first` on to its start.
void tac_move_to_start(Scanner *scanner, uint32_t first);
bool tac_falls_off_end(Scanner *scanner);
void tac_finish_routine(Scanner *scanner);

// tac_names.c
// Makes a read or write of a cell into one of the slot that is called by its index.
void make_spill_code(Program *program, Statement *statement);
// Tells memory from arrays and `undef` from a variable, and names the temporaries.
void tac_resolve_names(Program *program, Routine *routine);
