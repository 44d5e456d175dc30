// Where the most registers of a class are wanted at once.
#pragma once

#include "db/snapshot.h"

typedef struct Peak {
    uint32_t position; // the line after which they are live; NOWHERE if none ever is
    uint32_t ties;     // how many other lines have as many
    uint32_t limit;    // how many the class has to give; 0 if that is unknown
    Numbers live;      // virtual registers and physical families, rising
} Peak;

// `name` is a class's or a bank's; false if it is neither. A virtual register counts if it can go
// nowhere but in those registers. Of lines that tie, the first that runs most often is taken.
bool find_peak(Peak *peak, const Snapshot *snapshot, const char *name);
