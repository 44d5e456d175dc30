#include "tui/draw/hues.h"

#include "engine/ir/slots.h"

static Style hue(uint32_t number) {
    return (Style)(FIRST_HUE + number % HUE_COUNT);
}

Style physical_style(const Trace *trace, uint32_t reg) {
    uint32_t family = trace_family(trace, reg), bank = trace->registers.items[family].bank;
    const Numbers *families = bank == NO_BANK ? NULL : &trace->banks.items[bank].families;
    for (uint32_t index = 0; families && index < families->count; index++)
        if (families->items[index] == family)
            return hue(index);
    return PLAIN;
}

Style segment_style(const Snapshot *snapshot, const LiveSegment *segment) {
    const Trace *trace = snapshot->trace;
    uint32_t assigned = snapshot->virtuals[segment->reg].assigned;
    if (assigned || register_kind(trace, segment->reg) != REGISTER_VIRTUAL)
        return physical_style(trace, assigned ? assigned : segment->reg);
    if (snapshot->virtuals[segment->reg].spill_slot)
        return CHANGED;
    // Beside registers that have been given out, a value's colour would look like one of theirs.
    if (snapshot->placed_count)
        return PLAIN;
    // By the def, which a value keeps through joins and renumbering. PHI-defs share their label.
    uint32_t def = trace->entries.items[point_position(segment->def)].row.id;
    return hue(slot_kind(segment->def) == SLOT_BLOCK ? def + segment->reg : def);
}

Style register_style(const Snapshot *snapshot, uint32_t reg) {
    if (register_kind(snapshot->trace, reg) == REGISTER_PHYSICAL)
        return physical_style(snapshot->trace, reg);
    if (snapshot->virtuals[reg].assigned)
        return physical_style(snapshot->trace, snapshot->virtuals[reg].assigned);
    if (register_kind(snapshot->trace, reg) == REGISTER_SLOT || snapshot->virtuals[reg].spill_slot)
        return CHANGED;
    LiveRange range = liveness_main_range(&snapshot->liveness, reg);
    return range.count ? segment_style(snapshot, range.items[0]) : PLAIN;
}

void add_register_name(Line *line, const Trace *trace, uint32_t reg, Style style,
                       uint32_t selected) {
    const char *name = register_name(trace, reg);
    if (selected && trace_related(trace, reg, selected))
        style |= INVERSE | BOLD;
    line_add_link(line, style, name, (Link){"select", name});
}
