#include "db/query/pressure.h"

#include "engine/ir/slots.h"

#include <string.h>

typedef struct Pool {
    uint32_t class, bank; // the class is 0 for a whole bank
    Bits families;
    uint32_t size;
    bool outlined;
} Pool;

uint32_t class_width(const Trace *trace, uint32_t class) {
    if (class && trace->classes.items[class].width)
        return trace->classes.items[class].width;
    const Numbers *members = class ? &trace->classes.items[class].allocatable : NULL;
    uint32_t width = UINT32_MAX;
    for (uint32_t index = 0; members && index < members->count && width > 1; index++)
        width = MINIMUM(width, trace->registers.items[members->items[index]].row.families.count);
    return width && width != UINT32_MAX ? width : 1;
}

uint32_t register_width(const Snapshot *snapshot, uint32_t reg) {
    bool virtual = register_kind(snapshot->trace, reg) == REGISTER_VIRTUAL;
    return class_width(snapshot->trace, virtual ? snapshot->virtuals[reg].class : 0);
}

bool register_competes(const Trace *trace, uint32_t reg) {
    uint32_t bank = trace->registers.items[reg].bank;
    return bank != NO_BANK &&
           (register_kind(trace, reg) == REGISTER_VIRTUAL || trace->banks.items[bank].outlined ||
            numbers_contain(&trace->banks.items[bank].families, reg));
}

uint32_t busiest_bank(const Trace *trace) {
    uint32_t best = NO_BANK;
    for (uint32_t bank = 0; bank < trace->banks.count; bank++)
        if (best == NO_BANK ||
            trace->banks.items[bank].virtual_count > trace->banks.items[best].virtual_count)
            best = bank;
    return best;
}

static void add_families(const Trace *trace, const Numbers *registers, Bits *families) {
    vector_each (uint32_t, reg, registers) {
        bits_add(families, trace_family(trace, *reg));
        vector_each (uint32_t, family, &trace->registers.items[*reg].row.families)
            bits_add(families, *family);
    }
}

static bool find_pool(Pool *pool, const Trace *trace, const char *name) {
    vector_each (const Bank, bank, &trace->banks)
        if (!strcmp(bank->name, name)) {
            pool->bank = (uint32_t)(bank - trace->banks.items);
            pool->outlined = bank->outlined;
            pool->size = bank->families.count;
            add_families(trace, &bank->families, &pool->families);
            for (uint32_t reg = 1; bank->outlined && reg < trace->registers.count; reg++)
                if (trace->registers.items[reg].bank == pool->bank)
                    bits_add(&pool->families, reg);
            return true;
        }
    vector_each (const ClassRow, class, &trace->classes)
        if (class->name && !strcmp(class->name, name)) {
            if (class->width && strcmp(class->bank, name) != 0)
                return find_pool(pool, trace, class->bank);
            pool->class = class->id;
            add_families(trace, &class->allocatable, &pool->families);
            pool->size = bits_count(&pool->families);
            return true;
        }
    return false;
}

static Bits classes_within(const Pool *pool, const Trace *trace) {
    Bits classes = {0}, outside = {0};
    vector_each (const ClassRow, class, &trace->classes) {
        bits_clear(&outside);
        add_families(trace, &class->allocatable, &outside);
        bits_subtract(&outside, &pool->families);
        if (class->name &&
            (class->id == pool->class || (class->allocatable.count && !bits_count(&outside))))
            bits_add(&classes, class->id);
    }
    vector_free(&outside);
    return classes;
}

static Numbers list_competitors(const Pool *pool, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    OWNED Bits classes = classes_within(pool, trace);
    Numbers found = {0};
    for (uint32_t reg = 1; reg < trace->registers.count; reg++)
        if (register_kind(trace, reg) != REGISTER_VIRTUAL ? bits_has(&pool->families, reg)
            : pool->class ? bits_has(&classes, snapshot->virtuals[reg].class)
                          : trace->registers.items[reg].bank == pool->bank)
            vector_push(&found, reg);
    return found;
}

// As in the code view's column.
static Point point_after(const Trace *trace, uint32_t position) {
    return point_at(position, trace->entries.items[position].label ? SLOT_BLOCK : SLOT_REGISTER);
}

static double frequency_of(const Snapshot *snapshot, uint32_t position) {
    return snapshot->frequencies[snapshot->trace->entries.items[position].row.block].frequency;
}

static void sweep(Peak *peak, const Snapshot *snapshot, const Numbers *competitors) {
    const Trace *trace = snapshot->trace;
    OWNED int32_t *changes = memory_allocate(point_at(trace->entries.count, 0), sizeof *changes);
    vector_each (uint32_t, reg, competitors) {
        LiveRange range = liveness_main_range(&snapshot->liveness, *reg);
        int32_t width = (int32_t)register_width(snapshot, *reg);
        vector_each (LiveSegment *, segment, &range) {
            changes[(*segment)->start] += width;
            changes[(*segment)->end] -= width;
        }
    }
    int32_t live = 0, most = 0;
    for (Point point = 0; point < point_at(trace->entries.count - 1, 0); point++) {
        uint32_t position = point_position(point);
        live += changes[point];
        if (!live || live < most || point != point_after(trace, position) ||
            !snapshot_line(snapshot, position) || !trace->entries.items[position].numbered)
            continue;
        peak->ties = live == most ? peak->ties + 1 : 0;
        if (live > most ||
            frequency_of(snapshot, position) > frequency_of(snapshot, peak->position))
            peak->position = position;
        most = live;
    }
    peak->demand = (uint32_t)most;
}

bool find_peak(Peak *peak, const Snapshot *snapshot, const char *name) {
    Pool pool = {0};
    if (!find_pool(&pool, snapshot->trace, name))
        return false;
    *peak = (Peak){.position = NOWHERE, .limit = pool.size, .outlined = pool.outlined};
    OWNED Numbers competitors = list_competitors(&pool, snapshot);
    sweep(peak, snapshot, &competitors);
    vector_each (uint32_t, reg, &competitors)
        if (peak->position != NOWHERE && live_at(liveness_main_range(&snapshot->liveness, *reg),
                                                 point_after(snapshot->trace, peak->position)))
            vector_push(&peak->live, *reg);
    vector_free(&pool.families);
    return true;
}
