// Every step's sentence, under the name of its pass.
#include "tui/views/shared/reason.h"
#include "tui/views/shared/source.h"
#include "tui/views/shared/words.h"

enum { KIND_WIDTH = 14 };

static uint32_t count(const Scene *scene) {
    return scene->trace->heading.last_step + 1;
}

static int draw(const Scene *scene, uint32_t step, Area area) {
    const PassRow *pass = trace_pass_of(scene->trace, step);
    Line line = {0};
    int y = 0;
    if (step == pass->first_step) {
        line_add_link(&line, ACCENT | BOLD, pass->name, (Link){"goto", pass->name});
        line_format(&line, FAINT, "  %s", pass->summary);
        area_line(area, 2, y++, &line);
    }
    if (scene->quiz.on && step > scene->snapshot->step) {
        area_line(area, 3, y, STYLED(FAINT, "%u  hidden during the quiz", step));
        return y + 1;
    }
    StepRow row;
    trace_step(scene->trace, step, &row);
    uint32_t current = scene->batch ? NOWHERE : scene->snapshot->step;
    int x = 3 + digit_count(scene->trace->heading.last_step);
    area_line_before(area, x + 1, y, STYLED(step == current ? PILL | BOLD : FAINT, " %u ", step));
    if (bookmark_at(&scene->trace->bookmarks, step))
        area_put(area, 1, y, CHANGED | BOLD, L'◆');
    line_add(&line, FAINT, row.kind ? row.kind : "");
    line_cut(&line, scene->batch ? area.width : KIND_WIDTH - 1);
    line_pad(&line, MAXIMUM(KIND_WIDTH, line_width(&line) + 1));
    Style style = step == current ? BOLD : step < current ? PLAIN : FAINT;
    OWNED Text named = {0};
    name_variables(&named, scene, step, row.text ? row.text : "");
    add_words(&line, scene, style, text_string(&named));
    row_free(TABLE_STEPS, &row);
    return area_wrap(area, x + 2, y, x + 2 + KIND_WIDTH, &line);
}

static uint32_t focus(const Scene *scene) {
    return scene->snapshot->step;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    (void)scene;
    jump->step = place.item;
}

const View steps_view = {
    .name = "steps",
    .summary = "every step's sentence, in order",
    .has_tab = true,
    .count = count,
    .draw = draw,
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
    .choice = "go there",
};
