// What Bril's two readers and its printer share.
#pragma once

#include "engine/formats/textbook/program.h"

enum { DEEPEST_TYPE = 32 };
// Operations that last only until lower_speculation().
enum { BRIL_SPECULATE = OPERATION_END, BRIL_COMMIT, BRIL_GUARD };

#define NOT_IN_REFERENCE "structs and null pointers are no part of Bril's reference"
#define NO_IMPORTS                                                                                 \
    "imports are not read, since a trace holds one file; paste the imported functions into this "  \
    "one"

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
// As program_finish(), once all is read.
bool bril_finish(Program *program, Error *error);
// Replaces speculate, guard and commit with copies and branches.
bool lower_speculation(Program *program, Routine *routine, Error *error);
// Turns each `id`, `set` and `get` that some path reaches with the variable unassigned into a
// DO_CHECKED_COPY.
void check_unassigned_copies(Function *function, Register variable);

// "add" for DO_ADD; NULL if Bril has no such operation.
const char *bril_op_name(uint32_t operation);
// The character that \n and its like stand for, given the letter; -1 if there is no such escape.
int bril_unescape(char letter);
