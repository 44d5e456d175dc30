#include "tui/views/trace/bookmarks.h"

#include "tui/views/shared/links.h"
#include "tui/views/shared/words.h"

static int draw_note(const Session *session, const Bookmark *bookmark, Area area, int y) {
    Line line = {0};
    line_add(&line, CHANGED | BOLD, "◆ ");
    line_add(&line, CHANGED | BOLD,
             *bookmark->name || *bookmark->note ? bookmark->name : "bookmark");
    line_add(&line, CHANGED, *bookmark->name && *bookmark->note ? ": " : "");
    add_words(&line, session, CHANGED, bookmark->note);
    return area_wrap(area, 0, y, 2, &line);
}

int draw_bookmark(const Session *session, Area area, int y, int gap) {
    const Bookmark *bookmark = bookmark_at(&session->trace->bookmarks, session->snapshot->step);
    return bookmark ? draw_note(session, bookmark, area, y) + gap : y;
}

static uint32_t count(Session *session) {
    return session->trace->bookmarks.count;
}

static int draw(Session *session, uint32_t item, Area area) {
    const Bookmark *bookmark = &session->trace->bookmarks.items[item];
    Area number = area_take_left(&area, 2 + digit_count(session->trace->heading.last_step));
    Line line = {0};
    add_step_link(&line, session, bookmark->step);
    area_line_before(number, number.width, 0, &line);
    area_take_left(&area, 2);
    int y = draw_note(session, bookmark, area, 0);
    StepRow step;
    trace_step(session->trace, bookmark->step, &step);
    line_format(&line, FAINT, "%s  ", trace_pass_of(session->trace, bookmark->step)->name);
    add_words(&line, session, PLAIN, step.text ? step.text : "");
    row_free(TABLE_STEPS, &step);
    return area_wrap(area, 2, y, 2, &line);
}

static uint32_t focus(Session *session) {
    return bookmarks_before(&session->trace->bookmarks, session->snapshot->step);
}

static bool choose(Session *session, Place place, Error *error) {
    (void)error;
    follow_step(session, session->trace->bookmarks.items[place.item].step);
    return true;
}

const View bookmarks_view = {
    .name = "bookmarks",
    .summary = "the steps that you have marked, with your notes",
    .count = count,
    .draw = draw,
    .empty = "No step is marked. {m} marks one, and {M} writes a note about it.",
    .focus = focus,
    .choose = choose,
    .choice = "go there",
};
