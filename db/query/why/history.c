// `history`: every step that touched a thing, in order.
//
// A value goes by many names. Each is followed only while it carries the value: a register that
// it is joined into from the join on, one that it was split off until the split.
#include "db/query/why/links.h"

#include <string.h>

// Steps, both included. A zeroed span is empty, by `followed`.
typedef struct HistorySpan {
    uint32_t from, to;
    bool followed;
} HistorySpan;

typedef struct HistorySearch {
    Chain *chain;
    const Chronicle *chronicle;
    HistorySpan *spans; // by register
    Numbers *children;  // by register: those made from it, and the sides of its copies in the input
    Numbers pending;
    Versions input; // the input's instructions that write a register
} HistorySearch;

static void follow(HistorySearch *search, uint32_t reg, uint32_t from) {
    HistorySpan *span = &search->spans[reg];
    if (!reg || register_kind(search->chronicle->trace, reg) != REGISTER_VIRTUAL ||
        (span->followed && span->from <= from))
        return;
    *span = (HistorySpan){from, NO_STEP, true};
    vector_push(&search->pending, reg);
}

static bool is_whole_copy(const InstructionRow *row) {
    return !strcmp(row->opcode, "COPY") && row->writes.count == 1 && row->reads.count == 1;
}

static void find_children(HistorySearch *search) {
    const Trace *trace = search->chronicle->trace;
    for (uint32_t reg = 1; reg < trace->registers.count; reg++)
        vector_push(&search->children[parent_register(search->chronicle, reg)], reg);
    Query query = database_rows(trace->database, TABLE_INSTRUCTIONS,
                                "WHERE since = 0 AND writes != '[]' ORDER BY entry", 0, 0);
    for (InstructionRow row; query_row(&query, &row);) {
        vector_push(&search->input, row);
        if (!is_whole_copy(&row))
            continue;
        vector_push(&search->children[row.reads.items[0]], row.writes.items[0]);
        vector_push(&search->children[row.writes.items[0]], row.reads.items[0]);
    }
}

static void follow_names(HistorySearch *search, uint32_t reg) {
    const Chronicle *chronicle = search->chronicle;
    follow(search, reg, 0);
    while (search->pending.count) {
        uint32_t name = vector_pop(&search->pending), from = search->spans[name].from;
        vector_each (uint32_t, child, &search->children[name])
            if (birth_of(chronicle, *child) >= from)
                follow(search, *child, birth_of(chronicle, *child));
        // An alias that is undone later is not followed.
        uint32_t joined = last_change(chronicle, name, ITS_NAME, NO_STEP);
        follow(search, location_at(chronicle, name, NO_STEP).merged_into, MAXIMUM(joined, from));
    }
    for (uint32_t parent; (parent = parent_register(chronicle, reg)); reg = parent) {
        HistorySpan *span = &search->spans[parent];
        *span = (HistorySpan){0, span->followed ? NO_STEP : birth_of(chronicle, reg), true};
    }
}

static void link_relocation(Chain *chain, uint32_t reg, LocationVersion before,
                            LocationVersion now) {
    const char *name = name_in(chain, reg);
    Topic about = register_topic(reg);
    if (now.merged_into && now.merged_into != before.merged_into)
        add_link(chain, 0, now.since, about, "%s is joined into %s", name,
                 name_in(chain, now.merged_into));
    else if (now.assigned && now.assigned != before.assigned)
        add_link(chain, 0, now.since, about, "%s gets %s", name, name_in(chain, now.assigned));
    else if (now.spill_slot && now.spill_slot != before.spill_slot)
        add_link(chain, 0, now.since, about, "%s goes to %s", name, name_in(chain, now.spill_slot));
    else if (before.assigned && !now.assigned)
        add_link(chain, 0, now.since, about, "%s loses %s", name, name_in(chain, before.assigned));
}

static void link_history(Chain *chain, uint32_t reg, HistorySpan span) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t birth = birth_of(chronicle, reg), parent = parent_register(chronicle, reg);
    if (birth && birth >= span.from)
        add_link(chain, 0, birth, register_topic(reg), "%s is made%s%s", name_in(chain, reg),
                 parent ? " from " : "", parent ? name_in(chain, parent) : "");
    LocationVersion before = {0};
    vector_each (const LocationVersion, location, &chronicle->registers[reg].locations) {
        if (span.from <= location->since && location->since <= span.to)
            link_relocation(chain, reg, before, *location);
        before = *location;
    }
    vector_each (uint32_t, step, &chronicle->registers[reg].steps)
        if (span.from <= *step && *step <= span.to)
            add_link(chain, 0, *step, register_topic(reg), "%s", "");
}

static void sum_up(const HistorySearch *search, uint32_t asked) {
    Chain *chain = search->chain;
    OWNED Text names = {0}, places = {0};
    OWNED Bits seen = {0};
    for (uint32_t reg = 1; reg < search->chronicle->register_count; reg++) {
        LocationVersion last = location_at(search->chronicle, reg, NO_STEP);
        uint32_t place = last.assigned ? last.assigned : last.spill_slot;
        if (search->spans[reg].followed && reg != asked)
            text_add_listed(&names, name_in(chain, reg));
        if (search->spans[reg].to == NO_STEP && place && !bits_has(&seen, place)) {
            text_add_listed(&places, name_in(chain, place));
            bits_add(&seen, place);
        }
    }
    if (places.length)
        text_format(&chain->outcome, "It ends in %s.%s", places.bytes, names.length ? " " : "");
    if (names.length)
        text_format(&chain->outcome, "Its other names: %s.", names.bytes);
}

static void link_virtual(Chain *chain, uint32_t reg) {
    const Trace *trace = chain->chronicle->trace;
    HistorySearch search = {.chain = chain,
                            .chronicle = chain->chronicle,
                            .spans = memory_allocate(trace->registers.count, sizeof(HistorySpan)),
                            .children = memory_allocate(trace->registers.count, sizeof(Numbers))};
    find_children(&search);
    follow_names(&search, reg);
    vector_each (const InstructionRow, row, &search.input) {
        HistorySpan span = search.spans[row->writes.items[0]];
        if (span.followed && !span.from)
            add_link(chain, 0, 0, (Topic){row->writes.items[0], trace->positions.items[row->entry]},
                     "`%s`", row->brief);
    }
    for (uint32_t name = 0; name < trace->registers.count; name++) {
        if (search.spans[name].followed)
            link_history(chain, name, search.spans[name]);
        vector_free(&search.children[name]);
    }
    sum_up(&search, reg);
    versions_free(&search.input);
    vector_free(&search.pending);
    free(search.spans);
    free(search.children);
}

static void link_place(Chain *chain, uint32_t place) {
    const Chronicle *chronicle = chain->chronicle;
    const Trace *trace = chronicle->trace;
    for (uint32_t reg = 1; reg < trace->registers.count; reg++) {
        LocationVersion before = {0};
        vector_each (const LocationVersion, location, &chronicle->registers[reg].locations) {
            if (is_located_in(trace, before, place) != is_located_in(trace, *location, place))
                link_relocation(chain, reg, before, *location);
            before = *location;
        }
        if (trace_related(trace, reg, place))
            link_history(chain, reg, (HistorySpan){0, NO_STEP, true});
    }
}

static void link_versions(Chain *chain, uint32_t position) {
    Versions versions = versions_through_moves(chain->chronicle->trace, position);
    vector_each (const InstructionRow, row, &versions) {
        Topic about = topic_of_version(chain, row);
        bool first = row == versions.items, moved = !first && row->entry != row[-1].entry;
        if (moved)
            add_link(chain, 0, row->life.since, about, "it is %s", move_words(chain, row));
        if (first || strcmp(row->brief, row[-1].brief) != 0)
            add_link(chain, 0, row->life.since, about, "`%s`", row->brief);
        if (row == &vector_last(&versions) && row->life.until <= end_of(chain))
            add_link(chain, 0, row->life.until, about, "it is removed");
        if (first || moved)
            vector_each (uint32_t, step, &chain->chronicle->entries[about.position].steps)
                add_link(chain, 0, *step, about, "%s", "");
    }
    versions_free(&versions);
}

// One link for each step, with all its claims in the order that they were found.
static void order_links(Chain *chain) {
    OWNED Keys order = {0};
    for (uint32_t index = 0; index < chain->links.count; index++)
        vector_push(&order, (uint64_t)chain->links.items[index].step << 32 | index);
    keys_sort(&order);
    ChainLink *found = chain->links.items;
    memset(&chain->links, 0, sizeof chain->links);
    vector_each (uint64_t, key, &order) {
        ChainLink *link = &found[(uint32_t)*key];
        if (!chain->links.count || vector_last(&chain->links).step != link->step) {
            vector_push(&chain->links, *link);
            continue;
        }
        Text *claim = &vector_last(&chain->links).claim;
        if (link->claim.length)
            text_format(claim, "%s%s", claim->length ? "; " : "", link->claim.bytes);
        text_free(&link->claim);
    }
    free(found);
}

void find_history(Chain *chain, const Chronicle *chronicle, const Snapshot *snapshot, Topic topic) {
    const Trace *trace = chronicle->trace;
    chain->chronicle = chronicle;
    chain->topic = topic;
    uint32_t reg = topic.reg;
    if (reg && register_kind(trace, reg) == REGISTER_PHYSICAL && topic.position != NOWHERE) {
        uint32_t behind = virtual_behind(chronicle, topic.position, reg);
        reg = behind ? behind : reg;
    }
    if (!reg && !link_named_value(chain, topic.position)) {
        text_format(&chain->title, "The history of the line at %u",
                    snapshot_number(snapshot, topic.position));
        link_versions(chain, topic.position);
    } else if (reg) {
        text_format(&chain->title, "The history of %s", name_in(chain, reg));
        (register_kind(trace, reg) == REGISTER_VIRTUAL ? link_virtual : link_place)(chain, reg);
    }
    order_links(chain);
    if (!chain->links.count)
        text_add(&chain->remark, "No step touches it.");
}
