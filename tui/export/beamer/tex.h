// What the parts of the Beamer export share. The macros and styles that they use are in
// preamble.tex.
#pragma once

#include "tui/draw/tracks.h"
#include "tui/export/drawing.h"

// text.c: any text, as TeX that pdflatex takes with no more than its own fonts.
void tex_add(Text *tex, const char *words);
// In a typewriter's font and the line's colours.
void tex_add_code(Text *tex, const Line *line);
// A sentence, in which registers that start with % or $, and what backticks quote, are code.
void tex_add_sentence(Text *tex, const Scene *scene, const char *words);
// The name of a colour that tex_define_colours() has defined.
const char *tex_colour(Style style);
void tex_define_colours(Text *tex);

// beamer.c: the same as a sentence, but cut to what a frame can hold.
void tex_add_prose(Text *tex, const Scene *scene, const char *words);
// details.c: the step's tables and notes.
void tex_add_details(Text *tex, const Scene *scene);

// tikz.c
void tex_add_picture(Text *tex, const Picture *picture);

// What keeps one frame's chart in line with the next. It starts zeroed.
typedef struct ChartPlace {
    uint32_t top; // a position
    int code_width;
    Tracks tracks;
} ChartPlace;

// chart.c: the code around the step, with the intervals beside it, or with `memory` the accesses.
// What it leaves out is added to `notes`.
Picture slide_of_code(Text *notes, Scene *scene, ChartPlace *place, bool memory);
