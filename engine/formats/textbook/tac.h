// What the reader and the printer of .tac share.
#pragma once

#include "engine/formats/textbook/program.h"

// "+" for DO_ADD; NULL unless the operation is one of the binary operators.
const char *tac_operator(uint32_t operation);

void tac_print_instruction(Text *text, const Function *function, const Instruction *instruction,
                           Detail detail);

// A file of .tac or one of its dialects is its directives, and then its functions. The wishes' list
// of passes is left out. `function` is the first to be written.
void tac_write_directives(Text *text, const Module *module, const Function *function,
                          Wishes wishes);
void tac_write_function(Text *text, const Module *module, const Function *function);
// What starts a comment in the module's dialect.
const char *tac_comment_mark(const Module *module);
