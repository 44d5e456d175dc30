// Why an instruction is there: who made it and, for a copy, why nothing removed it.
#include "db/query/why/links.h"

#include <string.h>

typedef struct InstructionInquiry {
    Chain *chain;
    const Chronicle *chronicle;
    uint32_t position;
    Versions versions;
    const InstructionRow *last;
    const char *name; // "the reload"
} InstructionInquiry;

// The two sides of a copy or of a PHI's move, by their last virtual names if they had any.
typedef struct Ends {
    uint32_t destination, source;
} Ends;

static bool is_virtual_in(const Chronicle *chronicle, uint32_t reg) {
    return reg && register_kind(chronicle->trace, reg) == REGISTER_VIRTUAL;
}

static bool has_role(const InstructionRow *row, Role role) {
    return role_named(row->role) == role;
}

static bool is_spill_code(const InstructionRow *row) {
    return has_role(row, ROLE_SPILL) || has_role(row, ROLE_RELOAD) ||
           has_role(row, ROLE_REMATERIALISED);
}

static bool is_copy(const InstructionRow *row) {
    return !strcmp(row->opcode, "COPY");
}

// The step since which it has been the kind of instruction that it ends as.
static uint32_t step_of_becoming(const Versions *versions) {
    const InstructionRow *last = &vector_last(versions), *row = last;
    while (row > versions->items && has_role(row - 1, role_named(last->role)) &&
           is_copy(row - 1) == is_copy(last))
        row--;
    return row->life.since;
}

static const InstructionRow *version_at(const Versions *versions, uint32_t step) {
    const InstructionRow *row = &vector_last(versions);
    while (row > versions->items && row->life.since > step)
        row--;
    return row;
}

static void link_version_making(Chain *chain, uint32_t depth, const Versions *versions,
                                uint32_t step, const char *name) {
    const InstructionRow *row = version_at(versions, step);
    add_link(chain, depth, step, topic_of_version(chain, row),
             !step                   ? "%s is in the input"
             : row > versions->items ? "%s was made out of an earlier instruction"
                                     : "%s was made",
             name);
}

void link_making(Chain *chain, uint32_t depth, uint32_t position, const char *name) {
    Versions versions = versions_through_moves(chain->chronicle->trace, position);
    if (versions.count)
        link_version_making(chain, depth, &versions, versions.items[0].life.since, name);
    versions_free(&versions);
}

static void link_move(Chain *chain, const InstructionRow *row) {
    if (row->entry != row[-1].entry)
        add_link(chain, 0, row->life.since, topic_of_version(chain, row), "it was %s",
                 move_words(chain, row));
}

// Its moves since it was made, the latest first, and then its making.
static void link_past(const InstructionInquiry *inquiry, uint32_t made) {
    for (const InstructionRow *row = inquiry->last;
         row > inquiry->versions.items && row->life.since > made; row--)
        link_move(inquiry->chain, row);
    link_version_making(inquiry->chain, 0, &inquiry->versions, made, inquiry->name);
}

// The two sides

static void keep_virtual(const Chronicle *chronicle, uint32_t *kept, uint32_t reg) {
    if (is_virtual_in(chronicle, reg) || !is_virtual_in(chronicle, *kept))
        *kept = reg;
}

static Ends ends_of_copy(const InstructionInquiry *inquiry) {
    Ends ends = {0};
    vector_each (const InstructionRow, row, &inquiry->versions) {
        if (!is_copy(row) || !row->writes.count)
            continue;
        keep_virtual(inquiry->chronicle, &ends.destination, row->writes.items[0]);
        // A copy into a part reads its destination first.
        bool partial = row->reads.count > 1 && row->reads.items[0] == row->writes.items[0];
        if (row->reads.count)
            keep_virtual(inquiry->chronicle, &ends.source, row->reads.items[partial]);
    }
    return ends;
}

// A late PHI is the origin of its moves, and each stands in the block that its source comes from.
static Ends ends_of_move(const InstructionInquiry *inquiry) {
    Trace *trace = inquiry->chronicle->trace;
    const EntryRow *move = &trace->entries.items[inquiry->position].row;
    Ends ends = {0};
    if (!move->origin)
        return ends;
    Versions phi = versions_of(trace, trace->positions.items[move->origin]);
    Numbers edges = phi.count ? vector_last(&phi).incoming : (Numbers){0};
    uint32_t operand = 0;
    while (operand < edges.count && edges.items[operand + 1] != move->block)
        operand += 2;
    vector_each (const InstructionRow, row, &phi) {
        if (operand >= row->incoming.count || !row->writes.count)
            continue;
        keep_virtual(inquiry->chronicle, &ends.destination, row->writes.items[0]);
        keep_virtual(inquiry->chronicle, &ends.source, row->incoming.items[operand]);
    }
    versions_free(&phi);
    return ends;
}

static uint32_t register_in_the_end(const Chronicle *chronicle, uint32_t reg) {
    reg = survivor_at(chronicle, reg, NO_STEP);
    return is_virtual_in(chronicle, reg) ? location_at(chronicle, reg, NO_STEP).assigned : reg;
}

static const char *last_cell(const DetailRow *row) {
    const char *tab = strrchr(row->text, '\t');
    return tab ? tab + 1 : row->text;
}

// Quotes what the step recorded as standing in the way of the other side's register.
static void add_obstacle(ChainLink *link, Trace *trace, uint32_t wanted) {
    Query query = database_rows(trace->database, TABLE_DETAILS,
                                "WHERE step = ?1 AND holders != '[]'", link->step, 0);
    for (DetailRow row; query_row(&query, &row); row_free(TABLE_DETAILS, &row))
        vector_each (uint32_t, physical, &row.candidates)
            if (trace_related(trace, *physical, wanted))
                text_format(&link->claim, "; %s was blocked: %s", register_name(trace, *physical),
                            last_cell(&row));
}

// Which tuple would have lined up with the other side is not recorded, so tuples are left out.
static bool could_be_one(const Trace *trace, uint32_t reg, uint32_t other) {
    return trace->registers.items[reg].row.families.count == 1 &&
           trace->registers.items[other].row.families.count == 1 &&
           !trace_related(trace, reg, other);
}

static void link_end(const InstructionInquiry *inquiry, uint32_t depth, uint32_t reg,
                     uint32_t other) {
    Chain *chain = inquiry->chain;
    const Chronicle *chronicle = inquiry->chronicle;
    if (!is_virtual_in(chronicle, reg))
        return;
    uint32_t own = register_in_the_end(chronicle, reg);
    uint32_t wanted = register_in_the_end(chronicle, other);
    if (!own)
        link_spill(chain, depth, survivor_at(chronicle, reg, NO_STEP));
    else if (link_placement(chain, depth, reg) != NO_STEP &&
             could_be_one(chronicle->trace, own, wanted))
        add_obstacle(&vector_last(&chain->links), chronicle->trace, wanted);
}

static void link_ends(const InstructionInquiry *inquiry, uint32_t depth, Ends ends) {
    link_end(inquiry, depth, ends.destination, ends.source);
    if (ends.source != ends.destination)
        link_end(inquiry, depth, ends.source, ends.destination);
}

// Copies

static bool link_refusal(const InstructionInquiry *inquiry, uint32_t depth) {
    const Chronicle *chronicle = inquiry->chronicle;
    uint32_t found = 0;
    vector_each (const InstructionRow, row, &inquiry->versions)
        found = MAXIMUM(found,
                        chronicle->entries[chronicle->trace->positions.items[row->entry]].refusal);
    if (found)
        add_link(inquiry->chain, depth, found, entry_topic(inquiry->position),
                 "joining its two sides was refused");
    return found;
}

static void link_copy(const InstructionInquiry *inquiry, uint32_t made) {
    Chain *chain = inquiry->chain;
    const Chronicle *chronicle = inquiry->chronicle;
    bool split = step_is(chronicle, made, STEP_SPLIT);
    if (!link_refusal(inquiry, 0) && !split)
        text_add(&chain->remark, "No step tried to join its two sides.");
    link_ends(inquiry, 0, ends_of_copy(inquiry));
    link_past(inquiry, made);
    if (split)
        link_causes(chain, 1, chronicle->steps[made].subject, made);
}

// Spill code

static void link_spill_code(const InstructionInquiry *inquiry, uint32_t made);

// Spill code of the same kind, as it was before the step.
static void link_earlier(const InstructionInquiry *inquiry, uint32_t entry, uint32_t made) {
    Trace *trace = inquiry->chronicle->trace;
    InstructionInquiry model = *inquiry;
    model.position = trace->positions.items[entry];
    model.versions = versions_through_moves(trace, model.position);
    model.name = has_role(inquiry->last, ROLE_SPILL) ? "the earlier spill" : "the earlier reload";
    Versions all = model.versions;
    while (model.versions.count && vector_last(&model.versions).life.since >= made)
        model.versions.count--;
    model.last = model.versions.count ? &vector_last(&model.versions) : NULL;
    if (model.last && !strcmp(model.last->role, inquiry->last->role))
        link_spill_code(&model, step_of_becoming(&model.versions));
    versions_free(&all);
}

// One of LLVM's later passes may make spill code after the pattern of some that it has already.
static void link_model(const InstructionInquiry *inquiry, uint32_t made) {
    const Trace *trace = inquiry->chronicle->trace;
    uint32_t entry = version_at(&inquiry->versions, made)->entry;
    uint32_t origin = trace->entries.items[trace->positions.items[entry]].row.origin;
    if (origin)
        link_earlier(inquiry, origin, made);
}

static bool link_merged(const InstructionInquiry *inquiry) {
    Versions parts = merged_accesses(inquiry->chronicle->trace, inquiry->last);
    bool merged = parts.count > 1;
    if (merged) {
        Text *outcome = &inquiry->chain->outcome;
        text_format(outcome, "%sLLVM merged %u %ss into it.", outcome->length ? " " : "",
                    parts.count, inquiry->last->role);
        vector_each (const InstructionRow, part, &parts)
            link_earlier(inquiry, part->entry, part->life.until);
    }
    versions_free(&parts);
    return merged;
}

uint32_t spilled_piece_of(const Chronicle *chronicle, uint32_t owner) {
    vector_each (const RecordedDecision, decision, &chronicle->decisions)
        for (uint32_t reg = decision->reg;
             reg && step_is(chronicle, decision->step, STEP_SPILL_CODE);
             reg = parent_register(chronicle, reg))
            if (reg == owner)
                return decision->reg;
    return 0;
}

static void link_spill_code(const InstructionInquiry *inquiry, uint32_t made) {
    Chain *chain = inquiry->chain;
    const Chronicle *chronicle = inquiry->chronicle;
    uint32_t reg = chronicle->steps[made].subject;
    if (reg && step_is(chronicle, made, STEP_SPILL_CODE)) {
        add_link(chain, 0, made, (Topic){reg, inquiry->position}, "%s was made when %s was spilled",
                 inquiry->name, name_in(chain, reg));
        link_causes(chain, 1, reg, made);
        return;
    }
    link_past(inquiry, made);
    // LLVM moves the stores to all its slots in one step.
    const Numbers *written = &version_at(&inquiry->versions, made)->writes;
    vector_each (const RecordedDecision, decision, &chronicle->decisions)
        if (decision->step == made && decision->kind == DECISION_STORES_MOVED &&
            (!chronicle->trace->heading.observed ||
             numbers_contain(written, location_at(chronicle, decision->reg, made).spill_slot)))
            link_spill(chain, 1, decision->reg);
    uint32_t linked = chain->links.count;
    if (step_is(chronicle, made, STEP_REMATERIALISE))
        link_refusal(inquiry, 1);
    else if (chronicle->trace->heading.observed)
        link_model(inquiry, made);
    // Several accesses that are merged into one have no model, but still name their slot's owner.
    if (chronicle->trace->heading.observed && linked == chain->links.count &&
        !vector_last(&chain->links).depth && is_virtual_in(chronicle, inquiry->last->subject)) {
        uint32_t piece = spilled_piece_of(chronicle, inquiry->last->subject);
        link_spill(chain, 1, piece ? piece : inquiry->last->subject);
    }
}

// Any other instruction

static void link_changes(const InstructionInquiry *inquiry) {
    for (const InstructionRow *row = inquiry->last; row > inquiry->versions.items; row--)
        if (strcmp(row->opcode, row[-1].opcode) != 0 ||
            step_is(inquiry->chronicle, row->life.since, STEP_COMMUTE))
            add_link(inquiry->chain, 0, row->life.since, topic_of_version(inquiry->chain, row),
                     "it became `%s`", row->brief);
        else
            link_move(inquiry->chain, row);
}

Numbers last_virtual_operands(const Chronicle *chronicle, uint32_t position, uint32_t step) {
    Versions versions = versions_through_moves(chronicle->trace, position);
    Numbers found = {0};
    for (uint32_t index = versions.count; !found.count && index--;) {
        const InstructionRow *row = &versions.items[index];
        const Numbers *lists[] = {&row->writes, &row->reads};
        for (uint32_t list = 0; row->life.since <= step && list < COUNT_OF(lists); list++)
            vector_each (uint32_t, reg, lists[list])
                if (is_virtual_in(chronicle, *reg) && !numbers_contain(&found, *reg))
                    vector_push(&found, *reg);
    }
    versions_free(&versions);
    return found;
}

uint32_t virtual_behind(const Chronicle *chronicle, uint32_t position, uint32_t physical) {
    OWNED Numbers operands = last_virtual_operands(chronicle, position, NO_STEP);
    uint32_t found = 0;
    vector_each (uint32_t, reg, &operands)
        if (!found &&
            trace_related(chronicle->trace, register_in_the_end(chronicle, *reg), physical))
            found = *reg;
    return found;
}

static void link_ordinary(const InstructionInquiry *inquiry) {
    // LLVM lowers a copy that it keeps to one of the target's moves.
    if (inquiry->chronicle->trace->heading.observed && !link_refusal(inquiry, 0))
        link_callee_saved(inquiry->chain, &inquiry->versions);
    OWNED Numbers operands = last_virtual_operands(inquiry->chronicle, inquiry->position, NO_STEP);
    vector_each (uint32_t, reg, &operands)
        link_placement(inquiry->chain, 0, *reg);
    link_changes(inquiry);
    link_making(inquiry->chain, 0, inquiry->position, inquiry->name);
}

static const char *name_for(const TraceEntry *entry, const InstructionRow *row) {
    return entry->label                         ? "the block"
           : has_role(row, ROLE_SPILL)          ? "the spill"
           : has_role(row, ROLE_RELOAD)         ? "the reload"
           : is_copy(row)                       ? "the copy"
           : has_role(row, ROLE_REMATERIALISED) ? "the repeated def"
           : row->incoming.count                ? "the PHI"
                                                : "the instruction";
}

static void link_presence(const InstructionInquiry *inquiry) {
    const Chronicle *chronicle = inquiry->chronicle;
    const InstructionRow *last = inquiry->last;
    uint32_t made = step_of_becoming(&inquiry->versions);
    bool removed = last->life.until <= end_of(inquiry->chain);
    if (removed)
        add_link(inquiry->chain, 0, last->life.until, topic_of_version(inquiry->chain, last),
                 "%s was removed", inquiry->name);
    // In a log, a `move` step moves an instruction, and not a PHI's value.
    if (!chronicle->trace->heading.observed &&
        (step_is(chronicle, made, STEP_MOVE) || step_is(chronicle, made, STEP_BREAK_CYCLE))) {
        add_link(inquiry->chain, 0, made, entry_topic(inquiry->position),
                 "%s was made for a PHI, whose two sides are in different places", inquiry->name);
        link_ends(inquiry, 1, ends_of_move(inquiry));
    } else if (is_spill_code(last) && !is_copy(last)) {
        if (!link_merged(inquiry))
            link_spill_code(inquiry, made);
    } else if (removed) {
        if (chronicle->trace->heading.observed)
            link_refusal(inquiry, 0);
        if (step_is(chronicle, last->life.until, STEP_REWRITE))
            link_ends(inquiry, 1, ends_of_copy(inquiry));
        link_past(inquiry, inquiry->versions.items[0].life.since);
    } else if (is_copy(last)) {
        link_copy(inquiry, made);
    } else {
        link_ordinary(inquiry);
    }
}

void link_instruction(Chain *chain, const Snapshot *snapshot, uint32_t position) {
    Trace *trace = chain->chronicle->trace;
    InstructionInquiry inquiry = {chain, chain->chronicle, position,
                                  .versions = versions_through_moves(trace, position)};
    if (!inquiry.versions.count)
        return;
    const TraceEntry *entry = &trace->entries.items[position];
    const InstructionRow *now = snapshot_line(snapshot, position);
    inquiry.last = &vector_last(&inquiry.versions);
    inquiry.name = name_for(entry, inquiry.last);
    if (now)
        text_format(&chain->title, "Why is `%s` at %u?", now->brief,
                    snapshot_number(snapshot, position));
    else
        text_format(&chain->title, "Why is `%s` gone?", inquiry.last->brief);
    if (now && inquiry.last->life.until <= end_of(chain))
        text_add(&chain->outcome, "A later step removes it.");
    else if (now && strcmp(now->brief, inquiry.last->brief) != 0)
        text_format(&chain->outcome, "It ends as `%s`.", inquiry.last->brief);
    link_presence(&inquiry);
    versions_free(&inquiry.versions);
}
