// The file's functions, to pick from.
#include "tui/views/view.h"

#include <string.h>

enum { NAME_COLUMN = 16 };

static uint32_t count(Session *session) {
    return session->module->functions.count;
}

static int draw(Session *session, uint32_t item, Area area) {
    const ModuleFunction *function = &session->module->functions.items[item];
    const char *readable = symbols_readable(&session->module->symbols, function->name);
    if (!session_matches(session, function->name) && !session_matches(session, readable))
        return 0;
    bool open = session->trace && !strcmp(session->trace->heading.function, function->name);
    Line line = {0};
    line_format(&line, FAINT, "%u", function->size);
    area_line_before(area, NAME_COLUMN - 2, 0, &line);
    line_add_link(&line, open ? ACCENT | BOLD : PLAIN, readable,
                  (Link){"function", function->name});
    if (session->batch && readable != function->name)
        line_format(&line, FAINT, "  %s", function->name);
    return area_wrap(area, NAME_COLUMN, 0, NAME_COLUMN + 2, &line);
}

static void decorate(Session *session, const Window *window) {
    Line line = {0};
    line_add(&line, FAINT, "instructions");
    line_pad(&line, NAME_COLUMN - 2);
    line_add_count(&line, FAINT, count(session), "function", "functions");
    if (session->search.length)
        line_format(&line, FAINT, "; these match '%s'", session->search.bytes);
    area_line(window->heading, 2, 0, &line);
}

static bool choose(Session *session, Place place, Error *error) {
    return session_open_function(session, place.item, error);
}

const View functions_view = {
    .name = "functions",
    .summary = "the file's functions, to pick from",
    .shows = SHOWS_FILE,
    .filters = true,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .heading_rows = one_heading_row,
    .choose = choose,
    .choice = "open",
};
