#include "tui/terminal/palette.h"

enum { DEFAULT = OWN_COLOUR, DIRECT_COLOURS = 1 << 24 };

typedef struct TerminalLook {
    Colours basic;  // where there are only 8
    attr_t without; // what stands in for a colour that the terminal cannot show
} TerminalLook;

static const TerminalLook looks[COLOUR_COUNT] = {
    [PLAIN] = {{DEFAULT, DEFAULT}, A_NORMAL},
    [FAINT] = {{DEFAULT, DEFAULT}, A_DIM},
    [RULE] = {{DEFAULT, DEFAULT}, A_DIM},
    [ACCENT] = {{COLOR_CYAN, DEFAULT}, A_NORMAL},
    [ADDED] = {{COLOR_GREEN, DEFAULT}, A_NORMAL},
    [REMOVED] = {{COLOR_RED, DEFAULT}, A_NORMAL},
    [CHANGED] = {{COLOR_YELLOW, DEFAULT}, A_NORMAL},
    [BAR] = {{DEFAULT, DEFAULT}, A_REVERSE},
    [BAR_FAINT] = {{DEFAULT, DEFAULT}, A_REVERSE},
    [PILL] = {{COLOR_WHITE, COLOR_BLUE}, A_REVERSE},
    [FIRST_HUE] = {{COLOR_CYAN, DEFAULT}, A_NORMAL},
    {{COLOR_YELLOW, DEFAULT}, A_NORMAL},
    {{COLOR_GREEN, DEFAULT}, A_NORMAL},
    {{COLOR_MAGENTA, DEFAULT}, A_NORMAL},
    {{COLOR_CYAN, DEFAULT}, A_NORMAL},
    {{COLOR_YELLOW, DEFAULT}, A_NORMAL},
    {{COLOR_GREEN, DEFAULT}, A_NORMAL},
    {{COLOR_MAGENTA, DEFAULT}, A_NORMAL},
};

static bool has_pair[COLOUR_COUNT];

// A terminal with direct colour takes a colour's number for its red, green and blue.
static int on_terminal(short colour) {
    return colour != DEFAULT && COLORS == DIRECT_COLOURS ? (int)colour_rgb(colour, 0) : colour;
}

void palette_begin(Background background) {
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && *no_colour) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR)
        return;
    for (int colour = 1; colour < COLOUR_COUNT; colour++) {
        Colours pair =
            COLORS >= 256 ? style_colours((Style)colour, background) : looks[colour].basic;
        has_pair[colour] =
            pair.foreground != DEFAULT && init_extended_pair(colour, on_terminal(pair.foreground),
                                                             on_terminal(pair.background)) == OK;
    }
}

void palette_look(Style style, attr_t *attributes, short *pair) {
    short colour = (short)(style & COLOUR_MASK);
    *pair = has_pair[colour] ? colour : 0;
    *attributes = (has_pair[colour] ? A_NORMAL : looks[colour].without) |
                  (style & BOLD ? A_BOLD : 0) | (style & INVERSE ? A_REVERSE : 0) |
                  (style & UNDERLINED ? A_UNDERLINE : 0);
}
