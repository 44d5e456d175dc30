// The two kinds of memory: .tac's M[], and the regions that Bril allocates. What can fail returns
// why, or NULL.
#pragma once

#include "engine/base/names.h"
#include "engine/check/interpreter/values.h"

typedef struct HeapRegion {
    Value *cells; // NULL once freed
    uint32_t size;
    uint32_t line;  // of its alloc
    ValueKind kind; // of what may be stored in it; VALUE_NOTHING for anything
} HeapRegion;

typedef struct Heap {
    Arena addresses;
    NameTable written; // an address's bytes, to its index in `cells`
    VECTOR(int64_t) cells;
    VECTOR(HeapRegion) regions; // freed ones too, so that a stale pointer is always caught
    uint64_t used;              // cells, and one more for each region ever made
} Heap;

int64_t heap_read_cell(const Heap *heap, int64_t address);
const char *heap_write_cell(Heap *heap, int64_t address, int64_t number);

const char *heap_new_region(Heap *heap, int64_t size, uint32_t line, Value *pointer);
const char *heap_free_region(Heap *heap, Value pointer);
const char *heap_find(const Heap *heap, Value pointer, Value **cell);
// The first region that has not been freed, or NULL.
const HeapRegion *heap_leak(const Heap *heap);

void heap_free(Heap *heap);
