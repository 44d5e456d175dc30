#include "engine/base/memory.h"

#include "engine/base/exhaustion.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 256 * 1024 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    alignas(uint64_t) char bytes[];
} ArenaChunk;

__attribute__((weak)) void memory_exhausted(void) {
    abort();
}

static void *required(void *block) {
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_allocate(size_t count, size_t size) {
    return required(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size) {
    if (count > SIZE_MAX / size)
        memory_exhausted();
    return required(realloc(block, (count ? count : 1) * size));
}

char *memory_string(const char *string) {
    return required(strdup(string));
}

void arena_add_chunk(Arena *arena, size_t least) {
    size_t usual = MINIMUM(arena->capacity * 2 + SMALLEST_CHUNK, LARGEST_CHUNK);
    arena->room = arena->capacity = MAXIMUM(least, usual);
    ArenaChunk *chunk = memory_allocate(1, sizeof(ArenaChunk) + arena->capacity);
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->next = chunk->bytes;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *block = arena_allocate(arena, size);
    return size ? memcpy(block, bytes, size) : block;
}

char *arena_string(Arena *arena, const char *start, size_t length) {
    char *string = arena_allocate(arena, length + 1);
    return length ? memcpy(string, start, length) : string;
}

void arena_free(Arena *arena) {
    while (arena->chunk) {
        ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    *arena = (Arena){0};
}
