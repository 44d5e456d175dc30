#include "db/query/compare.h"

#include <math.h>
#include <string.h>

// Within one file a name means the same in both runs, so the sentences must be the very same.
static bool same_step(Trace *const traces[2], uint32_t step, bool one_file) {
    StepRow rows[2];
    trace_step(traces[0], step, &rows[0]);
    trace_step(traces[1], step, &rows[1]);
    bool same =
        rows[0].text && rows[1].text &&
        !strcmp(trace_pass_of(traces[0], step)->name, trace_pass_of(traces[1], step)->name) &&
        (one_file ? !strcmp(rows[0].text, rows[1].text) : same_but_for_names(traces, rows));
    row_free(TABLE_STEPS, &rows[0]);
    row_free(TABLE_STEPS, &rows[1]);
    return same;
}

static bool has_its_costs(const Trace *trace) {
    return !isnan(pass_cost(&vector_last(&trace->passes)));
}

bool costs_compare(const Trace *first, const Trace *second) {
    return has_its_costs(first) && has_its_costs(second);
}

bool run_is_incomplete(Trace *trace) {
    StepRow last;
    trace_step(trace, trace->heading.last_step, &last);
    bool ends_early = last.kind && !strcmp(last.kind, "incomplete");
    row_free(TABLE_STEPS, &last);
    return ends_early || *trace->heading.failure;
}

uint32_t first_parting(Trace *first, Trace *second, bool one_file) {
    Trace *traces[] = {first, second};
    uint32_t last = MAXIMUM(traces[0]->heading.last_step, traces[1]->heading.last_step);
    for (uint32_t step = 1; step <= last; step++)
        if (!same_step(traces, step, one_file))
            return step;
    return NOWHERE;
}

static const PassRow *pass_from(const Trace *trace, uint32_t first, const char *name) {
    for (uint32_t index = first; index < trace->passes.count; index++)
        if (!strcmp(trace->passes.items[index].name, name))
            return &trace->passes.items[index];
    return NULL;
}

// Whether a log has this pass among those that changed nothing just before the one at `next`.
static bool was_folded(const Trace *trace, uint32_t next, const char *name) {
    OWNED Text plain = {0}; // machine-cp, for machine-cp.2
    text_add_bytes(&plain, name, strcspn(name, "."));
    return words_contain(trace->passes.items[next - 1].unchanged, text_string(&plain));
}

static bool goes_alone(const Trace *other, uint32_t next, const PassRow *pass) {
    return strstr(pass->name, ".debug") || was_folded(other, next, pass->name);
}

// Takes the next pass of both runs, or of the one that has a pass more here. False at the end.
static bool take_passes(Trace *const traces[2], uint32_t next[2], const PassRow *taken[2]) {
    uint32_t waits[2]; // how many of the other run's passes come before it has this one too
    for (int side = 0; side < 2; side++) {
        const Trace *own = traces[side], *other = traces[!side];
        taken[side] = next[side] < own->passes.count ? &own->passes.items[next[side]] : NULL;
        const PassRow *twin = taken[side] ? pass_from(other, next[!side], taken[side]->name) : NULL;
        waits[side] = twin ? (uint32_t)(twin - other->passes.items) - next[!side] : NOWHERE;
    }
    if (taken[0] && taken[1] && waits[0]) {
        // Two logs that each have a pass of their own, such as an allocator, take both at once.
        bool rivals = waits[0] == NOWHERE && waits[1] == NOWHERE && traces[0]->heading.observed &&
                      traces[1]->heading.observed;
        if (goes_alone(traces[1], next[1], taken[0]))
            taken[1] = NULL;
        else if (goes_alone(traces[0], next[0], taken[1]))
            taken[0] = NULL;
        else if (!rivals)
            taken[waits[0] >= waits[1]] = NULL;
    }
    next[0] += taken[0] != NULL;
    next[1] += taken[1] != NULL;
    return taken[0] || taken[1];
}

static void pair_passes(Comparison *comparison) {
    const PassRow *starts[] = {comparison->traces[0]->passes.items,
                               comparison->traces[1]->passes.items};
    PassPair pair = {{starts[0], starts[1]}, {starts[0], starts[1]}};
    uint32_t next[2] = {1, 1};
    do {
        for (int side = 0; side < 2; side++)
            pair.reached[side] = pair.taken[side] ? pair.taken[side] : pair.reached[side];
        vector_push(&comparison->passes, pair);
    } while (take_passes(comparison->traces, next, pair.taken));
}

static void move_to(Comparison *comparison, const PassPair *pair) {
    for (int side = 0; side < 2; side++)
        snapshot_move(comparison->snapshots[side], pair->reached[side]->last_step);
}

// Two versions of LLVM may do one thing in different passes, so a difference that goes again
// counts only if none lasts. NULL if the code never differs.
static const PassPair *find_parting(Comparison *comparison) {
    bool logs = comparison->traces[0]->heading.observed && comparison->traces[1]->heading.observed;
    const PassPair *first = NULL, *lasting = NULL;
    vector_each (const PassPair, pair, &comparison->passes) {
        move_to(comparison, pair);
        bool same = same_code(comparison->snapshots);
        lasting = same ? NULL : lasting ? lasting : pair;
        first = first ? first : lasting;
        if (first && !logs)
            break;
    }
    comparison->met_again = lasting && lasting != first;
    return lasting ? lasting : first;
}

void comparison_begin(Comparison *comparison, Trace *first, Trace *second, bool one_file) {
    *comparison = (Comparison){.traces = {first, second},
                               .one_file = one_file,
                               .snapshots = {snapshot_new(first, 0), snapshot_new(second, 0)}};
    comparison->parting = first_parting(first, second, one_file);
    pair_passes(comparison);
    const PassPair *parted = find_parting(comparison);
    if (parted)
        move_to(comparison, parted);
    for (int side = 0; side < 2; side++) {
        comparison->differing[side] = parted ? parted->taken[side] : NULL;
        comparison->reached[side] = comparison->snapshots[side]->step;
    }
}

void comparison_line_up(Comparison *comparison) {
    pair_lines(comparison->snapshots, comparison->one_file, &comparison->pairs);
    vector_each (LinePair, pair, &comparison->pairs)
        comparison->different_lines += !pair->same;
}

void comparison_end(Comparison *comparison) {
    snapshot_free(comparison->snapshots[0]);
    snapshot_free(comparison->snapshots[1]);
    vector_free(&comparison->pairs, &comparison->passes);
}

uint32_t first_fault(Trace *trace) {
    return database_number(trace->database,
                           "SELECT step FROM steps WHERE kind = 'fault' ORDER BY step", 0, 0);
}
