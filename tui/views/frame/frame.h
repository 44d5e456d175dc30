// The whole screen: the title, the timeline, the view with its panel, and the last line.
#pragma once

#include "tui/session/session.h"

// Returns the last line, which holds the hints until a prompt or a progress bar covers it.
Area frame_draw(Session *session, Grid *grid, int width, int height);
// Lines of text in a box above the last line.
void frame_draw_notice(Grid *grid, Style style, const char *lines);

// header.c: each takes its rows off the top of the area.
void header_draw_title(const Session *session, Area *area);
void header_draw_timeline(const Session *session, Area *area, bool with_track);
void header_draw_tabs(const Session *session, Area rule);

// hints.c
void hints_draw(const Session *session, Area area);
