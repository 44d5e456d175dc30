// What the reader and the printer of .tac share.
#pragma once

#include "engine/formats/textbook/program.h"

// "+" for DO_ADD; NULL unless the operation is one of the binary operators.
const char *tac_operator(uint32_t operation);
