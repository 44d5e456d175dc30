// Names that a reader of the program could take for something else.
#pragma once

#include "engine/formats/textbook/program.h"

// x₁ and x1 are one name, with a notice. Fails if a function defines both.
bool check_subscripts(const Program *program, Error *error);

// Says once that a variable such as r1 is not the machine's $r1. The machine must be built.
void notice_register_lookalikes(const Program *program);
