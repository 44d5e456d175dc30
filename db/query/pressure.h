// Where the most registers of a class are wanted at once.
#pragma once

#include "db/snapshot/snapshot.h"

typedef struct Peak {
    uint32_t position; // the line after which they are live; NOWHERE if none ever is
    uint32_t ties;     // how many other lines have as many
    uint32_t limit;    // how many the class has to give; 0 if that is unknown
    uint32_t demand;   // how many of those the live ones take
    Numbers live;      // virtual registers and physical families, rising
    bool outlined;     // there is no limit, but the demand is in registers
} Peak;

// How many of its bank's registers a value takes: 8 for a group of eight, 2 for a pair. With no
// description to tell, it counts as 1.
uint32_t class_width(const Trace *trace, uint32_t class);
uint32_t register_width(const Snapshot *snapshot, uint32_t reg);
// Whether it adds to its bank's pressure. A physical register that is never allocated, as under -k,
// is in nobody's way.
bool register_competes(const Trace *trace, uint32_t reg);
// The one with most virtual registers, or NO_BANK.
uint32_t busiest_bank(const Trace *trace);

// `name` is a class's or a bank's; false if it is neither. A virtual register counts if it can go
// nowhere but in those registers. Of lines that tie, the first that runs most often is taken.
bool find_peak(Peak *peak, const Snapshot *snapshot, const char *name);
