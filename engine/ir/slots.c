#include "engine/ir/slots.h"

// Printed numbers come from the last full count, corrected by the edits made since. Counting
// again after this many edits keeps both costs small.
enum { MOST_CORRECTIONS = 2048 };

typedef struct Numbering {
    bool counted;
    uint32_t counted_ids; // entries with lower ids were there for the count
    Numbers rank;         // by id: how many counted entries lie before it
    Numbers removed;      // the ranks of counted entries that have gone, rising
    Numbers inserted;     // the ids of entries that came since, and are still there, in order
} Numbering;

static void count_entries(Function *function, Numbering *numbering) {
    vector_extend(&numbering->rank, function->entries.count);
    uint32_t rank = 0;
    each_entry (entry, function) {
        numbering->rank.items[entry->id] = rank;
        rank += is_numbered(entry);
    }
    numbering->counted = true;
    numbering->counted_ids = function->entries.count;
    numbering->removed.count = numbering->inserted.count = 0;
}

static uint32_t removed_before(const Numbering *numbering, uint32_t rank) {
    uint32_t at = 0;
    bisect(at, numbering->removed.count, numbering->removed.items[at] < rank);
    return at;
}

static uint32_t inserted_before(const Function *function, const Instruction *entry) {
    const Numbers *inserted = &function->numbering->inserted;
    uint32_t at = 0, key = entry_key(function, entry);
    bisect(at, inserted->count, function->order.items[inserted->items[at]] < key);
    return at;
}

uint32_t slot_number(Function *function, Slot slot) {
    if (!function->numbering)
        function->numbering = memory_allocate(1, sizeof(Numbering));
    Numbering *numbering = function->numbering;
    if (!numbering->counted)
        count_entries(function, numbering);
    const Instruction *entry = slot_entry(function, slot);
    while (entry->removed)
        entry = entry->next;
    for (const Instruction *next = entry; next && function->given_indexes.count; next = next->next)
        if (given_index(function, next))
            return given_index(function, next) - 1;
    uint32_t rank = numbering->rank.items[entry->id];
    return (rank - removed_before(numbering, rank) + inserted_before(function, entry)) *
           SLOT_DISTANCE;
}

void print_slot(Text *text, Function *function, Slot slot) {
    text_add_number(text, slot_number(function, slot));
    text_add_character(text, SLOT_LETTERS[slot_kind(slot)]);
}

// The numbering, if it is still worth correcting.
static Numbering *numbering_to_correct(Function *function) {
    Numbering *numbering = function->numbering;
    if (numbering && numbering->removed.count + numbering->inserted.count >= MOST_CORRECTIONS)
        numbering->counted = false;
    return numbering && numbering->counted ? numbering : NULL;
}

void slots_spread(Function *function) {
    uint32_t distance = MINIMUM(KEY_DISTANCE, UINT32_MAX / 2 / function->entries.count & ~3U);
    uint32_t key = 0;
    each_entry (entry, function) {
        // What takes no slot index must not lengthen the intervals around it.
        key += is_numbered(entry) ? distance : 4;
        function->order.items[entry->id] = key;
    }
}

// Rises with each doubling, so that half of a freshly spread run has room to spare.
static uint64_t distance_wanted(uint64_t count) {
    return 4 + 16 * (uint64_t)(63 - __builtin_clzll(count));
}

// Takes the middle of the gap. With no gap, spreads out the shortest run after the entry that is
// sparse enough; asking more of longer runs keeps repeated insertion in one place cheap.
static void assign_key(Function *function, Instruction *entry) {
    uint32_t *order = function->order.items;
    uint64_t low = entry->previous ? order[entry->previous->id] : 0, count = 1;
    Instruction *after = entry->next;
    while (after->next && order[after->id] - low < (count + 1) * distance_wanted(count)) {
        after = after->next;
        count++;
    }
    uint64_t high = after->next ? order[after->id] : low + (count + 1) * KEY_DISTANCE;
    if (high > UINT32_MAX - KEY_DISTANCE) {
        slots_spread(function);
        return;
    }
    order[after->id] = (uint32_t)high;
    uint64_t distance = (high - low) / (count + 1) & ~UINT64_C(3);
    for (; entry != after; entry = entry->next)
        order[entry->id] = (uint32_t)(low += distance);
}

void slots_note_inserted(Function *function, Instruction *entry) {
    vector_extend(&function->order, entry->id + 1);
    assign_key(function, entry);
    Numbering *numbering = numbering_to_correct(function);
    if (!numbering)
        return;
    vector_extend(&numbering->rank, entry->id + 1);
    numbering->rank.items[entry->id] = numbering->rank.items[entry->next->id];
    uint32_t place = inserted_before(function, entry);
    if (is_numbered(entry))
        vector_insert(&numbering->inserted, place, entry->id);
}

void slots_note_removed(Function *function, Instruction *entry) {
    Numbering *numbering = numbering_to_correct(function);
    if (!numbering || !is_numbered(entry))
        return;
    if (entry->id < numbering->counted_ids) {
        uint32_t rank = numbering->rank.items[entry->id], place = removed_before(numbering, rank);
        vector_insert(&numbering->removed, place, rank);
    } else {
        uint32_t place = inserted_before(function, entry);
        vector_remove(&numbering->inserted, place);
    }
}

void slots_free(Function *function) {
    Numbering *numbering = function->numbering;
    if (!numbering)
        return;
    vector_free(&numbering->rank, &numbering->removed, &numbering->inserted);
    free(numbering);
}
