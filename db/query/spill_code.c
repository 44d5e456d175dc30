#include "db/query/spill_code.h"

#include "db/query/why/links.h"
#include "db/store/operands.h"

#include <math.h>

static bool kind_of(const InstructionRow *row, OverheadKind *kind) {
    if (!strcmp(row->role, "reload"))
        *kind = OVERHEAD_RELOAD;
    else if (!strcmp(row->role, "spill"))
        *kind = OVERHEAD_SPILL;
    else if (!strcmp(row->opcode, "COPY") || row->traits & TRAIT_WAS_COPY)
        *kind = OVERHEAD_COPY;
    else if (row->traits & TRAIT_FOLDED)
        *kind = OVERHEAD_FOLDED;
    else if (!strcmp(row->role, "rematerialised"))
        *kind = OVERHEAD_REMATERIALISED;
    else
        return false;
    return true;
}

static int compare_overheads(const void *left, const void *right) {
    const Overhead *first = left, *second = right;
    int order = COMPARE(second->cost, first->cost);
    order = order ? order : COMPARE(first->kind, second->kind);
    return order ? order : COMPARE(first->position, second->position);
}

Overheads overheads_of(const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    Overheads overheads = {0};
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++) {
        const TraceEntry *entry = &trace->entries.items[position];
        const InstructionRow *row = snapshot_line(snapshot, position);
        OverheadKind kind;
        if (row && !entry->label && kind_of(row, &kind))
            vector_push(&overheads, (Overhead){kind, position, entry->row.block,
                                               snapshot->frequencies[entry->row.block].frequency});
    }
    vector_sort(&overheads, compare_overheads);
    return overheads;
}

Numbers registers_served(Trace *trace, const InstructionRow *row) {
    Numbers served = {0};
    Versions parts = merged_accesses(trace, row);
    vector_each (const InstructionRow, part, &parts)
        if (part->subject && !numbers_contain(&served, part->subject))
            vector_push(&served, part->subject);
    versions_free(&parts);
    if (!served.count && row->subject && register_kind(trace, row->subject) == REGISTER_VIRTUAL)
        vector_push(&served, row->subject);
    return served;
}

Numbers overhead_registers(const Snapshot *snapshot, const Source *source,
                           const Chronicle *chronicle, const Overhead *overhead) {
    Trace *trace = snapshot->trace;
    Numbers served = registers_served(trace, &snapshot->lines[overhead->position]);
    if (served.count || overhead->kind == OVERHEAD_FOLDED)
        return served;
    // A copy that LLVM has lowered or duplicated has its virtual registers in its origin's past.
    for (uint32_t position = overhead->position;;) {
        const EntryRow *entry = &trace->entries.items[position].row;
        served = last_virtual_operands(chronicle, position, NO_STEP);
        if (served.count || !entry->origin || entry->origin >= entry->id)
            break;
        position = trace->positions.items[entry->origin];
    }
    each_item (uint32_t, reg, &served) {
        OWNED VariableNames names = variables_held(source, chronicle, reg, NO_STEP, NULL);
        if (names.count) {
            served.items[0] = reg;
            break;
        }
    }
    served.count = MINIMUM(served.count, 1);
    return served;
}

static VariableFate *fate_named(VariableFates *fates, NameTable *indexes, const char *name) {
    uint32_t index = names_find(indexes, name, strlen(name));
    if (index != NAME_ABSENT)
        return &fates->items[index];
    vector_push(fates, (VariableFate){.name = memory_string(name)});
    names_intern(indexes, vector_last(fates).name, fates->count - 1);
    return &vector_last(fates);
}

static void add_overhead(VariableFate *fate, const Overhead *overhead, int side) {
    fate->spills[side] += overhead->kind == OVERHEAD_SPILL;
    fate->reloads[side] += overhead->kind == OVERHEAD_RELOAD;
    fate->folded[side] += overhead->kind == OVERHEAD_FOLDED;
    fate->costs[side] += overhead->cost;
    vector_push(&fate->code, 2 * overhead->position + (uint32_t)side);
}

// A register that holds several variables counts for each of them.
static void add_overheads(VariableFates *fates, NameTable *indexes, Trace *trace,
                          const Source *source, int side) {
    Chronicle chronicle;
    chronicle_build(&chronicle, trace);
    Snapshot *last = snapshot_new(trace, trace->heading.last_step);
    OWNED Overheads overheads = overheads_of(last);
    vector_each (const Overhead, overhead, &overheads) {
        if (overhead->kind == OVERHEAD_COPY || overhead->kind == OVERHEAD_REMATERIALISED)
            continue;
        OWNED Numbers served = overhead_registers(last, source, &chronicle, overhead);
        if (!served.count)
            vector_push(&served, 0);
        each_item (uint32_t, reg, &served) {
            OWNED VariableNames names = variables_held(source, &chronicle, reg, NO_STEP, NULL);
            if (!names.count)
                vector_push(&names, "");
            each_item (const char *, name, &names)
                add_overhead(fate_named(fates, indexes, name), overhead, side);
        }
    }
    snapshot_free(last);
    chronicle_free(&chronicle);
}

// False if the run does not know its variables.
static bool add_run(VariableFates *fates, NameTable *indexes, Trace *trace, int side) {
    Source source = {0};
    source_load(&source, trace, trace->database);
    bool named = source.variables.count;
    fate_named(fates, indexes, "")->exists[side] = true;
    vector_each (const VariableRow, variable, &source.variables)
        fate_named(fates, indexes, variable->name)->exists[side] = true;
    if (named)
        add_overheads(fates, indexes, trace, &source, side);
    source_free(&source);
    return named;
}

static double cost_change(const VariableFate *fate) {
    return fabs(fate->costs[1] - fate->costs[0]);
}

static bool differs(const VariableFate *fate) {
    return fate->spills[0] != fate->spills[1] || fate->reloads[0] != fate->reloads[1] ||
           fate->folded[0] != fate->folded[1] || cost_change(fate) > 0.01 * fate->costs[0];
}

static int compare_fates(const void *left, const void *right) {
    const VariableFate *first = left, *second = right;
    int order = COMPARE(cost_change(second), cost_change(first));
    return order ? order : strcmp(first->name, second->name);
}

static void find_shared_code(VariableFates *fates) {
    OWNED NameTable firsts = {0};
    Arena keys = {0};
    for (uint32_t index = 0; index < fates->count; index++) {
        VariableFate *fate = &fates->items[index];
        Text key = {0};
        each_item (uint32_t, number, &fate->code)
            text_format(&key, "%u ", number);
        uint32_t first = names_intern(&firsts, text_keep(&key, &keys), index);
        fate->same_as = first == index ? NULL : fates->items[first].name;
    }
    arena_free(&keys);
}

static void fate_free(VariableFate *fate) {
    free(fate->name);
    vector_free(&fate->code);
}

VariableFates fates_compare(Trace *const traces[2]) {
    OWNED VariableFates all = {0};
    OWNED NameTable indexes = {0};
    bool named = add_run(&all, &indexes, traces[0], 0) && add_run(&all, &indexes, traces[1], 1);
    VariableFates fates = {0};
    vector_each (VariableFate, fate, &all) {
        if (named && differs(fate))
            vector_push(&fates, *fate);
        else
            fate_free(fate);
    }
    vector_sort(&fates, compare_fates);
    find_shared_code(&fates);
    return fates;
}

void fates_free(VariableFates *fates) {
    vector_each (VariableFate, fate, fates)
        fate_free(fate);
    vector_free(fates);
}
