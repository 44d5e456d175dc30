#include "tui/views/frame/frame.h"

#include "tui/views/pager.h"
#include "tui/views/shared/reason.h"

#include <string.h>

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

static void draw_side_panel(Session *session, Area rule, Area *body) {
    int width = session->view->panel_leads ? body->width * 6 / 10
                                           : MINIMUM(body->width * 34 / 100, WIDEST_PANEL);
    Area panel = area_take_right(body, width);
    rule = area_take_right(&rule, width);
    area_put(rule, 0, 0, RULE, L'┬');
    for (int y = 0; y < panel.height; y++)
        area_put(panel, 0, y, RULE, L'│');
    area_take_left(&panel, 1);
    area_take_left(&rule, 1);
    pager_draw(session, *body);
    session->view->panel(session, rule, inset(panel, 1));
}

static void draw_bottom_panel(Session *session, Area *body) {
    int rows = session->view->panel_leads ? body->height / 2 : MAXIMUM(body->height * 36 / 100, 3);
    if (session->view->panel == reason_panel)
        rows = MAXIMUM(quiz_is_asking(session) ? 4 : rows,
                       MINIMUM(reason_rows_wanted(session, body->width - 4) + 1, body->height / 2));
    Area panel = area_take_bottom(body, rows), rule = area_take_top(&panel, 1);
    draw_rule(rule);
    area_take_left(&rule, 1);
    pager_draw(session, *body);
    session->view->panel(session, rule, inset(panel, 2));
}

void frame_draw_notice(Grid *grid, Style style, const char *lines) {
    Area screen = {.grid = grid, .width = grid->width, .height = grid->height - 1};
    Area box = {.width = grid->width};
    // Once to measure it, and once to draw.
    for (int round = 0; round < 2; round++) {
        int y = 1;
        for (const char *at = lines; *at; at += *at == '\n') {
            size_t length = strcspn(at, "\n");
            Line line = {0};
            line_add_bytes(&line, style, at, length);
            y = area_wrap(inset(box, 2), 0, y, 0, &line);
            at += length;
        }
        if (round)
            return;
        box = area_take_bottom(&screen, y);
        area_clear(box);
        area_fill(box, 0, box.width, 0, style == PLAIN ? RULE : style, L'─');
    }
}

Area frame_draw(Session *session, Grid *grid, int width, int height) {
    Area area = grid_clear(grid, width, height);
    Area last_line = area_take_bottom(&area, 1);
    hints_draw(session, last_line);
    if (width < LEAST_WIDTH || height < LEAST_HEIGHT) {
        Line line = {0};
        line_add(&line, PLAIN, "The window is too small.");
        area_wrap(area, 0, 0, 0, &line);
        return last_line;
    }
    header_draw_title(session, &area);
    if (session->trace && session->view->shows == SHOWS_TRACE)
        header_draw_timeline(session, &area, height >= TALL);
    Area rule = area_take_top(&area, 1);
    draw_rule(rule);
    if (!session->view->panel)
        pager_draw(session, area);
    else if (width >= WIDE)
        draw_side_panel(session, rule, &area);
    else
        draw_bottom_panel(session, &area);
    header_draw_tabs(session, area_take_left(&rule, area.width));
    if (session->message.length)
        frame_draw_notice(grid, session->message_is_error ? REMOVED : PLAIN,
                          session->message.bytes);
    return last_line;
}
