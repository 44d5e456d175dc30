// The code and the intervals before and after a step, or a whole pass.
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { CONTEXT = 2, SIDE_BY_SIDE = 96 };

// The items are the lines, and then the registers.
typedef struct Difference {
    Snapshot *before, *after;
    Numbers lines;     // positions, changed or near a change; NOWHERE for a gap
    Numbers registers; // those whose segments differ
} Difference;

VIEW_MEMORY(kept, Difference, &diff_view, snapshot_free(memory->before),
            snapshot_free(memory->after), vector_free(&memory->lines),
            vector_free(&memory->registers))

static bool on_either_side(const Difference *difference, uint32_t position) {
    return snapshot_line(difference->before, position) ||
           snapshot_line(difference->after, position);
}

// The position some lines away, or the last that there is in that direction.
static uint32_t lines_away(const Difference *difference, uint32_t position, int direction) {
    uint32_t end = difference->after->trace->entries.count - 1;
    int found = 0;
    for (uint32_t at = position; found < CONTEXT && (at += (uint32_t)direction) < end;) {
        if (on_either_side(difference, at)) {
            position = at;
            found++;
        }
    }
    return position;
}

static void list_lines(Difference *difference, const Numbers *changed) {
    uint32_t next = 0; // the first position not yet passed
    difference->lines.count = 0;
    vector_each (uint32_t, position, changed) {
        uint32_t first = lines_away(difference, *position, -1);
        while (next < first && !on_either_side(difference, next))
            next++;
        if (next < first && difference->lines.count)
            vector_push(&difference->lines, NOWHERE);
        uint32_t last = lines_away(difference, *position, 1);
        for (next = MAXIMUM(next, first); next <= last; next++)
            if (on_either_side(difference, next))
                vector_push(&difference->lines, next);
    }
}

static Difference *difference_of(const Scene *scene) {
    Trace *trace = scene->trace;
    const PassRow *pass = trace_pass_of(trace, scene->snapshot->step);
    bool whole = scene->view == &pass_diff_view;
    uint32_t first = whole ? pass->first_step : scene->snapshot->step;
    uint32_t from = first ? first - 1 : 0, to = whole ? pass->last_step : first;
    Difference *difference = kept(scene);
    if (!difference->before) {
        *difference = (Difference){snapshot_new(trace, from), snapshot_new(trace, to), {0}, {0}};
    } else if (difference->before->step == from && difference->after->step == to) {
        return difference;
    }
    snapshot_move(difference->before, from);
    snapshot_move(difference->after, to);
    OWNED Numbers changed = {0};
    trace_changed_positions(trace, from, to, &changed);
    list_lines(difference, &changed);
    trace_changed_intervals(trace, from, to, &difference->registers);
    return difference;
}

static uint32_t count(const Scene *scene) {
    const Difference *difference = difference_of(scene);
    return difference->lines.count + difference->registers.count;
}

// One side of an item: its mark, and its text from column `x` on.
static int draw_side(Area area, int y, wchar_t mark, int x, Line *line) {
    area_put(area, 1, y, mark == '-' ? REMOVED | BOLD : ADDED | BOLD, mark);
    return area_wrap(area, x, y, x + 2, line);
}

static int draw_code(const Scene *scene, const Snapshot *snapshot, uint32_t position, Area area,
                     int y, wchar_t mark, bool full) {
    const InstructionRow *row = snapshot_line(snapshot, position);
    const TraceEntry *entry = &scene->trace->entries.items[position];
    if (!row)
        return y;
    Line line = {0};
    int x = listing_draw_number(snapshot, position, area, y, FAINT);
    Style style = mark == ' ' ? FAINT : mark == '-' ? REMOVED : ADDED;
    add_code(&line, scene, snapshot, position, style, full ? row->text : row->brief);
    if (mark == '+')
        listing_add_role(line_format(&line, PLAIN, "  "), scene, snapshot, row);
    return draw_side(area, y, mark, x + (entry->label ? 1 : 3), &line);
}

static int draw_line(const Scene *scene, const Difference *difference, uint32_t position, Area left,
                     Area right) {
    const InstructionRow *old = snapshot_line(difference->before, position);
    const InstructionRow *new = snapshot_line(difference->after, position);
    bool same = old && new && !strcmp(old->text, new->text), split = left.left != right.left;
    // A change that the brief text hides is shown in full.
    bool full = scene->full_text || (old && new && !same && !strcmp(old->brief, new->brief));
    int rows = same && !split ? 0
                              : draw_code(scene, difference->before, position, left, 0,
                                          same ? ' ' : '-', full);
    int end = draw_code(scene, difference->after, position, right, split ? 0 : rows,
                        same ? ' ' : '+', full);
    return MAXIMUM(rows, end);
}

static int draw_interval(const Scene *scene, const Snapshot *snapshot, uint32_t reg, Area area,
                         int y, wchar_t mark) {
    if (!liveness_main_range(&snapshot->liveness, reg).count)
        return y;
    Line line = interval_line(scene, snapshot, reg);
    return draw_side(area, y, mark, 3, &line);
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Difference *difference = difference_of(scene);
    bool split = area.width >= SIDE_BY_SIDE;
    Area right = area, left = split ? area_take_left(&right, area.width / 2) : area;
    if (item < difference->lines.count && difference->lines.items[item] != NOWHERE)
        return draw_line(scene, difference, difference->lines.items[item], left, right);
    if (item < difference->lines.count) {
        area_fill(area, 2, area.width - 1, 0, RULE, L'╌');
        return 1;
    }
    int y = 0;
    if (item == difference->lines.count)
        area_fill(area, area_text(area, 2, y++, FAINT, "intervals") + 1, area.width - 1, 0, RULE,
                  L'─');
    uint32_t reg = difference->registers.items[item - difference->lines.count];
    int rows = draw_interval(scene, difference->before, reg, left, y, '-');
    int end = draw_interval(scene, difference->after, reg, right, split ? y : rows, '+');
    return MAXIMUM(rows, end);
}

static void decorate(const Scene *scene, const Window *window) {
    const Difference *difference = difference_of(scene);
    OWNED Line what = {0}, line = {0};
    if (scene->view == &pass_diff_view)
        line_add(&what, BOLD, trace_pass_of(scene->trace, difference->after->step)->name);
    else
        line_format(&what, BOLD, "step %u", difference->after->step);
    for (int side = 0; side < 2; side++) {
        line_pad(&line, window->body.width >= SIDE_BY_SIDE ? side * (window->body.width / 2) : 0);
        line_add(&line, side ? ADDED : REMOVED, side ? " + after " : " - before ");
        line_append(&line, &what);
        line_add(&line, PLAIN, "  ");
    }
    area_line(window->heading, 0, 0, &line);
}

static uint32_t focus(const Scene *scene) {
    const Numbers *lines = &difference_of(scene)->lines;
    uint32_t wanted = scene->view == &pass_diff_view ? listing_focus(scene) : 0;
    uint32_t low = 0;
    // A gap sorts with the line after it.
    bisect(low, wanted == NOWHERE ? 0 : lines->count,
           lines->items[low + (lines->items[low] == NOWHERE)] < wanted);
    return low < lines->count ? low : 0;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const Difference *difference = difference_of(scene);
    const Numbers *lines = &difference->lines;
    if (place.item >= lines->count)
        jump->reg = difference->registers.items[place.item - lines->count];
    jump->position = place.item < lines->count
                         ? lines->items[place.item + (lines->items[place.item] == NOWHERE)]
                         : scene_code_position(scene);
}

#define DIFF_OPERATIONS                                                                            \
    .has_tab = true, .count = count, .draw = draw, .decorate = decorate, .panel = reason_panel,    \
    .focus = focus, .choose = choose

const View diff_view = {
    .name = "diff",
    .summary = "the code and the intervals before and after the step",
    .empty = "This step changed neither the code nor an interval.",
    DIFF_OPERATIONS,
};

const View pass_diff_view = {
    .name = "pass-diff",
    .summary = "the same, before and after the whole pass",
    .empty = "This pass changed neither the code nor an interval.",
    DIFF_OPERATIONS,
};
