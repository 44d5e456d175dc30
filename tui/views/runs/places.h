// What `compare` shows for a problem without code: where each name ends in either run.
#pragma once

#include "tui/views/view.h"

typedef struct NamePlaces {
    const char *name;
    const char *places[2]; // "$r1", or "spilled, cost 2"
} NamePlaces;

typedef struct ComparedPlaces {
    VECTOR(NamePlaces) names; // none unless both runs have answered such a problem
    uint32_t different;
    int name_width;
    Arena arena;
} ComparedPlaces;

ComparedPlaces places_compare(Trace *const traces[2]);
void places_free(ComparedPlaces *places);
// Each takes one row.
void draw_places_heading(const ComparedPlaces *places, const RunChoice *choice, Area area, int y);
void draw_name_places(const ComparedPlaces *places, uint32_t index, Area area);
