// Bookmarks and notes: their list, and one at its step.
#pragma once

#include "tui/views/view.h"

// That of the step shown, if it has one, and then `gap` blank rows. Returns the next row.
int draw_bookmark(const Session *session, Area area, int y, int gap);
