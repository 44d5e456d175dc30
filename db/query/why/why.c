// `why`, for each kind of thing that can be asked about.
#include "db/query/why/links.h"

#include "engine/ir/slots.h"

// A variable that `ssa` has renamed ends wherever its versions do.
static bool link_variable(Chain *chain, uint32_t variable) {
    uint32_t versions = 0;
    for (uint32_t reg = 1; reg < chain->chronicle->register_count; reg++) {
        if (chain->chronicle->registers[reg].variable != variable)
            continue;
        text_format(
            &chain->outcome, "%s%s ends ",
            versions++ ? "; " : "Each assignment has a name of its own: ", name_in(chain, reg));
        print_fate(&chain->outcome, chain->chronicle, reg);
        link_location(chain, 0, reg);
    }
    if (versions) {
        text_add(&chain->outcome, ".");
        text_format(&chain->title, "Why does %s end where it does?", name_in(chain, variable));
    }
    return versions;
}

// An answer that keeps its names gives them no location, so all there is to tell is the fault.
static bool link_fault(Chain *chain, uint32_t reg) {
    uint32_t step = last_step_of_kind(chain->chronicle, reg, STEP_FAULT);
    LocationVersion last = location_at(chain->chronicle, reg, NO_STEP);
    if (step == NO_STEP || last.assigned || last.spill_slot || last.merged_into)
        return false;
    text_format(&chain->title, "What goes wrong with %s?", name_in(chain, reg));
    add_link(chain, 0, step, register_topic(reg), "the check found a fault about %s",
             name_in(chain, reg));
    return true;
}

static void link_virtual(Chain *chain, uint32_t reg) {
    if (link_variable(chain, reg) || link_fault(chain, reg))
        return;
    text_format(&chain->title, "Why does %s end ", name_in(chain, reg));
    print_fate(&chain->title, chain->chronicle, reg);
    text_add(&chain->title, "?");
    link_location(chain, 0, reg);
}

// A value comes from its def or, at the top of a block, from those of the values that meet there.
static void link_defs(Chain *chain, const Snapshot *snapshot, const LiveSegment *value) {
    const Trace *trace = snapshot->trace;
    if (slot_kind(value->def) != SLOT_BLOCK) {
        link_making(chain, 0, point_position(value->def), "its def");
        return;
    }
    uint32_t block = trace->entries.items[point_position(value->def)].row.block;
    LiveRange range = liveness_main_range(&snapshot->liveness, value->reg);
    OWNED Text name = {0};
    for (uint32_t position = 0, from = NOWHERE; position < trace->entries.count; position++) {
        const TraceEntry *entry = &trace->entries.items[position];
        bool last = position + 1 == trace->entries.count;
        if (!last && !(entry->label && snapshot_line(snapshot, position)))
            continue;
        const LiveSegment *brought =
            from != NOWHERE && numbers_contain(&snapshot->blocks[from].successors, block)
                ? live_at(range, point_at(position, SLOT_BLOCK) - 1)
                : NULL;
        if (brought && slot_kind(brought->def) != SLOT_BLOCK) {
            text_truncate(&name, 0);
            text_format(&name, "the def of value %u, which comes from %s,", brought->value,
                        snapshot->blocks[from].name);
            link_making(chain, 0, point_position(brought->def), name.bytes);
        }
        from = entry->row.block;
    }
}

static void link_value(Chain *chain, const Snapshot *snapshot, const LiveSegment *value) {
    uint32_t position = point_position(value->def);
    text_format(&chain->title, "Why has %s value %u, from ", name_in(chain, value->reg),
                value->value);
    snapshot_print_point(&chain->title, snapshot, value->def);
    text_add(&chain->title, "?");
    if (slot_kind(value->def) == SLOT_BLOCK)
        text_add(&chain->outcome, "Different values meet at the top of that block.");
    else if (snapshot_line(snapshot, position))
        text_format(&chain->outcome, "`%s` defines it.", snapshot->lines[position].brief);
    link_defs(chain, snapshot, value);
    link_location(chain, 0, value->reg);
}

static const LiveSegment *value_defined(const Snapshot *snapshot, Topic topic) {
    LiveRange range = liveness_main_range(&snapshot->liveness, topic.reg);
    vector_each (LiveSegment *, segment, &range)
        if (point_position((*segment)->def) == topic.position)
            return *segment;
    return NULL;
}

uint32_t link_holders(Chain *chain, uint32_t place) {
    const Chronicle *chronicle = chain->chronicle;
    const Trace *trace = chronicle->trace;
    uint32_t holders = 0;
    for (uint32_t reg = 1; reg < trace->registers.count; reg++) {
        LocationVersion last = location_at(chronicle, reg, NO_STEP);
        if (last.merged_into || !is_located_in(trace, last, place))
            continue;
        holders++;
        if (last.assigned)
            link_placement(chain, 0, reg);
        else
            link_location(chain, 0, reg);
    }
    return holders;
}

// A physical register or a slot is explained by all that end in it.
static void link_place(Chain *chain, uint32_t place) {
    const Chronicle *chronicle = chain->chronicle;
    text_format(&chain->title, "Why is %s used?", name_in(chain, place));
    uint32_t holders = link_holders(chain, place);
    if (holders && chronicle->trace->heading.observed &&
        register_kind(chronicle->trace, place) == REGISTER_PHYSICAL)
        add_calls_crossed(chain);
    if (holders)
        text_format(&chain->outcome, "%u virtual register%s in it.", holders,
                    holders == 1 ? " ends" : "s end");
    else
        text_add(&chain->outcome, "No virtual register ends in it.");
    const Numbers *steps = &chronicle->registers[place].steps;
    if (!holders && steps->count)
        add_link(chain, 0, steps->items[0], register_topic(place), "%s is first spoken of",
                 name_in(chain, place));
}

static void link_register(Chain *chain, const Snapshot *snapshot, Topic topic) {
    RegisterKind kind = register_kind(snapshot->trace, topic.reg);
    const LiveSegment *value = kind == REGISTER_VIRTUAL ? value_defined(snapshot, topic) : NULL;
    uint32_t behind = kind == REGISTER_PHYSICAL && topic.position != NOWHERE
                          ? virtual_behind(chain->chronicle, topic.position, topic.reg)
                          : 0;
    if (behind)
        text_format(&chain->outcome, "At %u, %s stands for %s.",
                    snapshot_number(snapshot, topic.position), name_in(chain, topic.reg),
                    name_in(chain, behind));
    if (value)
        link_value(chain, snapshot, value);
    else if (behind || kind == REGISTER_VIRTUAL)
        link_virtual(chain, behind ? behind : topic.reg);
    else
        link_place(chain, topic.reg);
}

static void add_calls(Chain *chain) {
    Trace *trace = chain->chronicle->trace;
    OWNED Numbers named = {0};
    vector_each (ChainLink, link, &chain->links) {
        each_item (uint32_t, call, &link->calls)
            vector_push(&named, trace->entries.items[call].row.id);
        if (link->calls.count || !calls_blocked(chain, link->step))
            continue;
        StepRow step;
        trace_step(trace, link->step, &step);
        vector_each (uint32_t, entry, &step.entries) {
            if (numbers_contain(&named, *entry) ||
                !database_number(trace->database,
                                 "SELECT 1 FROM instructions WHERE entry = ?1 AND mask", *entry, 0))
                continue;
            vector_push(&named, *entry);
            vector_push(&link->calls, trace->positions.items[*entry]);
        }
        row_free(TABLE_STEPS, &step);
    }
}

void continue_why(Chain *chain, uint32_t reg) {
    link_location(chain, 0, reg);
    add_calls(chain);
}

void find_why(Chain *chain, const Chronicle *chronicle, const Snapshot *snapshot, Topic topic) {
    if (!chronicle->trace->heading.causes) {
        find_history(chain, chronicle, snapshot, topic);
        text_truncate(&chain->remark, 0);
        text_add(&chain->remark,
                 "This run was saved without causes, so here is the history instead. "
                 "`try plain` records the kept input again, with causes and no overrides.");
        return;
    }
    chain->chronicle = chronicle;
    chain->topic = topic;
    if (topic.reg)
        link_register(chain, snapshot, topic);
    else
        link_instruction(chain, snapshot, topic.position);
    add_calls(chain);
    if (chronicle->trace->heading.observed) {
        text_truncate(&chain->remark, 0);
        text_add(&chain->remark,
                 numbers_contain(&chronicle->kinds, STEP_QUEUE)
                     ? "The allocator's steps are LLVM's own decisions, but for what is marked as "
                       "derived. Other steps are changes seen in its dumps."
                     : "These are changes seen in LLVM's log, which gives no reasons.");
    }
}
