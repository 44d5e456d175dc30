// What the programs here share: repeatable input, and a digest of their results.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static inline uint32_t next_random(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 8;
}

static inline void print_digest(const char *what, const void *bytes, size_t count) {
    uint64_t digest = 0;
    for (size_t index = 0; index < count; index++)
        digest = digest * 1000003 + ((const unsigned char *)bytes)[index];
    printf("%s: %zu bytes, %016llx\n", what, count, (unsigned long long)digest);
}
