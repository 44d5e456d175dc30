#include "engine/base/heap.h"

void heap_push(Keys *heap, uint64_t key) {
    vector_push(heap, key);
    uint32_t at = heap->count - 1;
    for (; at && heap->items[(at - 1) / 2] < key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = key;
}

uint64_t heap_pop(Keys *heap) {
    uint64_t top = heap->items[0], last = vector_pop(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = child * 2 + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] > heap->items[child];
        if (heap->items[child] <= last)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return top;
}
