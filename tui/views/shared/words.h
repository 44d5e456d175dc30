// Code and prose as styled lines, with each register in its colour and ready to be clicked.
#pragma once

#include "tui/session/session.h"

// Colour follows the value, and the physical register once there is one.
Style segment_style(const Snapshot *snapshot, const LiveSegment *segment);
Style register_style(const Snapshot *snapshot, uint32_t reg);

void add_register(Line *line, const Session *session, const Snapshot *snapshot, uint32_t reg);
// Any text that may name registers.
void add_words(Line *line, const Session *session, Style style, const char *text);
// The text of the entry at this position. Faint and removed code has no other colours.
void add_code(Line *line, const Session *session, const Snapshot *snapshot, uint32_t position,
              Style style, const char *text);
void add_point(Line *line, const Snapshot *snapshot, Style style, Point point);
// Three digits or so.
void add_real(Line *line, Style style, double real);

// The full text or the brief, as the user has asked.
const char *chosen_text(const Session *session, const InstructionRow *row);

// Text whose paragraphs are set apart by blank lines; an indented line is kept as it is.
// `session` may have no function open. Returns the next row.
int draw_prose(const Session *session, Area area, int y, Style style, const char *text);
