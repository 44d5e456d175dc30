// Growable arrays. A zeroed vector is empty and ready. The macros evaluate `vector` repeatedly.
#pragma once

#include "engine/base/memory.h"

#include <stdlib.h>
#include <string.h>

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef VECTOR(uint32_t) Numbers;

#define vector_reserve(vector, wanted)                                                             \
    ((wanted) > (vector)->capacity                                                                 \
         ? (void)((vector)->items = vector_grow((vector)->items, &(vector)->capacity, wanted,      \
                                                sizeof *(vector)->items))                          \
         : (void)0)

// The item may be a compound literal with commas in it.
#define vector_push(vector, ...)                                                                   \
    (vector_reserve(vector, (vector)->count + 1),                                                  \
     (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)

// Lengthens the vector to at least `wanted` items; the new ones are zeroed.
#define vector_extend(vector, wanted)                                                              \
    ((wanted) > (vector)->count                                                                    \
         ? (vector_reserve(vector, wanted),                                                        \
            vector_fill((vector)->items, &(vector)->count, wanted, sizeof *(vector)->items))       \
         : (void)0)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])

#define vector_insert(vector, index, item)                                                         \
    (vector_reserve(vector, (vector)->count + 1),                                                  \
     memmove((void *)((vector)->items + (index) + 1), (void *)((vector)->items + (index)),         \
             ((vector)->count++ - (index)) * sizeof *(vector)->items),                             \
     (vector)->items[index] = (item))

// Takes out one item and keeps the order of the rest.
#define vector_remove(vector, index)                                                               \
    ((void)memmove((void *)((vector)->items + (index)), (void *)((vector)->items + (index) + 1),   \
                   (--(vector)->count - (index)) * sizeof *(vector)->items))

#define vector_sort(vector, compare)                                                               \
    ((vector)->count > 1                                                                           \
         ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare)               \
         : (void)0)

// Takes up to nine vectors, and leaves each empty and ready.
#define vector_free(...) ((void)(EACH_ARGUMENT(VECTOR_FREE, __VA_ARGS__)))
#define VECTOR_FREE(vector)                                                                        \
    (free((void *)(vector)->items), (vector)->items = NULL,                                        \
     (void)((vector)->count = (vector)->capacity = 0))

// `item` points at each element in turn. The body must not push to the vector.
#define vector_each(Type, item, vector)                                                            \
    for (Type *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)
// `item` is a copy of each number or pointer in turn, and `vector` is evaluated only once.
#define each_item(Type, item, vector)                                                              \
    for (__typeof__(vector) item##_in = (vector); item##_in; item##_in = NULL)                     \
        for (__typeof__(Type) item, *item##_at = item##_in->items;                                 \
             item##_at && item##_at < item##_in->items + item##_in->count &&                       \
             ((item) = *item##_at, true);                                                          \
             item##_at++)
#define array_each(Type, item, array)                                                              \
    for (Type *item = (array); item < (array) + COUNT_OF(array); item++)

// Makes room in a vector that lives in an arena; such a vector is never pushed past its capacity
// or freed.
#define vector_reserve_in(arena, vector, wanted)                                                   \
    ((wanted) > (vector)->capacity                                                                 \
         ? (void)((vector)->items = vector_grow_in(arena, (vector)->items, &(vector)->capacity,    \
                                                   wanted, sizeof *(vector)->items))               \
         : (void)0)
#define vector_push_in(arena, vector, ...)                                                         \
    (vector_reserve_in(arena, vector, (vector)->count + 1),                                        \
     (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)

// Binary search: raises `at` to the first index for which `before`, an expression of `at`, fails,
// or else to `end`.
#define bisect(at, end, before)                                                                    \
    for (uint32_t at##_low = (at), at##_end = (end);                                               \
         ((at) = (at##_low + at##_end) / 2) < at##_end;)                                           \
    (before) ? (void)(at##_low = (at) + 1) : (void)(at##_end = (at))

// The same, and quicker if the answer is likely to be near.
#define gallop(at, end, before)                                                                    \
    do {                                                                                           \
        uint32_t at##_first = (at), at##_limit = (end);                                            \
        for (uint32_t at##_stride = 1; (at) < at##_limit && (before); at##_stride *= 2) {          \
            at##_first = (at) + 1;                                                                 \
            (at) += at##_stride;                                                                   \
        }                                                                                          \
        at##_limit = MINIMUM(at, at##_limit);                                                      \
        (at) = at##_first;                                                                         \
        bisect(at, at##_limit, before);                                                            \
    } while (0)

// A three-way comparison for sorting.
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t size);
void *vector_grow_in(Arena *arena, const void *items, uint32_t *capacity, size_t wanted,
                     size_t size);
void vector_fill(void *items, uint32_t *count, size_t wanted, size_t size);

typedef VECTOR(uint64_t) Keys;

// Sorts in linear time what is a few rising runs already, as lists in layout order mostly are.
void keys_sort(Keys *keys);
// How many of the sorted keys are less than this one.
uint32_t keys_below(const Keys *keys, uint64_t key);

static inline bool numbers_contain(const Numbers *numbers, uint32_t number) {
    for (uint32_t index = 0; index < numbers->count; index++)
        if (numbers->items[index] == number)
            return true;
    return false;
}

int numbers_compare(const void *left, const void *right);
