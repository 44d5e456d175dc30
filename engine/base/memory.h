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

// Applies a macro to each of up to nine arguments, with commas between the results.
#define EACH_ARGUMENT(apply, ...)                                                                  \
    TENTH(__VA_ARGS__, EACH_9, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1,     \
          none)                                                                                    \
    (apply, __VA_ARGS__)
#define TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth
#define EACH_1(apply, first) apply(first)
#define EACH_2(apply, first, ...) apply(first), EACH_1(apply, __VA_ARGS__)
#define EACH_3(apply, first, ...) apply(first), EACH_2(apply, __VA_ARGS__)
#define EACH_4(apply, first, ...) apply(first), EACH_3(apply, __VA_ARGS__)
#define EACH_5(apply, first, ...) apply(first), EACH_4(apply, __VA_ARGS__)
#define EACH_6(apply, first, ...) apply(first), EACH_5(apply, __VA_ARGS__)
#define EACH_7(apply, first, ...) apply(first), EACH_6(apply, __VA_ARGS__)
#define EACH_8(apply, first, ...) apply(first), EACH_7(apply, __VA_ARGS__)
#define EACH_9(apply, first, ...) apply(first), EACH_8(apply, __VA_ARGS__)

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
    char *next; // in the chunk
    size_t room, capacity;
} Arena;

// Marks a local arena that is freed when it goes out of scope.
#define SCRATCH __attribute__((cleanup(arena_free)))

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, (count) * sizeof(Type)))

void arena_add_chunk(Arena *arena, size_t least);

// The block is zeroed.
static inline void *arena_allocate(Arena *arena, size_t size) {
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if (size >= arena->room)
        arena_add_chunk(arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->room -= size;
    return block;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *start, size_t length);
void arena_free(Arena *arena);
