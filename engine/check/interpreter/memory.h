// The two kinds of memory: .tac's M[], and the regions that Bril allocates. What can fail returns
// why, or NULL.
#pragma once

#include "engine/base/names.h"
#include "engine/check/interpreter/values.h"

typedef struct MemoryRegion {
    Value *cells; // NULL once freed
    uint32_t size;
    uint32_t line;  // of its alloc
    ValueKind kind; // of what may be stored in it; VALUE_NOTHING for anything
} MemoryRegion;

typedef struct Memory {
    Arena addresses;
    NameTable written; // an address's bytes, to its index in `cells`
    VECTOR(int64_t) cells;
    VECTOR(MemoryRegion) regions; // freed ones too, so that a stale pointer is always caught
    uint64_t used;                // cells, and one more for each region ever made
} Memory;

int64_t memory_read_cell(const Memory *memory, int64_t address);
const char *memory_write_cell(Memory *memory, int64_t address, int64_t number);

const char *memory_new_region(Memory *memory, int64_t size, uint32_t line, Value *pointer);
const char *memory_free_region(Memory *memory, Value pointer);
const char *memory_find(const Memory *memory, Value pointer, Value **cell);
// The first region that has not been freed, or NULL.
const MemoryRegion *memory_leak(const Memory *memory);

void memory_release(Memory *memory);
