// Each physical register and spill slot against the code: who holds it, and what keeps the
// register being placed, the candidate, out of it.
#include "db/query/conflicts.h"
#include "db/query/spill_slots.h"
#include "engine/ir/slots.h"
#include "tui/views/code/chart_area.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { LONGEST_NAME = 7, MOST_QUEUED = 24, TALL = 18 };

// A family of physical registers, or a spill slot.
typedef struct RegisterColumn {
    uint32_t reg;
    uint32_t slot;        // its index in Trace.slots, or NOWHERE
    uint32_t offered;     // the member of the family that the candidate could have, or 0
    LiveSegments holders; // those on screen
    int width;
    bool shown;
} RegisterColumn;

typedef struct ColumnLayout {
    const Scene *scene;
    const Window *window;
    uint32_t candidate;
    VECTOR(RegisterColumn) columns;
    const SlotLiveness *slots;
    Bits *slots_live; // by row
} ColumnLayout;

// The code gets the room that a machine with few registers leaves.
static int listing_width(const Scene *scene, int width) {
    enum { USUAL_COLUMN = 5, OTHER_COLUMNS = 5 };
    uint32_t most = 0;
    vector_each (const Bank, bank, &scene->trace->banks)
        most = MAXIMUM(most, bank->virtual_count ? bank->families.count : 0);
    int spare = MINIMUM(width - ((int)most + OTHER_COLUMNS) * USUAL_COLUMN, width * 55 / 100);
    return MAXIMUM(MAXIMUM(width * 36 / 100, spare), MINIMUM(30, width / 2));
}

static int draw(const Scene *scene, uint32_t position, Area area) {
    return listing_draw(scene, position, area, listing_width(scene, area.width));
}

// The queue, the verdicts and the titles. Where rows are scarce, the first two share one.
static int heading_rows(const Scene *scene) {
    return view_state(scene, &code_view)->scroll.height >= TALL ? 3 : 2;
}

// Finding the columns

typedef struct KeptSlots {
    SlotLiveness liveness;
    uint32_t step;
} KeptSlots;

VIEW_MEMORY(kept_slots, KeptSlots, &registers_view, slot_liveness_free(&memory->liveness))

static const SlotLiveness *slot_liveness_of(const Scene *scene) {
    KeptSlots *kept = kept_slots(scene);
    uint32_t step = scene->snapshot->step;
    bool current = kept->liveness.live_out.count &&
                   (kept->step == step || (kept->step + 1 == step && !scene->changed.count));
    if (!current)
        slot_liveness_compute(&kept->liveness, scene->snapshot);
    kept->step = step;
    return &kept->liveness;
}

static RegisterColumn *column_of(ColumnLayout *layout, uint32_t reg) {
    vector_each (RegisterColumn, column, &layout->columns)
        if (column->reg == reg)
            return column;
    vector_push(&layout->columns, (RegisterColumn){.reg = reg, .slot = NOWHERE});
    return &vector_last(&layout->columns);
}

static void find_register_columns(ColumnLayout *layout, const LiveSegments *segments) {
    const Scene *scene = layout->scene;
    const Trace *trace = scene->trace;
    uint32_t bank = chart_bank(scene);
    if (bank != NO_BANK)
        vector_each (uint32_t, family, &trace->banks.items[bank].families)
            column_of(layout, *family);
    if (layout->candidate) {
        uint32_t class = scene->snapshot->virtuals[layout->candidate].class;
        vector_each (uint32_t, reg, &trace->classes.items[class].allocatable)
            vector_each (uint32_t, family, &trace->registers.items[*reg].row.families)
                if (!column_of(layout, *family)->offered)
                    column_of(layout, *family)->offered = *reg;
    }
    vector_each (LiveSegment *, segment, segments) {
        const TraceRegister *physical =
            &trace->registers.items[physical_holding(scene->snapshot, *segment)];
        vector_each (uint32_t, family, &physical->row.families) {
            if (physical->bank == NO_BANK)
                continue;
            RegisterColumn *column = column_of(layout, *family);
            vector_push(&column->holders, *segment);
        }
    }
}

static void find_slot_columns(ColumnLayout *layout) {
    const Trace *trace = layout->scene->trace;
    OWNED Bits seen = {0};
    for (uint32_t y = 0; y < layout->window->rows.count; y++) {
        uint32_t position = layout->window->rows.items[y].item;
        slot_liveness_after(layout->slots, trace, position, &layout->slots_live[y]);
        bits_unite(&seen, &layout->slots_live[y]);
    }
    vector_each (SlotAccess, access, &layout->slots->accesses)
        if (access->position >= layout->window->rows.items[0].item &&
            access->position <= vector_last(&layout->window->rows).item)
            bits_add(&seen, access->slot);
    bits_each (slot, &seen)
        vector_push(&layout->columns,
                    (RegisterColumn){.reg = trace->slots.items[slot], .slot = slot});
}

static Line title_of(const ColumnLayout *layout, const RegisterColumn *column) {
    const Scene *scene = layout->scene;
    const char *name = register_name(scene->trace, column->reg);
    Style style = register_style(scene->snapshot, column->reg);
    Line line = {0};
    if (column->slot != NOWHERE)
        line_format(&line, style, "[%s]", strchr(name, '.') ? strrchr(name, '.') + 1 : name);
    else
        line_add(&line, layout->candidate && !column->offered ? FAINT : style,
                 name + (*name == '$'));
    uint32_t assigned = scene->snapshot->virtuals[layout->candidate].assigned;
    vector_each (GridCell, cell, &line) {
        cell->link = (Link){"select", name};
        if (assigned && trace_related(scene->trace, assigned, column->reg))
            cell->style |= BOLD | INVERSE;
    }
    return line;
}

static int width_of(const ColumnLayout *layout, const RegisterColumn *column) {
    const Trace *trace = layout->scene->trace;
    OWNED Line title = title_of(layout, column);
    int width = MAXIMUM(line_width(&title), 2);
    vector_each (LiveSegment *, segment, &column->holders)
        if (register_kind(trace, (*segment)->reg) == REGISTER_VIRTUAL)
            width = MAXIMUM(width, text_width(register_name(trace, (*segment)->reg)));
    if (column->slot != NOWHERE && layout->slots->holders.items[column->slot])
        width = MAXIMUM(
            width, text_width(register_name(trace, layout->slots->holders.items[column->slot])));
    return MINIMUM(width, LONGEST_NAME) + 1;
}

// Lower ranks get a column first.
static int rank_of(const ColumnLayout *layout, const RegisterColumn *column) {
    const Scene *scene = layout->scene;
    const VirtualRow *candidate = &scene->snapshot->virtuals[layout->candidate];
    if (mentions_register(scene->trace, &scene->snapshot->reason.registers, column->reg) ||
        trace_related(scene->trace, candidate->assigned, column->reg) ||
        trace_related(scene->trace, scene->selected, column->reg) ||
        candidate->spill_slot == column->reg)
        return 0;
    for (uint32_t y = 0; column->slot != NOWHERE && y < layout->window->rows.count; y++) {
        const InstructionRow *line = chart_line(scene->snapshot, layout->window->rows.items[y]);
        if (line && (numbers_contain(&line->reads, column->reg) ||
                     numbers_contain(&line->writes, column->reg)))
            return 1;
    }
    if (column->holders.count)
        return column->offered || !layout->candidate ? 1 : 4;
    return column->slot != NOWHERE ? 2 : 3;
}

// Returns how many are left out.
static uint32_t choose_columns(ColumnLayout *layout, int room) {
    OWNED Keys ranked = {0};
    for (uint32_t index = 0; index < layout->columns.count; index++)
        vector_push(&ranked,
                    (uint64_t)rank_of(layout, &layout->columns.items[index]) << 32 | index);
    keys_sort(&ranked);
    uint32_t left_out = 0;
    vector_each (uint64_t, key, &ranked) {
        RegisterColumn *column = &layout->columns.items[(uint32_t)*key];
        column->width = room > 0 ? width_of(layout, column) : 1;
        room -= column->width;
        column->shown = room >= 0;
        left_out += !column->shown;
    }
    return left_out;
}

// Drawing

static void draw_name(const ColumnLayout *layout, const RegisterColumn *column, int x, int y,
                      uint32_t reg) {
    Line line = {0};
    add_register(&line, layout->scene, layout->scene->snapshot, reg);
    vector_each (GridCell, cell, &line)
        cell->style |= reg == layout->candidate ? BOLD | INVERSE : 0;
    line_cut(&line, column->width - 1);
    area_line(layout->window->body, x, y, &line);
}

// What a family holds on one row.
typedef struct Holding {
    const LiveSegment *holder, *ending;
    bool clobbered, conflict;
} Holding;

static Holding holding_at(const ColumnLayout *layout, const RegisterColumn *column, Place row) {
    const Scene *scene = layout->scene;
    const Snapshot *snapshot = scene->snapshot;
    const InstructionRow *line = chart_line(scene->snapshot, row);
    Point point = chart_point(scene->snapshot, row), top = point_at(row.item, SLOT_BLOCK);
    const LiveSegment *own =
        column->offered
            ? live_at(liveness_main_range(&snapshot->liveness, layout->candidate), point)
            : NULL;
    Holding holding = {.clobbered = call_clobbers(scene->trace, line,
                                                  column->offered ? column->offered : column->reg)};
    holding.conflict = holding.clobbered && own && own->start < point;
    vector_each (LiveSegment *, each, &column->holders) {
        const LiveSegment *segment = *each;
        if (line && segment->start <= top && top < segment->end)
            holding.ending = segment;
        if (point < segment->start || point >= segment->end)
            continue;
        holding.holder = segment;
        holding.conflict |= own && own != segment &&
                            segment_occupies(snapshot, segment, column->offered, column->reg);
    }
    return holding;
}

// In the first blank cell of the column.
static void draw_conflict(Area body, int x, int end, int y, bool continued) {
    while (x + 1 < end && area_cell(body, x, y) && area_cell(body, x, y)->character != ' ')
        x++;
    area_put(body, x, y, continued ? REMOVED : REMOVED | BOLD, continued ? L'┊' : L'✗');
}

static void draw_register_column(const ColumnLayout *layout, const RegisterColumn *column, int x) {
    const Snapshot *snapshot = layout->scene->snapshot;
    Area body = layout->window->body;
    Holding above = {0};
    for (int y = 0; y < (int)layout->window->rows.count; y++) {
        Holding here = holding_at(layout, column, layout->window->rows.items[y]);
        bool same = here.holder && above.holder && here.holder->reg == above.holder->reg;
        if (here.holder && here.holder->units)
            area_put(body, x, y, segment_style(snapshot, here.holder), L'║');
        else if (same)
            area_put(body, x, y, segment_style(snapshot, here.holder), L'┃');
        else if (here.holder)
            draw_name(layout, column, x, y, here.holder->reg);
        else if (here.ending)
            area_put(body, x, y, segment_style(snapshot, here.ending),
                     here.ending->units ? L'╨' : L'┻');
        else if (here.clobbered && !here.conflict)
            area_put(body, x, y, FAINT, L'×');
        if (here.conflict)
            draw_conflict(body, x, x + column->width, y, same && above.conflict);
        above = here;
    }
}

static void draw_slot_column(const ColumnLayout *layout, const RegisterColumn *column, int x) {
    uint32_t holder = layout->slots->holders.items[column->slot];
    bool above = false;
    for (int y = 0; y < (int)layout->window->rows.count; y++) {
        const InstructionRow *line =
            chart_line(layout->scene->snapshot, layout->window->rows.items[y]);
        bool live = bits_has(&layout->slots_live[y], column->slot);
        bool stored = line && numbers_contain(&line->writes, column->reg);
        bool loaded = line && numbers_contain(&line->reads, column->reg);
        if (live && !above && !loaded && holder)
            draw_name(layout, column, x, y, holder);
        else if (live || stored || loaded)
            area_put(layout->window->body, x, y, CHANGED,
                     stored   ? L'●'
                     : loaded ? (live ? L'┼' : L'┴')
                              : L'│');
        above = live;
    }
}

// The registers on one worklist, the next to come out first.
static void add_worklist(Line *line, const Scene *scene, const char *name, uint32_t most) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t first[MOST_QUEUED + 1], kept = 0, total = 0;
    bits_each (reg, &snapshot->waiting) {
        if (strcmp(snapshot->virtuals[reg].worklist, name) != 0)
            continue;
        uint32_t at = kept;
        for (; at && snapshot->virtuals[first[at - 1]].priority < snapshot->virtuals[reg].priority;
             at--)
            first[at] = first[at - 1];
        first[at] = reg;
        kept = MINIMUM(kept + 1, most);
        total++;
    }
    line_format(line, FAINT, "%s of %u:", name, total);
    for (uint32_t index = 0; index < kept; index++) {
        line_add(line, PLAIN, " ");
        add_register(line, scene, snapshot, first[index]);
    }
    line_add(line, FAINT, total > kept ? " …  " : "  ");
}

// The worklist whose name comes next in the alphabet, or NULL.
static const char *worklist_after(const Snapshot *snapshot, const char *previous) {
    const char *next = NULL;
    bits_each (reg, &snapshot->waiting) {
        const char *name = snapshot->virtuals[reg].worklist;
        if (strcmp(name, previous) > 0 && (!next || strcmp(name, next) < 0))
            next = name;
    }
    return next;
}

static void draw_queue(const Scene *scene, Area area) {
    enum { MOST_WORKLISTS = 6, FEW_QUEUED = 4 };
    if (quiz_is_asking(scene))
        return;
    const char *names[MOST_WORKLISTS];
    uint32_t count = 0;
    for (const char *name = "";
         count < MOST_WORKLISTS && (name = worklist_after(scene->snapshot, name));)
        names[count++] = name;
    Line line = {0};
    if (!count)
        line_add(&line, FAINT, "The queue is empty.");
    for (uint32_t index = 0; index < count; index++)
        add_worklist(&line, scene, names[index], count > 1 ? FEW_QUEUED : MOST_QUEUED);
    area_line(area, 2, 0, &line);
}

// The selected register, or else the step's first. Its conflicts would answer the quiz's question.
static uint32_t candidate_of(const Scene *scene) {
    uint32_t reg = focus_on_register(scene);
    bool exists = reg != NOWHERE && scene->snapshot->virtuals[reg].life.until &&
                  liveness_main_range(&scene->snapshot->liveness, reg).count;
    return exists && !quiz_is_asking(scene) ? reg : 0;
}

// `verdicts` is the row above the titles, which says whether each is free for the whole interval.
static int draw_columns(const ColumnLayout *layout, Area verdicts, int x) {
    OWNED Bits blocked = {0};
    if (layout->candidate)
        find_blocked_registers(layout->scene->snapshot, layout->candidate, true, &blocked);
    vector_each (RegisterColumn, column, &layout->columns) {
        if (!column->shown)
            continue;
        Line title = title_of(layout, column);
        area_line(layout->window->heading, x, 0, &title);
        if (column->offered && bits_has(&blocked, column->offered))
            area_put(verdicts, x, 0, REMOVED, L'✗');
        else if (column->offered)
            area_put(verdicts, x, 0, ADDED | BOLD, L'✓');
        (column->slot == NOWHERE ? draw_register_column : draw_slot_column)(layout, column, x);
        x += column->width;
    }
    return x;
}

static void free_layout(ColumnLayout *layout) {
    for (uint32_t y = 0; y < layout->window->rows.count; y++)
        vector_free(&layout->slots_live[y]);
    free(layout->slots_live);
    vector_each (RegisterColumn, column, &layout->columns)
        vector_free(&column->holders);
    vector_free(&layout->columns);
}

static void decorate(const Scene *scene, const Window *whole) {
    Window window = *whole;
    Area queue = window.heading;
    window.heading = area_take_bottom(&queue, 1);
    Area above = queue, verdicts = area_take_bottom(&above, 1);
    ColumnLayout layout = {.scene = scene,
                           .window = &window,
                           .candidate = candidate_of(scene),
                           .slots = slot_liveness_of(scene),
                           .slots_live = memory_allocate(window.rows.count, sizeof(Bits))};
    int start = listing_width(scene, window.body.width), x = start;
    Chart chart = chart_of(scene, &window);
    if (layout.candidate) {
        int width =
            MINIMUM(text_width(register_name(scene->trace, layout.candidate)), LONGEST_NAME);
        Picture picture = {0};
        chart_add_name(&picture, &chart, layout.candidate, (Spot){x, -1}, width);
        chart_add_range(&picture, &chart, layout.candidate, x);
        chart_draw(&window, &picture);
        x += MAXIMUM(width, 3) + 1;
        queue.width = above.height ? queue.width : MINIMUM(queue.width, x - 1);
    }
    draw_queue(scene, queue);
    OWNED LiveSegments segments = chart_segments(&chart);
    find_register_columns(&layout, &segments);
    find_slot_columns(&layout);
    listing_draw_heading(scene, &window, start, choose_columns(&layout, window.body.width - x));
    chart_draw_guides(scene, &window, start, draw_columns(&layout, verdicts, x));
    free_layout(&layout);
}

const View registers_view = {
    .name = "registers",
    .summary = "who holds each physical register and spill slot, with the queue and conflicts",
    .has_tab = true,
    .draw = draw,
    .decorate = decorate,
    .heading_rows = heading_rows,
    LISTS_CODE(listing_count),
};
