// One file that holds a run and its viewer. It is viewer/page.html, with each line that starts with
// @ replaced by the part of that name.
#include "engine/base/embedded.h"
#include "engine/base/exhaustion.h"
#include "tui/export/drawing.h"
#include "tui/export/html/contents.h"
#include "tui/views/shared/glossary.h"

#include <string.h>
#include <zlib.h>

#define FOLDER "tui/export/html/viewer/"

// A browser's longest string has about 2^29 characters.
enum { MOST_CONTENT_BYTES = 500 << 20 };

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\n");
    return length + (text[length] == '\n');
}

// The scripts become one module, in which they need no imports.
static void write_without_imports(const char *source, FILE *file) {
    for (const char *line = source; *line; line += line_length(line))
        if (string_starts_with(line, "import "))
            line += strcspn(line, ";");
        else
            (void)fwrite(line, 1, line_length(line), file);
}

static void write_sources(const char *extension, FILE *file) {
    for (const EmbeddedFile *source = embedded_files; source->path; source++)
        if (string_starts_with(source->path, FOLDER) &&
            !strcmp(strrchr(source->path, '.'), extension))
            write_without_imports(source->text, file);
}

static void write_terms(FILE *file) {
    OWNED Text markup = {0};
    for (const GlossaryTerm *term = terms; term->name; term++) {
        text_add(&markup, "<dt>");
        add_escaped(&markup, term->name, add_markup_character);
        text_add(&markup, "</dt><dd>");
        add_escaped(&markup, term->meaning, add_markup_character);
        text_add(&markup, "</dd>\n");
    }
    export_flush(&markup, file);
}

static void write_base64(const unsigned char *bytes, size_t length, FILE *file) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        uint32_t group = 0;
        for (size_t index = at; index < at + 3; index++)
            group = group << 8 | (index < length ? bytes[index] : 0);
        for (size_t digit = 0; digit < 4; digit++)
            (void)fputc(at + digit <= length ? digits[group >> (18 - 6 * digit) & 63] : '=', file);
    }
    (void)fputc('\n', file);
}

static bool write_contents(Scene *scene, const Request *request, FILE *file, Error *error) {
    static ContentsWriter *const writers[] = {
        html_add_tables, html_add_facts,  html_add_steps,   html_add_quiz,    html_add_live_sets,
        html_add_source, html_add_chains, html_add_reports, html_add_pictures};
    OWNED Text contents = {0};
    for (uint32_t index = 0; index < COUNT_OF(writers); index++)
        if (!writers[index](&contents, scene, request, error))
            return false;
    if (contents.length > MOST_CONTENT_BYTES)
        return fail(error, "this page would be more than a browser can open; choose fewer steps "
                           "with --at, or export a .pwdb");
    uLongf size = compressBound(contents.length);
    OWNED Bytef *packed = memory_allocate(size, 1);
    if (compress(packed, &size, (const Bytef *)contents.bytes, contents.length) != Z_OK)
        memory_exhausted();
    write_base64(packed, size, file);
    return true;
}

static bool write_page(Scene *scene, const Request *request, FILE *file, Error *error) {
    // The page is the same wherever the user stands, and whatever they have chosen there.
    scene->batch = true;
    scene->quiz.on = scene->full_text = false;
    scene->selected = 0;
    scene_go(scene, request->from);
    bool done = true;
    for (const char *line = embedded_find(FOLDER "page.html")->text; done && *line;
         line += line_length(line)) {
        if (*line != '@')
            (void)fwrite(line, 1, line_length(line), file);
        else if (string_starts_with(line, "@styles"))
            write_sources(".css", file);
        else if (string_starts_with(line, "@scripts"))
            write_sources(".js", file);
        else if (string_starts_with(line, "@terms"))
            write_terms(file);
        else
            done = write_contents(scene, request, file, error);
    }
    return done;
}

const Exporter html_exporter = {.extension = ".html", .span = SPAN_RANGE, .write = write_page};
