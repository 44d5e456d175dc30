// Notations from other books that .tac lacks. Each function fails the scanner if one stands next,
// and says what to write instead.
#pragma once

#include "engine/formats/textbook/scanner.h"

void refuse_foreign_expression(Scanner *scanner);
// For what is not an assignment to a name. `like_call`: a parenthesis follows its first word.
void refuse_foreign_statement(Scanner *scanner, bool like_call);
// After an if's `then`, and after its label.
void refuse_foreign_branch(Scanner *scanner);
void refuse_else(Scanner *scanner);
