// Memory SSA beside the code, and what each load depends on.
#include "tui/views/code/memory.h"

#include "db/query/memory/memory.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

enum { ACCESS_WIDTH = 17, LEAST_LISTING = 30, MOST_LISTING = 64 };

typedef struct MemoryView {
    MemoryMap map;
    Bits opened;   // the positions of the loads that show all their alias answers
    Numbers ended; // by position: the number of a phi or def that the step removed, or 0
} MemoryView;

static void free_view(void *memory) {
    MemoryView *view = memory;
    memory_map_free(&view->map);
    vector_free(&view->opened);
    vector_free(&view->ended);
    free(view);
}

bool memory_is_updating(const Session *session) {
    return session->snapshot->access_count;
}

static void find_removed_phis(const Session *session, MemoryView *view) {
    const Trace *trace = session->trace;
    view->ended.count = 0;
    vector_extend(&view->ended, trace->entries.count);
    Query query = database_rows(trace->database, TABLE_ACCESSES, "WHERE until = ?1",
                                session->snapshot->step, 0);
    for (AccessRow row; query_row(&query, &row); row_free(TABLE_ACCESSES, &row))
        if (access_kind_named(row.kind) >= ACCESS_PHI && memory_is_updating(session))
            view->ended.items[trace->positions.items[row.entry]] = row.number;
}

static MemoryView *view_of(Session *session) {
    MemoryView *view = view_memory(session, &memory_view, sizeof *view, free_view);
    if (!view->map.lines.count || view->map.step != session->snapshot->step) {
        memory_map_build(&view->map, session->snapshot);
        find_removed_phis(session, view);
    }
    return view;
}

static const AccessRow *access_shown(Session *session, uint32_t position) {
    return memory_is_updating(session) ? &session->snapshot->accesses[position]
                                       : &view_of(session)->map.lines.items[position].row;
}

static void add_state(Line *line, Session *session, MemoryState state, Style weight) {
    uint32_t number = access_shown(session, session->trace->positions.items[state])->number;
    line_format(line, (Style)((number ? FIRST_HUE + number % HUE_COUNT : PLAIN) | weight), "M%u",
                number);
}

static void add_phi(Line *line, Session *session, const AccessRow *row, bool finished) {
    line_add(line, ACCENT | BOLD, "φ");
    line_add(line, FAINT, "(");
    for (uint32_t index = 0; index < row->states.count; index++) {
        line_add(line, FAINT, index ? ", " : "");
        add_state(line, session, row->states.items[index], 0);
        line_format(line, FAINT, ": %s",
                    snapshot_block_name(session->snapshot, row->predecessors.items[index]));
    }
    if (!finished)
        line_add(line, CHANGED | BOLD, row->states.count ? ", ?" : "?");
    line_add(line, FAINT, ")");
}

static void add_access(Line *line, Session *session, const AccessRow *row, AccessKind kind) {
    if (makes_state(kind)) {
        add_state(line, session, row->entry, BOLD);
        line_add(line, FAINT, " = ");
    }
    if (kind >= ACCESS_PHI) {
        add_phi(line, session, row, kind == ACCESS_PHI);
        return;
    }
    line_format(line, FAINT, "%s(", row->kind);
    if (row->state == row->entry)
        line_add(line, CHANGED | BOLD, "?");
    else
        add_state(line, session, row->state, 0);
    line_add(line, FAINT, ")");
}

static void add_place(Line *line, const Session *session, uint32_t position) {
    uint32_t first = line->count;
    line_format(
        line, PLAIN, "%u",
        snapshot_number(session->snapshot, snapshot_slot_holder(session->snapshot, position)));
    while (first < line->count)
        line->items[first++].link = (Link){"line", NULL};
}

// The reason is left out where it would not fit.
static void add_alias(Line *line, Alias alias, int room) {
    Style style = alias.answer == ALIAS_MUST ? ADDED : alias.answer == ALIAS_NO ? FAINT : CHANGED;
    line_add(line, style, aliasing_name(alias.answer));
    if (line_width(line) + 2 + text_width(alias.reason) <= room)
        line_format(line, FAINT, ": %s", alias.reason);
}

static void add_dependence(Line *line, const Session *session, const Dependence *found, int room) {
    bool def = found->kind == DEPENDS_ON_DEF;
    bool decided = def || found->kind == DEPENDS_ON_CLOBBER;
    if (found->non_local)
        line_add(line, FAINT, decided && room < 36 ? "↑ " : "non-local, ");
    if (decided) {
        line_add(line, (def ? ADDED : CHANGED) | BOLD, def ? "def " : "clobber ");
        add_place(line, session, found->position);
        line_add(line, FAINT, " · ");
        add_alias(line, vector_last(&found->answers).alias, room);
    } else if (found->kind == DEPENDS_ON_JOIN) {
        uint32_t block = session->trace->entries.items[found->position].row.block;
        line_format(line, PLAIN, "φ of %s", snapshot_block_name(session->snapshot, block));
    } else if (found->kind == DEPENDS_ON_UNKNOWN) {
        line_add(line, BOLD, "unknown");
        line_format(line, FAINT, " after %d %s", MOST_SCANNED, found->non_local ? "defs" : "lines");
    } else {
        line_add(line, PLAIN, found->kind == DEPENDS_ON_CALLER ? "the caller" : "never runs");
    }
}

static int draw_answers(Session *session, const Dependence *found, Area area, int x, int y) {
    vector_each (const AliasAnswer, answer, &found->answers) {
        bool load = view_of(session)->map.lines.items[answer->position].kind == ACCESS_USE;
        Line line = {0};
        line_add(&line, RULE, answer == &vector_last(&found->answers) ? "└ " : "├ ");
        add_place(&line, session, answer->position);
        line_add(&line, FAINT, load ? " (a load) " : " ");
        add_alias(&line, answer->alias, INT32_MAX);
        area_line(area, MAXIMUM(MINIMUM(x, area.width - 1 - line_width(&line)), 2), y++, &line);
    }
    return y;
}

static int listing_width(int width) {
    return MINIMUM(MAXIMUM(width * 42 / 100, MINIMUM(LEAST_LISTING, width / 2)), MOST_LISTING);
}

static int draw_load(Session *session, uint32_t position, Area area, int rows) {
    MemoryView *view = view_of(session);
    bool opened = bits_has(&view->opened, position);
    if (!opened && !area_shows(area, 0))
        return rows;
    int start = listing_width(area.width) + 2, x = start + ACCESS_WIDTH;
    Dependence found = memory_dependence(&view->map, position);
    Line line = {0};
    add_dependence(&line, session, &found, area.width - x);
    area_line(area, x, 0, &line);
    rows = opened ? draw_answers(session, &found, area, start, rows) : rows;
    vector_free(&found.answers);
    return rows;
}

Line memory_access_line(Session *session, uint32_t position) {
    const MemoryView *view = view_of(session);
    const AccessRow *row = access_shown(session, position);
    AccessKind kind = access_kind_named(row->kind);
    uint32_t ended = view->ended.items[position];
    uint32_t step = session->snapshot->step;
    bool added = kind >= ACCESS_PHI
                     ? !ended
                     : session->trace->entries.items[position].row.first_step == step;
    bool built = trace_pass_of(session->trace, step)->first_step == step;
    Line line = {0};
    if (!kind && ended)
        line_format(&line, REMOVED, "- M%u = φ", ended);
    else if (kind && memory_is_updating(session) && row->life.since == step && !built)
        line_add(&line, (added ? ADDED : CHANGED) | BOLD, added ? "+ " : "~ ");
    line_pad(&line, 2);
    if (kind)
        add_access(&line, session, row, kind);
    return line;
}

static int draw(Session *session, uint32_t position, Area area) {
    const MemoryView *view = view_of(session);
    int x = listing_width(area.width), rows = listing_draw(session, position, area, x);
    Line line = memory_access_line(session, position);
    if (session->batch && access_kind_named(access_shown(session, position)->kind) >= ACCESS_PHI)
        return MAXIMUM(rows, area_wrap(area, x, 0, x + 4, &line));
    area_line(area, x, 0, &line);
    return view->map.lines.items[position].kind == ACCESS_USE
               ? draw_load(session, position, area, rows)
               : rows;
}

static void decorate(Session *session, const Window *window) {
    const MemoryMap *map = &view_of(session)->map;
    int x = listing_width(window->body.width);
    listing_draw_heading(session, window, x, 0);
    Line line = {0};
    line_add(&line, FAINT, memory_is_updating(session) ? "updater's SSA" : "memory SSA");
    line_pad(&line, ACCESS_WIDTH);
    if (map->undescribed)
        line_format(&line, CHANGED, "%u undescribed lines left out", map->undescribed);
    else
        line_add(&line, FAINT,
                 map->counts[ACCESS_USE]   ? "the load depends on"
                 : map->counts[ACCESS_DEF] ? "there is no load"
                                           : "nothing touches memory");
    area_line(window->heading, x + 2, 0, &line);
}

// The first access that the updater's step changed, else what the step is about.
static uint32_t focus(Session *session) {
    const Snapshot *snapshot = session->snapshot;
    const Numbers *entries = &snapshot->reason.entries;
    if (!memory_is_updating(session) || session->changed.count || !entries->count)
        return listing_focus(session);
    return session->trace->positions.items[entries->items[0]];
}

static bool choose(Session *session, Place place, Error *error) {
    MemoryView *view = view_of(session);
    if (view->map.lines.items[place.item].kind != ACCESS_USE)
        return listing_choose(session, place, error);
    Dependence found = memory_dependence(&view->map, place.item);
    if (!found.answers.count)
        session_say(session, "The search met no other access, so it asked about no alias.");
    vector_free(&found.answers);
    (bits_has(&view->opened, place.item) ? bits_remove : bits_add)(&view->opened, place.item);
    return true;
}

const View memory_view = {
    .name = "memory",
    .summary = "memory SSA beside the code, and what each load depends on; enter on a load lists "
               "its alias answers",
    .has_tab = true,
    .lists_code = true,
    .count = listing_count,
    .draw = draw,
    .decorate = decorate,
    .heading_rows = one_heading_row,
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
    .choice = "aliases",
};
