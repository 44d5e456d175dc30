// The code under its source lines.
#pragma once

#include "db/query/source.h"
#include "tui/views/view.h"

// The shown run's, loaded when it is first wanted.
const Source *scene_source(const Scene *scene);
// "gcd.c:12  t = a % b;"
void add_source_line(Line *line, const SourceRow *row);
// Copies a sentence, with "sum (%7)" for each %7 that holds a variable by that step. Quoted
// code is left alone.
void name_variables(Text *named, const Scene *scene, uint32_t step, const char *text);
