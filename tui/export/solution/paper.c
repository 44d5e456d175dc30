#include "tui/export/solution/paper.h"

#include "engine/base/embedded.h"
#include "engine/driver/answers/claims.h"
#include "tui/export/beamer/tex.h"

#include <string.h>

enum { FEWEST_LINES_IN_COLUMNS = 6, WIDEST_COLUMN = 40 };

Paper paper_begin(const Scene *scene, FILE *file, bool markdown) {
    Paper paper = {scene, .document = {file, .markdown = markdown}};
    if (markdown)
        return paper;
    // The slides' preamble has the styles of the pictures.
    text_add(&paper.tex, embedded_find("tui/export/beamer/sheet.tex")->text);
    text_add(&paper.tex,
             strstr(embedded_find("tui/export/beamer/preamble.tex")->text, "\n\\usepackage{tikz}"));
    tex_define_colours(&paper.tex);
    text_add(&paper.tex, "\n\\begin{document}\n");
    return paper;
}

void paper_heading(Paper *paper, int level, const char *title) {
    if (paper->document.markdown) {
        document_heading(&paper->document, level, STYLED(PLAIN, "%s", title));
        return;
    }
    text_add(&paper->tex, level == 1 ? "\n\\pwtitle{" : "\n\\pwpart{");
    tex_add(&paper->tex, title);
    text_add(&paper->tex, "}\n");
}

void paper_prose(Paper *paper, const char *format, ...) {
    OWNED Text words = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&words, format, arguments);
    va_end(arguments);
    if (paper->document.markdown) {
        document_prose(&paper->document, text_string(&words), false);
        return;
    }
    for (char *at = words.bytes; at && (at = strchr(at, '\n'));)
        *at = ' ';
    text_add_character(&paper->tex, '\n');
    tex_add_sentence(&paper->tex, paper->scene, text_string(&words));
    text_add_character(&paper->tex, '\n');
}

static void add_tex_line(Text *tex, const char *line, ListingUse use) {
    text_add(tex,
             use == LISTING_TO_FILL_IN || use == LISTING_TO_WRITE_ON ? "\\pwblank{" : "\\pwline{");
    size_t start = tex->length;
    tex_add(tex, line);
    for (char *at = tex->bytes + start; (at = strchr(at, ' '));)
        *at = '~';
    text_add(tex, "}\n");
}

// What TeX is given is too changed to read back, so the answers stand in a comment too.
static void add_tex_listing(Text *tex, const Text *lines, ListingUse use) {
    OWNED Text body = {0}, comment = {0}, line = {0};
    size_t count = 0, widest = 0;
    for (const char *at = text_string(lines); *at; at += line.length + 1, count++) {
        text_truncate(&line, 0);
        text_add_bytes(&line, at, strcspn(at, "\n"));
        add_tex_line(&body, text_string(&line), use);
        text_format(&comment, "%% %s\n", text_string(&line));
        widest = MAXIMUM(widest, line.length);
    }
    if (use == LISTING_OF_ANSWERS)
        text_format(tex, "%% ```" ANSWER_BLOCK "\n%s%% ```\n", text_string(&comment));
    bool in_columns = count >= FEWEST_LINES_IN_COLUMNS && widest <= WIDEST_COLUMN;
    text_format(tex,
                in_columns ? "\\begin{multicols}{2}\n%s\\end{multicols}\n" : "\\par\\smallskip\n%s",
                text_string(&body));
}

void paper_listing(Paper *paper, const Text *lines, ListingUse use) {
    OWNED Text shown = {0};
    for (const char *at = text_string(lines); *at; at += *at == '\n') {
        OWNED Line line = {0};
        line_add_bytes(&line, PLAIN, at, strcspn(at, "\n"));
        line_print(&shown, &line);
        text_add_character(&shown, '\n');
        at += strcspn(at, "\n");
    }
    if (paper->document.markdown)
        document_listing(&paper->document, &shown,
                         use < LISTING_TO_FILL_IN ? "text" : ANSWER_BLOCK);
    else
        add_tex_listing(&paper->tex, &shown, use);
}

void paper_picture(Paper *paper, Picture picture) {
    if (!paper->document.markdown && picture.shapes.count) {
        text_add(&paper->tex, "\n\\pwfigure{");
        tex_add_picture(&paper->tex, &picture);
        text_add(&paper->tex, "}\n");
    }
    picture_free(&picture);
}

void paper_end(Paper *paper) {
    if (!paper->document.markdown)
        (void)fprintf(paper->document.file, "%s\n\\end{document}\n", paper->tex.bytes);
    text_free(&paper->tex);
}
