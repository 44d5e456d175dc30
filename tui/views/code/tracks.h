// Chooses which registers get a place in the chart, and where.
//
// The chart is divided into tracks. A register takes one from the row above its first, where its
// name goes, down to its last; so registers that are live at different heights share a track.
#pragma once

#include "tui/views/view.h"

typedef struct Stint {
    uint32_t reg;
    int first, last; // rows of the window; the name is on row first - 1
    int track;       // negative if it has none
} Stint;

// It is kept between drawings, so that a register stays in its track. A zeroed one is ready.
typedef struct Tracks {
    VECTOR(Stint) stints; // the chosen ones
    int width;            // of each track
    uint32_t left_out;
} Tracks;

// `segments` are those that touch the window, and `room` the columns to fill.
void tracks_arrange(Tracks *tracks, const Scene *scene, const Window *window,
                    const LiveSegments *segments, int room);
