// Every register's interval in LLVM's notation.
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

static int draw(Session *session, uint32_t reg, Area area) {
    if (!liveness_main_range(&session->snapshot->liveness, reg).count)
        return 0;
    Line line = {0};
    OWNED Text interval = {0};
    add_register(&line, session, session->snapshot, reg);
    snapshot_print_interval(&interval, session->snapshot, reg);
    line_format(&line, PLAIN, " %s", interval.bytes);
    return area_wrap(area, 2, 0, 6, &line);
}

static bool choose(Session *session, Place place, Error *error) {
    (void)error;
    LiveRange range = liveness_main_range(&session->snapshot->liveness, place.item);
    session_select(session, place.item);
    session_show_position(session, point_position(range.items[0]->start));
    return true;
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
