// Two runs side by side: what they cost, where they part, and the lines that differ.
#include "db/query/compare.h"
#include "engine/ir/slots.h"
#include "tui/draw/table.h"
#include "tui/views/runs/places.h"
#include "tui/views/runs/runs.h"
#include "tui/views/runs/tallies.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CONTEXT = 2, OPTIONS_BESIDE = 110 };

// The items. Each run's step is an item of its own, so that Enter can follow either.
enum { COSTS, FIRST_PARTING, SECOND_PARTING, PASS_TALLIES, FATES, CODE_HEADING, FIRST_LINE };

typedef struct ComparedRuns {
    Comparison comparison;
    VariableFates fates;
    ComparedPlaces places; // shown instead of lines, if there are any
    RunChoice choice;
    bool made, focused, incomplete[2];
    bool of_fault;     // they are an original and a faulty answer, each at its first fault
    Numbers rows;      // indexes of the pairs that differ or are near one; NOWHERE for a gap
    char links[2][24]; // "RUN STEP", for a click on each run's parting step
} ComparedRuns;

VIEW_MEMORY(kept, ComparedRuns, &compare_view, comparison_end(&memory->comparison),
            vector_free(&memory->rows), fates_free(&memory->fates), places_free(&memory->places))

static void list_rows(ComparedRuns *compared) {
    const LinePairs *pairs = &compared->comparison.pairs;
    for (uint32_t index = 0, next = 0; index < pairs->count; index++) {
        if (pairs->items[index].same && !compared->of_fault)
            continue;
        if (index > next + CONTEXT + 1 && compared->rows.count)
            vector_push(&compared->rows, NOWHERE);
        if (index > next + CONTEXT + 1)
            next = index - CONTEXT;
        for (; next < MINIMUM(index + CONTEXT + 1, pairs->count); next++)
            vector_push(&compared->rows, next);
    }
}

// Runs on one file are asked what came of a change; different files, where the difference began.
static void choose_steps(Comparison *comparison, const char *pass) {
    if (!pass && !comparison->one_file && share_passes(comparison))
        return;
    for (int side = 0; side < 2; side++) {
        const Trace *trace = comparison->traces[side];
        const PassRow *named = pass ? trace_pass_named(trace, pass) : NULL;
        // passwalk's passes end where LLVM's rewriter does, before the frame is laid out.
        vector_each (const PassRow, row, &trace->passes)
            if (!pass && !share_passes(comparison) &&
                string_starts_with(row->name, "virtregrewriter"))
                named = row;
        snapshot_move(comparison->snapshots[side],
                      named ? named->last_step : trace->heading.last_step);
    }
}

static ComparedRuns *compared_of(const Scene *scene) {
    ComparedRuns *compared = kept(scene);
    const RunChoice *choice = &scene->compared;
    if (compared->made && compared->choice.runs[0] == choice->runs[0] &&
        compared->choice.runs[1] == choice->runs[1] && compared->choice.pass == choice->pass)
        return compared;
    comparison_end(&compared->comparison);
    vector_free(&compared->rows);
    fates_free(&compared->fates);
    places_free(&compared->places);
    *compared = (ComparedRuns){.choice = *choice, .made = true};
    Comparison *comparison = &compared->comparison;
    comparison_begin(comparison, scene->workspace->runs.items[choice->runs[0]].trace,
                     scene->workspace->runs.items[choice->runs[1]].trace,
                     runs_share_input(scene, choice->runs[0], choice->runs[1]));
    choose_steps(comparison, choice->pass);
    compared->of_fault = first_fault(comparison->traces[0]) && first_fault(comparison->traces[1]);
    for (int side = 0; compared->of_fault && side < 2; side++)
        snapshot_move(comparison->snapshots[side], first_fault(comparison->traces[side]));
    comparison_line_up(comparison);
    list_rows(compared);
    compared->places = places_compare(comparison->traces);
    if (costs_compare(comparison->traces[0], comparison->traces[1]))
        compared->fates = fates_compare(comparison->traces);
    for (int side = 0; side < 2; side++) {
        compared->incomplete[side] = run_is_incomplete(comparison->traces[side]);
        (void)snprintf(compared->links[side], sizeof compared->links[side], "%u %u",
                       choice->runs[side] + 1, comparison->parting);
    }
    return compared;
}

static bool has_no_code(const ComparedRuns *compared) {
    return compared->places.names.count;
}

static uint32_t count(const Scene *scene) {
    if (scene->workspace->runs.count < 2)
        return 0;
    const ComparedRuns *compared = compared_of(scene);
    return FIRST_LINE +
           (has_no_code(compared) ? compared->places.names.count : compared->rows.count);
}

static uint32_t run_number(const ComparedRuns *compared, int side) {
    return compared->choice.runs[side] + 1;
}

static int draw_descriptions(const Scene *scene, const ComparedRuns *compared, Area area, int y) {
    for (int side = 0; side < 2; side++) {
        Line *line = STYLED(BOLD, "run %u{plain}   ", run_number(compared, side));
        add_run_description(line, scene, compared->choice.runs[side]);
        y = area_wrap(area, 2, y, 10, line);
    }
    return y;
}

// The last pass to have changed its code; a log's `check` is not one of LLVM's.
static const PassRow *pass_reached(const Trace *trace) {
    const PassRow *last = &vector_last(&trace->passes);
    return last - (last->id && !*trace->heading.failure);
}

static int draw_incomplete(const ComparedRuns *compared, Area area, int y) {
    Line line = {0};
    for (int side = 0; side < 2; side++) {
        const Trace *trace = compared->comparison.traces[side];
        if (compared->incomplete[side])
            line_format(&line, REMOVED,
                        *trace->heading.failure ? "Run %u is incomplete: it fails in %s. "
                                                : "Run %u is incomplete: its log ends after %s. ",
                        compared->choice.runs[side] + 1, pass_reached(trace)->name);
    }
    line_add(&line, PLAIN, "So the costs cannot be compared.");
    return area_wrap(area, 2, y, 2, &line);
}

static int draw_costs(const Scene *scene, const ComparedRuns *compared, Area area) {
    enum { FIGURES = 6 };
    double figures[2][FIGURES];
    bool beside = area.width >= OPTIONS_BESIDE;
    int y = beside ? 0 : draw_descriptions(scene, compared, area, 0);
    TextTable table = {0};
    uint32_t columns = has_no_code(compared) ? 3 : FIGURES;
    table.right_aligned = ((1U << columns) - 1) << 1;
    table_add_row(&table, FAINT,
                  has_no_code(compared) ? "\tmoves left\tspilled\tcost"
                                        : "\tinstructions\tcopies\tspills\treloads\tremats\tcost");
    for (int side = 0; side < 2; side++) {
        const PassRow *last = &vector_last(&compared->comparison.traces[side]->passes);
        memcpy(figures[side],
               (double[]){last->instructions, last->copies, last->spills, last->reloads,
                          last->rematerialised, costs_shown(last).all},
               sizeof figures[side]);
        if (has_no_code(compared))
            memcpy(figures[side],
                   (double[FIGURES]){last->copies, last->spills, costs_shown(last).all},
                   sizeof figures[side]);
        line_format(table_start_row(&table), BOLD, "run %u", run_number(compared, side));
        for (uint32_t column = 0; column < columns; column++)
            add_exactly(table_next_cell(&table), PLAIN, figures[side][column]);
        if (beside)
            add_run_description(table_next_cell(&table), scene, compared->choice.runs[side]);
    }
    if (compared->incomplete[0] || compared->incomplete[1])
        return draw_incomplete(compared, area, table_draw(area, 2, y, &table));
    line_add(table_start_row(&table), FAINT, "change");
    for (uint32_t column = 0; column < columns; column++)
        add_change(table_next_cell(&table), figures[0][column], figures[1][column]);
    return table_draw(area, 2, y, &table);
}

// What the other run has in the place of the first pass that differs, unless it is the same pass.
static void add_counterpart(Line *line, const ComparedRuns *compared) {
    const Comparison *comparison = &compared->comparison;
    const PassRow *const *differing = comparison->differing;
    int side = differing[0] != NULL;
    const Trace *trace = comparison->traces[side];
    if (!differing[0] || !differing[1]) {
        bool ended = compared->incomplete[side] &&
                     comparison->reached[side] >= pass_reached(trace)->last_step;
        line_format(line, PLAIN,
                    ended                     ? ", which run %u does not reach"
                    : trace->heading.observed ? ", which changes nothing in run %u"
                                              : ", which run %u lacks",
                    compared->choice.runs[side] + 1);
    } else if (strcmp(differing[0]->name, differing[1]->name) != 0) {
        line_format(line, PLAIN, " in run %u and {bold accent}%s{plain} in run %u",
                    run_number(compared, 0), differing[1]->name, run_number(compared, 1));
    }
}

// Then all that matters is whether the results are the same, and not how each got there.
static bool asks_for_verdict(const ComparedRuns *compared) {
    Trace *const *traces = compared->comparison.traces;
    return compared->choice.pass && !strcmp(compared->choice.pass, "canonicalize") &&
           !*traces[0]->heading.failure && !*traces[1]->heading.failure;
}

static int draw_verdict(const Scene *scene, const ComparedRuns *compared, Area area) {
    uint32_t different = compared->comparison.different_lines;
    Line *verdict = different
                        ? STYLED(CHANGED | BOLD, "They differ in canonical form, in %u line%s.",
                                 COUNTED(different))
                        : STYLED(ADDED | BOLD, "They are the same in canonical form.");
    return draw_descriptions(scene, compared, area, area_wrap(area, 2, 0, 2, verdict));
}

static int draw_parting_heading(const ComparedRuns *compared, Area area, int y) {
    const Comparison *comparison = &compared->comparison;
    const PassRow *pass = comparison->differing[!comparison->differing[0]];
    Line line = {0};
    if (!share_passes(comparison))
        return area_wrap(
            area, 2, y, 2,
            STYLED(BOLD,
                   "One run is LLVM's and one is passwalk's, so only their results compare."));
    if (comparison->parting != NOWHERE)
        line_format(&line, BOLD, "They part at step %u.", comparison->parting);
    else if (pass)
        line_add(&line, BOLD, "They differ, though their steps read alike.");
    else
        line_add(&line, BOLD, "Every step is the same in both.");
    if (has_no_code(compared)) {
        line_format(&line, PLAIN, " They differ on %u name%s.",
                    COUNTED(compared->places.different));
    } else if (!pass) {
        line_add(&line, PLAIN, " The code is the same after every pass.");
    } else if (pass == comparison->traces[0]->passes.items) {
        line_add(&line, PLAIN, " The code differs from the start");
        line_add(&line, PLAIN,
                 comparison->traces[0]->heading.observed && strstr(pass->name, "isel")
                     ? ": the IR or instruction selection is not the same."
                     : ".");
    } else {
        line_format(&line, PLAIN, " The code %s after {bold accent}%s",
                    comparison->met_again ? "differs for good" : "first differs", pass->name);
        add_counterpart(&line, compared);
        line_add(&line, PLAIN, ".");
    }
    return area_wrap(area, 2, y, 2, &line);
}

// The scene as it would be with that run shown, for the colours of its registers.
static Scene seen_from(const Scene *scene, const ComparedRuns *compared, int side) {
    return (Scene){.workspace = scene->workspace,
                   .trace = compared->comparison.traces[side],
                   .snapshot = compared->comparison.snapshots[side]};
}

static int draw_parting(const ComparedRuns *compared, int side, Area area) {
    Trace *trace = compared->comparison.traces[side];
    uint32_t step = compared->comparison.parting;
    if (step == NOWHERE || !share_passes(&compared->comparison))
        return 0;
    StepRow row;
    trace_step(trace, step, &row);
    Line line = {0};
    line_format(&line, BOLD, "run %u{plain}   ", run_number(compared, side));
    if (row.text) {
        line_add_link(&line, ACCENT | UNDERLINED, trace_pass_of(trace, step)->name,
                      (Link){"runs", compared->links[side]});
        line_format(&line, PLAIN, "  %s", row.text);
    } else {
        line_add(&line, FAINT, "has ended.");
    }
    row_free(TABLE_STEPS, &row);
    return area_wrap(area, 2, 0, 10, &line);
}

static Area half_of(Area area, int side) {
    Area left = area_take_left(&area, area.width / 2);
    area_take_left(&left, 1);
    left.width--;
    return side ? area : left;
}

static int draw_code_heading(const ComparedRuns *compared, Area area) {
    const Comparison *comparison = &compared->comparison;
    Line line = {0};
    for (int side = 0; side < 2; side++) {
        Area half = half_of(area, side);
        line_format(&line, BOLD, "run %u", run_number(compared, side));
        uint32_t step = comparison->snapshots[side]->step;
        if (compared->of_fault)
            line_add(&line, FAINT, side ? " the answer, by line " : " the original, by line ");
        else if (!step)
            line_add(&line, FAINT, " as it was read ");
        else if (comparison->one_file && !compared->choice.pass)
            line_add(&line, FAINT, " at the end ");
        else
            line_format(&line, FAINT, " after %s ",
                        trace_pass_of(comparison->traces[side], step)->name);
        area_fill(half, area_line(half, 1, 1, &line), half.width - side, 1, RULE, L'─');
    }
    if (comparison->different_lines)
        return 2;
    return area_wrap_text(area, 2, 2, 2, FAINT,
                          "No line differs, except perhaps in names and numbering.");
}

// A fault speaks of lines in the files. The lost value's interval is a bar beside their numbers.
// Returns where that stands.
static int draw_fault_margin(const Snapshot *snapshot, uint32_t position, Area area) {
    const StepRow *fault = &snapshot->reason;
    const EntryRow *entry = &snapshot->trace->entries.items[position].row;
    int x = 3 + listing_number_width(snapshot->trace);
    if (entry->line)
        area_line_before(area, x - 1, 0, STYLED(FAINT, "%u", entry->line));
    if (numbers_contain(&fault->entries, entry->id))
        area_put(area, 1, 0, REMOVED | BOLD, '!');
    uint32_t reg = fault->registers.count ? fault->registers.items[0] : 0;
    if (!reg || register_kind(snapshot->trace, reg) != REGISTER_VIRTUAL)
        return x;
    LiveRange range = liveness_main_range(&snapshot->liveness, reg);
    bool above = live_at(range, point_at(position, SLOT_BLOCK));
    bool below = live_at(range, point_at(position, SLOT_DEAD));
    if (above || below)
        area_put(area, x, 0, ACCENT | BOLD, above && below ? L'│' : above ? L'┴' : L'┬');
    return x;
}

static int draw_line(const Scene *scene, const ComparedRuns *compared, const LinePair *pair,
                     Area area) {
    const InstructionRow *rows[2];
    for (int side = 0; side < 2; side++)
        rows[side] =
            pair->positions[side] == NOWHERE
                ? NULL
                : snapshot_line(compared->comparison.snapshots[side], pair->positions[side]);
    // A difference that the brief text hides is shown in full.
    bool full = scene->full_text ||
                (rows[0] && rows[1] && !pair->same && !strcmp(rows[0]->brief, rows[1]->brief));
    int height = 1;
    for (int side = 0; side < 2; side++) {
        if (!rows[side])
            continue;
        Scene seen = seen_from(scene, compared, side);
        Area half = half_of(area, side);
        uint32_t position = pair->positions[side];
        const TraceEntry *entry = &seen.trace->entries.items[position];
        int x = compared->of_fault ? draw_fault_margin(seen.snapshot, position, half)
                                   : listing_draw_number(seen.snapshot, position, half, 0, FAINT);
        Line line = {0};
        Style change = rows[!side] ? CHANGED : side ? ADDED : REMOVED;
        if (!pair->same && !compared->of_fault)
            area_put(half, 1, 0, change | BOLD, rows[!side] ? '~' : "-+"[side]);
        add_code(&line, &seen, seen.snapshot, position, pair->same ? FAINT : PLAIN,
                 full ? rows[side]->text : rows[side]->brief);
        if (!pair->same && !entry->label)
            listing_add_role(line_format(&line, PLAIN, "  "), &seen, seen.snapshot, rows[side]);
        while (line.count && vector_last(&line).character == ' ')
            line.count--;
        line_link(&line, 0, (Link){0}); // a name may mean something else in the run that is shown
        int end = area_wrap(half, x + (entry->label ? 1 : 3), 0, x + 5, &line);
        height = MAXIMUM(height, end);
    }
    return height;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const ComparedRuns *compared = compared_of(scene);
    if (item < CODE_HEADING && compared->of_fault) {
        Scene seen = seen_from(scene, compared, 0);
        area_take_left(&area, 2);
        return item == COSTS ? reason_draw(&seen, area, 0) : 0;
    }
    if (item < CODE_HEADING && asks_for_verdict(compared))
        return item == COSTS ? draw_verdict(scene, compared, area) : 0;
    if (item == COSTS)
        return draw_parting_heading(compared, area, draw_costs(scene, compared, area) + 1);
    if (item == PASS_TALLIES)
        return has_no_code(compared) ? 0 : draw_pass_tallies(&compared->comparison, area);
    if (item == FATES)
        return draw_fates(scene, &compared->fates, &compared->choice, area);
    if (item < CODE_HEADING)
        return draw_parting(compared, item == SECOND_PARTING, area);
    if (item == CODE_HEADING && has_no_code(compared)) {
        draw_places_heading(&compared->places, &compared->choice, area, 1);
        return 2;
    }
    if (has_no_code(compared)) {
        draw_name_places(&compared->places, item - FIRST_LINE, area);
        return 1;
    }
    if (item == CODE_HEADING)
        return draw_code_heading(compared, area);
    uint32_t index = compared->rows.items[item - FIRST_LINE];
    if (index != NOWHERE)
        return draw_line(scene, compared, &compared->comparison.pairs.items[index], area);
    area_fill(area, 2, area.width - 1, 0, RULE, L'╌');
    return 1;
}

// Only once, so that the cursor is still where it was after a link has been followed.
static uint32_t focus(const Scene *scene) {
    ComparedRuns *compared = count(scene) ? compared_of(scene) : NULL;
    if (!compared || compared->focused)
        return NOWHERE;
    compared->focused = true;
    return compared->comparison.parting == NOWHERE || !share_passes(&compared->comparison) ||
                   asks_for_verdict(compared) || compared->of_fault
               ? COSTS
               : SECOND_PARTING;
}

// A line leads to the code of the second run, if that has it; all else to where they part.
static void choose(const Scene *scene, Place place, Jump *jump) {
    const ComparedRuns *compared = compared_of(scene);
    const Comparison *comparison = &compared->comparison;
    int side = place.item != FIRST_PARTING;
    uint32_t step = MINIMUM(comparison->parting, comparison->traces[side]->heading.last_step);
    if (place.item >= FIRST_LINE && !has_no_code(compared)) {
        const uint32_t *index = &compared->rows.items[place.item - FIRST_LINE];
        const LinePair *pair = &comparison->pairs.items[index[*index == NOWHERE]];
        side = pair->positions[1] != NOWHERE;
        jump->position = pair->positions[side];
    }
    if (compared->of_fault && place.item < CODE_HEADING)
        side = 0;
    if (place.item >= CODE_HEADING || compared->of_fault)
        step = comparison->snapshots[side]->step;
    jump->run = compared->choice.runs[side];
    jump->step = step;
    jump->returns = true;
}

const View compare_view = {
    .name = "compare",
    .summary = "two runs side by side: their cost, where they part, and the lines that differ",
    .empty = "There is only one run. `try` makes another, and `compare FILE` reads one.",
    .moves_by_item = true,
    .spans_runs = true,
    .count = count,
    .draw = draw,
    .focus = focus,
    .choose = choose,
    .choice = "go there",
};
