// A query's result as a table, or as a list of records where a table would be too wide.
#include "tui/views/trace/sql.h"

#include "tui/session/saved.h"
#include "tui/views/shared/links.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { MOST_ROWS = 100000, MOST_BYTES = 64 << 20, LONGEST_SHOWN = 4000 };
enum { MARGIN = 2, GAP = 2, NARROWEST_TEXT = 12, WIDEST_NAME = 24 };

VIEW_MEMORY(result_of, SqlResult, &sql_view, vector_free(&memory->values),
            vector_free(&memory->widths), vector_free(&memory->least_widths),
            vector_free(&memory->fitted), arena_free(&memory->arena))

const SqlResult *sql_result(const Scene *scene) {
    return result_of(scene);
}

// Keeping the rows

static bool is_number(const SqlValue *value) {
    return value->kind == VALUE_INTEGER || value->kind == VALUE_REAL;
}

// Reals are rounded and long texts cut; an export has them whole.
static const char *shown_text(SqlResult *result, const SqlValue *value) {
    OWNED Text text = {0};
    double real = value->kind == VALUE_REAL ? strtod(value->text, NULL) : 0;
    if (value->kind == VALUE_REAL)
        text_format(&text, real >= 1e5 && real < 1e15 ? "%.0f" : "%.6g", real);
    else if (strlen(value->text) > LONGEST_SHOWN)
        text_format(&text, "%.*s…", LONGEST_SHOWN, value->text);
    else
        text_add(&text, value->text);
    const char *kept = arena_string(&result->arena, text_string(&text), text.length);
    result->size += text.length + sizeof *value;
    return kept;
}

static bool keep_row(void *context, const SqlValue *values, uint32_t count) {
    SqlResult *result = context;
    result->cut_short = sql_row_count(result) == MOST_ROWS || result->size > MOST_BYTES;
    if (result->cut_short)
        return false;
    vector_extend(&result->widths, count);
    vector_extend(&result->least_widths, count);
    for (uint32_t column = 0; column < count; column++) {
        SqlValue value = {values[column].kind, shown_text(result, &values[column])};
        uint32_t width = (uint32_t)text_width(value.text);
        uint32_t least = is_number(&value) ? width : MINIMUM(width, NARROWEST_TEXT);
        result->widths.items[column] = MAXIMUM(result->widths.items[column], width);
        result->least_widths.items[column] = MAXIMUM(result->least_widths.items[column], least);
        vector_push(&result->values, value);
    }
    result->column_count = count;
    return true;
}

bool sql_ask(const Scene *scene, const char *query, Error *error) {
    SqlResult *result = memory_allocate(1, sizeof *result);
    result->query = query ? arena_string(&result->arena, query, strlen(query)) : NULL;
    result->step = scene->snapshot->step;
    SqlQuery asked = {.text = query, .take_row = keep_row, .context = result};
    if (!scene_query(scene, result->step, &asked, error)) {
        free_result_of(result);
        return false;
    }
    result->depends_on_step = asked.depends_on_step;
    view_ask(scene, &sql_view, (Inquiry){0});
    *result_of(scene) = *result;
    free(result);
    return true;
}

// Drawing

// Narrows the widest columns until the table fits.
static const Numbers *fit_columns(SqlResult *result, int width) {
    Numbers *fitted = &result->fitted;
    if (width == result->fitted_width)
        return fitted;
    result->fitted_width = width;
    vector_extend(fitted, result->column_count);
    for (uint32_t limit = (uint32_t)width; limit; limit--) {
        int used = MARGIN - GAP + 1;
        for (uint32_t column = 0; column < fitted->count; column++) {
            uint32_t narrowed = MINIMUM(result->widths.items[column], limit);
            fitted->items[column] = MAXIMUM(narrowed, result->least_widths.items[column]);
            used += (int)fitted->items[column] + GAP;
        }
        if (used <= width)
            return fitted;
    }
    fitted->count = 0;
    return fitted;
}

static Line cell_line(const Scene *scene, const SqlValue *row, uint32_t column) {
    const SqlResult *result = result_of(scene);
    uint32_t step = sql_cell_step(scene, result, row, column);
    Line line = {0};
    if (step != NOWHERE && sql_row_run(scene, result, row) == scene->shown_run)
        add_step_link(&line, scene, step);
    else if (row[column].kind == VALUE_TEXT && result->query)
        add_words(&line, scene, PLAIN, row[column].text);
    else
        line_add(&line, result->query || column ? PLAIN : BOLD, row[column].text);
    return line;
}

static int draw_record(const Scene *scene, const SqlValue *row, Area area) {
    const SqlResult *result = result_of(scene);
    int indent = 0, y = 0;
    for (uint32_t column = 0; column < result->column_count; column++)
        indent = MAXIMUM(indent, text_width(result->values.items[column].text));
    area_take_left(&area, MARGIN);
    Area names = area_take_left(&area, MINIMUM(indent, MINIMUM(WIDEST_NAME, area.width / 2)));
    for (uint32_t column = 0; column < result->column_count; column++) {
        if (row[column].kind == VALUE_NULL)
            continue;
        area_text(names, 0, y, FAINT, result->values.items[column].text);
        Line line = cell_line(scene, row, column);
        int end = area_wrap(area, GAP, y, GAP, &line);
        y = MAXIMUM(end, y + 1);
    }
    return y + 1;
}

static Area take_column(Area *area, uint32_t width) {
    Area column = area_take_left(area, (int)width);
    area_take_left(area, GAP);
    return column;
}

static int draw_row(const Scene *scene, const SqlValue *row, Area area, const Numbers *widths) {
    int height = 1;
    area_take_left(&area, MARGIN);
    for (uint32_t column = 0; column < widths->count; column++) {
        Area cell = take_column(&area, widths->items[column]);
        Line line = cell_line(scene, row, column);
        int x = is_number(&row[column]) ? cell.width - line_width(&line) : 0;
        int end = area_wrap(cell, x, 0, 0, &line);
        height = MAXIMUM(height, end);
    }
    return height;
}

static void draw_column_names(const SqlResult *result, Area area) {
    area_take_left(&area, MARGIN);
    for (uint32_t column = 0; column < result->fitted.count; column++) {
        Area cell = take_column(&area, result->fitted.items[column]);
        const char *name = result->values.items[column].text;
        int x = is_number(&sql_row_at(result, 0)[column]) ? cell.width - text_width(name) : 0;
        area_text(cell, MAXIMUM(x, 0), 0, FAINT | UNDERLINED, name);
    }
}

static void draw_summary(const SqlResult *result, Area area) {
    Line line = {0};
    line_format(&line, FAINT, result->cut_short ? "{changed}only the first %u row%s" : "%u row%s",
                COUNTED(sql_row_count(result)));
    if (result->depends_on_step)
        line_format(&line, FAINT, " at step %u", result->step);
    area.width = area_line_before(area, area.width - 1, 0, &line) - GAP;
    line_add(&line, BOLD,
             result->query ? result->query : "Enter shows a view; :sql SELECT ... asks of them");
    area_line(area, MARGIN, 0, &line);
}

static uint32_t count(const Scene *scene) {
    return MAXIMUM(sql_row_count(result_of(scene)), result_of(scene)->column_count > 0);
}

// In print, the names of the columns come once, with the first row.
static int draw(const Scene *scene, uint32_t item, Area area) {
    SqlResult *result = result_of(scene);
    if (!sql_row_count(result))
        return area_wrap_text(area, MARGIN, 0, MARGIN, FAINT, "No rows.");
    const Numbers *widths = fit_columns(result, area.width);
    if (!widths->count)
        return draw_record(scene, sql_row_at(result, item), area);
    bool named = scene->batch && !item;
    if (named)
        draw_column_names(result, area);
    area.scrolled -= named;
    return named + draw_row(scene, sql_row_at(result, item), area, widths);
}

static int heading_rows(const Scene *scene) {
    return scene->batch ? 0 : 2;
}

static void decorate(const Scene *scene, const Window *window) {
    Area heading = window->heading;
    draw_summary(result_of(scene), area_take_top(&heading, 1));
    if (sql_row_count(result_of(scene)))
        draw_column_names(result_of(scene), heading);
}

// Goes to the first step that the row names; failing that, to its slot.
static void choose(const Scene *scene, Place place, Jump *jump) {
    const SqlResult *result = result_of(scene);
    if (!sql_row_count(result))
        return;
    const SqlValue *row = sql_row_at(result, place.item);
    uint32_t step = sql_row_step(scene, result, row), run = sql_row_run(scene, result, row);
    jump->returns = step == NOWHERE || run == scene->shown_run; // another run drops the result
    if (!result->query) {
        jump->command = "sql";
        text_format(&jump->argument, "SELECT * FROM %s", row->text);
    } else if (step != NOWHERE) {
        jump->run = jump->returns ? NOWHERE : run;
        jump->step = step;
    } else if ((jump->slot = sql_number_named(result, row, "slot")) != NOWHERE) {
        jump->step = result->step;
    } else {
        jump->refusal = "this row names no step and no slot to go to";
    }
}

const View sql_view = {
    .name = "sql",
    .summary = "the result of the last `sql` query",
    .holds_answer = true,
    .count = count,
    .draw = draw,
    .empty = "Nothing has been asked. :sql lists the views, and :sql SELECT ... asks.",
    .decorate = decorate,
    .heading_rows = heading_rows,
    .choose = choose,
    .choice = "go there",
};
