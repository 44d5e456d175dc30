#include "tui/draw/stroke.h"

#include <math.h>

enum { NO_DOTS = 0x2800, DOTS_ACROSS = 2, DOTS_DOWN = 4, DASH = 2 };

static void put_dot(Area area, int x, int y, Style style) {
    static const wchar_t bits[DOTS_DOWN][DOTS_ACROSS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    if (x < 0 || y < 0)
        return;
    const Cell *cell = area_cell(area, x / DOTS_ACROSS, y / DOTS_DOWN);
    wchar_t dots = cell && (cell->character & ~0xFF) == NO_DOTS ? cell->character : NO_DOTS;
    area_put(area, x / DOTS_ACROSS, y / DOTS_DOWN, style,
             dots | bits[y % DOTS_DOWN][x % DOTS_ACROSS]);
}

// `height` is how far down its cell the line passes, from 0 to 1.
static wchar_t letter_for(int across, int down, double height) {
    if (abs(down) > 2 * abs(across))
        return '|';
    if (2 * abs(down) > abs(across))
        return (across > 0) == (down > 0) ? '\\' : '/';
    return height < 0.3 ? '\'' : height < 0.7 ? '-' : '.';
}

void area_stroke(Area area, Spot from, Spot to, Style style, bool dashed) {
    bool dotted = glyph(NO_DOTS) == NO_DOTS;
    int across = to.x - from.x, down = to.y - from.y;
    int steps =
        MAXIMUM(abs(across) * (dotted ? DOTS_ACROSS : 1), abs(down) * (dotted ? DOTS_DOWN : 1));
    for (int step = 1; step < steps; step++) {
        double x = from.x + 0.49 + (double)across * step / steps;
        double y = from.y + 0.49 + (double)down * step / steps;
        if (!dotted)
            area_put(area, (int)x, (int)y, style,
                     dashed ? '~' : letter_for(across, down, y - floor(y)));
        else if (!dashed || step / DASH % 2)
            put_dot(area, (int)(x * DOTS_ACROSS), (int)(y * DOTS_DOWN), style);
    }
}
