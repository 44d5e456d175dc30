#include "tui/export/svg/shapes.h"

enum { BRAILLE = 0x2800, BRAILLE_DOTS = 8 };

#define UP "v-9.5"
#define DOWN "v9.5"
#define LEFT "h-4.5"
#define RIGHT "h4.5"
#define UPRIGHT "m0-9.5v19"
#define ACROSS "m-4.5 0h9"
#define CIRCLE(radius, diameter)                                                                   \
    "m-" #radius " 0a" #radius " " #radius " 0 1 0 " #diameter " 0a" #radius " " #radius           \
    " 0 1 0-" #diameter " 0"

// Each path starts from the middle of the cell.
static const struct {
    wchar_t character;
    Pen pen;
    const char *path;
} figures[] = {
    {L'│', PEN_LIGHT, UPRIGHT},
    {L'─', PEN_LIGHT, ACROSS},
    {L'┼', PEN_LIGHT, UPRIGHT "m0-9.5" ACROSS},
    {L'┴', PEN_LIGHT, UP "m0 9.5" ACROSS},
    {L'┬', PEN_LIGHT, DOWN "m0-9.5" ACROSS},
    {L'├', PEN_LIGHT, UPRIGHT "m0-9.5" RIGHT},
    {L'┤', PEN_LIGHT, UPRIGHT "m0-9.5" LEFT},
    {L'└', PEN_LIGHT, "m0-9.5" DOWN RIGHT},
    {L'┘', PEN_LIGHT, "m0-9.5" DOWN LEFT},
    {L'┌', PEN_LIGHT, "m0 9.5" UP RIGHT},
    {L'┐', PEN_LIGHT, "m0 9.5" UP LEFT},
    {L'╰', PEN_LIGHT, "m0-9.5v5q0 4.5 4.5 4.5"},
    {L'╯', PEN_LIGHT, "m0-9.5v5q0 4.5-4.5 4.5"},
    {L'╭', PEN_LIGHT, "m0 9.5v-5q0-4.5 4.5-4.5"},
    {L'╮', PEN_LIGHT, "m0 9.5v-5q0-4.5-4.5-4.5"},
    {L'║', PEN_LIGHT, "m-1.5-9.5v19m3 0v-19"},
    {L'╨', PEN_LIGHT, "m-1.5 0" UP "m3 0" DOWN "m-6 0h9"},
    {L'╌', PEN_LIGHT, "m-3.5 0h2.5m2 0h2.5"},
    {L'┊', PEN_LIGHT, "m0-8.5v2.75m0 2v2.75m0 2v2.75m0 2v2.75"},
    {L'○', PEN_LIGHT, CIRCLE(3.5, 7)},
    {L'┃', PEN_HEAVY, UPRIGHT},
    {L'━', PEN_HEAVY, ACROSS},
    {L'╸', PEN_HEAVY, LEFT},
    {L'╋', PEN_HEAVY, UPRIGHT "m0-9.5" ACROSS},
    {L'┻', PEN_HEAVY, UP "m0 9.5" ACROSS},
    {L'┳', PEN_HEAVY, DOWN "m0-9.5" ACROSS},
    {L'●', PEN_FILL, CIRCLE(4, 8)},
    {L'◆', PEN_FILL, "m0-5.5l4.5 5.5l-4.5 5.5l-4.5-5.5z"},
    {L'■', PEN_FILL, "m-4-4h8v8h-8z"},
    {L'█', PEN_FILL, "m-4.5-8h9v16h-9z"},
    {L'▶', PEN_FILL, "m-3.5-4.5l8 4.5l-8 4.5z"},
    {L'►', PEN_FILL, "m-4.5-4l9 4l-9 4z"},
    {L'◄', PEN_FILL, "m4.5-4l-9 4l9 4z"},
    {L'▲', PEN_FILL, "m0-4.5l4.5 9h-9z"},
    {L'▼', PEN_FILL, "m0 4.5l4.5-9h-9z"},
};

static void add_braille(Text *path, wchar_t character, double x, double y) {
    static const int columns[BRAILLE_DOTS] = {0, 0, 0, 1, 1, 1, 0, 1};
    static const int rows[BRAILLE_DOTS] = {0, 1, 2, 0, 1, 2, 3, 3};
    for (int dot = 0; dot < BRAILLE_DOTS; dot++)
        if (character >> dot & 1)
            text_format(path, "M%.1f %.1fh.1", x + (columns[dot] - 0.5) * CELL_WIDTH / 2,
                        y + (rows[dot] - 1.5) * CELL_HEIGHT / 4);
}

bool shapes_add(Shapes *shapes, wchar_t character, int column, int row) {
    double x = (column + 0.5) * CELL_WIDTH, y = (row + 0.5) * CELL_HEIGHT;
    if ((character & ~0xFF) == BRAILLE) {
        add_braille(&shapes->paths[PEN_DOTS], character, x, y);
        return true;
    }
    for (uint32_t index = 0; index < COUNT_OF(figures); index++) {
        if (figures[index].character == character) {
            text_format(&shapes->paths[figures[index].pen], "M%.1f %.1f%s", x, y,
                        figures[index].path);
            return true;
        }
    }
    return false;
}

void shapes_write(Shapes *shapes, uint32_t rgb, Text *svg) {
    static const char *const settings[PEN_COUNT] = {
        [PEN_LIGHT] = "fill=\"none\" stroke-width=\"1.2\" stroke",
        [PEN_HEAVY] = "fill=\"none\" stroke-width=\"3\" stroke",
        [PEN_DOTS] = "stroke-linecap=\"round\" stroke-width=\"2.4\" stroke",
        [PEN_FILL] = "fill",
    };
    for (Pen pen = 0; pen < PEN_COUNT; pen++) {
        if (shapes->paths[pen].length)
            text_format(svg, "<path %s=\"#%06x\" d=\"%s\"/>\n", settings[pen], rgb,
                        shapes->paths[pen].bytes);
        text_free(&shapes->paths[pen]);
    }
}
