// The tokens of -debug-only=regalloc. The format is not stable, so none of these fails.
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"
#include "engine/ir/slots.h"

// A part of a log, with no line indented.
typedef VECTOR(const char *) DebugLines;

// What follows the words with which the line begins, less any space; or NULL.
const char *debug_after(const char *line, const char *words);
// The first register such as %12 or $r12, by its sign; "" if there is none.
const char *debug_register(Arena *arena, const char *text, char sign);
// 0 if the text gives none.
float debug_weight(const char *text);

// A slot such as 824r is its index plus its SlotKind, since indexes are multiples of 4.
// Returns what follows it, less any space; NULL if the text does not begin with one.
const char *debug_slot(const char *text, uint32_t *slot);

static inline uint32_t index_of_slot(uint32_t slot) {
    return slot & ~UINT32_C(3);
}

typedef struct PrintedSegment {
    uint32_t start, end, value;
} PrintedSegment;

// Reads `[16r,48r:0)`, and moves past it.
bool debug_segment(const char **text, PrintedSegment *segment);
// What follows the first register's name in the text: as a rule, its segments.
const char *debug_range(const char *text);
// "824r"
const char *debug_slot_name(Arena *arena, uint32_t slot);
