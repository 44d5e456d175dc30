// Why the step happened.
#pragma once

#include "tui/draw/table.h"
#include "tui/views/view.h"

// The step's sentence and details; at step 0, the introduction. Returns the next row.
int reason_draw(const Scene *scene, Area area, int y);
// The rows that the panel should have if it can, for words that a student must not miss; or 0.
int reason_rows_wanted(const Scene *scene, int width);
// The same as a View's panel, with as much as fits about the cursor's line and the marks.
void reason_panel(const Scene *scene, Area rule, Area area);

// The register's class, placement and ancestry, after its name.
void add_register_facts(Line *line, const Scene *scene, uint32_t reg);
// A heading or a row of a step's details.
void add_table_row(TextTable *table, const Scene *scene, const DetailRow *detail);
