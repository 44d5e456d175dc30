// Headings, prose, tables and listings, as plain text or as Markdown.
#pragma once

#include "tui/draw/table.h"

#include <stdio.h>

typedef struct Document {
    FILE *file;
    bool markdown;
    int width;
    bool started;
} Document;

// The level is from 1, for the title, to 3. Frees the line.
void document_heading(Document *document, int level, Line *title);
// Paragraphs are set apart by blank lines. `quoted` marks them as a teacher's words.
void document_prose(Document *document, const char *words, bool quoted);
// Frees the table. If it is `headed`, its first row names the columns.
void document_table(Document *document, TextTable *table, bool headed);
// Lines that are fit to show already, in a font of one width. `language` is for highlighting.
void document_listing(Document *document, const Text *lines, const char *language);
