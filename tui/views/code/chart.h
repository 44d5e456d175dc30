// Live ranges drawn down the page, beside the rows of a listing.
#pragma once

#include "tui/views/view.h"

// The main segments that touch the window.
LiveSegments chart_segments(const Scene *scene, const Window *window);

// The point whose liveness a row shows: just after its instruction, or at its label.
Point chart_point(const Scene *scene, Place row);
// The instruction or label that starts on the row; NULL for a ghost or a continued line.
const InstructionRow *chart_line(const Scene *scene, Place row);

// Defs with their value numbers, reads and the line between them, in column `x`.
void chart_draw_range(const Scene *scene, const Window *window, int x, uint32_t reg);
enum { MOST_LANES = 8 };

// The subranges that are drawn, from left to right. Returns how many.
int chart_lanes(const Scene *scene, uint32_t reg, LiveRange lanes[MOST_LANES]);
// A thin line for each subrange, from column `x` on.
void chart_draw_lanes(const Scene *scene, const Window *window, int x, uint32_t reg);
int chart_lane_count(const Scene *scene, uint32_t reg);

// How far right of the range they start, to clear its value numbers.
int chart_lanes_offset(const Scene *scene, uint32_t reg);
// The first and last rows that show the register; false if none does.
bool chart_extent(const Scene *scene, const Window *window, uint32_t reg, int *first, int *last);
// The physical register or else the spill slot that a virtual one has been given, or 0.
uint32_t chart_location(const Scene *scene, uint32_t reg);

// A register that the step is about is underlined.
void chart_draw_name(const Scene *scene, Area area, int x, int y, int width, uint32_t reg);
// Rules across the empty cells: dashes at a call, and dots at the cursor.
void chart_draw_guides(const Scene *scene, const Window *window, int x, int end);

// That of the selected register or the step's, else the one with most virtual registers.
uint32_t chart_bank(const Scene *scene);
