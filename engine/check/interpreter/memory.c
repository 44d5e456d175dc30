#include "engine/check/interpreter/memory.h"

#include "engine/check/interpreter/interpreter.h"

static const char full[] = "the program is past the limit of 16,777,216 memory cells";
_Static_assert(MOST_MEMORY_CELLS == 16777216, "the message gives the limit");

static uint32_t find_cell(const Memory *memory, int64_t address) {
    return names_find(&memory->written, (const char *)&address, sizeof address);
}

int64_t memory_read_cell(const Memory *memory, int64_t address) {
    uint32_t index = find_cell(memory, address);
    return index == NAME_ABSENT ? 0 : memory->cells.items[index];
}

const char *memory_write_cell(Memory *memory, int64_t address, int64_t number) {
    uint32_t index = find_cell(memory, address);
    if (index != NAME_ABSENT) {
        memory->cells.items[index] = number;
        return NULL;
    }
    if (++memory->used > MOST_MEMORY_CELLS)
        return full;
    names_set(&memory->written, arena_copy(&memory->addresses, &address, sizeof address),
              sizeof address, memory->cells.count);
    vector_push(&memory->cells, number);
    return NULL;
}

const char *memory_new_region(Memory *memory, int64_t size, uint32_t line, Value *pointer) {
    if (size <= 0)
        return "a region needs at least one cell";
    if ((memory->used += (uint64_t)size + 1) > MOST_MEMORY_CELLS)
        return full;
    *pointer = (Value){.kind = VALUE_POINTER, .region = memory->regions.count};
    vector_push(&memory->regions,
                (MemoryRegion){.cells = memory_allocate((size_t)size, sizeof(Value)),
                               .size = (uint32_t)size,
                               .line = line});
    return NULL;
}

const char *memory_free_region(Memory *memory, Value pointer) {
    MemoryRegion *region = &memory->regions.items[pointer.region];
    if (!region->cells)
        return "the region has already been freed";
    if (pointer.number)
        return "the pointer is not to the start of its region";
    free(region->cells);
    region->cells = NULL;
    memory->used -= region->size;
    return NULL;
}

const char *memory_find(const Memory *memory, Value pointer, Value **cell) {
    const MemoryRegion *region = &memory->regions.items[pointer.region];
    if (!region->cells)
        return "the region has been freed";
    if (pointer.number < 0 || pointer.number >= region->size)
        return "the pointer is outside its region";
    *cell = &region->cells[pointer.number];
    return NULL;
}

const MemoryRegion *memory_leak(const Memory *memory) {
    vector_each (const MemoryRegion, region, &memory->regions)
        if (region->cells)
            return region;
    return NULL;
}

void memory_release(Memory *memory) {
    vector_each (MemoryRegion, region, &memory->regions)
        free(region->cells);
    vector_free(&memory->regions);
    vector_free(&memory->cells);
    names_free(&memory->written);
    arena_free(&memory->addresses);
}
