#include "tui/views/code/tracks.h"

#include "tui/views/code/chart.h"

enum { NARROWEST = 4, LONGEST_NAME = 9, MOST_TRACKS = 64 };

typedef struct Choice {
    const Scene *scene;
    const Window *window;
    Tracks *tracks;
    Bits unoffered; // the registers live on screen that have not had their turn
    int room;
    int *load; // by row, from the heading: how many tracks are taken
    int heaviest;
} Choice;

static int width_needed(const Scene *scene, uint32_t reg) {
    int width = text_width(register_name(scene->trace, reg));
    int lanes = chart_lane_count(scene, reg);
    uint32_t location = chart_location(scene, reg);
    if (lanes)
        width = MAXIMUM(width, chart_lanes_offset(scene, reg) + lanes);
    if (location)
        width = MAXIMUM(width, text_width(register_name(scene->trace, location)));
    return MINIMUM(width, lanes ? INT16_MAX : LONGEST_NAME) + 1;
}

static void offer(Choice *choice, uint32_t named) {
    Tracks *tracks = choice->tracks;
    Stint stint = {.reg = trace_family(choice->scene->trace, named), .track = -1};
    if (!bits_has(&choice->unoffered, stint.reg))
        return;
    bits_remove(&choice->unoffered, stint.reg);
    if (!chart_extent(choice->scene, choice->window, stint.reg, &stint.first, &stint.last))
        return;
    int heaviest = choice->heaviest;
    for (int row = stint.first; row <= stint.last + 1; row++)
        heaviest = MAXIMUM(heaviest, choice->load[row] + 1);
    int width = MAXIMUM(tracks->width, width_needed(choice->scene, stint.reg));
    if (heaviest > MINIMUM(choice->room / width, MOST_TRACKS)) {
        tracks->left_out++;
        return;
    }
    for (int row = stint.first; row <= stint.last + 1; row++)
        choice->load[row]++;
    choice->heaviest = heaviest;
    tracks->width = width;
    vector_push(&tracks->stints, stint);
}

// The flags and the like are shown only when asked for.
static void offer_if_allocatable(Choice *choice, uint32_t reg) {
    if (choice->scene->trace->registers.items[reg].bank != NO_BANK)
        offer(choice, reg);
}

static void offer_row(Choice *choice, int y) {
    const InstructionRow *line = y >= 0 && y < (int)choice->window->rows.count
                                     ? chart_line(choice->scene, choice->window->rows.items[y])
                                     : NULL;
    for (int list = 0; line && list < 2; list++)
        vector_each (uint32_t, reg, list ? &line->reads : &line->writes)
            offer_if_allocatable(choice, *reg);
}

static void choose(Choice *choice) {
    const Scene *scene = choice->scene;
    offer(choice, scene->selected);
    vector_each (uint32_t, reg, &scene->snapshot->reason.registers)
        offer(choice, *reg);
    vector_each (uint32_t, reg, &scene->pinned)
        offer(choice, *reg);
    for (int distance = 0; distance <= (int)choice->window->rows.count; distance++) {
        offer_row(choice, choice->window->cursor - distance);
        offer_row(choice, choice->window->cursor + distance);
    }
    bits_each (reg, &choice->unoffered)
        offer_if_allocatable(choice, reg);
}

// Takes the first of the wanted tracks that is free for the whole stint, if any is.
static bool take(uint64_t *taken, Stint *stint, uint64_t wanted) {
    for (int row = stint->first; row <= stint->last + 1; row++)
        wanted &= ~taken[row];
    stint->track = wanted ? __builtin_ctzll(wanted) : -1;
    for (int row = stint->first; wanted && row <= stint->last + 1; row++)
        taken[row] |= UINT64_C(1) << stint->track;
    return wanted;
}

static bool place_all(Tracks *tracks, const Tracks *previous, int count, uint32_t rows) {
    uint64_t *taken = memory_allocate(rows + 1, sizeof *taken);
    uint64_t all = count < MOST_TRACKS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
    vector_each (Stint, stint, &tracks->stints) {
        stint->track = -1;
        vector_each (Stint, old, &previous->stints)
            if (old->reg == stint->reg)
                take(taken, stint, all & UINT64_C(1) << old->track);
    }
    bool placed = true;
    vector_each (Stint, stint, &tracks->stints)
        placed &= stint->track >= 0 || take(taken, stint, all);
    free(taken);
    return placed;
}

static int compare_stints(const void *left, const void *right) {
    const Stint *first = left, *second = right;
    if (first->first != second->first)
        return COMPARE(first->first, second->first);
    return first->last != second->last ? COMPARE(second->last, first->last)
                                       : COMPARE(first->reg, second->reg);
}

void tracks_arrange(Tracks *tracks, const Scene *scene, const Window *window,
                    const LiveSegments *segments, int room) {
    Tracks previous = *tracks;
    *tracks = (Tracks){.width = NARROWEST};
    Choice choice = {scene, window, tracks, .room = room,
                     .load = memory_allocate(window->rows.count + 1, sizeof(int))};
    vector_each (LiveSegment *, segment, segments)
        bits_add(&choice.unoffered, (*segment)->reg);
    choose(&choice);
    vector_sort(&tracks->stints, compare_stints);
    // From the top down and with no old places to keep, they always fit: it is linear scan.
    int count = MINIMUM(room / tracks->width, MOST_TRACKS);
    if (scene->batch || !place_all(tracks, &previous, count, window->rows.count))
        place_all(tracks, &(Tracks){0}, count, window->rows.count);
    vector_free(&previous.stints);
    vector_free(&choice.unoffered);
    free(choice.load);
}
