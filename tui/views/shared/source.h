// The code under its source lines.
#pragma once

#include "db/query/source.h"
#include "tui/views/view.h"

// The shown run's, loaded when it is first wanted.
const Source *scene_source(const Scene *scene);
// "gcd.c:12  t = a % b;"
void add_source_line(Line *line, const SourceRow *row);
// "%3 n  %7 sum": each of these virtual registers that holds a variable when the run ends.
void add_variables(Line *line, const Scene *scene, const Numbers *registers);
