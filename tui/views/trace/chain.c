// A chain of links: under each claim stands the step's own sentence, and its number leads there.
#include "tui/views/trace/chain.h"

#include "tui/draw/table.h"
#include "tui/views/shared/links.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/source.h"
#include "tui/views/shared/words.h"

enum { DEEPEST_INDENT = 6, INDENT = 2, WIDEST_TEXT = 110 };

static void free_chain(void *memory) {
    chain_free(memory);
    free(memory);
}

Chain *chain_begin(const Scene *scene, const View *view) {
    view_ask(scene, view, (Inquiry){0});
    return view_memory(scene, view, sizeof(Chain), free_chain);
}

static const Chain *chain_of(const Scene *scene) {
    return view_memory(scene, scene->view, sizeof(Chain), free_chain);
}

// The links, and then what follows them.
static uint32_t count(const Scene *scene) {
    const Chain *chain = chain_of(scene);
    return chain->title.length ? chain->links.count + 1 : 0;
}

// Off screen it takes the rows it needs; on screen, at most `rows`.
static int draw_fact(const Scene *scene, Area area, int y, int rows, Line *line) {
    if (!scene->batch)
        line_cut(line, rows * (area.width - 3) - (rows - 1) * 16);
    if (line->count)
        return area_wrap(area, 2, y, 2, line);
    vector_free(line);
    return y;
}

// As add_words(), with each register that holds a variable called by that.
static void add_named(Line *line, const Scene *scene, Style style, const char *text) {
    OWNED Text named = {0};
    name_variables(&named, scene, NO_STEP, text);
    add_words(line, scene, style, text_string(&named));
}

static int draw_heading(const Scene *scene, Area area) {
    const Chain *chain = chain_of(scene);
    Line line = {0};
    add_named(&line, scene, BOLD, text_string(&chain->title));
    int y = draw_fact(scene, area, 0, 2, &line);
    add_named(&line, scene, PLAIN, text_string(&chain->outcome));
    y = draw_fact(scene, area, y, 2, &line);
    uint32_t position = chain->topic.position;
    if (position != NOWHERE && source_line_of(scene_source(scene), position))
        add_source_line(&line, source_line_of(scene_source(scene), position));
    return draw_fact(scene, area, y, 1, &line);
}

Query obstacles_at(Trace *trace, uint32_t step) {
    return database_rows(trace->database, TABLE_DETAILS,
                         "WHERE step = ?1 AND (candidates != '[]' OR position + 1 IN (SELECT "
                         "position FROM details WHERE step = ?1 AND candidates != '[]')) "
                         "ORDER BY position",
                         step, 0);
}

static int draw_evidence(const Scene *scene, uint32_t step, Area area, int y) {
    Line line = {0};
    line_add(&line, FAINT, "What stood in the way at step ");
    add_step_link(&line, scene, step);
    y = area_wrap(area, 2, y, 2, line_format(&line, FAINT, ":"));
    TextTable table = {0};
    Query query = obstacles_at(scene->trace, step);
    for (DetailRow row; query_row(&query, &row); row_free(TABLE_DETAILS, &row)) {
        OWNED Text named = {0};
        name_variables(&named, scene, NO_STEP, row.text);
        add_table_row(&table, scene, &(DetailRow){.kind = row.kind, .text = text_string(&named)});
    }
    return table_draw(area, 2, y, &table);
}

static int draw_link(const Scene *scene, const ChainLink *link, Area area, int y) {
    bool causes = scene->view == &why_view;
    int margin = 4 + digit_count(scene->trace->heading.last_step);
    int x = margin + INDENT * (int)MINIMUM(link->depth, MINIMUM(DEEPEST_INDENT, area.width / 16U));
    StepRow row;
    trace_step(scene->trace, link->step, &row);
    Line line = {0};
    add_step_link(&line, scene, link->step);
    area_line_before(area, margin - 2, y, &line);
    line_add(&line, FAINT, trace_pass_of(scene->trace, link->step)->name);
    if (link->step && row.kind)
        line_format(&line, FAINT, " · %s", row.kind);
    Area claim = area;
    if (area.width >= 72)
        claim.width = area_line_before(area, area.width - 1, y, &line) - 2;
    vector_free(&line);
    if (link->depth)
        area_put(area, x - INDENT, y, RULE, L'└');
    if (link->claim.length) {
        add_named(&line, scene, BOLD, link->claim.bytes);
        y = area_wrap(claim, x, y, x, &line);
    }
    bool repeated = link != chain_of(scene)->links.items && link[-1].step == link->step;
    if (link->step && row.text && !repeated) {
        add_named(&line, scene, PLAIN, row.text);
        y = area_wrap(link->claim.length ? area : claim, x, y, x, &line);
    }
    row_free(TABLE_STEPS, &row);
    vector_each (uint32_t, call, &link->calls) {
        const SourceRow *source = source_line_of(scene_source(scene), *call);
        const InstructionRow *code = snapshot_line(scene->snapshot, *call);
        if (!source && !code)
            continue;
        line_add(&line, FAINT, "Derived: it is live across the call at ");
        if (source)
            add_source_line(&line, source);
        else
            line_format(&line, PLAIN, "%u  %s", snapshot_number(scene->snapshot, *call),
                        code->brief);
        y = area_wrap(area, x, y, x, &line);
    }
    return y + (causes && scene->batch);
}

// In print the heading goes with the first link, or it would be repeated on each page.
static int draw(const Scene *scene, uint32_t item, Area area) {
    const Chain *chain = chain_of(scene);
    area.width = scene->batch ? area.width : MINIMUM(area.width, WIDEST_TEXT);
    int y = !item && scene->batch ? draw_heading(scene, area) + 1 : 0;
    if (item < chain->links.count)
        return draw_link(scene, &chain->links.items[item], area, y);
    int gap = item && !scene->batch;
    if (chain->remark.length)
        y = area_wrap(area, 2, y + gap, 2, STYLED(FAINT, "%s", chain->remark.bytes));
    if (gap)
        y = area_wrap_text(area, 2, y + gap, 2, FAINT,
                           "A step's sentence gives slot indexes as they were at that step.");
    if (chain->evidence)
        y = draw_evidence(scene, chain->evidence, area, y + gap);
    return item ? y : MAXIMUM(y, 1);
}

static int heading_rows(const Scene *scene) {
    Area measure = {.width = view_state(scene, scene->view)->scroll.width};
    return scene->batch || !count(scene) ? 0 : draw_heading(scene, measure) + 1;
}

static void decorate(const Scene *scene, const Window *window) {
    draw_heading(scene, window->heading);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const Chain *chain = chain_of(scene);
    if (place.item < chain->links.count) {
        const ChainLink *link = &chain->links.items[place.item];
        jump->step = link->step;
        jump->reg = link->about.reg;
        jump->position = link->about.position;
        jump->topic = (Topic){jump->reg, jump->reg ? NOWHERE : jump->position};
    } else if (chain->evidence) {
        jump->step = chain->evidence;
    }
    jump->returns = jump->step != NOWHERE;
}

#define CHAIN_OPERATIONS                                                                           \
    .moves_by_item = true, .names_topics = true, .holds_answer = true, .count = count,             \
    .draw = draw, .decorate = decorate, .heading_rows = heading_rows, .choose = choose,            \
    .choice = "go to the step"

const View why_view = {
    .name = "why",
    .summary = "the answer to the last `why`: a chain of decisions",
    .empty = "Nothing has been asked. Press {w} on a line of the code, or on a selected register.",
    CHAIN_OPERATIONS,
};

const View history_view = {
    .name = "history",
    .summary = "the answer to the last `history`: every step that touched a value",
    .empty = "Nothing has been asked. Press {W} on a line of the code, or on a selected register.",
    CHAIN_OPERATIONS,
};
