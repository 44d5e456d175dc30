#include "tui/views/flow/dominance.h"

static uint32_t place_of(const Dominance *dominance, const Snapshot *snapshot, uint32_t position) {
    return dominance->places.items[snapshot->trace->entries.items[position].row.block];
}

static DominanceRule rule_for(const Dominance *dominance, const Snapshot *snapshot,
                              const DominanceVerdict *below) {
    const CfgLayout *layout = &dominance->layout;
    uint32_t above = dominance->above, place = dominance->above_place;
    if (!place_is_reached(layout, below->place))
        return RULE_BELOW_UNREACHED;
    if (!place_is_reached(layout, place))
        return RULE_ABOVE_UNREACHED;
    if (place != below->place)
        return place < below->place && below->place < layout->blocks.items[place].tree_end
                   ? RULE_ANCESTOR
                   : RULE_BYPASSED;
    if (snapshot->trace->entries.items[above].label)
        return RULE_OWN_BLOCK;
    if (below->source)
        return RULE_EARLIER;
    if (above == below->position)
        return RULE_ITSELF;
    if (snapshot->lines[above].incoming.count && snapshot->lines[below->position].incoming.count)
        return RULE_BOTH_PHIS;
    return above < below->position ? RULE_EARLIER : RULE_LATER;
}

static void judge(Dominance *dominance, const Snapshot *snapshot, DominanceVerdict verdict) {
    verdict.rule = rule_for(dominance, snapshot, &verdict);
    vector_push(&dominance->verdicts, verdict);
}

// A PHI that reads one of the registers does so once for each edge that brings it.
static void judge_line(Dominance *dominance, const Snapshot *snapshot, uint32_t position,
                       const Numbers *registers) {
    const Numbers *incoming = &snapshot->lines[position].incoming;
    uint32_t before = dominance->verdicts.count;
    for (uint32_t index = 0; index + 1 < incoming->count; index += 2) {
        uint32_t source = incoming->items[index], from = incoming->items[index + 1];
        if (numbers_contain(registers, source) && snapshot->blocks[from].life.until)
            judge(dominance, snapshot,
                  (DominanceVerdict){position, dominance->places.items[from], .source = source});
    }
    if (dominance->verdicts.count == before)
        judge(dominance, snapshot,
              (DominanceVerdict){position, place_of(dominance, snapshot, position), .source = 0});
}

// Breadth first from the entry.
static void find_bypasses(Dominance *dominance) {
    const CfgLayout *layout = &dominance->layout;
    OWNED Numbers queue = {0};
    while (dominance->bypass.count < layout->blocks.count)
        vector_push(&dominance->bypass, NOWHERE);
    if (dominance->above_place)
        vector_push(&queue, 0);
    for (uint32_t index = 0; index < queue.count; index++) {
        uint32_t from = queue.items[index];
        vector_each (const uint32_t, to, &layout->blocks.items[from].successors) {
            if (!*to || *to == dominance->above_place || dominance->bypass.items[*to] != NOWHERE)
                continue;
            dominance->bypass.items[*to] = from;
            vector_push(&queue, *to);
        }
    }
}

void find_dominance(Dominance *dominance, const Snapshot *snapshot, uint32_t above, uint32_t below,
                    uint32_t reg) {
    dominance_free(dominance);
    cfg_lay_out(&dominance->layout, snapshot, 0);
    vector_extend(&dominance->places, snapshot->trace->block_count);
    for (uint32_t place = 0; place < dominance->layout.blocks.count; place++)
        dominance->places.items[dominance->layout.blocks.items[place].id] = place;
    dominance->above = above;
    dominance->above_place = place_of(dominance, snapshot, above);
    const Numbers *defined = reg ? &(Numbers){&reg, 1, 1} : &snapshot->lines[above].writes;
    if (below != NOWHERE)
        judge_line(dominance, snapshot, below, defined);
    for (uint32_t at = 0; below == NOWHERE && at < snapshot->trace->entries.count; at++)
        if (numbers_contain(&snapshot->lines[at].reads, reg))
            judge_line(dominance, snapshot, at, defined);
    find_bypasses(dominance);
}

void dominance_free(Dominance *dominance) {
    cfg_layout_free(&dominance->layout);
    vector_free(&dominance->places, &dominance->verdicts, &dominance->bypass);
}
