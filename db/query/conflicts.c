#include "db/query/conflicts.h"

#include "engine/ir/slots.h"

#include <string.h>

uint32_t physical_holding(const Snapshot *snapshot, const LiveSegment *segment) {
    bool fixed = register_kind(snapshot->trace, segment->reg) == REGISTER_PHYSICAL;
    return fixed ? segment->reg : snapshot->virtuals[segment->reg].assigned;
}

// A bit for each unit that the physical register has in the family.
static uint32_t units_in_family(const Trace *trace, uint32_t reg, uint32_t family) {
    const RegisterRow *row = &trace->registers.items[reg].row;
    for (uint32_t index = 0; index < row->families.count; index++)
        if (row->families.items[index] == family)
            return row->units.items[index];
    return 0;
}

static uint32_t units_taken(const Snapshot *snapshot, const LiveSegment *segment, uint32_t family) {
    if (segment->units)
        return segment->reg == family ? segment->units : 0;
    return units_in_family(snapshot->trace, physical_holding(snapshot, segment), family);
}

bool segment_occupies(const Snapshot *snapshot, const LiveSegment *segment, uint32_t reg,
                      uint32_t family) {
    return units_taken(snapshot, segment, family) & units_in_family(snapshot->trace, reg, family);
}

bool call_clobbers(const Trace *trace, const InstructionRow *call, uint32_t reg) {
    return call && call->mask && numbers_contain(&trace->masks.items[call->mask].clobbered, reg);
}

// What lies along a candidate's interval.
typedef struct Obstacles {
    Keys units; // each a family, then units of it
    bool by_virtuals;
    Bits masks;
    LiveSegments nearby;
} Obstacles;

// The code's own use of the register that the candidate has been given, to hold a copy of it.
static bool is_shared_with(const Snapshot *snapshot, const LiveSegment *other, uint32_t candidate) {
    const InstructionRow *def = &snapshot->lines[point_position(other->start)];
    return other->units &&
           segment_occupies(snapshot, other, snapshot->virtuals[candidate].assigned, other->reg) &&
           numbers_contain(&def->reads, candidate) && !strcmp(def->opcode, "COPY");
}

static void note_obstacles(Obstacles *obstacles, const Snapshot *snapshot, const LiveSegment *own) {
    uint32_t first = point_position(own->start), last = point_position(own->end);
    liveness_between(&snapshot->liveness, first, last, &obstacles->nearby);
    vector_each (LiveSegment *, other, &obstacles->nearby) {
        if ((*other)->reg == own->reg || !((*other)->units || obstacles->by_virtuals) ||
            (*other)->start >= own->end || (*other)->end <= own->start ||
            is_shared_with(snapshot, *other, own->reg))
            continue;
        uint32_t physical = physical_holding(snapshot, *other);
        vector_each (uint32_t, family, &snapshot->trace->registers.items[physical].row.families)
            vector_push(&obstacles->units,
                        (uint64_t)*family << 32 | units_taken(snapshot, *other, *family));
    }
    for (uint32_t position = first; position <= last; position++) {
        Point point = point_at(position, SLOT_REGISTER);
        if (snapshot->lines[position].mask && own->start < point && point < own->end)
            bits_add(&obstacles->masks, snapshot->lines[position].mask);
    }
}

// Leaves one key for each family.
static void unite_units(Keys *units) {
    uint32_t kept = 0;
    keys_sort(units);
    each_item (uint64_t, key, units) {
        if (kept && units->items[kept - 1] >> 32 == key >> 32)
            units->items[kept - 1] |= key;
        else
            units->items[kept++] = key;
    }
    units->count = kept;
}

static uint32_t united_units(const Keys *units, uint32_t family) {
    uint32_t at = keys_below(units, (uint64_t)family << 32);
    return at < units->count && units->items[at] >> 32 == family ? (uint32_t)units->items[at] : 0;
}

void find_blocked_registers(const Snapshot *snapshot, uint32_t candidate, bool by_virtuals,
                            Bits *blocked) {
    const Trace *trace = snapshot->trace;
    Obstacles obstacles = {.by_virtuals = by_virtuals};
    LiveRange range = liveness_main_range(&snapshot->liveness, candidate);
    vector_each (LiveSegment *, segment, &range)
        note_obstacles(&obstacles, snapshot, *segment);
    unite_units(&obstacles.units);
    bits_clear(blocked);
    vector_each (uint32_t, reg,
                 &trace->classes.items[snapshot->virtuals[candidate].class].allocatable) {
        vector_each (uint32_t, family, &trace->registers.items[*reg].row.families)
            if (united_units(&obstacles.units, *family) & units_in_family(trace, *reg, *family))
                bits_add(blocked, *reg);
        bits_each (mask, &obstacles.masks)
            if (numbers_contain(&trace->masks.items[mask].clobbered, *reg))
                bits_add(blocked, *reg);
    }
    vector_free(&obstacles.units, &obstacles.masks, &obstacles.nearby);
}
