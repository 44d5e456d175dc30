#include "tui/views/frame/frame.h"

#include "tui/views/pager.h"
#include "tui/views/shared/reason.h"

enum {
    LEAST_WIDTH = 30,
    LEAST_HEIGHT = 8,
    WIDE = 120, // the panel stands beside the view
    TALL = 30,  // there is room for the timeline's track
    WIDEST_PANEL = 72,
};

static void draw_rule(Area rule) {
    area_fill(rule, 0, rule.width, 0, RULE, L'─');
}

static Area inset(Area area, int columns) {
    area_take_left(&area, columns);
    area_take_right(&area, columns);
    return area;
}

static void draw_side_panel(const Scene *scene, Area rule, Area *body) {
    int width = scene->view->panel_leads ? body->width * 6 / 10
                                         : MINIMUM(body->width * 34 / 100, WIDEST_PANEL);
    Area panel = area_take_right(body, width);
    rule = area_take_right(&rule, width);
    area_put(rule, 0, 0, RULE, L'┬');
    for (int y = 0; y < panel.height; y++)
        area_put(panel, 0, y, RULE, L'│');
    area_take_left(&panel, 1);
    area_take_left(&rule, 1);
    pager_draw(scene, *body);
    scene->view->panel(scene, rule, inset(panel, 1));
}

static void draw_bottom_panel(const Scene *scene, Area *body) {
    int rows = scene->view->panel_leads ? body->height / 2 : MAXIMUM(body->height * 36 / 100, 3);
    if (scene->view->panel == reason_panel)
        rows = MAXIMUM(quiz_is_asking(scene) ? 4 : rows,
                       MINIMUM(reason_rows_wanted(scene, body->width - 4) + 1, body->height / 2));
    Area panel = area_take_bottom(body, rows), rule = area_take_top(&panel, 1);
    draw_rule(rule);
    area_take_left(&rule, 1);
    pager_draw(scene, *body);
    scene->view->panel(scene, rule, inset(panel, 2));
}

void frame_draw_notice(Grid *grid, Style style, const char *lines) {
    Area screen = {.grid = grid, .width = grid->width, .height = grid->height - 1};
    int rows = area_wrap_text(inset((Area){.width = grid->width}, 2), 0, 1, 0, style, lines);
    Area box = area_take_bottom(&screen, rows);
    area_clear(box);
    area_fill(box, 0, box.width, 0, style == PLAIN ? RULE : style, L'─');
    area_wrap_text(inset(box, 2), 0, 1, 0, style, lines);
}

Area frame_draw(const Scene *scene, const Prompt *prompt, Grid *grid, int width, int height) {
    Area area = grid_clear(grid, width, height);
    Area last_line = area_take_bottom(&area, 1);
    hints_draw(scene, last_line);
    if (width < LEAST_WIDTH || height < LEAST_HEIGHT) {
        area_wrap_text(area, 0, 0, 0, PLAIN, "The window is too small.");
        return last_line;
    }
    header_draw_title(scene, &area);
    if (scene->trace && scene->view->shows == SHOWS_TRACE)
        header_draw_timeline(scene, &area, height >= TALL);
    Area rule = area_take_top(&area, 1);
    draw_rule(rule);
    if (!scene->view->panel)
        pager_draw(scene, area);
    else if (width >= WIDE)
        draw_side_panel(scene, rule, &area);
    else
        draw_bottom_panel(scene, &area);
    header_draw_tabs(scene, area_take_left(&rule, area.width));
    if (prompt && prompt->message.length)
        frame_draw_notice(grid, prompt->message_is_error ? REMOVED : PLAIN, prompt->message.bytes);
    return last_line;
}
