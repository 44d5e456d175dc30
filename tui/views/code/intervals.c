// Every register's interval in LLVM's notation.
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

static int draw(const Scene *scene, uint32_t reg, Area area) {
    if (!liveness_main_range(&scene->snapshot->liveness, reg).count)
        return 0;
    Line line = {0};
    OWNED Text interval = {0};
    add_register(&line, scene, scene->snapshot, reg);
    snapshot_print_interval(&interval, scene->snapshot, reg);
    line_format(&line, PLAIN, " %s", interval.bytes);
    return area_wrap(area, 2, 0, 6, &line);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    LiveRange range = liveness_main_range(&scene->snapshot->liveness, place.item);
    jump->reg = place.item;
    jump->position = point_position(range.items[0]->start);
}

const View intervals_view = {
    .name = "intervals",
    .summary = "every register's interval, in LLVM's notation",
    .count = register_count,
    .draw = draw,
    .empty = "No register is live at this step.",
    .panel = reason_panel,
    .focus = focus_on_register,
    .choose = choose,
    .choice = "see in code",
};
