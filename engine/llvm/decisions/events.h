// What one run of LLVM's allocator did, in its order, whoever saw it: the watcher or a debug log.
// A source gives only what it saw. record.h turns that into steps.
#pragma once

#include "engine/llvm/decisions/debug_text.h"

typedef enum AllocatorEventKind {
    ALLOCATOR_QUEUE, // `name` joins the queue, with `weight`
    ALLOCATOR_TURN,  // it leaves the queue, with `weight`; `text` is its interval as LLVM prints it
    ALLOCATOR_TRY,   // in that turn the physical register `other` meets `obstacle`
    ALLOCATOR_ASSIGN, // `name`, with `weight`, gets the physical register `other`
    ALLOCATOR_EVICT,  // `name`, with `weight`, loses its register for `reason`, to `other` if any
    ALLOCATOR_SPLIT,  // `name` is split, by the edits that follow
    ALLOCATOR_SPILL,  // `name` is spilled, by the edits that follow
    ALLOCATOR_SLOT,   // before those edits: it goes to %stack.`index`
    ALLOCATOR_DONE,   // the queue is empty
    // The coalescer tries the copy at `index`, with `outcome` and the edits that follow. It joins
    // `name` into `other`, or `text` says which values conflict.
    ALLOCATOR_JOIN,

    // The edits. An instruction is known by its slot index at that moment, and `text` is as in a
    // dump. Edits that follow neither a split nor a spill are the spiller's tidying up.
    ALLOCATOR_INSERT,
    ALLOCATOR_CHANGE,
    ALLOCATOR_REMOVE,
    ALLOCATOR_RENUMBER, // `index` becomes `new_index`, which must keep the order
} AllocatorEventKind;

// In the order of LLVM's LiveRegMatrix::InterferenceKind.
typedef enum Obstacle {
    OBSTACLE_NONE,
    OBSTACLE_VIRTUAL, // virtual registers hold it
    OBSTACLE_FIXED,   // the code itself uses it
    OBSTACLE_CALL,    // a call destroys it
    OBSTACLE_UNSEEN,  // the source knows only that it is among the choices
} Obstacle;

typedef enum EvictionReason {
    EVICTED_BY_WEIGHT,
    EVICTED_FOR_HINT,    // it has the register that the evictor prefers
    EVICTED_LAST_CHANCE, // a trial in last-chance recolouring, which may be undone
    EVICTED_BY_EDIT,     // its interval is about to shrink or go
    EVICTED_TO_RECOLOUR, // for its hints, once the queue is empty
} EvictionReason;

typedef enum TryOutcome {
    JOIN_UNSEEN,
    JOIN_MADE,
    JOIN_REMATERIALISED,
    JOIN_OTHER_WAY,
    JOIN_NEEDLESS,
    JOIN_INTERFERES,
    JOIN_PHYSICAL,
    JOIN_UNSUITED,
    JOIN_DECLINED,
} TryOutcome;

// A turn's `obstacle` is OBSTACLE_UNSEEN if the source says that no register was free, and not why.
// Registers go by LLVM's names, such as "%12" and "$rax". A weight of 0 is unknown.
typedef struct AllocatorEvent {
    AllocatorEventKind kind;
    const char *name, *other, *text;
    float weight;
    uint32_t index, new_index;
    Obstacle obstacle;
    EvictionReason reason;
    TryOutcome outcome;
} AllocatorEvent;

typedef VECTOR(AllocatorEvent) AllocatorEvents;

static inline bool is_edit(const AllocatorEvent *event) {
    return event->kind >= ALLOCATOR_INSERT;
}

// watched.c: adds the events of one line of the watcher's, less its prefix.
// Strings go into the arena. What it does not know is passed over.
void read_watched_line(AllocatorEvents *events, Arena *arena, const char *line);
// debug_greedy.c: from greedy's INTERVALS section to its last decision. A turn's `other` is the
// class.
void read_debug_allocation(AllocatorEvents *events, Arena *arena, const DebugLines *lines,
                           const Function *function);
// debug_coalescer.c: the section JOINING INTERVALS.
void read_debug_joins(AllocatorEvents *events, Arena *arena, const DebugLines *lines);
