// One page that holds the .jsonl export's lines and the viewer in this folder. It is page.html,
// with each line that starts with @ replaced by the part of that name.
#include "tui/export/html/pictures.h"

#include "db/query/jsonl.h"
#include "engine/base/embedded.h"
#include "tui/views/shared/glossary.h"

#include <string.h>

#define FOLDER "tui/export/html/"

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\n");
    return length + (text[length] == '\n');
}

// For an element's text, or an attribute in double quotes.
static void write_escaped(const char *text, FILE *file) {
    for (; *text; text++)
        if (strchr("<>&\"", *text))
            (void)fprintf(file, "&#%d;", *text);
        else
            (void)fputc(*text, file);
}

// In JSON a < can only be inside a string, where its escape means the same and ends no element.
static void write_json(const char *json, FILE *file) {
    (void)fputs("<script type=\"application/json\">", file);
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        (void)fwrite(json, 1, (size_t)(bracket - json), file);
        (void)fputs("\\u003c", file);
    }
    (void)fprintf(file, "%s</script>\n", json);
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
    for (const GlossaryTerm *term = terms; term->name; term++) {
        (void)fputs("<dt>", file);
        write_escaped(term->name, file);
        (void)fputs("</dt><dd>", file);
        write_escaped(term->meaning, file);
        (void)fputs("</dd>\n", file);
    }
}

static void write_bookmarks(const Scene *scene, const Request *request, FILE *file) {
    vector_each (const Bookmark, bookmark, &scene->trace->bookmarks) {
        if (bookmark->step < request->from || bookmark->step > request->to)
            continue;
        (void)fprintf(file, "<li value=\"%u\" title=\"", bookmark->step);
        write_escaped(bookmark->name, file);
        (void)fputs("\">", file);
        write_escaped(bookmark->note, file);
        (void)fputs("</li>\n", file);
    }
}

// The lines start a step early, so that the viewer knows what the first step changed. PHIs and
// their copies are shown long after they are gone, so their earlier versions come too.
static bool write_data(Scene *scene, const Request *request, FILE *file, Error *error) {
    uint32_t from = request->from ? request->from - 1 : 0;
    OWNED Text sql = {0};
    text_add(&sql, "WITH phis AS (SELECT entry FROM instructions WHERE incoming != '[]') "
                   "SELECT json_object('first_step', ?2, ");
    jsonl_add_rows(&sql, TABLE_INSTRUCTIONS, table_of(TABLE_INSTRUCTIONS)->column_count,
                   "WHERE since < ?1 AND entry IN "
                   "(SELECT id FROM entries WHERE id IN phis OR origin IN phis)");
    text_add(&sql, ")");
    Query query = database_query(scene->trace->database, sql.bytes, from, request->from);
    for (const char *json; (json = query_text(&query));)
        write_json(json, file);
    return jsonl_write_with(write_json, scene->trace, from, request->to, file,
                            scene->workspace->progress, error);
}

static bool write_page(Scene *scene, const Request *request, FILE *file, Error *error) {
    const char *page = embedded_find(FOLDER "page.html")->text;
    bool done = true;
    for (const char *line = page; done && *line; line += line_length(line)) {
        if (*line != '@')
            (void)fwrite(line, 1, line_length(line), file);
        else if (string_starts_with(line, "@styles"))
            write_sources(".css", file);
        else if (string_starts_with(line, "@scripts"))
            write_sources(".js", file);
        else if (string_starts_with(line, "@terms"))
            write_terms(file);
        else if (string_starts_with(line, "@bookmarks"))
            write_bookmarks(scene, request, file);
        else if (string_starts_with(line, "@pictures"))
            done = html_write_pictures(scene, request, file, error);
        else
            done = write_data(scene, request, file, error);
    }
    return done;
}

const Exporter html_exporter = {.extension = ".html", .span = SPAN_RANGE, .write = write_page};
