// What the exporters that draw or tell the steps share.
#pragma once

#include "tui/export/export.h"
#include "tui/views/pager.h"

// Moves the scene there and reports progress. False if the user has cancelled.
bool export_visit(Scene *scene, const Request *request, uint32_t step, Error *error);
// Puts the request's view on screen.
bool export_show_view(Scene *scene, const Request *request, Error *error);

// Draws all of it, `--width` columns wide, or wider if that lets the code show more registers.
void export_each_page(Scene *scene, PageTaker *take, void *context);

// Writes the text out, and empties it.
void export_flush(Text *text, FILE *file);

// For XML and Graphviz's labels.
void add_markup_character(Text *text, wchar_t character);
// The words with only what a terminal would show, each character passed through `add`.
void add_escaped(Text *text, const char *words, void (*add)(Text *text, wchar_t character));

// "gcd · x86-64 · -k 3"
void add_trace_title(Text *text, const Trace *trace);
// Of the first, with the blank that follows it.
size_t sentence_length(const char *words);
// An introduction or a remark. A lesson's ends where it turns to keys, which paper does not have.
void add_words_for_paper(Text *text, const Scene *scene, const char *words);
