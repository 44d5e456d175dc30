#include "engine/check/interpreter/heap.h"

#include "engine/check/interpreter/interpreter.h"

static const char full[] = "the program is past the limit of 16,777,216 memory cells";
_Static_assert(MOST_MEMORY_CELLS == 16777216, "the message gives the limit");

static uint32_t find_cell(const Heap *heap, int64_t address) {
    return names_find(&heap->written, (const char *)&address, sizeof address);
}

int64_t heap_read_cell(const Heap *heap, int64_t address) {
    uint32_t index = find_cell(heap, address);
    return index == NAME_ABSENT ? 0 : heap->cells.items[index];
}

const char *heap_write_cell(Heap *heap, int64_t address, int64_t number) {
    uint32_t index = find_cell(heap, address);
    if (index != NAME_ABSENT) {
        heap->cells.items[index] = number;
        return NULL;
    }
    if (++heap->used > MOST_MEMORY_CELLS)
        return full;
    names_set(&heap->written, arena_copy(&heap->addresses, &address, sizeof address),
              sizeof address, heap->cells.count);
    vector_push(&heap->cells, number);
    return NULL;
}

const char *heap_new_region(Heap *heap, int64_t size, uint32_t line, Value *pointer) {
    if (size <= 0)
        return "a region needs at least one cell";
    if ((heap->used += (uint64_t)size + 1) > MOST_MEMORY_CELLS)
        return full;
    *pointer = (Value){.kind = VALUE_POINTER, .region = heap->regions.count};
    vector_push(&heap->regions, (HeapRegion){.cells = memory_allocate((size_t)size, sizeof(Value)),
                                             .size = (uint32_t)size,
                                             .line = line});
    return NULL;
}

const char *heap_free_region(Heap *heap, Value pointer) {
    HeapRegion *region = &heap->regions.items[pointer.region];
    if (!region->cells)
        return "the region has already been freed";
    if (pointer.number)
        return "the pointer is not to the start of its region";
    free(region->cells);
    region->cells = NULL;
    heap->used -= region->size;
    return NULL;
}

const char *heap_find(const Heap *heap, Value pointer, Value **cell) {
    const HeapRegion *region = &heap->regions.items[pointer.region];
    if (!region->cells)
        return "the region has been freed";
    if (pointer.number < 0 || pointer.number >= region->size)
        return "the pointer is outside its region";
    *cell = &region->cells[pointer.number];
    return NULL;
}

const HeapRegion *heap_leak(const Heap *heap) {
    vector_each (const HeapRegion, region, &heap->regions)
        if (region->cells)
            return region;
    return NULL;
}

void heap_free(Heap *heap) {
    vector_each (HeapRegion, region, &heap->regions)
        free(region->cells);
    vector_free(&heap->regions, &heap->cells);
    names_free(&heap->written);
    arena_free(&heap->addresses);
}
