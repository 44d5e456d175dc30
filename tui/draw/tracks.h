// Chooses which registers get a place in the chart, and where.
//
// The chart is divided into tracks. A register takes one from the row above its first, where its
// name goes, down to its last; so registers that are live at different heights share a track.
#pragma once

#include "tui/draw/chart.h"

enum { MOST_TRACKS = 64 };

typedef struct TrackSpan {
    uint32_t reg;
    int first, last; // rows of the chart; the name is on row first - 1
    int track;       // negative if it has none
} TrackSpan;

typedef VECTOR(TrackSpan) TrackSpans;

// It is kept between drawings, so that a register stays in its track. A zeroed one is ready.
typedef struct Tracks {
    TrackSpans spans; // the chosen ones
    int width;        // of each track
    uint32_t left_out;
} Tracks;

// Arranges the tracks anew in the columns from `start` up to `end`, and adds them to the picture.
// Returns the column after the last that is used.
int tracks_add(Picture *picture, Tracks *tracks, const Chart *chart, int start, int end);
// `taken` has a bit for each track on each row. Takes the first of the wanted tracks that is free
// from `first` to `last`, and returns it; or -1 if there is none.
int take_track(uint64_t *taken, int first, int last, uint64_t wanted);

static inline uint64_t first_tracks(int count) {
    return count < MOST_TRACKS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}
