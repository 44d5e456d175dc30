// Reads the program's arguments by the table of options, and refuses those that cannot go together.
#pragma once

#include "tui/session/options.h"

bool command_line_read(Options *options, int count, char **arguments, Error *error);
