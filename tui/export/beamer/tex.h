// What the parts of the Beamer export share. The macros and styles that they use are in
// preamble.tex.
#pragma once

#include "tui/export/drawing.h"

// text.c: any text, as TeX that pdflatex takes with no more than its own fonts.
void tex_add(Text *tex, const char *words);
// In a typewriter's font and the line's colours. Frees the line.
void tex_add_code(Text *tex, Line *line);
// A sentence, in which registers that start with % or $, and what backticks quote, are code.
void tex_add_sentence(Text *tex, const Scene *scene, const char *words);
// The name of a colour that tex_define_colours() has defined.
const char *tex_colour(Style style);
void tex_define_colours(Text *tex);

// beamer.c: the same as a sentence, but cut to what a frame can hold.
void tex_add_prose(Text *tex, const Scene *scene, const char *words);
// details.c: the step's tables and notes.
void tex_add_details(Text *tex, const Scene *scene);

// What keeps one frame's chart in line with the next. It starts zeroed.
typedef struct ChartPlace {
    uint32_t top; // a position
    int code_width;
} ChartPlace;

// Each adds what goes within a tikzpicture, and to `notes` what stands beside that.
// With `memory`, the accesses stand beside the code in place of the intervals.
void tex_add_chart(Text *tex, Text *notes, Scene *scene, ChartPlace *place, bool memory);
// False if the graph has no node.
bool tex_add_graph(Text *tex, Text *notes, Scene *scene);
