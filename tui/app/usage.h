// What the command line takes, for --help, the manual page and the shells' completion.
#pragma once

#include "tui/session/options.h"

// The words that the option takes, with a space between each two.
Text usage_values(const OptionRow *option);
void usage_print(FILE *file);
