// What the code of a snapshot does to memory: its memory SSA, built from scratch, the address of
// each access, and what each load depends on. It needs nothing but the trace's rows.
#pragma once

#include "db/snapshot/snapshot.h"
#include "db/store/accesses.h"
#include "engine/analysis/memory/alias.h"

typedef struct MemoryLine {
    AccessKind kind;
    AccessRow row;
    Address address;
    bool reached;   // some path leads to it
    bool allocates; // it makes the object at its address
} MemoryLine;

typedef struct MemoryMap {
    const Snapshot *snapshot;
    uint32_t step;
    VECTOR(MemoryLine) lines; // by position
    uint32_t counts[ACCESS_KIND_COUNT];
    uint32_t undescribed; // instructions taken to leave memory alone, for lack of a description
} MemoryMap;

// Replaces the map, which may be zeroed. It is good until the snapshot moves.
void memory_map_build(MemoryMap *map, const Snapshot *snapshot);
void memory_map_free(MemoryMap *map);

// A search gives up after so many instructions of the load's block, or so many defs above that.
enum { MOST_SCANNED = 100 };

typedef enum DependenceKind {
    DEPENDS_ON_DEF,     // a store to that very address, a load from it, or its allocation
    DEPENDS_ON_CLOBBER, // something that may write it
    DEPENDS_ON_JOIN,    // nothing as far up as a phi
    DEPENDS_ON_CALLER,  // nothing in the function
    DEPENDS_ON_UNKNOWN, // the search gave up
    DEPENDS_ON_NOTHING, // no path leads to the load
} DependenceKind;

typedef struct AliasAnswer {
    uint32_t position;
    Alias alias;
} AliasAnswer;

typedef struct Dependence {
    DependenceKind kind;
    bool non_local;    // the search left the load's block
    uint32_t position; // of the def, the clobber or the phi
    // In the order that they were asked. The last decided a def or a clobber.
    VECTOR(AliasAnswer) answers;
} Dependence;

// The caller frees the answers.
Dependence memory_dependence(const MemoryMap *map, uint32_t load);

// For memory_map_build(): each fills in the lines' addresses.

// `order` has the positions that can be reached, each after those that dominate it.
void find_teaching_addresses(MemoryMap *map, const Numbers *order);
// From its memory operands, which may also tell its kind. `bases` numbers the pointers' names.
void read_machine_access(MemoryLine *line, const char *text, NameTable *bases);
