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

// A column: a family of physical registers, or a spill slot.
typedef struct RegisterHome {
    uint32_t reg;
    uint32_t slot;        // its index in Trace.slots, or NOWHERE
    uint32_t offered;     // the member of the family that the candidate could have, or 0
    LiveSegments holders; // those on screen
    int width;
    bool shown;
} RegisterHome;

typedef struct Plan {
    const Scene *scene;
    const Window *window;
    uint32_t candidate;
    VECTOR(RegisterHome) homes;
    const SlotLiveness *slots;
    Bits *slots_live; // by row
} Plan;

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

static RegisterHome *home_of(Plan *plan, uint32_t reg) {
    vector_each (RegisterHome, home, &plan->homes)
        if (home->reg == reg)
            return home;
    vector_push(&plan->homes, (RegisterHome){.reg = reg, .slot = NOWHERE});
    return &vector_last(&plan->homes);
}

static void find_register_homes(Plan *plan, const LiveSegments *segments) {
    const Scene *scene = plan->scene;
    const Trace *trace = scene->trace;
    uint32_t bank = chart_bank(scene);
    if (bank != NO_BANK)
        vector_each (uint32_t, family, &trace->banks.items[bank].families)
            home_of(plan, *family);
    if (plan->candidate) {
        uint32_t class = scene->snapshot->virtuals[plan->candidate].class;
        vector_each (uint32_t, reg, &trace->classes.items[class].allocatable)
            vector_each (uint32_t, family, &trace->registers.items[*reg].row.families)
                if (!home_of(plan, *family)->offered)
                    home_of(plan, *family)->offered = *reg;
    }
    vector_each (LiveSegment *, segment, segments) {
        const TraceRegister *physical =
            &trace->registers.items[physical_holding(scene->snapshot, *segment)];
        vector_each (uint32_t, family, &physical->row.families) {
            if (physical->bank == NO_BANK)
                continue;
            RegisterHome *home = home_of(plan, *family);
            vector_push(&home->holders, *segment);
        }
    }
}

static void find_slot_homes(Plan *plan) {
    const Trace *trace = plan->scene->trace;
    OWNED Bits seen = {0};
    for (uint32_t y = 0; y < plan->window->rows.count; y++) {
        uint32_t position = plan->window->rows.items[y].item;
        slot_liveness_after(plan->slots, trace, position, &plan->slots_live[y]);
        bits_unite(&seen, &plan->slots_live[y]);
    }
    vector_each (SlotAccess, access, &plan->slots->accesses)
        if (access->position >= plan->window->rows.items[0].item &&
            access->position <= vector_last(&plan->window->rows).item)
            bits_add(&seen, access->slot);
    bits_each (slot, &seen)
        vector_push(&plan->homes, (RegisterHome){.reg = trace->slots.items[slot], .slot = slot});
}

static Line title_of(const Plan *plan, const RegisterHome *home) {
    const Scene *scene = plan->scene;
    const char *name = register_name(scene->trace, home->reg);
    Style style = register_style(scene->snapshot, home->reg);
    Line line = {0};
    if (home->slot != NOWHERE)
        line_format(&line, style, "[%s]", strchr(name, '.') ? strrchr(name, '.') + 1 : name);
    else
        line_add(&line, plan->candidate && !home->offered ? FAINT : style, name + (*name == '$'));
    uint32_t assigned = scene->snapshot->virtuals[plan->candidate].assigned;
    vector_each (GridCell, cell, &line) {
        cell->link = (Link){"select", name};
        if (assigned && trace_related(scene->trace, assigned, home->reg))
            cell->style |= BOLD | INVERSE;
    }
    return line;
}

static int width_of(const Plan *plan, const RegisterHome *home) {
    const Trace *trace = plan->scene->trace;
    OWNED Line title = title_of(plan, home);
    int width = MAXIMUM(line_width(&title), 2);
    vector_each (LiveSegment *, segment, &home->holders)
        if (register_kind(trace, (*segment)->reg) == REGISTER_VIRTUAL)
            width = MAXIMUM(width, text_width(register_name(trace, (*segment)->reg)));
    if (home->slot != NOWHERE && plan->slots->holders.items[home->slot])
        width = MAXIMUM(width,
                        text_width(register_name(trace, plan->slots->holders.items[home->slot])));
    return MINIMUM(width, LONGEST_NAME) + 1;
}

// Lower ranks get a column first.
static int rank_of(const Plan *plan, const RegisterHome *home) {
    const Scene *scene = plan->scene;
    const VirtualRow *candidate = &scene->snapshot->virtuals[plan->candidate];
    if (mentions_register(scene->trace, &scene->snapshot->reason.registers, home->reg) ||
        trace_related(scene->trace, candidate->assigned, home->reg) ||
        trace_related(scene->trace, scene->selected, home->reg) ||
        candidate->spill_slot == home->reg)
        return 0;
    for (uint32_t y = 0; home->slot != NOWHERE && y < plan->window->rows.count; y++) {
        const InstructionRow *line = chart_line(scene->snapshot, plan->window->rows.items[y]);
        if (line &&
            (numbers_contain(&line->reads, home->reg) || numbers_contain(&line->writes, home->reg)))
            return 1;
    }
    if (home->holders.count)
        return home->offered || !plan->candidate ? 1 : 4;
    return home->slot != NOWHERE ? 2 : 3;
}

// Returns how many are left out.
static uint32_t choose_homes(Plan *plan, int room) {
    OWNED Keys ranked = {0};
    for (uint32_t index = 0; index < plan->homes.count; index++)
        vector_push(&ranked, (uint64_t)rank_of(plan, &plan->homes.items[index]) << 32 | index);
    keys_sort(&ranked);
    uint32_t left_out = 0;
    vector_each (uint64_t, key, &ranked) {
        RegisterHome *home = &plan->homes.items[(uint32_t)*key];
        home->width = room > 0 ? width_of(plan, home) : 1;
        room -= home->width;
        home->shown = room >= 0;
        left_out += !home->shown;
    }
    return left_out;
}

// Drawing

static void draw_name(const Plan *plan, const RegisterHome *home, int x, int y, uint32_t reg) {
    Line line = {0};
    add_register(&line, plan->scene, plan->scene->snapshot, reg);
    vector_each (GridCell, cell, &line)
        cell->style |= reg == plan->candidate ? BOLD | INVERSE : 0;
    line_cut(&line, home->width - 1);
    area_line(plan->window->body, x, y, &line);
}

// What a family holds on one row.
typedef struct Holding {
    const LiveSegment *holder, *ending;
    bool clobbered, conflict;
} Holding;

static Holding holding_at(const Plan *plan, const RegisterHome *home, Place row) {
    const Scene *scene = plan->scene;
    const Snapshot *snapshot = scene->snapshot;
    const InstructionRow *line = chart_line(scene->snapshot, row);
    Point point = chart_point(scene->snapshot, row), top = point_at(row.item, SLOT_BLOCK);
    const LiveSegment *own =
        home->offered ? live_at(liveness_main_range(&snapshot->liveness, plan->candidate), point)
                      : NULL;
    Holding holding = {
        .clobbered = call_clobbers(scene->trace, line, home->offered ? home->offered : home->reg)};
    holding.conflict = holding.clobbered && own && own->start < point;
    vector_each (LiveSegment *, each, &home->holders) {
        const LiveSegment *segment = *each;
        if (line && segment->start <= top && top < segment->end)
            holding.ending = segment;
        if (point < segment->start || point >= segment->end)
            continue;
        holding.holder = segment;
        holding.conflict |=
            own && own != segment && segment_occupies(snapshot, segment, home->offered, home->reg);
    }
    return holding;
}

// In the first blank cell of the column.
static void draw_conflict(Area body, int x, int end, int y, bool continued) {
    while (x + 1 < end && area_cell(body, x, y) && area_cell(body, x, y)->character != ' ')
        x++;
    area_put(body, x, y, continued ? REMOVED : REMOVED | BOLD, continued ? L'┊' : L'✗');
}

static void draw_register_home(const Plan *plan, const RegisterHome *home, int x) {
    const Snapshot *snapshot = plan->scene->snapshot;
    Area body = plan->window->body;
    Holding above = {0};
    for (int y = 0; y < (int)plan->window->rows.count; y++) {
        Holding here = holding_at(plan, home, plan->window->rows.items[y]);
        bool same = here.holder && above.holder && here.holder->reg == above.holder->reg;
        if (here.holder && here.holder->units)
            area_put(body, x, y, segment_style(snapshot, here.holder), L'║');
        else if (same)
            area_put(body, x, y, segment_style(snapshot, here.holder), L'┃');
        else if (here.holder)
            draw_name(plan, home, x, y, here.holder->reg);
        else if (here.ending)
            area_put(body, x, y, segment_style(snapshot, here.ending),
                     here.ending->units ? L'╨' : L'┻');
        else if (here.clobbered && !here.conflict)
            area_put(body, x, y, FAINT, L'×');
        if (here.conflict)
            draw_conflict(body, x, x + home->width, y, same && above.conflict);
        above = here;
    }
}

static void draw_slot_home(const Plan *plan, const RegisterHome *home, int x) {
    uint32_t holder = plan->slots->holders.items[home->slot];
    bool above = false;
    for (int y = 0; y < (int)plan->window->rows.count; y++) {
        const InstructionRow *line = chart_line(plan->scene->snapshot, plan->window->rows.items[y]);
        bool live = bits_has(&plan->slots_live[y], home->slot);
        bool stored = line && numbers_contain(&line->writes, home->reg);
        bool loaded = line && numbers_contain(&line->reads, home->reg);
        if (live && !above && !loaded && holder)
            draw_name(plan, home, x, y, holder);
        else if (live || stored || loaded)
            area_put(plan->window->body, x, y, CHANGED,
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
static int draw_homes(const Plan *plan, Area verdicts, int x) {
    OWNED Bits blocked = {0};
    if (plan->candidate)
        find_blocked_registers(plan->scene->snapshot, plan->candidate, true, &blocked);
    vector_each (RegisterHome, home, &plan->homes) {
        if (!home->shown)
            continue;
        Line title = title_of(plan, home);
        area_line(plan->window->heading, x, 0, &title);
        if (home->offered && bits_has(&blocked, home->offered))
            area_put(verdicts, x, 0, REMOVED, L'✗');
        else if (home->offered)
            area_put(verdicts, x, 0, ADDED | BOLD, L'✓');
        (home->slot == NOWHERE ? draw_register_home : draw_slot_home)(plan, home, x);
        x += home->width;
    }
    return x;
}

static void free_plan(Plan *plan) {
    for (uint32_t y = 0; y < plan->window->rows.count; y++)
        vector_free(&plan->slots_live[y]);
    free(plan->slots_live);
    vector_each (RegisterHome, home, &plan->homes)
        vector_free(&home->holders);
    vector_free(&plan->homes);
}

static void decorate(const Scene *scene, const Window *whole) {
    Window window = *whole;
    Area queue = window.heading;
    window.heading = area_take_bottom(&queue, 1);
    Area above = queue, verdicts = area_take_bottom(&above, 1);
    Plan plan = {.scene = scene,
                 .window = &window,
                 .candidate = candidate_of(scene),
                 .slots = slot_liveness_of(scene),
                 .slots_live = memory_allocate(window.rows.count, sizeof(Bits))};
    int start = listing_width(scene, window.body.width), x = start;
    Chart chart = chart_of(scene, &window);
    if (plan.candidate) {
        int width = MINIMUM(text_width(register_name(scene->trace, plan.candidate)), LONGEST_NAME);
        Picture picture = {0};
        chart_add_name(&picture, &chart, plan.candidate, (Spot){x, -1}, width);
        chart_add_range(&picture, &chart, plan.candidate, x);
        chart_draw(&window, &picture);
        x += MAXIMUM(width, 3) + 1;
        queue.width = above.height ? queue.width : MINIMUM(queue.width, x - 1);
    }
    draw_queue(scene, queue);
    OWNED LiveSegments segments = chart_segments(&chart);
    find_register_homes(&plan, &segments);
    find_slot_homes(&plan);
    listing_draw_heading(scene, &window, start, choose_homes(&plan, window.body.width - x));
    chart_draw_guides(scene, &window, start, draw_homes(&plan, verdicts, x));
    free_plan(&plan);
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
