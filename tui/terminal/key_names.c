#include "tui/terminal/key_names.h"

#include <curses.h>
#include <string.h>

enum { DELETE = 0x7F, FUNCTION_KEYS = 12 };

static const struct {
    int code;
    const char *name;
} names[] = {
    {KEY_UP, "up"},
    {KEY_DOWN, "down"},
    {KEY_LEFT, "left"},
    {KEY_RIGHT, "right"},
    {KEY_SLEFT, "shift-left"},
    {KEY_SRIGHT, "shift-right"},
    {KEY_HOME, "home"},
    {KEY_END, "end"},
    {KEY_PPAGE, "page-up"},
    {KEY_NPAGE, "page-down"},
    {KEY_IC, "insert"},
    {KEY_DC, "delete"},
    {KEY_BTAB, "shift-tab"},
    {KEY_BACKSPACE, "backspace"},
    {DELETE, "backspace"},
    {'\b', "backspace"},
    {'\r', "enter"},
    {'\n', "enter"},
    {'\t', "tab"},
    {' ', "space"},
    {ESCAPE, "escape"},
};

void key_add_name(Text *name, int code, bool with_alt) {
    if (code > ' ' && code < DELETE) {
        text_format(name, "%s%c", with_alt ? "alt-" : "", code);
        return;
    }
    if (with_alt)
        return;
    for (uint32_t index = 0; index < COUNT_OF(names); index++)
        if (names[index].code == code) {
            text_add(name, names[index].name);
            return;
        }
    if (code < ' ')
        text_format(name, "^%c", code + '@');
    else if (code >= KEY_F(1) && code <= KEY_F(FUNCTION_KEYS))
        text_format(name, "f%d", code - KEY_F0);
}

bool key_exists(const char *name) {
    bool found = !strcmp(name, "wheel-up") || !strcmp(name, "wheel-down");
    OWNED Text each = {0};
    for (int code = 0; *name && code < KEY_MAX && !found; code++) {
        text_truncate(&each, 0);
        key_add_name(&each, code, string_starts_with(name, "alt-"));
        found = !strcmp(text_string(&each), name);
    }
    return found;
}

bool key_is_reserved(const char *name) {
    // Alt with [ or O is how other keys' sequences begin.
    return (name[0] == '^' && name[1] && !name[2] && strchr("CHIJLMQSZ[\\", name[1])) ||
           !strcmp(name, "alt-[") || !strcmp(name, "alt-O");
}
