// Every register's interval in LLVM's notation.
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"

static int draw(const Scene *scene, uint32_t reg, Area area) {
    if (!liveness_main_range(&scene->snapshot->liveness, reg).count)
        return 0;
    Line line = interval_line(scene, scene->snapshot, reg);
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
};
