// What the operations from DO_ADD on compute.
#pragma once

#include "engine/check/interpreter/heap.h"
#include "engine/target/teaching.h"

enum { MOST_INPUTS = 3 };

// The kind that input number `index` must have; VALUE_NOTHING if any will do.
ValueKind input_kind(Operation operation, uint32_t index);

// Returns why it fails, or NULL. `line` is remembered for a region that is never freed.
const char *operate(Heap *heap, Operation operation, const Value *inputs, uint32_t line,
                    Value *result);
