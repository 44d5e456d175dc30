// Someone else's answer for a file's functions: allocated code, or written claims.
#pragma once

#include "engine/driver/answers/claims.h"
#include "engine/driver/answers/evidence.h"

// Both modules have one target, the problem's.
typedef struct AllocatedAnswer {
    Module *problem, *code;
    bool written;  // `code` holds only claims, and has no target
    bool in_sheet; // it was taken from the blocks of a worksheet or a key
    bool resized;  // `problem` is a copy, for the number of registers that only the answer gives
} AllocatedAnswer;

// The problem must outlive the answer. There is nothing to free after a failure.
bool answer_open(AllocatedAnswer *answer, Module *problem, const char *path,
                 const Progress *progress, Error *error);
void answer_free(AllocatedAnswer *answer);
// `ssa` or `phi-elim`, if the passes that the problem or --passes lists end with that and do not
// allocate; else NULL. The answer is then code that keeps its names.
const Pass *rewriting_asked(const Module *problem);
// What a function of textbook code was read from.
const Routine *routine_of(const Module *module, uint32_t index);

typedef struct CheckedFunction {
    Function *before, *after;    // with no `after`, the answer lacks the function, which is wrong
    uint32_t index, counterpart; // theirs, in the two modules
    const char *file;            // the answer's
    const WrittenClaims *claims; // if it is written; `after` is then the original, with its places
    Judgement judgement;
    Text counterexample;     // a run that shows the fault, if one was found
    bool meaning_in_doubt;   // it may mean something else, so no run can settle the verdict
    bool needs_no_registers; // the problem asks only for SSA form, or for the way out of it
    bool has_cost;           // it is a right allocation
    Statistics cost;
} CheckedFunction;

// Judges the problem's function of that index. False if either version cannot be read.
bool answer_check(const AllocatedAnswer *answer, uint32_t index, const Progress *progress,
                  CheckedFunction *checked, Error *error);
// Free it after a failure too.
void checked_function_free(CheckedFunction *checked);
// "NAME: proved", "NAME: wrong" or "NAME: undecided", and the details indented below.
// `own` is the cost of passwalk's allocation, or NULL.
void print_checked_function(Text *text, const CheckedFunction *checked, const Statistics *own);

// A set of sorts has a bit for each ClaimKind, and one for code.
enum { SORT_CODE = CLAIM_EDGE + 1 };
uint32_t sorts_answered(const CheckedFunction *checked);
// Into an empty text, as "in out edges".
void print_sorts(Text *text, uint32_t sorts);

static inline Verdict worse_verdict(Verdict one, Verdict other) {
    return one == VERDICT_WRONG || other == VERDICT_PROVED ? one : other;
}

// code.c: judges `checked->after` as it was read.
void check_code(const AllocatedAnswer *answer, CheckedFunction *checked);
// orders.c: reads `checked->after` and judges it, with its arguments in the best order. Its routine
// keeps that, so that a trace agrees with the verdict. False if it cannot be read, or on a cancel.
bool check_textbook_code(const AllocatedAnswer *answer, const Progress *progress,
                         CheckedFunction *checked, Error *error);

// narration.c: PassOptions.narrate, with a Narration for its context.

typedef struct Narration {
    const CheckedFunction *checked;
    bool of_answer; // else the steps are the original's
} Narration;

void narrate_verdict(const void *context, Function *function);
