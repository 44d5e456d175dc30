// Pairs the control flow of two versions of a function, with no help from the names of blocks.
//
// Both are walked at once from their entries. A region is a straight run of blocks on each side,
// which end in the same choice. A block that one side has put on an edge, or left out, makes a
// region whose other side is empty.
#pragma once

#include "engine/match/listing.h"

typedef struct PairedRegion PairedRegion;

typedef struct RegionExit {
    PairedRegion *region;
    // The earlier version's action at which it is taken, or NULL for the end.
    const CodeAction *early;
} RegionExit;

typedef struct RegionSide {
    const Block *head, *tail; // with no tail, this side waits at the top of `head`
    VECTOR(const Block *) blocks;
    VECTOR(const CodeAction *) actions;
    uint32_t work; // how many of those are
} RegionSide;

struct PairedRegion {
    uint32_t number; // in reverse post-order
    RegionSide sides[SIDE_COUNT];
    VECTOR(RegionExit) exits;
    VECTOR(PairedRegion *) predecessors;
};

typedef struct Regions {
    Arena arena;
    VECTOR(PairedRegion *) order;
    // If the two do not lead the same ways: where they part, and no regions.
    const Block *parting[SIDE_COUNT];
} Regions;

// Free the arena afterwards.
Regions pair_regions(const Listings *listings);
