#include "tui/draw/chart.h"

#include "db/snapshot/lanes.h"
#include "engine/ir/slots.h"
#include "tui/draw/hues.h"

enum { LONGEST_NAME = 9 };

bool mentions_register(const Trace *trace, const Numbers *operands, uint32_t reg) {
    vector_each (uint32_t, operand, operands)
        if (trace_related(trace, *operand, reg))
            return true;
    return false;
}

const InstructionRow *chart_line(const Snapshot *snapshot, Place row) {
    return row.row ? NULL : snapshot_line(snapshot, row.item);
}

Point chart_point(const Snapshot *snapshot, Place row) {
    if (!chart_line(snapshot, row))
        return point_at(row.item, SLOT_DEAD);
    return point_at(row.item,
                    snapshot->trace->entries.items[row.item].label ? SLOT_BLOCK : SLOT_REGISTER);
}

uint32_t chart_location(const Snapshot *snapshot, uint32_t reg) {
    const VirtualRow *virtual = &snapshot->virtuals[reg];
    return virtual->assigned ? virtual->assigned : virtual->spill_slot;
}

LiveSegments chart_segments(const Chart *chart) {
    LiveSegments segments = {0};
    if (chart->row_count)
        liveness_between(&chart->snapshot->liveness, chart->rows[0].item,
                         chart->rows[chart->row_count - 1].item, &segments);
    return segments;
}

// What a range shows on one row.
typedef struct Mark {
    const LiveSegment *segment; // NULL: nothing
    wchar_t sign;
    bool numbered;
} Mark;

static Mark mark_at(const Chart *chart, LiveRange range, uint32_t reg, int y) {
    const Snapshot *snapshot = chart->snapshot;
    Place row = chart->rows[y];
    const InstructionRow *line = chart_line(snapshot, row);
    const LiveSegment *after = live_at(range, chart_point(snapshot, row));
    // Most rows lie within a segment, which spares the second search.
    Point top = point_at(row.item, SLOT_BLOCK);
    const LiveSegment *before = after && after->start <= top ? after : live_at(range, top);
    if (!after && !before)
        return (Mark){0};
    bool virtual = register_kind(snapshot->trace, reg) == REGISTER_VIRTUAL;
    bool numbered = virtual && !chart->names_only;
    bool starts = line && after && point_position(after->start) == row.item;
    if (starts && slot_kind(after->start) == SLOT_BLOCK) {
        if (numbered && after->start == after->def)
            return (Mark){after, L'φ', true};
        bool flows_in = !numbered && after->start && live_at(range, after->start - 1);
        return (Mark){after, flows_in ? L'│' : L'┬', numbered};
    }
    bool reads =
        line && !line->incoming.count && mentions_register(snapshot->trace, &line->reads, reg);
    if (starts) {
        wchar_t def = after->end == point_at(row.item, SLOT_DEAD) ? L'○'
                      : before && reads                           ? L'◆'
                      : slot_kind(after->start) == SLOT_EARLY     ? L'▲'
                                                                  : L'●';
        return (Mark){after, def, numbered};
    }
    if (line && before && !after)
        return (Mark){before, L'┴', false};
    return (Mark){after, reads ? L'┼' : L'│', false};
}

bool chart_extent(const Chart *chart, uint32_t reg, int *first, int *last) {
    LiveRange range = liveness_main_range(&chart->snapshot->liveness, reg);
    *first = 0;
    *last = chart->row_count - 1;
    while (*first <= *last && !mark_at(chart, range, reg, *first).segment)
        ++*first;
    while (*first < *last && !mark_at(chart, range, reg, *last).segment)
        --*last;
    return *first <= *last;
}

int chart_lanes(const Snapshot *snapshot, uint32_t reg, LiveRange lanes[MOST_SUBRANGES]) {
    uint32_t ranks[MOST_SUBRANGES];
    int count = 0;
    for (LiveRange range = {0};
         count < MOST_SUBRANGES && liveness_next_range(&snapshot->liveness, reg, &range); count++) {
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

// How far right of the range its subranges start, to clear its value numbers.
static int lanes_offset(const Snapshot *snapshot, uint32_t reg) {
    uint32_t segments = liveness_main_range(&snapshot->liveness, reg).count;
    return 1 + digit_count(segments ? segments - 1 : 0);
}

int chart_track_width(const Snapshot *snapshot, uint32_t reg) {
    int width = text_width(register_name(snapshot->trace, reg));
    int lanes = chart_lanes(snapshot, reg, (LiveRange[MOST_SUBRANGES]){0});
    uint32_t location = chart_location(snapshot, reg);
    if (location)
        width = MAXIMUM(width, text_width(register_name(snapshot->trace, location)));
    if (lanes)
        return MAXIMUM(width, lanes_offset(snapshot, reg) + lanes) + 1;
    return MINIMUM(width, LONGEST_NAME) + 1;
}

// How far into its row a point is. One that is not on this row lies at or beyond the given edge.
static double depth_of(const Chart *chart, Point point, int y, double edge) {
    static const double offsets[] = {
        [SLOT_BLOCK] = -0.5, [SLOT_EARLY] = -0.25, [SLOT_REGISTER] = 0, [SLOT_DEAD] = 0.3};
    bool on_row = !chart->rows[y].row && chart->rows[y].item == point_position(point);
    return y + (on_row ? offsets[slot_kind(point)] : edge);
}

// A lane's marks are the register's, but lighter, and only for the operands that name it.
static wchar_t lane_sign(const Chart *chart, Mark mark, int y) {
    const LiveSegment *segment = mark.segment;
    if (mark.sign == L'┼' &&
        !reads_lanes(chart->snapshot->trace, chart_line(chart->snapshot, chart->rows[y]),
                     segment->reg, segment->lanes))
        return L'│';
    return wcschr(L"●▲◆", mark.sign) ? L'•' : mark.sign == L'φ' ? L'┬' : mark.sign;
}

// What is selected, and what the step made, is heavy.
static Style bar_style(const Chart *chart, const LiveSegment *segment) {
    const Snapshot *snapshot = chart->snapshot;
    bool heavy = (segment->since && segment->since == snapshot->step) ||
                 (chart->selected && trace_related(snapshot->trace, segment->reg, chart->selected));
    Style style = chart->names_only ? register_style(snapshot, segment->reg)
                                    : segment_style(snapshot, segment);
    return style | (heavy ? BOLD : 0);
}

// A subrange is drawn in `lane_style`.
static void add_bars(Picture *picture, const Chart *chart, LiveRange range, uint32_t reg, int x,
                     Style lane_style) {
    Link link = {"select", register_name(chart->snapshot->trace, reg)};
    OWNED VECTOR(Shape) marks = {0};
    const LiveSegment *open = NULL; // that of the last bar
    for (int y = 0; y < chart->row_count; y++) {
        Mark mark = mark_at(chart, range, reg, y);
        if (!mark.segment)
            continue;
        Style style = range.lanes ? lane_style : bar_style(chart, mark.segment);
        if (open && open != mark.segment && point_position(open->end) == chart->rows[y].item)
            vector_last(&picture->shapes).to.y = depth_of(chart, open->end, y, -0.5);
        if (open != mark.segment)
            picture_add(picture, (Shape){.kind = SHAPE_BAR,
                                         .style = style,
                                         .looks = range.lanes ? DASHED : 0,
                                         .from = {x, depth_of(chart, mark.segment->start, y, -0.5)},
                                         .link = link});
        open = mark.segment;
        vector_last(&picture->shapes).to = (Spot){x, depth_of(chart, open->end, y, 0.5)};
        Shape shape = {.kind = SHAPE_MARK, .style = style, .from = {x, y}, .link = link};
        shape.sign = range.lanes ? lane_sign(chart, mark, y) : mark.sign;
        if (mark.numbered && !range.lanes)
            line_format(&shape.text, mark.sign == L'┬' ? FAINT : style, "%u", open->value);
        if (shape.sign != L'│')
            vector_push(&marks, shape);
    }
    vector_each (Shape, mark, &marks)
        picture_add(picture, *mark);
}

void chart_add_range(Picture *picture, const Chart *chart, uint32_t reg, int x) {
    add_bars(picture, chart, liveness_main_range(&chart->snapshot->liveness, reg), reg, x, PLAIN);
}

void chart_add_name(Picture *picture, const Chart *chart, uint32_t reg, Spot spot, int width) {
    const Snapshot *snapshot = chart->snapshot;
    bool subject = mentions_register(snapshot->trace, &snapshot->reason.registers, reg);
    Line line = {0};
    add_register_name(&line, snapshot->trace, reg,
                      register_style(snapshot, reg) | (subject ? BOLD | UNDERLINED : 0),
                      chart->selected);
    line_cut(&line, width);
    picture_add_label(picture, spot, SMALL, line);
}

static void add_location(Picture *picture, const Snapshot *snapshot, uint32_t location, Spot spot,
                         int width) {
    const char *name = register_name(snapshot->trace, location);
    Line line = {0};
    line_add_link(&line, register_style(snapshot, location), name + (*name == '$'),
                  (Link){"select", name});
    line_cut(&line, width);
    picture_add_label(picture, spot, SMALL, line);
}

// The name stands above the first row, and again after each hole. The location stands beside the
// bar, on the first row that has room.
void chart_add_track(Picture *picture, const Chart *chart, uint32_t reg, int x, int width) {
    const Snapshot *snapshot = chart->snapshot;
    LiveRange range = liveness_main_range(&snapshot->liveness, reg), lanes[MOST_SUBRANGES];
    int lane_count = chart_lanes(snapshot, reg, lanes);
    chart_add_range(picture, chart, reg, x);
    for (int lane = 0; lane < lane_count; lane++)
        add_bars(picture, chart, lanes[lane], reg, x + lanes_offset(snapshot, reg) + lane,
                 FIRST_HUE + (Style)(lane % HUE_COUNT));
    uint32_t location = lane_count ? 0 : chart_location(snapshot, reg);
    Mark above = {0};
    for (int y = 0; y < chart->row_count; y++) {
        Mark mark = mark_at(chart, range, reg, y);
        if (mark.segment && !above.segment)
            chart_add_name(picture, chart, reg, (Spot){x, y - 1}, width - 1);
        if (mark.segment && !mark.numbered && location) {
            add_location(picture, snapshot, location, (Spot){x + 1, y}, width - 2);
            location = 0;
        }
        above = mark;
    }
}
