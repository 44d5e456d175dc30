#include "tui/views/code/chart.h"

#include "db/snapshot/lanes.h"
#include "engine/ir/slots.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/words.h"

LiveSegments chart_segments(const Scene *scene, const Window *window) {
    LiveSegments segments = {0};
    liveness_between(&scene->snapshot->liveness, window->rows.items[0].item,
                     vector_last(&window->rows).item, &segments);
    return segments;
}

const InstructionRow *chart_line(const Scene *scene, Place row) {
    return row.row ? NULL : snapshot_line(scene->snapshot, row.item);
}

Point chart_point(const Scene *scene, Place row) {
    if (!chart_line(scene, row))
        return point_at(row.item, SLOT_DEAD);
    return point_at(row.item,
                    scene->trace->entries.items[row.item].label ? SLOT_BLOCK : SLOT_REGISTER);
}

// What a range shows on one row.
typedef struct Mark {
    const LiveSegment *segment; // NULL: nothing
    wchar_t light, heavy;
    bool numbered;
} Mark;

static Mark mark_at(const Scene *scene, LiveRange range, uint32_t reg, Place row) {
    const InstructionRow *line = chart_line(scene, row);
    const LiveSegment *after = live_at(range, chart_point(scene, row));
    const LiveSegment *before = live_at(range, point_at(row.item, SLOT_BLOCK));
    bool virtual = register_kind(scene->trace, reg) == REGISTER_VIRTUAL;
    bool starts = line && after && point_position(after->start) == row.item;
    if (starts && slot_kind(after->start) == SLOT_BLOCK) {
        if (virtual && after->start == after->def)
            return (Mark){after, L'φ', L'φ', true};
        bool flows_in = !virtual && after->start && live_at(range, after->start - 1);
        return flows_in ? (Mark){after, L'│', L'┃', false} : (Mark){after, L'┬', L'┳', virtual};
    }
    bool reads =
        line && !line->incoming.count && mentions_register(scene->trace, &line->reads, reg);
    if (starts) {
        wchar_t def = after->end == point_at(row.item, SLOT_DEAD) ? L'○'
                      : before && reads                           ? L'◆'
                      : slot_kind(after->start) == SLOT_EARLY     ? L'▲'
                                                                  : L'●';
        return (Mark){after, def, def, virtual};
    }
    if (line && before && !after)
        return (Mark){before, L'┴', L'┻', false};
    return reads ? (Mark){after, L'┼', L'╋', false} : (Mark){after, L'│', L'┃', false};
}

static bool is_new(const Scene *scene, const LiveSegment *segment) {
    return segment->since && segment->since == scene->snapshot->step;
}

void chart_draw_range(const Scene *scene, const Window *window, int x, uint32_t reg) {
    LiveRange range = liveness_main_range(&scene->snapshot->liveness, reg);
    bool selected = scene->selected && trace_related(scene->trace, reg, scene->selected);
    for (int y = 0; y < (int)window->rows.count; y++) {
        Place row = window->rows.items[y];
        Mark mark = mark_at(scene, range, reg, row);
        if (!mark.segment)
            continue;
        bool heavy = selected || is_new(scene, mark.segment);
        Style style = segment_style(scene->snapshot, mark.segment) | (heavy ? BOLD : 0);
        area_put(window->body, x, y, style, heavy ? mark.heavy : mark.light);
        area_link(window->body, x, y, (Link){"select", register_name(scene->trace, reg)});
        if (!mark.numbered)
            continue;
        Line number = {0};
        line_format(&number, mark.light == L'┬' ? FAINT : style, "%u", mark.segment->value);
        area_line(window->body, x + 1, y, &number);
    }
}

int chart_lane_count(const Scene *scene, uint32_t reg) {
    int count = 0;
    LiveRange range = {0};
    while (count < MOST_LANES && liveness_next_range(&scene->snapshot->liveness, reg, &range))
        count++;
    return count;
}

int chart_lanes(const Scene *scene, uint32_t reg, LiveRange lanes[MOST_LANES]) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t ranks[MOST_LANES];
    int count = 0;
    for (LiveRange range = {0};
         count < MOST_LANES && liveness_next_range(&snapshot->liveness, reg, &range); count++) {
        uint32_t rank = lanes_rank(snapshot, reg, range.lanes);
        int place = count;
        for (; place && ranks[place - 1] > rank; place--) {
            ranks[place] = ranks[place - 1];
            lanes[place] = lanes[place - 1];
        }
        ranks[place] = rank;
        lanes[place] = range;
    }
    return count;
}

// A lane's marks are the register's, but lighter, and only for the operands that name it.
static wchar_t lane_mark(const Scene *scene, Mark mark, Place row) {
    const LiveSegment *segment = mark.segment;
    switch (mark.light) {
    case L'┼':
        return reads_lanes(scene->trace, chart_line(scene, row), segment->reg, segment->lanes)
                   ? L'┼'
                   : L'┊';
    case L'│':
        return L'┊';
    case L'●':
    case L'▲':
    case L'◆':
        return L'•';
    case L'φ':
        return L'┬';
    default:
        return mark.light;
    }
}

void chart_draw_lanes(const Scene *scene, const Window *window, int x, uint32_t reg) {
    LiveRange lanes[MOST_LANES];
    for (int lane = 0, count = chart_lanes(scene, reg, lanes); lane < count; lane++) {
        for (int y = 0; y < (int)window->rows.count; y++) {
            Mark mark = mark_at(scene, lanes[lane], reg, window->rows.items[y]);
            if (!mark.segment)
                continue;
            area_put(window->body, x + lane, y, FIRST_HUE + (Style)(lane % HUE_COUNT),
                     lane_mark(scene, mark, window->rows.items[y]));
            area_link(window->body, x + lane, y,
                      (Link){"select", register_name(scene->trace, reg)});
        }
    }
}

int chart_lanes_offset(const Scene *scene, uint32_t reg) {
    uint32_t segments = liveness_main_range(&scene->snapshot->liveness, reg).count;
    return 1 + digit_count(segments ? segments - 1 : 0);
}

static bool shows_on(const Scene *scene, LiveRange range, Place row) {
    return live_at(range, chart_point(scene, row)) ||
           (chart_line(scene, row) && live_at(range, point_at(row.item, SLOT_BLOCK)));
}

bool chart_extent(const Scene *scene, const Window *window, uint32_t reg, int *first, int *last) {
    LiveRange range = liveness_main_range(&scene->snapshot->liveness, reg);
    *first = 0;
    *last = (int)window->rows.count - 1;
    while (*first <= *last && !shows_on(scene, range, window->rows.items[*first]))
        ++*first;
    while (*first < *last && !shows_on(scene, range, window->rows.items[*last]))
        --*last;
    return *first <= *last;
}

uint32_t chart_location(const Scene *scene, uint32_t reg) {
    const VirtualRow *virtual = &scene->snapshot->virtuals[reg];
    return virtual->assigned ? virtual->assigned : virtual->spill_slot;
}

void chart_draw_name(const Scene *scene, Area area, int x, int y, int width, uint32_t reg) {
    Line line = {0};
    add_register(&line, scene, scene->snapshot, reg);
    if (mentions_register(scene->trace, &scene->snapshot->reason.registers, reg))
        vector_each (Cell, cell, &line)
            cell->style |= BOLD | UNDERLINED;
    line_cut(&line, width);
    area_line(area, x, y, &line);
}

void chart_draw_guides(const Scene *scene, const Window *window, int x, int end) {
    for (int y = 0; y < (int)window->rows.count; y++) {
        const InstructionRow *line = chart_line(scene, window->rows.items[y]);
        if (line && line->mask)
            area_fill(window->body, x, end, y, RULE, L'╌');
        if (y != window->cursor)
            continue;
        int start = x;
        while (start > 1 && area_cell(window->body, start - 2, y) &&
               area_cell(window->body, start - 2, y)->character == ' ')
            start--;
        area_fill(window->body, start, end, y, RULE, L'·');
    }
}

uint32_t chart_bank(const Scene *scene) {
    const Trace *trace = scene->trace;
    const Numbers *subjects = &scene->snapshot->reason.registers;
    uint32_t reg = scene->selected ? scene->selected : subjects->count ? subjects->items[0] : 0;
    uint32_t best = trace->registers.items[reg].bank;
    if (best != NO_BANK)
        return best;
    for (uint32_t bank = 0; bank < trace->banks.count; bank++)
        if (best == NO_BANK ||
            trace->banks.items[bank].virtual_count > trace->banks.items[best].virtual_count)
            best = bank;
    return best;
}
