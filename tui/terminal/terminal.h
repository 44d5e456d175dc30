// The terminal, through ncurses: shows a grid, and reports keys, clicks, pastes and signals.
// There is one terminal, so its state is this module's own.
#pragma once

#include "engine/base/error.h"
#include "tui/draw/grid.h"
#include "tui/terminal/settings.h"

typedef enum EventKind {
    EVENT_NONE, // the time ran out
    EVENT_KEY,
    EVENT_PASTE,
    EVENT_CLICK,
    EVENT_REDRAW,
    EVENT_INTERRUPT, // Ctrl-C
    EVENT_END,       // the program was told to stop, or the terminal is gone
} EventKind;

// Its strings last until the next event.
typedef struct TerminalEvent {
    EventKind kind;
    const char *name;  // a key's: see key_names.h
    const char *bytes; // what the terminal sent for a key; the text of a paste
    int x, y;
} TerminalEvent;

enum { FOR_EVER = -1 };

bool terminal_open(const Settings *settings, Error *error);
// If a signal ended the work, this ends the program by that signal.
void terminal_close(void);
// Restores the terminal, if it is open, for a program that must end at once.
void terminal_abandon(void);

// Gives the terminal to another program, or takes it back.
void terminal_lend(bool lent);

void terminal_size(int *width, int *height);
// The cursor is shown on the last line, unless `cursor` is negative.
void terminal_show(const Grid *grid, int cursor);

// Waits at most that many milliseconds.
TerminalEvent terminal_event(int patience);
// For long work: whether it should stop. Keys stay where they are, for later.
bool terminal_interrupted(void);
