// The copy of a MIR text that libyaml is given. LLVM's YAML is looser than libyaml's, so some
// characters are changed. Nearly all of a file is its IR, bodies and lists of registers; where
// their lines are sure to hold no surprise they are left out, to be read from the text itself.
// So are most entries that say no more than their absence would, such as `legalized: false`. All
// that remains keeps its column.
#pragma once

#include "engine/formats/mir/mir.h"

#include <yaml.h>

// `line` is the number of the text's first. The arena holds the result.
Abridged abridge(Arena *arena, Span text, uint32_t line);

typedef struct AbridgedParser {
    yaml_parser_t parser;
    Abridged source;
    yaml_mark_t mark; // the last that was asked for, and its place
    const char *place;
} AbridgedParser;

void abridged_begin(AbridgedParser *parser, Abridged source);
void abridged_end(AbridgedParser *parser);
// The byte and the line of the text that libyaml means.
const char *abridged_place(AbridgedParser *parser, yaml_mark_t mark);
uint32_t abridged_line(const AbridgedParser *parser, yaml_mark_t mark);
// The top-level entries that were left out just below the mark's line. Each is a line.
Span abridged_entries_below(const AbridgedParser *parser, yaml_mark_t mark);
// From the start of the first mark's line to the second mark.
Abridged abridged_part(AbridgedParser *parser, yaml_mark_t start, yaml_mark_t end);

typedef struct ListedRegister {
    Span id, class_name, preferred;
} ListedRegister;

// Reads an item of `registers` that is spelled as llc spells it, and moves on to the next line.
// A list that has only such items is left out, so that its key seems to have no value.
bool take_listed_register(const char **line, ListedRegister *listed);
