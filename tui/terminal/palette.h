// What each style looks like on this terminal.
#pragma once

#include "tui/draw/colours.h"

#include <curses.h>

// After ncurses has started. Honours NO_COLOR.
void palette_begin(Background background);
void palette_look(Style style, attr_t *attributes, short *pair);
