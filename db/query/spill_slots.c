#include "db/query/spill_slots.h"

static void note_accesses(SlotLiveness *liveness, const Snapshot *snapshot, uint32_t position,
                          bool writes) {
    const Trace *trace = snapshot->trace;
    const InstructionRow *line = &snapshot->lines[position];
    vector_each (uint32_t, reg, writes ? &line->writes : &line->reads) {
        if (register_kind(trace, *reg) != REGISTER_SLOT)
            continue;
        const uint32_t *found =
            bsearch(reg, trace->slots.items, trace->slots.count, sizeof *reg, numbers_compare);
        uint32_t slot = (uint32_t)(found - trace->slots.items);
        vector_push(&liveness->accesses, (SlotAccess){position, slot, writes});
        // A PHI reads the slots of other registers than its subject.
        if (writes || !line->incoming.count)
            liveness->holders.items[slot] = line->subject;
    }
}

static uint32_t accesses_up_to(const SlotLiveness *liveness, uint32_t position) {
    uint32_t low = 0;
    bisect(low, liveness->accesses.count, liveness->accesses.items[low].position <= position);
    return low;
}

void slot_liveness_after(const SlotLiveness *liveness, const Trace *trace, uint32_t position,
                         Bits *live) {
    const SlotAccess *accesses = liveness->accesses.items;
    uint32_t block = trace->entries.items[position].row.block;
    uint32_t first = accesses_up_to(liveness, position), end = first;
    while (end < liveness->accesses.count &&
           trace->entries.items[accesses[end].position].row.block == block)
        end++;
    bits_copy(live, &liveness->live_out.items[block]);
    while (end-- > first)
        (accesses[end].writes ? bits_remove : bits_add)(live, accesses[end].slot);
}

void slot_liveness_compute(SlotLiveness *liveness, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    vector_extend(&liveness->live_out, trace->block_count);
    vector_extend(&liveness->holders, trace->slots.count);
    vector_each (Bits, live, &liveness->live_out)
        bits_clear(live);
    liveness->accesses.count = 0;
    for (uint32_t position = 0; trace->slots.count && position < trace->entries.count; position++) {
        // Only an instruction that the allocator made or changed has a subject.
        if (!snapshot->lines[position].subject)
            continue;
        note_accesses(liveness, snapshot, position, false);
        note_accesses(liveness, snapshot, position, true);
    }
    Bits *live_in = memory_allocate(trace->block_count, sizeof *live_in), live = {0};
    for (bool grew = liveness->accesses.count; grew;) {
        grew = false;
        for (uint32_t block = trace->block_count; block--;) {
            const BlockRow *row = &snapshot->blocks[block];
            if (!row->life.until)
                continue;
            vector_each (uint32_t, successor, &row->successors)
                bits_unite(&liveness->live_out.items[block], &live_in[*successor]);
            slot_liveness_after(liveness, trace, trace->positions.items[row->label], &live);
            grew |= bits_unite(&live_in[block], &live);
        }
    }
    for (uint32_t block = 0; block < trace->block_count; block++)
        vector_free(&live_in[block]);
    free(live_in);
    vector_free(&live);
}

void slot_liveness_free(SlotLiveness *liveness) {
    vector_each (Bits, live, &liveness->live_out)
        vector_free(live);
    vector_free(&liveness->live_out, &liveness->accesses, &liveness->holders);
}
