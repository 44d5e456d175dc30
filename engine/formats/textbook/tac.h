// What the reader and the printer of .tac share.
#pragma once

#include "engine/formats/textbook/program.h"

// "+" for DO_ADD; NULL unless the operation is one of the binary operators.
const char *tac_operator(uint32_t operation);

// Tells memory from arrays, `undef` from a variable, and plain register names from variables.
bool tac_resolve_names(Program *program, Error *error);

// A file is its directives, and then its functions. The wishes' list of passes is left out.
void tac_write_directives(Text *text, const Module *module, Wishes wishes);
void tac_write_function(Text *text, const Function *function);
