#include "tui/terminal/palette.h"

enum { DEFAULT = -1 };

typedef struct Look {
    short rich[2], basic[2]; // the foreground and background, with 256 colours and with 8
    attr_t without;          // what stands in for a colour that the terminal cannot show
} Look;

// Mid-tones, which can be read on a dark background and on a light one.
static const Look looks[COLOUR_COUNT] = {
    [PLAIN] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_NORMAL},
    [FAINT] = {{244, DEFAULT}, {DEFAULT, DEFAULT}, A_DIM},
    [RULE] = {{242, DEFAULT}, {DEFAULT, DEFAULT}, A_DIM},
    [ACCENT] = {{32, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_NORMAL},
    [ADDED] = {{34, DEFAULT}, {COLOR_GREEN, DEFAULT}, A_NORMAL},
    [REMOVED] = {{167, DEFAULT}, {COLOR_RED, DEFAULT}, A_NORMAL},
    [CHANGED] = {{172, DEFAULT}, {COLOR_YELLOW, DEFAULT}, A_NORMAL},
    [BAR] = {{255, 237}, {DEFAULT, DEFAULT}, A_REVERSE},
    [BAR_FAINT] = {{250, 237}, {DEFAULT, DEFAULT}, A_REVERSE},
    [PILL] = {{231, 25}, {COLOR_WHITE, COLOR_BLUE}, A_REVERSE},
    [FIRST_HUE] = {{33, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_NORMAL},
    {{166, DEFAULT}, {COLOR_YELLOW, DEFAULT}, A_NORMAL},
    {{35, DEFAULT}, {COLOR_GREEN, DEFAULT}, A_NORMAL},
    {{170, DEFAULT}, {COLOR_MAGENTA, DEFAULT}, A_NORMAL},
    {{37, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_NORMAL},
    {{136, DEFAULT}, {COLOR_YELLOW, DEFAULT}, A_NORMAL},
    {{99, DEFAULT}, {COLOR_GREEN, DEFAULT}, A_NORMAL},
    {{168, DEFAULT}, {COLOR_MAGENTA, DEFAULT}, A_NORMAL},
};

static bool has_pair[COLOUR_COUNT];

void palette_begin(void) {
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && *no_colour) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR)
        return;
    for (int colour = 1; colour < COLOUR_COUNT; colour++) {
        const short *pair = COLORS >= 256 ? looks[colour].rich : looks[colour].basic;
        has_pair[colour] = pair[0] != DEFAULT && init_pair((short)colour, pair[0], pair[1]) == OK;
    }
}

void palette_look(Style style, attr_t *attributes, short *pair) {
    short colour = (short)(style & COLOUR_MASK);
    *pair = has_pair[colour] ? colour : 0;
    *attributes = (has_pair[colour] ? A_NORMAL : looks[colour].without) |
                  (style & BOLD ? A_BOLD : 0) | (style & INVERSE ? A_REVERSE : 0) |
                  (style & UNDERLINED ? A_UNDERLINE : 0);
}
