// What Bril's two readers and its printer share.
#pragma once

#include "engine/formats/textbook/program.h"

enum { DEEPEST_TYPE = 32 };

// An instruction as either syntax gives it. Labels have their dot, and functions lack their @.
typedef struct BrilInstruction {
    Term op, dest;
    Term value; // a constant's: TERM_NAME for a character, else TERM_NUMBER with only its text
    Terms args, funcs, labels;
    Location location;
} BrilInstruction;

// Both append to the last routine.
bool bril_add_instruction(Program *program, const BrilInstruction *instruction, Error *error);
void bril_add_label(Program *program, Term label);
Routine *bril_add_function(Program *program, Term name);

// "add" for DO_ADD; NULL if Bril has no such operation.
const char *bril_op_name(uint32_t operation);
// The character that \n and its like stand for, given the letter; -1 if there is no such escape.
int bril_unescape(char letter);
