#include "db/saved/spans.h"

static int compare_spans(const void *left, const void *right) {
    const LifeSpan *first = left, *second = right;
    return first->thing != second->thing ? COMPARE(first->thing, second->thing)
                                         : COMPARE(first->life.since, second->life.since);
}

bool spans_join(Spans *spans) {
    vector_sort(spans, compare_spans);
    uint32_t kept = 0;
    vector_each (LifeSpan, span, spans) {
        LifeSpan *last = kept ? &spans->items[kept - 1] : NULL;
        if (!last || last->thing != span->thing || last->life.until < span->life.since)
            spans->items[kept++] = *span;
        else if (last->life.until == span->life.since)
            last->life.until = span->life.until;
        else
            return false;
    }
    spans->count = kept;
    return true;
}

// Zero if they overlap.
static int compare_times(const void *left, const void *right) {
    const LifeSpan *first = left, *second = right;
    bool overlap = first->thing == second->thing && first->life.since < second->life.until &&
                   second->life.since < first->life.until;
    return overlap ? 0 : compare_spans(left, right);
}

static const LifeSpan *span_meeting(const Spans *spans, uint32_t thing, Lifetime life) {
    LifeSpan wanted = {thing, life};
    return spans->count ? bsearch(&wanted, spans->items, spans->count, sizeof wanted, compare_times)
                        : NULL;
}

bool spans_meet(const Spans *spans, uint32_t thing, Lifetime life) {
    return span_meeting(spans, thing, life);
}

bool spans_cover(const Spans *spans, uint32_t thing, Lifetime life) {
    const LifeSpan *found = span_meeting(spans, thing, life);
    return found && found->life.since <= life.since && life.until <= found->life.until;
}
