#include "db/query/why/chain.h"

void add_link(Chain *chain, uint32_t depth, uint32_t step, Topic about, const char *format, ...) {
    ChainLink link = {.step = step, .depth = depth, .about = about};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&link.claim, format, arguments);
    va_end(arguments);
    vector_push(&chain->links, link);
}

bool has_link(const Chain *chain, uint32_t step) {
    vector_each (const ChainLink, link, &chain->links)
        if (link->step == step)
            return true;
    return false;
}

void chain_free(Chain *chain) {
    vector_each (ChainLink, link, &chain->links) {
        text_free(&link->claim);
        vector_free(&link->calls);
    }
    vector_free(&chain->links);
    text_free(&chain->title);
    text_free(&chain->outcome);
    text_free(&chain->remark);
    *chain = (Chain){0};
}

const RecordedDecision *comeback_of(const Chronicle *chronicle, uint32_t reg, uint32_t after) {
    if (chronicle->trace->heading.observed || !location_at(chronicle, reg, NO_STEP).assigned)
        return NULL;
    vector_each (uint32_t, step, &chronicle->registers[reg].steps) {
        if (*step <= after || chronicle->steps[*step].subject != reg ||
            !step_is(chronicle, *step, STEP_SPILL_CODE))
            continue;
        vector_each (const RecordedDecision, decision, &chronicle->decisions)
            if (decision->step == *step && decision->kind == DECISION_TEMPORARY)
                return decision;
    }
    return NULL;
}

void print_fate(Text *text, const Chronicle *chronicle, uint32_t reg) {
    const Trace *trace = chronicle->trace;
    uint32_t survivor = survivor_at(chronicle, reg, trace->heading.last_step);
    LocationVersion last = location_at(chronicle, survivor, trace->heading.last_step);
    bool split = last_step_of_kind(chronicle, survivor, STEP_SPLIT) != NO_STEP;
    if (register_kind(trace, survivor) == REGISTER_PHYSICAL)
        last.assigned = survivor;
    uint32_t last_name = survivor;
    for (const RecordedDecision *back; register_kind(trace, last_name) == REGISTER_VIRTUAL &&
                                       (back = comeback_of(chronicle, last_name, 0));)
        last_name = back->reg;
    uint32_t later =
        last_name == survivor ? 0 : location_at(chronicle, last_name, NO_STEP).assigned;
    if (later)
        text_format(text, "in %s as %s, after being evicted from %s", register_name(trace, later),
                    register_name(trace, last_name), register_name(trace, last.assigned));
    else if (last.assigned)
        text_format(text, "in %s", register_name(trace, last.assigned));
    else if (last.spill_slot)
        text_format(text, "on the stack, in %s", register_name(trace, last.spill_slot));
    else if (last_step_of_kind(chronicle, survivor, STEP_SPILL_CODE) != NO_STEP)
        text_add(text, "spilled, with no need of a slot");
    else
        text_add(text, split ? "split into pieces" : "with no location");
}

bool print_versions(Text *text, const Chronicle *chronicle, const Snapshot *snapshot,
                    uint32_t variable) {
    enum { MOST_VERSIONS = 8 };
    uint32_t count = 0;
    for (uint32_t reg = 1; reg < chronicle->register_count; reg++)
        if (chronicle->registers[reg].variable == variable &&
            liveness_main_range(&snapshot->liveness, reg).count && count++ < MOST_VERSIONS)
            text_format(text, "%s%s", count > 1 ? ", " : "", register_name(chronicle->trace, reg));
    if (count > MOST_VERSIONS)
        text_format(text, " and %u more", count - MOST_VERSIONS);
    return count;
}
