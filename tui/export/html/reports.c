// The views that speak of the whole run, as the terminal draws them. Each row keeps its colours,
// and the line of the code that it leads to.
#include "db/query/compare.h"
#include "tui/export/html/contents.h"
#include "tui/export/svg/shapes.h"
#include "tui/views/view.h"

enum { UNWRAPPED_WIDTH = 240, COMPARED_WIDTH = 84, PHONE_WIDTH = 50 };

// Pairs: the classes of a style, and the text that has it.
static void add_runs(Text *contents, const Grid *grid, int y) {
    GridCell *cells = grid_cell(grid, 0, y);
    int end = grid->width;
    while (end && cells[end - 1].character == ' ')
        end--;
    for (int start = 0, x = 0; start < end; start = x) {
        Style style = cells[start].style;
        while (x < end && (cells[x].style == style || cells[x].character == ' '))
            x++;
        OWNED Text classes = {0}, text = {0};
        add_colour_class(&classes, style);
        text_add(&classes, style & BOLD ? " heavy" : "");
        line_print(&text, &(Line){.items = cells + start, .count = (uint32_t)(x - start)});
        json_add_string(contents, NULL, classes.bytes);
        json_add_string(contents, NULL, text_string(&text));
    }
}

static void add_rows(Text *contents, const Grid *grid, uint32_t position) {
    for (int y = 0; y < grid->height; y++) {
        json_begin(contents, NULL, '{');
        if (position != NOWHERE)
            json_add_number(contents, "position", position);
        json_begin(contents, "runs", '[');
        add_runs(contents, grid, y);
        text_add(contents, "]}");
    }
}

static uint32_t position_led_to(const Scene *scene, uint32_t item) {
    Jump jump = jump_from(scene, (Place){.item = item});
    text_free(&jump.argument);
    return jump.run == NOWHERE || jump.run == scene->shown_run ? jump.position : NOWHERE;
}

static void add_report(Text *contents, Scene *scene, const View *view, int width) {
    scene->view = view;
    view_state(scene, view)->scroll.width = width;
    Grid grid = {0};
    text_format(contents, "%sreport-%s {", width == PHONE_WIDTH ? "narrow-" : "", view->name);
    json_begin(contents, "heading", '[');
    if (view->decorate) {
        Window window = {.heading = grid_clear(&grid, width, MAXIMUM(view->heading, 1))};
        view->decorate(scene, &window);
        add_rows(contents, &grid, NOWHERE);
    }
    text_add_character(contents, ']');
    json_begin(contents, "rows", '[');
    for (uint32_t item = 0, count = view->count(scene); item < count; item++) {
        int height = view->draw(scene, item, (Area){.width = width});
        view->draw(scene, item, grid_clear(&grid, width, height));
        add_rows(contents, &grid, position_led_to(scene, item));
    }
    text_add(contents, "]}\n");
    grid_free(&grid);
}

static bool compares_with_wrong_answer(const Scene *scene) {
    const uint32_t *runs = scene->compared.runs;
    return runs[0] == scene->shown_run && runs[1] != runs[0] && first_fault(scene->trace) &&
           first_fault(scene->workspace->runs.items[runs[1]].trace);
}

// Their rows lead to the last step, so a page that stops short of it has none.
bool html_add_reports(Text *contents, Scene *scene, const Request *request, Error *error) {
    if (request->to != scene->trace->heading.last_step)
        return true;
    scene_go(scene, request->to);
    if (compares_with_wrong_answer(scene)) {
        add_report(contents, scene, &compare_view, COMPARED_WIDTH);
        add_report(contents, scene, &compare_view, PHONE_WIDTH);
    }
    if (spills_view.count(scene))
        add_report(contents, scene, &spills_view, UNWRAPPED_WIDTH);
    if (!assembly_view.prepare(scene, error))
        return false;
    if (assembly_view.count(scene) > 1) // a lone item says why there is none
        add_report(contents, scene, &assembly_view, UNWRAPPED_WIDTH);
    return true;
}
