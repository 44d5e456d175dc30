// The whole screen: the title, the timeline, the view with its panel, and the last line.
#pragma once

#include "tui/session/session.h"

// Returns the last line, which holds the hints until a prompt or a progress bar covers it.
// The prompt, which has the message to show, may be NULL.
Area frame_draw(const Scene *scene, const Prompt *prompt, Grid *grid, int width, int height);
// Lines of text in a box above the last line.
void frame_draw_notice(Grid *grid, Style style, const char *lines);

// header.c: each takes its rows off the top of the area.
void header_draw_title(const Scene *scene, Area *area);
void header_draw_timeline(const Scene *scene, Area *area, bool with_track);
void header_draw_tabs(const Scene *scene, Area rule);

// hints.c
void hints_draw(const Scene *scene, Area area);
