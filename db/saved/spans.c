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

// Zero for a span that holds the start of the one wanted.
static int compare_start(const void *wanted, const void *candidate) {
    const LifeSpan *first = wanted, *second = candidate;
    int order = compare_spans(wanted, candidate);
    return order > 0 && first->thing == second->thing && first->life.since < second->life.until
               ? 0
               : order;
}

bool spans_cover(const Spans *spans, uint32_t thing, Lifetime life) {
    const LifeSpan *found = spans->count ? bsearch(&(LifeSpan){thing, life}, spans->items,
                                                   spans->count, sizeof *found, compare_start)
                                         : NULL;
    return found && life.until <= found->life.until;
}
