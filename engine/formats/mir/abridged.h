// The copy of a MIR text that libyaml is given. LLVM's YAML is looser than libyaml's, so some
// characters are changed. Nearly all of a file is its IR, bodies and lists of registers; where
// their lines are sure to hold no surprise they are left empty, to be read from the text itself.
// All that remains keeps its line and column.
#pragma once

#include "engine/formats/mir/mir.h"

#include <yaml.h>

typedef struct Abridged {
    yaml_parser_t parser; // of the copy
    Text copy;
    Span text;
    VECTOR(const char *) lines; // where each starts in the text
    yaml_mark_t mark;           // the last that was asked for, and its place
    const char *place;
} Abridged;

void abridged_begin(Abridged *abridged, Span text);
void abridged_free(Abridged *abridged);
// The byte of the text that libyaml means.
const char *abridged_place(Abridged *abridged, yaml_mark_t mark);

typedef struct ListedRegister {
    Span id, class_name, preferred;
} ListedRegister;

// Reads an item of `registers` that is spelled as llc spells it, and moves on to the next line.
// A list that has only such items is left out, so that its key seems to have no value.
bool take_listed_register(const char **line, ListedRegister *listed);
