// During which steps each of a set of things exists.
#pragma once

#include "db/store/rows.h"

typedef struct LifeSpan {
    uint32_t thing;
    Lifetime life;
} LifeSpan;

typedef VECTOR(LifeSpan) Spans;

// Sorts the spans, and joins those of a thing that meet. False if two of a thing overlap.
bool spans_join(Spans *spans);
// Whether the thing exists at any of that time, or all of it. The spans must have been joined.
bool spans_meet(const Spans *spans, uint32_t thing, Lifetime life);
bool spans_cover(const Spans *spans, uint32_t thing, Lifetime life);
