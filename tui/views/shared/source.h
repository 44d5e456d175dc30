// What views show of the source: its lines, and its names for variables and functions.
#pragma once

#include "db/query/source.h"
#include "tui/views/view.h"

// The shown run's, loaded when it is first wanted.
const Source *scene_source(const Scene *scene);
// "gcd.c:12  t = a % b;"
void add_source_line(Line *line, const SourceRow *row);
// Adds nothing if `caller` is NULL.
void add_inlined_at(Line *line, const SourceRow *caller);
// The readable name of each mangled symbol that the code mentions.
void add_demangled(Line *line, const Source *source, const char *code);
// Copies a sentence, with "sum (%7)" for each %7 that holds a variable by that step. Quoted
// code is left alone.
void name_variables(Text *named, const Scene *scene, uint32_t step, const char *text);

// The virtual registers behind a line of the snapshot. Joins give a register many variables, and
// the instruction as it was in the input says which it has here.
typedef struct LineOperands {
    const InstructionRow *row;
    Numbers own, input;
    uint32_t subject;
    bool in_input;
} LineOperands;

LineOperands line_operands(const Scene *scene, uint32_t position);
void line_operands_free(LineOperands *operands);
// What the source calls them and the line's symbols, "%7 sum  %9 i", at a step of the row's life.
void add_source_names(Line *line, const Scene *scene, const LineOperands *operands, uint32_t step);
// Rising, with repeats: the only steps at which that may differ from the step before.
Keys source_name_changes(const Scene *scene, const LineOperands *operands);
