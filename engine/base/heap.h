// A priority queue of keys, the greatest on top: items[0].
#pragma once

#include "engine/base/vector.h"

void heap_push(Keys *heap, uint64_t key);
uint64_t heap_pop(Keys *heap);
