#include "engine/base/vector.h"

#include <string.h>

void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t size) {
    size_t grown = MAXIMUM(wanted, (size_t)*capacity * 2 + 2);
    if (grown > UINT32_MAX)
        abort();
    *capacity = (uint32_t)grown;
    return memory_resize(items, grown, size);
}

void vector_fill(void *items, uint32_t *count, size_t wanted, size_t size) {
    if (wanted <= *count)
        return;
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = (uint32_t)wanted;
}

bool numbers_contain(const Numbers *numbers, uint32_t number) {
    vector_each (const uint32_t, item, numbers)
        if (*item == number)
            return true;
    return false;
}

int numbers_compare(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}
