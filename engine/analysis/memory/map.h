// What a function does to memory: its memory SSA, built from scratch, the address of each access,
// and what each load depends on.
#pragma once

#include "engine/analysis/memory/alias.h"
#include "engine/analysis/memory/ssa.h"

// What an instruction's memory operands say. It is zeroed if there are none.
typedef struct MemoryReference {
    AccessKind kind;
    Address address;
} MemoryReference;

typedef struct MemoryLine {
    AccessKind kind;
    Address address;
    bool allocates; // it makes the object at its address
} MemoryLine;

typedef struct MemoryMap {
    MemorySsa ssa;
    VECTOR(MemoryLine) lines; // by entry id
    uint32_t counts[ACCESS_KIND_COUNT];
    uint32_t undescribed; // instructions taken to leave memory alone, for lack of a description
} MemoryMap;

// Replaces the map, which may be zeroed. `references` goes by entry id.
void memory_map_build(MemoryMap *map, Function *function, const MemoryReference *references);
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
    uint32_t entry;
    AliasResult alias;
} AliasAnswer;

typedef struct Dependence {
    DependenceKind kind;
    bool non_local; // the search left the load's block
    uint32_t entry; // of the def, the clobber or the phi
    // In the order that they were asked. The last decided a def or a clobber.
    VECTOR(AliasAnswer) answers;
} Dependence;

// Of the load with this id. The caller frees the answers.
Dependence memory_dependence(const MemoryMap *map, uint32_t entry);

// For memory_map_build().
void find_teaching_addresses(MemoryMap *map);
