// The last line as a readline prompt. readline edits; the drawing is ours.
// There is one readline, so its state is this module's own.
#pragma once

#include "tui/session/session.h"

// Reads the history.
void prompt_begin(Session *session);
void prompt_end(void);

// For commands or a search, as session->prompt says.
void prompt_open(void);
void prompt_close(void);

// Gives readline a key. True once the line is entered or given up, and the prompt closed.
bool prompt_feed(const char *bytes);
// Whether readline has a use for Esc, as it has in vi mode. If not, the prompt is to be closed.
bool prompt_escape(void);
void prompt_paste(const char *text);
// The line so far; after the prompt has closed, what was entered.
const char *prompt_text(void);

// Covers the last line, and draws any completions above it. Returns the cursor's column.
int prompt_draw(Area area);
