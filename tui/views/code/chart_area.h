// What the views that draw a chart beside their listing share.
#pragma once

#include "tui/draw/chart.h"
#include "tui/views/view.h"

Chart chart_of(const Scene *scene, const Window *window);
// Its row -1 goes on the heading's first. Frees the picture.
void chart_draw(const Window *window, Picture *picture);
// Rules across the empty cells: dashes at a call, and dots at the cursor.
void chart_draw_guides(const Scene *scene, const Window *window, int x, int end);

// That of the selected register or the step's, else the one with most virtual registers.
uint32_t chart_bank(const Scene *scene);
