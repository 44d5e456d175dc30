// The steps, or the whole result of the last query, as RFC 4180 has it.
#include "engine/base/utf8.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"
#include "tui/views/trace/sql.h"

#include <string.h>

// A spreadsheet takes a cell that starts like a formula for one, quoted or not.
void csv_write_text(FILE *file, const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    (void)fputs(first && strchr("=+-@", first) ? "\"'" : "\"", file);
    while (*text) {
        uint32_t code, length = utf8_decode(text, &code);
        if (!length || (code < ' ' && code != '\t' && code != '\n') ||
            (code >= 0x7F && code < 0xA0))
            (void)fputs("\uFFFD", file);
        else if (code == '"')
            (void)fputs("\"\"", file);
        else
            (void)fwrite(text, 1, length, file);
        text += MAXIMUM(length, 1);
    }
    (void)putc('"', file);
}

static bool write_row(void *file, const SqlValue *values, uint32_t count) {
    for (uint32_t column = 0; column < count; column++) {
        if (column)
            (void)putc(',', file);
        // A row of one empty cell would be a blank line, which readers skip.
        if (values[column].kind == VALUE_TEXT || (count == 1 && values->kind == VALUE_NULL))
            csv_write_text(file, values[column].text);
        else
            (void)fputs(values[column].text, file);
    }
    (void)fputs("\r\n", file);
    return !ferror(file);
}

static bool write_steps(Scene *scene, const Request *request, FILE *file, Error *error) {
    OWNED Text sql = {0};
    text_format(&sql,
                "SELECT s.step, pass, kind, rule, register, text, name AS bookmark, note FROM "
                "steps AS s LEFT JOIN bookmarks AS b ON b.run = %u AND b.step = s.step WHERE "
                "s.step BETWEEN %u AND %u ORDER BY 1",
                scene->shown_run + 1, request->from, request->to);
    SqlQuery query = {.text = sql.bytes, .take_row = write_row, .context = file};
    return scene_query(scene, scene->snapshot->step, &query, error);
}

// The query is asked again, since the view may hold only its first rows.
static bool write_csv(Scene *scene, const Request *request, FILE *file, Error *error) {
    if (!strcmp(request->view, "steps") || (request->narrowed && !request->view_chosen))
        return write_steps(scene, request, file, error);
    const SqlResult *result = sql_result(scene);
    if (!result->column_count)
        return fail_usage(error, "there is no result to write; ask `sql QUERY` first");
    if (request->narrowed)
        return fail_usage(error, "a query's result takes no `at`; narrow it with WHERE");
    SqlQuery query = {.text = result->query, .take_row = write_row, .context = file};
    return scene_query(scene, result->step, &query, error);
}

static const char *const views[] = {"steps", "sql", NULL};

const Exporter csv_exporter = {
    .extension = ".csv", .span = SPAN_RANGE, .views = views, .write = write_csv};
