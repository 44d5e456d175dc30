// Live sets as lectures write them, such as `in {a, b}`, and as far as the step has worked them
// out.
#pragma once

#include "db/query/live_sets.h"
#include "tui/draw/chart.h"
#include "tui/views/view.h"

typedef enum BlockEnd { BLOCK_TOP, BLOCK_BOTTOM } BlockEnd;

// Adds the block's in or out set: the liveness pass's while it is solving, or else the intervals'.
void add_block_set(Line *line, const Scene *scene, const LiveSets *sets, uint32_t block,
                   BlockEnd end);
// The sets so far that belong beside this line of code.
Line sets_on_row(const Scene *scene, const LiveSets *sets, uint32_t position, int width);
// While liveness is being solved, the chart would give away the answer. So this takes from it the
// rows that are not solved yet, and writes their sets so far between the columns instead.
void chart_keep_to_solved(Picture *picture, Chart *chart, const Scene *scene, int start, int end);
