#include "tui/draw/tracks.h"

enum { NARROWEST = 4 };

typedef struct TrackChoice {
    const Chart *chart;
    Tracks *tracks;
    Bits unoffered; // the registers live on screen that have not had their turn
    int room;
    int *load; // by row, from the heading: how many tracks are taken
    int heaviest;
} TrackChoice;

static void offer(TrackChoice *choice, uint32_t named) {
    Tracks *tracks = choice->tracks;
    TrackSpan span = {.reg = trace_family(choice->chart->snapshot->trace, named), .track = -1};
    if (!bits_has(&choice->unoffered, span.reg))
        return;
    bits_remove(&choice->unoffered, span.reg);
    if (!chart_extent(choice->chart, span.reg, &span.first, &span.last))
        return;
    int heaviest = choice->heaviest;
    for (int row = span.first; row <= span.last + 1; row++)
        heaviest = MAXIMUM(heaviest, choice->load[row] + 1);
    int width = MAXIMUM(tracks->width, chart_track_width(choice->chart->snapshot, span.reg));
    if (heaviest > MINIMUM(choice->room / width, MOST_TRACKS)) {
        tracks->left_out++;
        return;
    }
    for (int row = span.first; row <= span.last + 1; row++)
        choice->load[row]++;
    choice->heaviest = heaviest;
    tracks->width = width;
    vector_push(&tracks->spans, span);
}

// The flags and the like are shown only when asked for.
static void offer_if_allocatable(TrackChoice *choice, uint32_t reg) {
    if (choice->chart->snapshot->trace->registers.items[reg].bank != NO_BANK)
        offer(choice, reg);
}

static void offer_row(TrackChoice *choice, int y) {
    const InstructionRow *line = y >= 0 && y < choice->chart->row_count
                                     ? chart_line(choice->chart->snapshot, choice->chart->rows[y])
                                     : NULL;
    for (int list = 0; line && list < 2; list++)
        vector_each (uint32_t, reg, list ? &line->reads : &line->writes)
            offer_if_allocatable(choice, *reg);
}

static void choose(TrackChoice *choice) {
    const Chart *chart = choice->chart;
    offer(choice, chart->selected);
    vector_each (uint32_t, reg, &chart->snapshot->reason.registers)
        offer(choice, *reg);
    vector_each (uint32_t, reg, chart->pinned)
        offer(choice, *reg);
    for (int distance = 0; distance <= chart->row_count; distance++) {
        offer_row(choice, chart->cursor - distance);
        offer_row(choice, chart->cursor + distance);
    }
    bits_each (reg, &choice->unoffered)
        offer_if_allocatable(choice, reg);
}

int take_track(uint64_t *taken, int first, int last, uint64_t wanted) {
    for (int row = first; wanted && row <= last; row++)
        wanted &= ~taken[row];
    int track = wanted ? __builtin_ctzll(wanted) : -1;
    for (int row = first; wanted && row <= last; row++)
        taken[row] |= UINT64_C(1) << track;
    return track;
}

// Those that had a track keep it if they can. False if that leaves another with none.
static bool give_tracks(TrackSpans *spans, const TrackSpans *previous, uint64_t all, int rows) {
    OWNED uint64_t *taken = memory_allocate((size_t)rows + 1, sizeof *taken);
    vector_each (TrackSpan, span, spans) {
        span->track = -1;
        vector_each (TrackSpan, old, previous)
            if (old->reg == span->reg)
                span->track =
                    take_track(taken, span->first, span->last + 1, all & UINT64_C(1) << old->track);
    }
    bool placed = true;
    vector_each (TrackSpan, span, spans) {
        if (span->track < 0)
            span->track = take_track(taken, span->first, span->last + 1, all);
        placed &= span->track >= 0;
    }
    return placed;
}

static int compare_spans(const void *left, const void *right) {
    const TrackSpan *first = left, *second = right;
    if (first->first != second->first)
        return COMPARE(first->first, second->first);
    return first->last != second->last ? COMPARE(second->last, first->last)
                                       : COMPARE(first->reg, second->reg);
}

int tracks_add(Picture *picture, Tracks *tracks, const Chart *chart, int start, int end) {
    OWNED TrackSpans previous = tracks->spans;
    *tracks = (Tracks){.width = NARROWEST};
    TrackChoice choice = {chart, tracks, .room = end - start,
                          .load = memory_allocate((size_t)chart->row_count + 1, sizeof(int))};
    OWNED LiveSegments segments = chart_segments(chart);
    vector_each (LiveSegment *, segment, &segments)
        bits_add(&choice.unoffered, (*segment)->reg);
    choose(&choice);
    vector_free(&choice.unoffered);
    free(choice.load);
    vector_sort(&tracks->spans, compare_spans);
    uint64_t all = first_tracks(MAXIMUM(choice.room / tracks->width, 0));
    // From the top down and with no old places to keep, they always fit: it is linear scan.
    if (!give_tracks(&tracks->spans, &previous, all, chart->row_count))
        give_tracks(&tracks->spans, &(TrackSpans){0}, all, chart->row_count);
    int used = start;
    vector_each (TrackSpan, span, &tracks->spans) {
        int x = start + span->track * tracks->width;
        chart_add_track(picture, chart, span->reg, x, tracks->width);
        used = MAXIMUM(used, x + tracks->width);
    }
    return used;
}
