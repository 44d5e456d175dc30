// The options. Their one table serves the command line, `try`, --help, the manual and completion.
#pragma once

#include "engine/driver/pipeline.h"
#include "engine/formats/emit.h"
#include "engine/formats/homework/homework.h"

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
    const char *baseline;
    Strings commands, outputs, arguments, clang_flags, llc_flags, overrides;
    ExportChoices choices;
    ProblemOrder problem;
    uint32_t width;
    const char *answer; // --check
    bool opens_fault;   // --open
    bool run, help, version;
    Arena arena;   // for a string that is none of them
    bool reshapes; // one was given that bears on what is recorded
} Options;

typedef enum OptionKind { OPTION_FLAG, OPTION_TEXT, OPTION_NUMBER, OPTION_LIST } OptionKind;

// What an option bears on. A saved trace takes only the first sort, and `try` only the last.
typedef enum OptionScope { OF_PROGRAM, OF_INPUT, OF_RUN } OptionScope;

typedef struct OptionRow {
    char letter;
    const char *name, *argument, *summary; // a flag has no argument
    OptionScope scope;
    OptionKind kind;
    size_t offset;        // of the field in Options that gets the value
    uint32_t least, most; // for a number
    bool (*take)(Options *options, const char *value, Error *error); // in place of a field
    void (*list)(Strings *values); // beside those that the argument spells, as "on|off" does
    const char *heading;           // under which --help lists them, if it does
} OptionRow;

// Ends with a zeroed row.
extern const OptionRow option_rows[];

// By its letter or long name, as in "k" or "registers"; NULL if there is none.
const OptionRow *option_named(const char *name);
// With no value, a flag is set and any other option of a run is taken back.
bool option_take(Options *options, const OptionRow *row, const char *value, Error *error);
void options_free(Options *options);

// A whole number in decimal, and nothing else.
bool parse_number(const char *string, uint32_t *number);
// The words are copied into the vector's own block, so they go with it, and none may be pushed.
Strings split_words(const char *text, const char *separators);
// Adds the words that a synopsis such as "[N|next|previous]" has in lower case. NULL has none.
void add_literal_words(Strings *words, const char *synopsis, Arena *arena);

// Adds the name of each row of a table that has an X_at().
#define ADD_NAMES(words, row_at)                                                                   \
    for (uint32_t index = 0; row_at(index); index++)                                               \
    vector_push(words, row_at(index)->name)
