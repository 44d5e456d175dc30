// The interval chart: live ranges that run down the page, beside the rows of a listing.
#pragma once

#include "db/snapshot/snapshot.h"
#include "tui/draw/picture.h"

enum { MOST_SUBRANGES = 8 };

// Row y of the picture is rows[y], and row -1 is the heading.
typedef struct Chart {
    const Snapshot *snapshot;
    const Place *rows; // their items are positions
    int row_count;
    int cursor;        // a row, or -1
    uint32_t selected; // a register, or 0
    const Numbers *pinned;
    bool names_only; // it tells no value from another, by number, φ or colour
} Chart;

bool mentions_register(const Trace *trace, const Numbers *operands, uint32_t reg);
// The instruction or label that starts on the row; NULL for a ghost or a continued line.
const InstructionRow *chart_line(const Snapshot *snapshot, Place row);
// The point whose liveness a row shows: just after its instruction, or at its label.
Point chart_point(const Snapshot *snapshot, Place row);
// The physical register or else the spill slot that a virtual one has been given, or 0.
uint32_t chart_location(const Snapshot *snapshot, uint32_t reg);
// The main segments that touch the rows.
LiveSegments chart_segments(const Chart *chart);
// The first and last rows that show the register; false if none does.
bool chart_extent(const Chart *chart, uint32_t reg, int *first, int *last);

// The subranges that are drawn, from left to right. Returns how many.
int chart_lanes(const Snapshot *snapshot, uint32_t reg, LiveRange lanes[MOST_SUBRANGES]);
// The columns that the register's track needs.
int chart_track_width(const Snapshot *snapshot, uint32_t reg);

// Defs with their value numbers, reads and the bars between them, in column `x`.
void chart_add_range(Picture *picture, const Chart *chart, uint32_t reg, int x);
// A register that the step is about is underlined.
void chart_add_name(Picture *picture, const Chart *chart, uint32_t reg, Spot spot, int width);
// The range with its subranges, its name and its location.
void chart_add_track(Picture *picture, const Chart *chart, uint32_t reg, int x, int width);
