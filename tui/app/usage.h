// What the command line takes, for --help, the manual page and the shells' completion.
#pragma once

#include "engine/base/text.h"

#include <stdio.h>

typedef struct OptionRow {
    int code; // its letter, if it has one
    const char *name, *argument, *summary;
} OptionRow;

enum { FIRST_CODE_WITHOUT_LETTER = 256 };

// NULL past the last. The table is in options.c.
const OptionRow *option_at(uint32_t index);

// Add the words that the option takes, and the extensions of the files that can be read, each with
// a space before it.
void usage_add_values(Text *words, const OptionRow *option);
void usage_add_extensions(Text *words);

void usage_print(FILE *file);
