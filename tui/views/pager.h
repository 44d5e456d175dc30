// Scrolls, searches, draws and prints the scene's current view.
#pragma once

#include "tui/views/view.h"

void pager_draw(const Scene *scene, Area area);
// Draws the whole view, a page at a time, for as long as `take` returns true.
typedef bool PageTaker(void *context, const Grid *page);
void pager_each_page(const Scene *scene, int width, PageTaker *take, void *context);
// A PageTaker that adds the page to a Text.
bool page_append(void *text, const Grid *page);
// The whole view, as plain text.
void pager_print(const Scene *scene, int width, FILE *file);

// Its cursor is on a row that shows, unless none does: then the item is NOWHERE.
Scroll *pager_scroll(const Scene *scene);
void pager_move(const Scene *scene, int rows);
// Moves the cursor to the next row with the search text, going round at the end.
bool pager_find(const Scene *scene, bool backwards);
// Moves the cursor to a row of the screen, if the view is there.
bool pager_point(const Scene *scene, int x, int y);
