// A routine cut into basic blocks, with the edges between them.
#pragma once

#include "engine/formats/textbook/program.h"

// What will be a block. The first has no predecessor.
typedef struct SourceBlock {
    const Statement *first, *end; // its label aside
    const Term *label;            // its own, or NULL
    // The block with the last label at or above it, by which a PHI names it; or the first.
    uint32_t head;
    Numbers successors;
    bool runs_off_end; // of the routine, so that it needs a return
    bool reached;
    Block *block; // for the caller to fill in
} SourceBlock;

typedef struct Outline {
    VECTOR(SourceBlock) blocks;
    NameTable labels;  // to blocks
    bool starts_apart; // set beforehand: the first block has no label or statement
} Outline;

// Free the outline whether or not this fails.
bool outline_routine(Outline *outline, const Routine *routine, Error *error);
void outline_free(Outline *outline);

// The index of the block with that label, or NAME_ABSENT.
uint32_t outline_find(const Outline *outline, const char *label);
