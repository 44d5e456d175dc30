// Heap blocks and arenas. Running out of memory aborts, so no caller checks for NULL.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(left, right) ((left) < (right) ? (left) : (right))
#define MAXIMUM(left, right) ((left) > (right) ? (left) : (right))

// Both are released with free(). memory_allocate zeroes; memory_resize does not.
void *memory_allocate(size_t count, size_t size);
void *memory_resize(void *block, size_t count, size_t size);
char *memory_string(const char *string);

// Marks a local vector, Text, NameTable or heap pointer that is freed when it goes out of scope.
#define OWNED __attribute__((cleanup(release_owned)))
static inline void release_owned(void *owner) {
    void *block;
    memcpy(&block, owner, sizeof block);
    free(block);
}

// Memory that goes all at once. A zeroed Arena is empty and ready.
typedef struct Arena {
    struct ArenaChunk *chunk;
    size_t used, capacity;
} Arena;

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, (count) * sizeof(Type)))

void *arena_allocate(Arena *arena, size_t size); // zeroed
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *start, size_t length);
void arena_free(Arena *arena);
