// Each value of each virtual register: its def, and a strip that shows where it is live.
#include "db/snapshot/lanes.h"
#include "engine/ir/slots.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

static int strip_width(int width) {
    return width * 3 / 10;
}

// The column of a strip that stands for the whole function.
static int strip_column(const Snapshot *snapshot, Point point, int width) {
    uint64_t length = snapshot_number(snapshot, snapshot->trace->entries.count - 1);
    return (int)((uint64_t)snapshot_number(snapshot, point_position(point)) * (uint64_t)width /
                 (length + 1));
}

static void draw_strip(const Snapshot *snapshot, Area strip, int y, LiveRange range,
                       const LiveSegment *first) {
    Style style = segment_style(snapshot, first);
    vector_each (LiveSegment *, segment, &range) {
        if ((*segment)->def != first->def)
            continue;
        area_fill(strip, strip_column(snapshot, (*segment)->start, strip.width),
                  strip_column(snapshot, (*segment)->end, strip.width) + 1, y, style, L'━');
    }
    area_put(strip, strip_column(snapshot, first->def, strip.width), y, style,
             slot_kind(first->def) == SLOT_BLOCK ? L'φ' : L'●');
    area_fill(strip, 0, strip.width, y, RULE, L'·');
}

static int def_column(const Scene *scene) {
    return 10 + listing_number_width(scene->trace);
}

static void draw_value(const Scene *scene, Area area, int y, const LiveSegment *first) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t position = point_position(first->def);
    area_line_before(area, 7, y, STYLED(segment_style(snapshot, first) | BOLD, "%u", first->value));
    Line line = {0};
    add_point(&line, snapshot, FAINT, first->def);
    area_line_before(area, def_column(scene), y, &line);
    if (slot_kind(first->def) == SLOT_BLOCK)
        line_format(&line, PLAIN, "PHI-def: paths meet in %s",
                    snapshot_block_name(snapshot, scene->trace->entries.items[position].row.block));
    else
        add_instruction(&line, scene, position);
    area_line(area, def_column(scene) + 2, y, &line);
}

// Draws the register's rows; or, with `found`, finds the value on row `found->row`.
typedef struct Found {
    int row;
    Point def;
} Found;

static void add_lanes(Line *line, const Scene *scene, uint32_t reg, uint64_t lanes) {
    OWNED Text name = {0};
    print_lanes(&name, scene->snapshot, reg, lanes);
    line_format(line, FAINT, "  lanes %s", name.bytes);
}

static int visit(const Scene *scene, uint32_t reg, Area area, Found *found) {
    const Liveness *liveness = &scene->snapshot->liveness;
    LiveRange range = liveness_main_range(liveness, reg);
    if (register_kind(scene->trace, reg) != REGISTER_VIRTUAL || !range.count)
        return 0;
    Area strip = area_take_right(&area, strip_width(area.width) + 2);
    area_take_left(&strip, 1);
    strip.width--;
    int y = 0;
    do {
        Line line = {0};
        if (range.lanes)
            add_lanes(&line, scene, reg, range.lanes);
        else if (area_shows(area, y))
            add_register_facts(&line, scene, reg);
        area_line(area, 2, y++, &line);
        vector_each (LiveSegment *, segment, &range) {
            if ((*segment)->start != (*segment)->def)
                continue;
            if (found && (y <= found->row || found->def == NOWHERE))
                found->def = (*segment)->def;
            if (area_shows(area, y))
                draw_value(scene, area, y, *segment);
            if (area_cell(strip, 0, y))
                draw_strip(scene->snapshot, strip, y, range, *segment);
            y++;
        }
    } while (liveness_next_range(liveness, reg, &range));
    return y;
}

static int draw(const Scene *scene, uint32_t reg, Area area) {
    return visit(scene, reg, area, NULL);
}

static void decorate(const Scene *scene, const Window *window) {
    Area heading = window->heading;
    area_text(heading, 2, 0, FAINT, "value");
    area_text(heading, def_column(scene) - 3, 0, FAINT, "def");
    int start = heading.width - strip_width(heading.width) - 1;
    uint32_t end = snapshot_number(scene->snapshot, listing_count(scene));
    area_line(heading, start, 0, STYLED(FAINT, "live from 0 to %u", end));
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    Found found = {place.row, NOWHERE};
    visit(scene, place.item, (Area){0}, &found);
    jump->reg = place.item;
    jump->position = point_position(found.def);
}

const View values_view = {
    .name = "values",
    .summary = "each value of each virtual register: where it is defined and live",
    .has_tab = true,
    .count = register_count,
    .draw = draw,
    .empty = "No virtual register is live at this step.",
    .decorate = decorate,
    .panel = reason_panel,
    .focus = focus_on_register,
    .choose = choose,
};
