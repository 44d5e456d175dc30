// Code and prose as styled lines, with each register in its colour and ready to be clicked.
#pragma once

#include "tui/draw/hues.h"
#include "tui/session/session.h"

void add_register(Line *line, const Scene *scene, const Snapshot *snapshot, uint32_t reg);
// Any text that may name registers.
void add_words(Line *line, const Scene *scene, Style style, const char *text);
// The text of the entry at this position. Faint and removed code has no other colours.
void add_code(Line *line, const Scene *scene, const Snapshot *snapshot, uint32_t position,
              Style style, const char *text);
void add_point(Line *line, const Snapshot *snapshot, Style style, Point point);
// Three digits or so.
void add_real(Line *line, Style style, double real);

// The full text or the brief, as the user has asked.
const char *chosen_text(const Scene *scene, const InstructionRow *row);

// Text whose paragraphs are set apart by blank lines; an indented line is kept as it is.
// `scene` may have no function open. Returns the next row.
int draw_prose(const Scene *scene, Area area, int y, Style style, const char *text);
// A bookmark's name and note. Returns the next row.
int draw_note(const Scene *scene, const Bookmark *bookmark, Area area, int y);

// The register whose name starts the text, or 0; `length` gets that of the name, or else the word.
// Prose gives the registers that it is about, and code gives NULL.
uint32_t register_mentioned(const Trace *trace, const Numbers *subjects, const char *text,
                            size_t *length);
