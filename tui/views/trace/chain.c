// A chain of links: under each claim stands the step's own sentence, and its number leads there.
#include "tui/views/trace/chain.h"

#include "tui/draw/table.h"
#include "tui/views/shared/links.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/source.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { DEEPEST_INDENT = 6, INDENT = 2, MOST_IN_LEGEND = 8, WIDEST_TEXT = 110 };

typedef struct Shown {
    Chain chain;
    Chronicle chronicle; // only the why view's is used
} Shown;

static void free_shown(void *memory) {
    Shown *shown = memory;
    chain_free(&shown->chain);
    chronicle_free(&shown->chronicle);
    free(shown);
}

static Shown *shown_in(Session *session, const View *view) {
    return view_memory(session, view, sizeof(Shown), free_shown);
}

const Chronicle *session_chronicle(Session *session) {
    Chronicle *chronicle = &shown_in(session, &why_view)->chronicle;
    if (!chronicle->trace)
        chronicle_build(chronicle, session->trace);
    return chronicle;
}

Chain *chain_begin(Session *session, const View *view) {
    Chain *chain = &shown_in(session, view)->chain;
    Scroll *scroll = &session_state(session, view)->scroll;
    chain_free(chain);
    scroll->top = scroll->cursor = (Place){0};
    return chain;
}

static const Chain *chain_of(Session *session) {
    return &shown_in(session, session->view)->chain;
}

// The links, and then what follows them.
static uint32_t count(Session *session) {
    const Chain *chain = chain_of(session);
    return chain->title.length ? chain->links.count + 1 : 0;
}

// Off screen it takes the rows it needs; on screen, at most `rows`.
static int draw_fact(const Session *session, Area area, int y, int rows, Line *line) {
    if (!session->batch)
        line_cut(line, rows * (area.width - 3) - (rows - 1) * 16);
    if (line->count)
        return area_wrap(area, 2, y, 2, line);
    vector_free(line);
    return y;
}

static void add_source(Line *line, Session *session, const Chain *chain) {
    const SourceRow *row = chain->topic.position == NOWHERE
                               ? NULL
                               : source_line_of(session_source(session), chain->topic.position);
    if (row)
        add_source_line(line, row);
}

static void add_legend(Line *line, Session *session, const Chain *chain) {
    OWNED Numbers registers = {0};
    OWNED Line names = {0};
    vector_each (const ChainLink, link, &chain->links)
        if (link->about.reg && registers.count < MOST_IN_LEGEND &&
            !numbers_contain(&registers, link->about.reg))
            vector_push(&registers, link->about.reg);
    add_variables(&names, session, &registers);
    line_add(line, FAINT, names.count ? "Variables: " : "");
    vector_each (Cell, cell, &names)
        vector_push(line, *cell);
}

static int draw_heading(Session *session, Area area) {
    const Chain *chain = chain_of(session);
    Line line = {0};
    add_words(&line, session, BOLD, text_string(&chain->title));
    int y = draw_fact(session, area, 0, 2, &line);
    add_words(&line, session, PLAIN, text_string(&chain->outcome));
    y = draw_fact(session, area, y, 2, &line);
    add_source(&line, session, chain);
    y = draw_fact(session, area, y, 1, &line);
    add_legend(&line, session, chain);
    return draw_fact(session, area, y, 1, &line);
}

static int draw_evidence(Session *session, uint32_t step, Area area, int y) {
    Line line = {0};
    line_add(&line, FAINT, "What stood in the way at step ");
    add_step_link(&line, session, step);
    line_add(&line, FAINT, ":");
    y = area_wrap(area, 2, y, 2, &line);
    TextTable table = {0};
    bool wanted = false;
    Query query = database_rows(session->trace->database, TABLE_DETAILS,
                                "WHERE step = ?1 ORDER BY position", step, 0);
    for (DetailRow row; query_row(&query, &row); row_free(TABLE_DETAILS, &row)) {
        if (strcmp(row.kind, "row") != 0)
            wanted = obstacle_words(&row);
        if (wanted)
            add_table_row(&table, session, &row);
    }
    return table_draw(area, 2, y, &table);
}

static int draw_link(Session *session, const ChainLink *link, Area area, int y) {
    bool causes = session->view == &why_view;
    int margin = 4 + digit_count(session->trace->heading.last_step);
    int x = margin + INDENT * (int)MINIMUM(link->depth, MINIMUM(DEEPEST_INDENT, area.width / 16U));
    StepRow row;
    trace_step(session->trace, link->step, &row);
    Line line = {0};
    add_step_link(&line, session, link->step);
    area_line_before(area, margin - 2, y, &line);
    line_add(&line, FAINT, trace_pass_of(session->trace, link->step)->name);
    if (link->step && row.kind)
        line_format(&line, FAINT, " · %s", row.kind);
    Area claim = area;
    if (area.width >= 72)
        claim.width = area_line_before(area, area.width - 1, y, &line) - 2;
    vector_free(&line);
    if (link->depth)
        area_put(area, x - INDENT, y, RULE, L'└');
    if (link->claim.length) {
        add_words(&line, session, BOLD, link->claim.bytes);
        y = area_wrap(claim, x, y, x, &line);
    }
    bool repeated = link != chain_of(session)->links.items && link[-1].step == link->step;
    if (link->step && row.text && !repeated) {
        add_words(&line, session, PLAIN, row.text);
        y = area_wrap(link->claim.length ? area : claim, x, y, x, &line);
    }
    row_free(TABLE_STEPS, &row);
    return y + (causes && session->batch);
}

// In print the heading goes with the first link, or it would be repeated on each page.
static int draw(Session *session, uint32_t item, Area area) {
    const Chain *chain = chain_of(session);
    area.width = session->batch ? area.width : MINIMUM(area.width, WIDEST_TEXT);
    int y = !item && session->batch ? draw_heading(session, area) + 1 : 0;
    if (item < chain->links.count)
        return draw_link(session, &chain->links.items[item], area, y);
    Line line = {0};
    line_add(&line, FAINT, text_string(&chain->remark));
    int gap = item && !session->batch;
    if (line.count)
        y = area_wrap(area, 2, y + gap, 2, &line);
    vector_free(&line);
    if (item && !session->batch) {
        line_add(&line, FAINT, "A step's sentence gives slot indexes as they were at that step.");
        y = area_wrap(area, 2, y + gap, 2, &line);
    }
    if (chain->evidence)
        y = draw_evidence(session, chain->evidence, area, y + gap);
    return item ? y : MAXIMUM(y, 1);
}

static int heading_rows(Session *session) {
    Area measure = {.width = session_state(session, session->view)->scroll.width};
    return session->batch || !count(session) ? 0 : draw_heading(session, measure) + 1;
}

static void decorate(Session *session, const Window *window) {
    draw_heading(session, window->heading);
}

static bool choose(Session *session, Place place, Error *error) {
    (void)error;
    const Chain *chain = chain_of(session);
    if (place.item >= chain->links.count) {
        if (chain->evidence)
            follow_step(session, chain->evidence);
        return true;
    }
    const ChainLink *link = &chain->links.items[place.item];
    follow_step(session, link->step);
    session_select(session, link->about.reg);
    uint32_t position = link->about.position;
    if (position != NOWHERE &&
        (snapshot_line(session->snapshot, position) || session_changed(session, position)))
        session_show_position(session, position);
    return true;
}

static bool topic_at(Session *session, Place place, Topic *topic) {
    const Chain *chain = chain_of(session);
    if (place.item >= chain->links.count)
        return false;
    *topic = chain->links.items[place.item].about;
    topic->position = topic->reg ? NOWHERE : topic->position;
    return true;
}

const View why_view = {
    .name = "why",
    .summary = "the answer to the last `why`: a chain of decisions",
    .moves_by_item = true,
    .count = count,
    .draw = draw,
    .empty = "Nothing has been asked. Press {w} on a line of the code, or on a selected register.",
    .decorate = decorate,
    .heading_rows = heading_rows,
    .choose = choose,
    .choice = "go to the step",
    .topic = topic_at,
};

const View history_view = {
    .name = "history",
    .summary = "the answer to the last `history`: every step that touched a value",
    .moves_by_item = true,
    .count = count,
    .draw = draw,
    .empty = "Nothing has been asked. Press {W} on a line of the code, or on a selected register.",
    .decorate = decorate,
    .heading_rows = heading_rows,
    .choose = choose,
    .choice = "go to the step",
    .topic = topic_at,
};
