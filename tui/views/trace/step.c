// The step's reason, in full.
#include "tui/views/shared/reason.h"

static int draw(const Scene *scene, uint32_t item, Area area) {
    (void)item;
    const StepRow *reason = &scene->snapshot->reason;
    area_take_left(&area, scene->batch ? 0 : 2);
    Line line = {0};
    line_format(&line, BOLD, "step %u of %u{faint} · %s", reason->step,
                scene->trace->heading.last_step, trace_pass_of(scene->trace, reason->step)->name);
    if (reason->step && !quiz_is_asking(scene))
        line_format(&line, FAINT, " · %s · %s", reason->kind, reason->rule);
    return reason_draw(scene, area, area_wrap(area, 0, 0, 2, &line) + !scene->batch);
}

const View step_view = {
    .name = "step",
    .summary = "the step's reason, with all its details",
    .count = one_item,
    .draw = draw,
    .focus = focus_on_top,
};
