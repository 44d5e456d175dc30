// No entry ever moves: a pass that moves an instruction removes it and makes another, whose origin
// it is. To the user they are one instruction, so here their versions are strung together.
#include "db/query/why/links.h"

#include <string.h>

// Whether `next`, whose origin `last` is, takes its place rather than being made to serve it.
static bool carries_on(const Trace *trace, const InstructionRow *last, const InstructionRow *next) {
    if (last->life.until != next->life.since)
        return false;
    // In a log, a pass may also change what it moves.
    Role role = role_named(next->role);
    if (role == role_named(last->role))
        return trace->heading.observed || !strcmp(last->text, next->text);
    return trace->heading.observed && role != ROLE_PHI_SOURCE && role != ROLE_TIE_COPY &&
           role != ROLE_REMATERIALISED;
}

// `from` is the origin of `to`.
static bool moved_to(Trace *trace, uint32_t from, uint32_t to) {
    TraceEntry *made = &trace->entries.items[to];
    uint32_t step = made->row.first_step;
    if (made->move_judged || trace->entries.items[from].row.first_step >= step)
        return made->moved;
    InstructionRow last, next;
    trace_instruction(trace, from, step, &last);
    trace_instruction(trace, to, step, &next);
    made->move_judged = true;
    made->moved = last.text && next.text && carries_on(trace, &last, &next);
    row_free(TABLE_INSTRUCTIONS, &last);
    row_free(TABLE_INSTRUCTIONS, &next);
    return made->moved;
}

static uint32_t place_before(Trace *trace, uint32_t position) {
    uint32_t origin = trace->entries.items[position].row.origin;
    return origin && moved_to(trace, trace->positions.items[origin], position)
               ? trace->positions.items[origin]
               : NOWHERE;
}

static uint32_t place_after(Trace *trace, uint32_t position) {
    uint32_t made = trace->entries.items[position].first_made;
    while (made != NOWHERE && !moved_to(trace, position, made))
        made = trace->entries.items[made].next_made;
    return made;
}

Versions versions_through_moves(Trace *trace, uint32_t position) {
    OWNED Numbers places = {0};
    for (uint32_t at = position; at != NOWHERE; at = place_before(trace, at))
        vector_push(&places, at);
    Versions all = {0};
    while (places.count) {
        uint32_t at = vector_pop(&places);
        OWNED Versions own = versions_of(trace, at);
        vector_each (const InstructionRow, row, &own)
            vector_push(&all, *row);
        if (!places.count && (at = place_after(trace, at)) != NOWHERE)
            vector_push(&places, at);
    }
    return all;
}

Topic topic_of_version(const Chain *chain, const InstructionRow *row) {
    return entry_topic(chain->chronicle->trace->positions.items[row->entry]);
}

const char *move_words(const Chain *chain, const InstructionRow *row) {
    const Trace *trace = chain->chronicle->trace;
    bool label = trace->entries.items[trace->positions.items[row->entry]].label;
    return !label && step_is(chain->chronicle, row->life.since, STEP_BLOCKS)
               ? "moved with its block"
               : "moved";
}
