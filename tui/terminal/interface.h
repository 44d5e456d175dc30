// The terminal interface: draw, wait for an event, run its command, and again.
#pragma once

#include "tui/session/options.h"

// Fails if there is no terminal, or the file named on the command line cannot be opened.
bool interface_run(const Options *options, Error *error);
