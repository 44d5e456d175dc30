// What -debug-only=regalloc prints for the coalescer. Each try at a copy looks like this:
//
//     608B	%20:gr64 = COPY %32:gr64
//     	Considering merging to GR64 with %20 in %32
//     		RHS = %20 [608r,624r:0)[624r,704r:1) 0@608r 1@624r  weight:0.000000e+00
//     		LHS = %32 [416B,736r:0) 0@416B-phi  weight:0.000000e+00
//     		interference at %20:1@624r
//     	Interference!
#include "engine/llvm/decisions/events.h"

#include <string.h>

typedef struct JoinReader {
    Arena *arena;
    AllocatorEvents *events;
    uint32_t attempt; // 1 + the place of the event for the copy in hand, or 0
    const char *sides[2];
    bool erased; // that copy is
} JoinReader;

static const struct {
    const char *words;
    TryOutcome outcome;
} outcomes[] = {{"Success:", JOIN_MADE},
                {"Remat:", JOIN_REMATERIALISED},
                {"Trivial!", JOIN_OTHER_WAY},
                {"removePartialRedundancy: Remove", JOIN_OTHER_WAY},
                {"Copy is dead.", JOIN_NEEDLESS},
                {"Copy already coalesced", JOIN_NEEDLESS},
                {"Eliminating copy of <undef>", JOIN_NEEDLESS},
                {"Interference!", JOIN_INTERFERES},
                {"Can only merge into reserved", JOIN_PHYSICAL},
                {"Not coalescable.", JOIN_UNSUITED},
                {"Subtarget bailed", JOIN_DECLINED}};

// "value 1 of %20, defined at 624r"
static const char *name_value(Arena *arena, const char *interval, uint32_t value) {
    const char *name = debug_register(arena, interval, '%');
    const char *mark = arena_format(arena, " %u@", value), *def = strstr(interval, mark);
    uint32_t slot;
    if (!def || !debug_slot(def + strlen(mark), &slot))
        return arena_format(arena, "value %u of %s", value, name);
    return arena_format(arena, "value %u of %s, defined at %s", value, name,
                        debug_slot_name(arena, slot));
}

// The log names one value, as %20:1@624r. The other is whichever the other side has there.
static const char *describe_conflict(const JoinReader *reader, const char *rest) {
    Arena *arena = reader->arena;
    const char *name = debug_register(arena, rest, '%'), *value = debug_range(rest);
    const char *at = strchr(value, '@');
    uint32_t slot;
    if (*value != ':' || !at || !debug_slot(at + 1, &slot))
        return NULL;
    const char *own =
        arena_format(arena, "value %lu of %s, defined at %s", strtoul(value + 1, NULL, 10), name,
                     debug_slot_name(arena, slot));
    const char *other = reader->sides[!strcmp(debug_register(arena, reader->sides[0], '%'), name)];
    const char *range = debug_range(other);
    for (PrintedSegment segment; debug_segment(&range, &segment);)
        if (segment.start <= slot && slot < segment.end)
            return arena_format(arena, "%s, conflicts with %s", own,
                                name_value(arena, other, segment.value));
    return arena_format(arena, "%s, conflicts with the other side", own);
}

static void add_edit(JoinReader *reader, AllocatorEventKind kind, const char *rest) {
    uint32_t slot;
    if (!(rest = debug_slot(rest, &slot)))
        return;
    reader->erased |= kind == ALLOCATOR_REMOVE &&
                      index_of_slot(slot) == reader->events->items[reader->attempt - 1].index;
    vector_push(reader->events, (AllocatorEvent){kind, .text = rest, .index = index_of_slot(slot)});
}

static void read_outcome(JoinReader *reader, const char *line) {
    AllocatorEvent *attempt = &reader->events->items[reader->attempt - 1];
    const char *rest = NULL;
    for (size_t index = 0; !rest && index < COUNT_OF(outcomes); index++)
        if ((rest = debug_after(line, outcomes[index].words)))
            attempt->outcome = outcomes[index].outcome;
    const char *arrow = rest ? strstr(rest, "-> ") : NULL;
    if (arrow && attempt->outcome == JOIN_MADE) {
        attempt->name = debug_register(reader->arena, rest, '%');
        attempt->other = debug_register(reader->arena, arrow, arrow[3] == '$' ? '$' : '%');
    } else if (rest && attempt->outcome == JOIN_REMATERIALISED) {
        vector_push(reader->events,
                    (AllocatorEvent){ALLOCATOR_CHANGE, .text = rest, .index = attempt->index});
    }
}

static void read_line(JoinReader *reader, const char *line) {
    const char *rest;
    if ((rest = debug_after(line, "RHS =")) || (rest = debug_after(line, "LHS =")))
        reader->sides[*line == 'L'] = rest;
    else if ((rest = debug_after(line, "interference at")) ||
             (rest = debug_after(line, "conflict at")))
        reader->events->items[reader->attempt - 1].text = describe_conflict(reader, rest);
    else if ((rest = debug_after(line, "updated:")))
        add_edit(reader, ALLOCATOR_CHANGE, rest);
    else if ((rest = debug_after(line, "erased:")) ||
             (rest = debug_after(line, "Deleting dead def")))
        add_edit(reader, ALLOCATOR_REMOVE, rest);
    else
        read_outcome(reader, line);
}

// A copy that is joined with a reserved register, or that is needless, goes without a word.
static void end_attempt(JoinReader *reader) {
    AllocatorEvent attempt =
        reader->attempt ? reader->events->items[reader->attempt - 1] : (AllocatorEvent){0};
    if (!reader->erased && (attempt.outcome == JOIN_MADE || attempt.outcome == JOIN_NEEDLESS ||
                            attempt.outcome == JOIN_OTHER_WAY))
        vector_push(reader->events, (AllocatorEvent){ALLOCATOR_REMOVE, .index = attempt.index});
    reader->erased = false;
}

void read_debug_joins(AllocatorEvents *events, Arena *arena, const DebugLines *lines) {
    JoinReader reader = {.arena = arena, .events = events};
    each_item (const char *, line, lines) {
        uint32_t slot;
        if (debug_slot(line, &slot) && slot % 4 == SLOT_BLOCK) {
            end_attempt(&reader);
            vector_push(events, (AllocatorEvent){ALLOCATOR_JOIN, .index = slot});
            reader.attempt = events->count;
            reader.sides[0] = reader.sides[1] = "";
        } else if (reader.attempt) {
            read_line(&reader, line);
        }
    }
    end_attempt(&reader);
}
