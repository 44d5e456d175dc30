#include "db/snapshot/snapshot.h"

#include "db/snapshot/rebuild.h"
#include "engine/ir/slots.h"

#include <inttypes.h>
#include <string.h>

// From here on, looking through the rows in memory costs less than asking which of them end.
enum { LONG_MOVE = 256 };

typedef union AnyRow {
    Lifetime life;
    InstructionRow instruction;
    BlockRow block;
    FrequencyRow frequency;
    VirtualRow virtual;
    SegmentRow segment;
    AccessRow access;
    GapRow gap;
} AnyRow;

static void count_position(Snapshot *snapshot, uint32_t position, uint32_t change) {
    if (!snapshot->trace->entries.items[position].numbered)
        return;
    for (uint32_t node = position + 1; node <= snapshot->trace->entries.count; node += node & -node)
        snapshot->counts[node] += change;
}

static void count_virtual(Snapshot *snapshot, const VirtualRow *row, int change) {
    if (row->assigned || row->spill_slot)
        snapshot->placed_count += (uint32_t)change;
    if (change > 0 && *row->worklist)
        bits_add(&snapshot->waiting, row->reg);
    else
        bits_remove(&snapshot->waiting, row->reg);
}

// Takes over a row that begins. One that ends has only its key, and is otherwise zeroed.
static void apply(Snapshot *snapshot, TableId table, const AnyRow *row) {
    int change = row->life.until ? 1 : -1;
    void *current;
    if (table == TABLE_SEGMENTS) {
        (change > 0 ? liveness_add : liveness_remove)(&snapshot->liveness, &row->segment);
        return;
    }
    if (table == TABLE_INSTRUCTIONS) {
        uint32_t position = snapshot->trace->positions.items[row->instruction.entry];
        count_position(snapshot, position, (uint32_t)change * SLOT_DISTANCE);
        current = &snapshot->lines[position];
    } else if (table == TABLE_GAPS) {
        uint32_t position = snapshot->trace->positions.items[row->gap.entry];
        const GapRow *gap = change > 0 ? &row->gap : &snapshot->gaps[position];
        count_position(snapshot, position, (uint32_t)change * (gap->distance - SLOT_DISTANCE));
        current = &snapshot->gaps[position];
    } else if (table == TABLE_VIRTUALS) {
        current = &snapshot->virtuals[row->virtual.reg];
        count_virtual(snapshot, change > 0 ? &row->virtual : current, change);
    } else if (table == TABLE_ACCESSES) {
        current = &snapshot->accesses[snapshot->trace->positions.items[row->access.entry]];
        snapshot->access_count += (uint32_t)change;
    } else if (table == TABLE_BLOCKS) {
        current = &snapshot->blocks[row->block.block];
    } else {
        current = &snapshot->frequencies[row->frequency.block];
    }
    if (change > 0)
        memcpy(current, row, table_of(table)->row_size);
    else
        row_free(table, current);
}

static void apply_all(Snapshot *snapshot, TableId table, Query query) {
    for (AnyRow row; query_row(&query, &row);)
        apply(snapshot, table, &row);
}

static void forget_reason(Snapshot *snapshot) {
    row_free(TABLE_STEPS, &snapshot->reason);
    rows_free(TABLE_DETAILS, &snapshot->details);
}

static void arrive(Snapshot *snapshot, uint32_t step) {
    snapshot->step = step;
    liveness_number_values(&snapshot->liveness);
    forget_reason(snapshot);
    trace_step(snapshot->trace, step, &snapshot->reason);
    rows_read(&snapshot->details, database_rows(snapshot->trace->database, TABLE_DETAILS,
                                                "WHERE step = ?1 ORDER BY position", step, 0));
}

Snapshot *snapshot_new(Trace *trace, uint32_t step) {
    Snapshot *snapshot = memory_allocate(1, sizeof *snapshot);
    snapshot->trace = trace;
    snapshot->rebuilt = memory_allocate(1, sizeof(Rebuilt));
    snapshot->lines = memory_allocate(trace->entries.count, sizeof(InstructionRow));
    snapshot->accesses = memory_allocate(trace->entries.count, sizeof(AccessRow));
    snapshot->gaps = memory_allocate(trace->entries.count, sizeof(GapRow));
    snapshot->counts = memory_allocate(trace->entries.count + 1, sizeof(uint32_t));
    snapshot->blocks = memory_allocate(trace->block_count, sizeof(BlockRow));
    snapshot->frequencies = memory_allocate(trace->block_count, sizeof(FrequencyRow));
    snapshot->virtuals = memory_allocate(trace->registers.count, sizeof(VirtualRow));
    liveness_begin(&snapshot->liveness, trace);
    const char *alive = step < trace->heading.last_step / 2 ? "WHERE since <= ?1 AND +until > ?1"
                                                            : "WHERE +since <= ?1 AND until > ?1";
    for (TableId table = FIRST_VERSIONED_TABLE; table < TABLE_COUNT; table++)
        apply_all(snapshot, table, database_rows(trace->database, table, alive, step, 0));
    arrive(snapshot, step);
    return snapshot;
}

static bool is_outdated(const void *row, uint32_t step) {
    const Lifetime *life = row;
    return life->until && (step < life->since || life->until <= step);
}

static void keep_only(Snapshot *snapshot, uint32_t step) {
    const Trace *trace = snapshot->trace;
    for (uint32_t position = 0; position < trace->entries.count; position++) {
        uint32_t entry = trace->entries.items[position].row.id;
        if (is_outdated(&snapshot->lines[position], step))
            apply(snapshot, TABLE_INSTRUCTIONS, &(AnyRow){.instruction.entry = entry});
        if (is_outdated(&snapshot->gaps[position], step))
            apply(snapshot, TABLE_GAPS, &(AnyRow){.gap.entry = entry});
        if (is_outdated(&snapshot->accesses[position], step))
            apply(snapshot, TABLE_ACCESSES, &(AnyRow){.access.entry = entry});
    }
    for (uint32_t reg = 0; reg < trace->registers.count; reg++)
        if (is_outdated(&snapshot->virtuals[reg], step))
            apply(snapshot, TABLE_VIRTUALS, &(AnyRow){.virtual.reg = reg});
    for (uint32_t block = 0; block < trace->block_count; block++) {
        if (is_outdated(&snapshot->blocks[block], step))
            row_free(TABLE_BLOCKS, &snapshot->blocks[block]);
        if (is_outdated(&snapshot->frequencies[block], step))
            row_free(TABLE_FREQUENCIES, &snapshot->frequencies[block]);
    }
    liveness_keep_only(&snapshot->liveness, step);
}

// The rows that come with the move, found through whichever of the two indexes has less to scan.
static const char *coming_rows(uint32_t from, uint32_t to, uint32_t last) {
    if (MAXIMUM(from, to) - MINIMUM(from, to) < LONG_MOVE)
        return from < to ? BEGINS_BETWEEN : ENDS_BETWEEN;
    if (from < to)
        return to - from <= last - to ? BEGINS_BETWEEN
                                      : "WHERE +since > ?1 AND +since <= ?2 AND until > ?2";
    return from - to <= to ? ENDS_BETWEEN : "WHERE +until > ?1 AND +until <= ?2 AND since <= ?1";
}

void snapshot_move(Snapshot *snapshot, uint32_t step) {
    if (step == snapshot->step && step == snapshot->reason.step)
        return;
    Database *database = snapshot->trace->database;
    uint32_t earlier = MINIMUM(step, snapshot->step), later = MAXIMUM(step, snapshot->step);
    const char *leaving = step == later ? ENDS_BETWEEN : BEGINS_BETWEEN;
    const char *coming = coming_rows(snapshot->step, step, snapshot->trace->heading.last_step);
    if (later - earlier >= LONG_MOVE)
        keep_only(snapshot, step);
    for (TableId table = FIRST_VERSIONED_TABLE; table < TABLE_COUNT; table++) {
        if (later - earlier < LONG_MOVE)
            apply_all(snapshot, table, database_keys(database, table, leaving, earlier, later));
        apply_all(snapshot, table, database_rows(database, table, coming, earlier, later));
    }
    arrive(snapshot, step);
}

void snapshot_free(Snapshot *snapshot) {
    if (!snapshot)
        return;
    keep_only(snapshot, NOWHERE);
    forget_reason(snapshot);
    liveness_free(&snapshot->liveness);
    vector_free(&snapshot->waiting);
    rebuilt_free(snapshot->rebuilt);
    free(snapshot->lines);
    free(snapshot->accesses);
    free(snapshot->gaps);
    free(snapshot->counts);
    free(snapshot->blocks);
    free(snapshot->frequencies);
    free(snapshot->virtuals);
    free(snapshot);
}

const char *snapshot_block_name(const Snapshot *snapshot, uint32_t block) {
    const char *name = snapshot->blocks[block].name;
    name = name ? name : snapshot->trace->ended_blocks.items[block].name;
    return name ? name : "";
}

uint32_t snapshot_number(const Snapshot *snapshot, uint32_t position) {
    uint32_t count = 0;
    for (uint32_t node = position; node; node &= node - 1)
        count += snapshot->counts[node];
    return count;
}

uint32_t snapshot_position_numbered(const Snapshot *snapshot, uint32_t number) {
    uint32_t position = 0, rank = number, count = snapshot->trace->entries.count;
    for (uint32_t stride = UINT32_C(1) << 30; stride; stride /= 2) {
        if (position + stride <= count && snapshot->counts[position + stride] <= rank) {
            position += stride;
            rank -= snapshot->counts[position];
        }
    }
    return position < count ? position : NOWHERE;
}

uint32_t snapshot_slot_holder(const Snapshot *snapshot, uint32_t position) {
    const TraceEntry *entry = &snapshot->trace->entries.items[position];
    if (entry->numbered || strcmp(entry->row.kind, "bundled") != 0)
        return position;
    return snapshot_position_numbered(snapshot, snapshot_number(snapshot, position) - 1);
}

void snapshot_print_point(Text *text, const Snapshot *snapshot, Point point) {
    text_add_number(text, snapshot_number(snapshot, point_position(point)));
    text_add_character(text, SLOT_LETTERS[slot_kind(point)]);
}

static void print_live_range(Text *text, const Snapshot *snapshot, LiveRange range, bool values) {
    if (!range.count)
        text_add(text, "EMPTY");
    vector_each (LiveSegment *, segment, &range) {
        text_add_character(text, '[');
        snapshot_print_point(text, snapshot, (*segment)->start);
        text_add_character(text, ',');
        snapshot_print_point(text, snapshot, (*segment)->end);
        if (values) {
            text_add_character(text, ':');
            text_add_number(text, (*segment)->value);
        }
        text_add_character(text, ')');
    }
    vector_each (LiveSegment *, segment, &range) {
        if (!values || (*segment)->start != (*segment)->def)
            continue;
        text_format(text, " %u@", (*segment)->value);
        snapshot_print_point(text, snapshot, (*segment)->def);
        text_add(text, slot_kind((*segment)->def) == SLOT_BLOCK ? "-phi" : "");
    }
}

void snapshot_print_interval(Text *text, const Snapshot *snapshot, uint32_t reg) {
    LiveRange range = liveness_main_range(&snapshot->liveness, reg);
    print_live_range(text, snapshot, range,
                     register_kind(snapshot->trace, reg) == REGISTER_VIRTUAL);
    while (liveness_next_range(&snapshot->liveness, reg, &range)) {
        text_format(text, " L%016" PRIX64 " ", range.lanes);
        print_live_range(text, snapshot, range, true);
    }
}
