// One scan finds each block's length and last def of a unit. Then a search goes back from the line,
// nearest block first, and ends wherever it meets a def.
#include "db/query/reaching.h"

#include "db/query/conflicts.h"
#include "engine/base/heap.h"

// A block, or the start of one, as one unit sees it.
typedef struct Stretch {
    uint32_t def;   // the position of its last def, or NOWHERE
    uint32_t after; // how many instructions follow that; with no def, how many there are
} Stretch;

typedef struct Search {
    const Snapshot *snapshot;
    Reaching *reaching;
    uint32_t position;
    uint32_t entry;        // the entry block's label
    Numbers *predecessors; // by block id

    uint32_t unit;
    Bits destroying;    // the masks that do not preserve it
    Stretch *stretches; // by block id
    Keys pending;       // a heap of blocks, with the least distance from their end on top
    bool left_entry;
} Search;

static bool has_unit(const Trace *trace, uint32_t reg, StorageUnit unit) {
    return units_in_family(trace, reg, unit.family) >> unit.bit & 1;
}

// A mask lists whole registers. AArch64 clobbers $q8, but keeps the part of it that is $d8.
static void find_destroying_masks(Search *search, StorageUnit unit) {
    const Trace *trace = search->snapshot->trace;
    bits_clear(&search->destroying);
    for (uint32_t mask = 1; mask < trace->masks.count; mask++)
        bits_add(&search->destroying, mask);
    for (uint32_t reg = 1; reg < trace->registers.count; reg++)
        for (uint32_t mask = 1; mask < trace->masks.count && has_unit(trace, reg, unit); mask++)
            if (!numbers_contain(&trace->masks.items[mask].clobbered, reg))
                bits_remove(&search->destroying, mask);
}

static bool writes_unit(const Search *search, const InstructionRow *row) {
    vector_each (const uint32_t, reg, &row->writes)
        if (has_unit(search->snapshot->trace, *reg, search->reaching->units.items[search->unit]))
            return true;
    return false;
}

// Returns the stretch from the top of the line's block down to the line.
static Stretch scan(Search *search) {
    const Trace *trace = search->snapshot->trace;
    Stretch start = {NOWHERE, 0};
    for (uint32_t at = 0; at + 1 < trace->entries.count; at++) {
        const TraceEntry *entry = &trace->entries.items[at];
        const InstructionRow *row = snapshot_line(search->snapshot, at);
        if (!row)
            continue;
        Stretch *stretch = &search->stretches[entry->row.block];
        if (entry->label)
            *stretch = (Stretch){NOWHERE, 0};
        if (at == search->position)
            start = *stretch;
        if (writes_unit(search, row) || bits_has(&search->destroying, row->mask))
            *stretch = (Stretch){at, 0};
        else
            stretch->after += entry->numbered && !entry->label;
    }
    return start;
}

static void note(Search *search, ReachKind kind, uint32_t position, uint32_t distance) {
    Reach reach = {kind, position, distance, {0}};
    bits_add(&reach.units, search->unit);
    vector_push(&search->reaching->defs, reach);
}

// `below` instructions lie between the stretch's end and the line.
static void cross(Search *search, uint32_t block, Stretch stretch, uint32_t below) {
    const Snapshot *snapshot = search->snapshot;
    uint32_t between = below + stretch.after;
    if (stretch.def != NOWHERE) {
        note(search,
             writes_unit(search, &snapshot->lines[stretch.def]) ? REACH_WRITE : REACH_CLOBBER,
             stretch.def, between + 1);
        return;
    }
    if (block == snapshot->trace->entries.items[search->entry].row.block && !search->left_entry) {
        note(search, REACH_ENTRY, search->entry, between + 1);
        search->left_entry = true;
    }
    vector_each (const uint32_t, predecessor, &search->predecessors[block])
        heap_push(&search->pending, (uint64_t)~between << 32 | *predecessor);
}

static void follow_unit(Search *search) {
    uint32_t own = search->snapshot->trace->entries.items[search->position].row.block;
    find_destroying_masks(search, search->reaching->units.items[search->unit]);
    search->left_entry = false;
    cross(search, own, scan(search), 0);
    OWNED Bits crossed = {0};
    while (search->pending.count) {
        uint64_t key = heap_pop(&search->pending);
        uint32_t block = (uint32_t)key;
        if (!bits_has(&crossed, block))
            cross(search, block, search->stretches[block], ~(uint32_t)(key >> 32));
        bits_add(&crossed, block);
    }
}

static int compare_reaches(const void *left_item, const void *right_item) {
    const Reach *left = left_item, *right = right_item;
    return left->distance != right->distance   ? COMPARE(left->distance, right->distance)
           : left->position != right->position ? COMPARE(left->position, right->position)
                                               : COMPARE(left->kind, right->kind);
}

// Units that come from one def at one distance share a row.
static void merge_units(Reaching *reaching) {
    vector_sort(&reaching->defs, compare_reaches);
    Reach *defs = reaching->defs.items;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < reaching->defs.count; index++) {
        if (kept && !compare_reaches(&defs[kept - 1], &defs[index])) {
            bits_unite(&defs[kept - 1].units, &defs[index].units);
            vector_free(&defs[index].units);
        } else {
            defs[kept++] = defs[index];
        }
    }
    reaching->defs.count = kept;
}

void find_reaching(Reaching *reaching, const Snapshot *snapshot, uint32_t reg, uint32_t position) {
    const Trace *trace = snapshot->trace;
    reaching_free(reaching);
    const RegisterRow *row = &trace->registers.items[reg].row;
    for (uint32_t index = 0; index < row->families.count; index++)
        for (uint32_t bit = 0; bit < 32; bit++)
            if (row->units.items[index] >> bit & 1)
                vector_push(&reaching->units, (StorageUnit){row->families.items[index], bit});
    Search search = {.snapshot = snapshot,
                     .reaching = reaching,
                     .position = snapshot_slot_holder(snapshot, position),
                     .entry = snapshot_position_numbered(snapshot, 0),
                     .predecessors = memory_allocate(trace->block_count, sizeof(Numbers)),
                     .stretches = memory_allocate(trace->block_count, sizeof(Stretch))};
    for (uint32_t block = 0; block < trace->block_count; block++)
        vector_each (const uint32_t, successor, &snapshot->blocks[block].successors)
            vector_push(&search.predecessors[*successor], block);
    for (; search.unit < reaching->units.count; search.unit++)
        follow_unit(&search);
    merge_units(reaching);

    for (uint32_t block = 0; block < trace->block_count; block++)
        vector_free(&search.predecessors[block]);
    free(search.predecessors);
    free(search.stretches);
    vector_free(&search.destroying);
    vector_free(&search.pending);
}

void reaching_free(Reaching *reaching) {
    vector_each (Reach, reach, &reaching->defs)
        vector_free(&reach->units);
    vector_free(&reaching->defs);
    vector_free(&reaching->units);
}

uint32_t reach_register(const Reaching *reaching, const Reach *reach, const Trace *trace) {
    for (uint32_t reg = 1; reg < trace->registers.count; reg++) {
        uint32_t count = 0;
        vector_each (const uint32_t, mask, &trace->registers.items[reg].row.units)
            count += (uint32_t)__builtin_popcount(*mask);
        bool same = count == bits_count(&reach->units);
        bits_each (unit, &reach->units)
            same = same && has_unit(trace, reg, reaching->units.items[unit]);
        if (same)
            return reg;
    }
    return 0;
}
