// The code as a column of lines, for the views that draw a chart beside it.
#pragma once

#include "tui/draw/chart.h"
#include "tui/views/view.h"

// These three serve as a View's operations.
uint32_t listing_count(const Scene *scene);
uint32_t listing_focus(const Scene *scene);
void listing_choose(const Scene *scene, Place place, Jump *jump);

// Draws in the first `width` columns. What the step removed is still shown, as a ghost.
int listing_draw(const Scene *scene, uint32_t position, Area area, int width);
// Says which block the window is in, whether the step changed lines outside it, and how many
// registers the chart had no room for.
void listing_draw_heading(const Scene *scene, const Window *window, int width, uint32_t left_out);

// A line that is there at this step, in the text that the user has chosen.
void add_instruction(Line *line, const Scene *scene, uint32_t position);
// The register, and its interval in LLVM's notation.
Line interval_line(const Scene *scene, const Snapshot *snapshot, uint32_t reg);

// How many columns the slot numbers need.
int listing_number_width(const Trace *trace);
// Draws the line's, if it has one, and returns the column after them.
int listing_draw_number(const Snapshot *snapshot, uint32_t position, Area area, int y, Style style);
// "φ copy", "spill %3" and the like; nothing for an instruction of the input.
void listing_add_role(Line *line, const Scene *scene, const Snapshot *snapshot,
                      const InstructionRow *row);

// The operations of a view whose items are the lines of the code.
#define LISTS_CODE(count_lines)                                                                    \
    .lists_code = true, .count = count_lines, .panel = reason_panel, .focus = listing_focus,       \
    .choose = listing_choose, .choice = "select"
