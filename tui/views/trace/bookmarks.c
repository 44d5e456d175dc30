// The bookmarks, with their notes.
#include "tui/views/shared/links.h"
#include "tui/views/shared/words.h"

static uint32_t count(const Scene *scene) {
    return scene->trace->bookmarks.count;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Bookmark *bookmark = &scene->trace->bookmarks.items[item];
    Area number = area_take_left(&area, 2 + digit_count(scene->trace->heading.last_step));
    Line line = {0};
    add_step_link(&line, scene, bookmark->step);
    area_line_before(number, number.width, 0, &line);
    area_take_left(&area, 2);
    int y = draw_note(scene, bookmark, area, 0);
    StepRow step;
    trace_step(scene->trace, bookmark->step, &step);
    line_format(&line, FAINT, "%s  ", trace_pass_of(scene->trace, bookmark->step)->name);
    add_words(&line, scene, PLAIN, step.text ? step.text : "");
    row_free(TABLE_STEPS, &step);
    return area_wrap(area, 2, y, 2, &line);
}

static uint32_t focus(const Scene *scene) {
    return bookmarks_before(&scene->trace->bookmarks, scene->snapshot->step);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    jump->step = scene->trace->bookmarks.items[place.item].step;
    jump->returns = true;
}

const View bookmarks_view = {
    .name = "bookmarks",
    .summary = "the steps that you have marked, with your notes",
    .count = count,
    .draw = draw,
    .empty = "No step is marked. {m} marks one, and {M} writes a note about it.",
    .focus = focus,
    .choose = choose,
    .choice = "go there",
};
