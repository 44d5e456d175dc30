// The command line.
#pragma once

#include "engine/driver/pipeline.h"
#include "engine/formats/emit.h"

#include <stdio.h>

enum { MOST_REGISTERS_ASKED = 1000 };

typedef VECTOR(const char *) Strings;

// What to export, as the user spelled it. NULL leaves a choice to the format.
typedef struct ExportChoices {
    const char *view, *at, *size;
} ExportChoices;

// The strings are the program's arguments.
typedef struct Options {
    const char *file; // NULL: the samples
    InputOptions input;
    PassOptions passes;
    const Emitter *emitter;
    Strings commands, outputs, arguments, clang_flags, llc_flags, overrides;
    ExportChoices choices;
    uint32_t width;
    bool run, help, version;
} Options;

bool options_parse(Options *options, int count, char **arguments, Error *error);
// Takes one option by its letter or long name, as in "k" or "registers".
bool options_take(Options *options, const char *name, const char *value, Error *error);
void options_free(Options *options);

// A whole number in decimal, and nothing else.
bool parse_number(const char *string, uint32_t *number);
