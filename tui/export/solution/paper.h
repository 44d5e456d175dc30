// A page to hand out, in Markdown or as a LaTeX article.
#pragma once

#include "tui/export/drawing.h"
#include "tui/export/solution/document.h"

typedef struct Paper {
    const Scene *scene;
    Document document;
    Text tex;
} Paper;

typedef enum ListingUse {
    LISTING_TO_READ,
    LISTING_TO_WRITE_ON,
    LISTING_TO_FILL_IN, // --check reads these two
    LISTING_OF_ANSWERS,
} ListingUse;

Paper paper_begin(const Scene *scene, FILE *file, bool markdown);
void paper_heading(Paper *paper, int level, const char *title);
void paper_prose(Paper *paper, const char *format, ...) PRINTF_LIKE(2, 3);
void paper_listing(Paper *paper, const Text *lines, ListingUse use);
// Frees the picture. Markdown has none.
void paper_picture(Paper *paper, Picture picture);
void paper_end(Paper *paper);
