// Why a prologue saves a register: who was given it, and the calls that those had to outlast.
#include "db/query/why/links.h"

#include "engine/target/target.h"

#include <string.h>

enum { MOST_CALLS = 3 };

static void add_calls_within(ChainLink *link, const Snapshot *snapshot) {
    LiveRange range = liveness_main_range(&snapshot->liveness, link->about.reg);
    vector_each (LiveSegment *, segment, &range)
        for (uint32_t position = point_position((*segment)->start) + 1;
             position < point_position((*segment)->end) && link->calls.count < MOST_CALLS;
             position++)
            if (snapshot->lines[position].mask)
                vector_push(&link->calls, position);
}

void add_calls_crossed(Chain *chain) {
    uint32_t last = 0;
    vector_each (const ChainLink, link, &chain->links)
        last = MAXIMUM(last, link->step);
    Snapshot *placed = snapshot_new(chain->chronicle->trace, last);
    vector_each (ChainLink, link, &chain->links)
        if (link->about.reg && !calls_blocked(chain, link->step))
            add_calls_within(link, placed);
    snapshot_free(placed);
}

static bool is_allocatable(const Trace *trace, uint32_t reg) {
    vector_each (const ClassRow, class, &trace->classes)
        each_item (uint32_t, member, &class->allocatable)
            if (trace_related(trace, member, reg))
                return true;
    return false;
}

// A push or pop of one that calls destroy only moves the stack pointer.
static bool calls_destroy(const Trace *trace, uint32_t reg) {
    vector_each (const MaskRow, mask, &trace->masks)
        if (numbers_contain(&mask->clobbered, reg))
            return true;
    return false;
}

// What the instruction stores or loads, if it is part of the frame's code. Some back ends leave
// that unflagged; a function that has calls then tells which registers are callee-saved.
static const Numbers *registers_moved(const Trace *trace, const Versions *versions) {
    const InstructionRow *row = &vector_last(versions);
    const char *pass = trace_pass_of(trace, versions->items[0].life.since)->name;
    if (!strstr(row->symbols, "frame-setup") && !strstr(row->symbols, "frame-destroy") &&
        (strcmp(pass, "prologepilog") != 0 || trace->masks.count < 2))
        return NULL;
    vector_each (const OpcodeRow, opcode, &trace->opcodes)
        if (!strcmp(opcode->name, row->opcode) && opcode->flags & (OPCODE_STORES | OPCODE_LOADS))
            return opcode->flags & OPCODE_STORES ? &row->reads : &row->writes;
    return NULL;
}

void link_callee_saved(Chain *chain, const Versions *versions) {
    const Trace *trace = chain->chronicle->trace;
    const Numbers *moved = registers_moved(trace, versions);
    if (!moved)
        return;
    OWNED Text names = {0};
    uint32_t count = 0;
    each_item (uint32_t, reg, moved) {
        if (!is_allocatable(trace, reg) || calls_destroy(trace, reg))
            continue;
        count++;
        text_add_listed(&names, name_in(chain, reg));
        link_holders(chain, reg);
    }
    if (!count)
        return;
    text_format(&chain->outcome, "%s%s %s callee-saved: the caller's %s saved and restored.",
                chain->outcome.length ? " " : "", names.bytes, count > 1 ? "are" : "is",
                count > 1 ? "values must be" : "value must be");
    if (chain->links.count)
        add_calls_crossed(chain);
    else
        text_format(&chain->outcome, " The allocator gave %s to no virtual register.",
                    count > 1 ? "them" : "it");
}
