// Memory SSA beside the code, and what each load depends on.
#include "tui/views/code/memory.h"

#include "db/snapshot/rebuild.h"
#include "db/store/accesses.h"
#include "tui/views/shared/links.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"

enum { ACCESS_WIDTH = 17, LEAST_LISTING = 30, MOST_LISTING = 64 };

typedef struct MemoryView {
    MemoryMap map;
    VECTOR(AccessRow) rows; // by position
    Numbers ended;          // by position: the number of a phi or def that the step removed, or 0
} MemoryView;

static void forget_rows(MemoryView *view) {
    while (view->rows.count)
        access_row_free(&vector_pop(&view->rows));
    vector_free(&view->rows);
}

VIEW_MEMORY(kept, MemoryView, &memory_view, memory_map_free(&memory->map), forget_rows(memory),
            vector_free(&memory->ended))

bool memory_is_updating(const Scene *scene) {
    return scene->snapshot->access_count;
}

static void find_removed_phis(const Scene *scene, MemoryView *view) {
    const Trace *trace = scene->trace;
    vector_extend(&view->ended, trace->entries.count);
    Query query = database_rows(trace->database, TABLE_ACCESSES, "WHERE until = ?1",
                                scene->snapshot->step, 0);
    for (AccessRow row; query_row(&query, &row); row_free(TABLE_ACCESSES, &row))
        if (access_kind_named(row.kind) >= ACCESS_PHI && memory_is_updating(scene))
            view->ended.items[trace->positions.items[row.entry]] = row.number;
}

static MemoryView *view_of(const Scene *scene) {
    const Rebuilt *rebuilt = snapshot_rebuild(scene->snapshot);
    if (!view_renew(scene, &memory_view, rebuilt->serial))
        return kept(scene);
    MemoryView *view = kept(scene);
    memory_map_build(&view->map, rebuilt->function, rebuilt->references);
    vector_each (const TraceEntry, entry, &scene->trace->entries)
        vector_push(&view->rows,
                    access_row(access_at(&view->map.ssa, entry->row.id), entry->row.id));
    find_removed_phis(scene, view);
    return view;
}

static uint32_t entry_at(const Scene *scene, uint32_t position) {
    return scene->trace->entries.items[position].row.id;
}

static bool is_load(const Scene *scene, uint32_t entry) {
    return view_of(scene)->map.lines.items[entry].kind == ACCESS_USE;
}

static const AccessRow *access_shown(const Scene *scene, uint32_t position) {
    return memory_is_updating(scene) ? &scene->snapshot->accesses[position]
                                     : &view_of(scene)->rows.items[position];
}

static void add_state(Line *line, const Scene *scene, MemoryState state, Style weight) {
    uint32_t number = access_shown(scene, scene->trace->positions.items[state])->number;
    line_format(line, (Style)((number ? FIRST_HUE + number % HUE_COUNT : PLAIN) | weight), "M%u",
                number);
}

static void add_phi(Line *line, const Scene *scene, const AccessRow *row, bool finished) {
    line_format(line, ACCENT | BOLD, "φ{faint}(");
    for (uint32_t index = 0; index < row->states.count; index++) {
        line_add(line, FAINT, index ? ", " : "");
        add_state(line, scene, row->states.items[index], 0);
        line_format(line, FAINT, ": %s",
                    snapshot_block_name(scene->snapshot, row->predecessors.items[index]));
    }
    if (!finished)
        line_add(line, CHANGED | BOLD, row->states.count ? ", ?" : "?");
    line_add(line, FAINT, ")");
}

static void add_access(Line *line, const Scene *scene, const AccessRow *row, AccessKind kind) {
    if (makes_state(kind)) {
        add_state(line, scene, row->entry, BOLD);
        line_add(line, FAINT, " = ");
    }
    if (kind >= ACCESS_PHI) {
        add_phi(line, scene, row, kind == ACCESS_PHI);
        return;
    }
    line_format(line, FAINT, "%s(", row->kind);
    if (row->state == row->entry)
        line_add(line, CHANGED | BOLD, "?");
    else
        add_state(line, scene, row->state, 0);
    line_add(line, FAINT, ")");
}

// The reason is left out where it would not fit.
static void add_alias(Line *line, AliasResult alias, int room) {
    Style style = alias.answer == ALIAS_MUST ? ADDED : alias.answer == ALIAS_NO ? FAINT : CHANGED;
    line_add(line, style, aliasing_name(alias.answer));
    if (line_width(line) + 2 + text_width(alias.reason) <= room)
        line_format(line, FAINT, ": %s", alias.reason);
}

static void add_dependence(Line *line, const Scene *scene, const Dependence *found, int room) {
    bool def = found->kind == DEPENDS_ON_DEF;
    bool decided = def || found->kind == DEPENDS_ON_CLOBBER;
    if (found->non_local)
        line_add(line, FAINT, decided && room < 36 ? "↑ " : "non-local, ");
    if (decided) {
        line_add(line, (def ? ADDED : CHANGED) | BOLD, def ? "def " : "clobber ");
        add_slot_link(line, scene->snapshot, PLAIN, scene->trace->positions.items[found->entry]);
        line_add(line, FAINT, " · ");
        add_alias(line, vector_last(&found->answers).alias, room);
    } else if (found->kind == DEPENDS_ON_JOIN) {
        uint32_t block = view_of(scene)->map.ssa.function->entries.items[found->entry]->block->id;
        line_format(line, PLAIN, "φ of %s", snapshot_block_name(scene->snapshot, block));
    } else if (found->kind == DEPENDS_ON_UNKNOWN) {
        line_format(line, BOLD, "unknown{faint} after %d %s", MOST_SCANNED,
                    found->non_local ? "defs" : "lines");
    } else {
        line_add(line, PLAIN, found->kind == DEPENDS_ON_CALLER ? "the caller" : "never runs");
    }
}

static int draw_answers(const Scene *scene, const Dependence *found, Area area, int x, int y) {
    vector_each (const AliasAnswer, answer, &found->answers) {
        bool load = is_load(scene, answer->entry);
        Line line = {0};
        line_add(&line, RULE, answer == &vector_last(&found->answers) ? "└ " : "├ ");
        add_slot_link(&line, scene->snapshot, PLAIN, scene->trace->positions.items[answer->entry]);
        line_add(&line, FAINT, load ? " (a load) " : " ");
        add_alias(&line, answer->alias, INT32_MAX);
        area_line(area, MAXIMUM(MINIMUM(x, area.width - 1 - line_width(&line)), 2), y++, &line);
    }
    return y;
}

static int listing_width(int width) {
    return MINIMUM(MAXIMUM(width * 42 / 100, MINIMUM(LEAST_LISTING, width / 2)), MOST_LISTING);
}

static int draw_load(const Scene *scene, uint32_t position, Area area, int rows) {
    MemoryView *view = view_of(scene);
    bool opened = bits_has(&view_state(scene, &memory_view)->unfolded, position);
    if (!opened && !area_shows(area, 0))
        return rows;
    int start = listing_width(area.width) + 2, x = start + ACCESS_WIDTH;
    Dependence found = memory_dependence(&view->map, entry_at(scene, position));
    Line line = {0};
    add_dependence(&line, scene, &found, area.width - x);
    area_line(area, x, 0, &line);
    rows = opened ? draw_answers(scene, &found, area, start, rows) : rows;
    vector_free(&found.answers);
    return rows;
}

Line memory_access_line(const Scene *scene, uint32_t position) {
    const MemoryView *view = view_of(scene);
    const AccessRow *row = access_shown(scene, position);
    AccessKind kind = access_kind_named(row->kind);
    uint32_t ended = view->ended.items[position];
    uint32_t step = scene->snapshot->step;
    bool added =
        kind >= ACCESS_PHI ? !ended : scene->trace->entries.items[position].row.first_step == step;
    bool built = trace_pass_of(scene->trace, step)->first_step == step;
    Line line = {0};
    if (!kind && ended)
        line_format(&line, REMOVED, "- M%u = φ", ended);
    else if (kind && memory_is_updating(scene) && row->life.since == step && !built)
        line_add(&line, (added ? ADDED : CHANGED) | BOLD, added ? "+ " : "~ ");
    line_pad(&line, 2);
    if (kind)
        add_access(&line, scene, row, kind);
    return line;
}

static int draw(const Scene *scene, uint32_t position, Area area) {
    int x = listing_width(area.width), rows = listing_draw(scene, position, area, x);
    Line line = memory_access_line(scene, position);
    if (scene->batch && access_kind_named(access_shown(scene, position)->kind) >= ACCESS_PHI)
        return MAXIMUM(rows, area_wrap(area, x, 0, x + 4, &line));
    area_line(area, x, 0, &line);
    return is_load(scene, entry_at(scene, position)) ? draw_load(scene, position, area, rows)
                                                     : rows;
}

static void decorate(const Scene *scene, const Window *window) {
    const MemoryMap *map = &view_of(scene)->map;
    int x = listing_width(window->body.width);
    listing_draw_heading(scene, window, x, 0);
    Line line = {0};
    line_add(&line, FAINT, memory_is_updating(scene) ? "updater's SSA" : "memory SSA");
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
static uint32_t focus(const Scene *scene) {
    const Snapshot *snapshot = scene->snapshot;
    const Numbers *entries = &snapshot->reason.entries;
    if (!memory_is_updating(scene) || scene->changed.count || !entries->count)
        return listing_focus(scene);
    return scene->trace->positions.items[entries->items[0]];
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    MemoryView *view = view_of(scene);
    if (!is_load(scene, entry_at(scene, place.item))) {
        listing_choose(scene, place, jump);
        return;
    }
    Dependence found = memory_dependence(&view->map, entry_at(scene, place.item));
    if (!found.answers.count)
        jump->remark = "The search met no other access, so it asked about no alias.";
    vector_free(&found.answers);
    jump->unfolds = true;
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
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
    .choice = "aliases",
};
