// Someone else's allocation of a file's functions, put to the checker.
#pragma once

#include "engine/check/check.h"
#include "engine/formats/module.h"

// Both modules have one target, the problem's.
typedef struct AllocatedAnswer {
    Module *problem, *code;
    bool resized; // `problem` is a copy, for the number of registers that only the answer gives
} AllocatedAnswer;

// The problem must outlive the answer. There is nothing to free after a failure.
bool answer_open(AllocatedAnswer *answer, Module *problem, const char *path, Error *error);
void answer_free(AllocatedAnswer *answer);

typedef struct CheckedFunction {
    Function *before, *after; // with no `after`, the answer lacks the function, which is wrong
    Judgement judgement;
} CheckedFunction;

// Judges the problem's function of that index. False if either version cannot be read.
bool answer_check(const AllocatedAnswer *answer, uint32_t index, const Progress *progress,
                  CheckedFunction *checked, Error *error);
// Free it after a failure too.
void checked_function_free(CheckedFunction *checked);
// "NAME: proved", "NAME: wrong" or "NAME: undecided", and the details indented below.
void print_checked_function(Text *text, const CheckedFunction *checked);
