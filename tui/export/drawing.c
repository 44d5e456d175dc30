#include "tui/export/drawing.h"

#include "engine/base/utf8.h"
#include "tui/session/input.h"
#include "tui/views/code/code.h"

#include <string.h>

enum { WIDEST_CHART_PAGE = 160 };

bool export_visit(Scene *scene, const Request *request, uint32_t step, Error *error) {
    // Staying put keeps the cursor where the user has it.
    if (step != scene->snapshot->step)
        scene_go(scene, step);
    return progress_continue(scene->workspace->progress, "exporting", step - request->from,
                             request->to - request->from) ||
           fail_cancelled(error);
}

bool export_show_view(Scene *scene, const Request *request, Error *error) {
    scene->view = view_named(request->view, error);
    return view_prepare(scene, scene->view, error);
}

void export_each_page(Scene *scene, PageTaker *take, void *context) {
    int width = (int)scene->workspace->options->width;
    if (scene->view == &code_view)
        code_each_page(scene, width, MINIMUM(2 * width, WIDEST_CHART_PAGE), take, context);
    else
        pager_each_page(scene, width, take, context);
}

void export_flush(Text *text, FILE *file) {
    (void)fputs(text_string(text), file);
    text_truncate(text, 0);
}

void add_markup_character(Text *text, wchar_t character) {
    static const char *const entities[] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};
    if ((size_t)character < COUNT_OF(entities) && entities[character])
        text_add(text, entities[character]);
    else
        utf8_encode(text, (uint32_t)character);
}

void add_escaped(Text *text, const char *words, void (*add)(Text *text, wchar_t character)) {
    OWNED Line line = {0};
    line_add(&line, PLAIN, words);
    vector_each (GridCell, cell, &line)
        if (cell->character)
            add(text, cell->character);
}

void add_trace_title(Text *text, const Trace *trace) {
    text_add(text, trace->heading.function);
    if (*trace->heading.target)
        text_format(text, " · %s", trace->heading.target);
    if (*trace->heading.options)
        text_format(text, " · %s", trace->heading.options);
}

size_t sentence_length(const char *words) {
    const char *end = words;
    while (*end && !(strchr(".?", end[0]) && strchr(" \n", end[1])))
        end++;
    return (size_t)(end - words) + strnlen(end, 2);
}

static bool is_about_keys(const char *sentence) {
    static const char *const signs[] = {"Press", "press", "Tab", "Type"};
    for (uint32_t index = 0; index < COUNT_OF(signs); index++)
        for (const char *at = sentence; (at = strstr(at, signs[index])); at++)
            if ((at == sentence || strchr(" \n", at[-1])) &&
                strchr(" \n", at[strlen(signs[index])]))
                return true;
    return false;
}

void add_words_for_paper(Text *text, const Scene *scene, const char *words) {
    bool lesson = scene->trace && is_lesson_path(scene->trace->heading.file);
    for (size_t length; (length = sentence_length(words)); words += length) {
        size_t start = text->length;
        text_add_bytes(text, words, length);
        if (lesson && is_about_keys(text->bytes + start)) {
            text_truncate(text, start);
            return;
        }
    }
}
