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
// What the source calls an instruction's registers and symbols: "%7 sum  %9 i".
void add_source_names(Line *line, const Scene *scene, uint32_t position);
