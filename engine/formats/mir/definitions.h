// The `define` lines of the IR that a MIR file opens with, and their attributes.
#pragma once

#include "engine/formats/mir/mir.h"

// Where there is only IR, llc gives each of its functions an empty body.
void list_definitions(Module *module, Span ir);
// Finds each function's lines in the IR, whose attributes decide which registers it may use.
void find_definitions(Module *module, Span ir);
