// Each physical register and spill slot against the code: who holds it, and what keeps the
// register being placed, the candidate, out of it.
#include "db/spill_slots.h"
#include "engine/ir/slots.h"
#include "tui/views/chart.h"
#include "tui/views/listing.h"
#include "tui/views/reason.h"
#include "tui/views/words.h"

#include <string.h>

enum { LONGEST_NAME = 7, MOST_QUEUED = 24 };

// A column: a family of physical registers, or a spill slot.
typedef struct Home {
    uint32_t reg;
    uint32_t slot;        // its index in Trace.slots, or NOWHERE
    uint32_t offered;     // the member of the family that the candidate could have, or 0
    LiveSegments holders; // those on screen
    int width;
    bool shown;
} Home;

typedef struct Plan {
    const Session *session;
    const Window *window;
    uint32_t candidate;
    VECTOR(Home) homes;
    const SlotLiveness *slots;
    Bits *slots_live; // by row
} Plan;

static int listing_width(int width) {
    return MAXIMUM(width * 36 / 100, MINIMUM(30, width / 2));
}

static int draw(Session *session, uint32_t position, Area area) {
    return listing_draw(session, position, area, listing_width(area.width));
}

static int heading_rows(Session *session) {
    (void)session;
    return 2;
}

// Finding the columns

typedef struct KeptSlots {
    SlotLiveness liveness;
    uint32_t step;
} KeptSlots;

static void free_kept_slots(void *memory) {
    slot_liveness_free(&((KeptSlots *)memory)->liveness);
    free(memory);
}

static const SlotLiveness *slot_liveness_of(Session *session) {
    KeptSlots *kept = view_memory(session, &registers_view, sizeof *kept, free_kept_slots);
    uint32_t step = session->snapshot->step;
    bool current = kept->liveness.live_out.count &&
                   (kept->step == step || (kept->step + 1 == step && !session->changed.count));
    if (!current)
        slot_liveness_compute(&kept->liveness, session->snapshot);
    kept->step = step;
    return &kept->liveness;
}

static Home *home_of(Plan *plan, uint32_t reg) {
    vector_each (Home, home, &plan->homes)
        if (home->reg == reg)
            return home;
    vector_push(&plan->homes, (Home){.reg = reg, .slot = NOWHERE});
    return &vector_last(&plan->homes);
}

// The physical register that a segment lies in, or 0.
static uint32_t physical_for(const Session *session, const LiveSegment *segment) {
    bool fixed = register_kind(session->trace, segment->reg) == REGISTER_PHYSICAL;
    return fixed ? segment->reg : session->snapshot->virtuals[segment->reg].assigned;
}

static void find_register_homes(Plan *plan, const LiveSegments *segments) {
    const Session *session = plan->session;
    const Trace *trace = session->trace;
    uint32_t bank = chart_bank(session);
    if (bank != NO_BANK)
        vector_each (uint32_t, family, &trace->banks.items[bank].families)
            home_of(plan, *family);
    if (plan->candidate) {
        uint32_t class = session->snapshot->virtuals[plan->candidate].class;
        vector_each (uint32_t, reg, &trace->classes.items[class].allocatable)
            vector_each (uint32_t, family, &trace->registers.items[*reg].row.families)
                if (!home_of(plan, *family)->offered)
                    home_of(plan, *family)->offered = *reg;
    }
    vector_each (LiveSegment *, segment, segments) {
        const TraceRegister *physical = &trace->registers.items[physical_for(session, *segment)];
        vector_each (uint32_t, family, &physical->row.families) {
            if (physical->bank == NO_BANK)
                continue;
            Home *home = home_of(plan, *family);
            vector_push(&home->holders, *segment);
        }
    }
}

static void find_slot_homes(Plan *plan) {
    const Trace *trace = plan->session->trace;
    Bits seen = {0};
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
        vector_push(&plan->homes, (Home){.reg = trace->slots.items[slot], .slot = slot});
    vector_free(&seen);
}

static Line title_of(const Plan *plan, const Home *home) {
    const Session *session = plan->session;
    const char *name = register_name(session->trace, home->reg);
    Style style = register_style(session->snapshot, home->reg);
    Line line = {0};
    if (home->slot != NOWHERE)
        line_format(&line, style, "[%s]", strrchr(name, '.') + 1);
    else
        line_add(&line, plan->candidate && !home->offered ? FAINT : style, name + (*name == '$'));
    uint32_t assigned = session->snapshot->virtuals[plan->candidate].assigned;
    vector_each (Cell, cell, &line) {
        cell->link = (Link){"select", name};
        if (assigned && trace_related(session->trace, assigned, home->reg))
            cell->style |= BOLD | INVERSE;
    }
    return line;
}

static int width_of(const Plan *plan, const Home *home) {
    const Trace *trace = plan->session->trace;
    Line title = title_of(plan, home);
    int width = MAXIMUM(line_width(&title), 2);
    vector_free(&title);
    vector_each (LiveSegment *, segment, &home->holders)
        if (register_kind(trace, (*segment)->reg) == REGISTER_VIRTUAL)
            width = MAXIMUM(width, text_width(register_name(trace, (*segment)->reg)));
    if (home->slot != NOWHERE && plan->slots->holders.items[home->slot])
        width = MAXIMUM(width,
                        text_width(register_name(trace, plan->slots->holders.items[home->slot])));
    return MINIMUM(width, LONGEST_NAME) + 1;
}

// Lower ranks get a column first.
static int rank_of(const Plan *plan, const Home *home) {
    const Session *session = plan->session;
    const VirtualRow *candidate = &session->snapshot->virtuals[plan->candidate];
    if (mentions_register(session->trace, &session->snapshot->reason.registers, home->reg) ||
        trace_related(session->trace, candidate->assigned, home->reg) ||
        trace_related(session->trace, session->selected, home->reg) ||
        candidate->spill_slot == home->reg)
        return 0;
    for (uint32_t y = 0; home->slot != NOWHERE && y < plan->window->rows.count; y++) {
        const InstructionRow *line = chart_line(session, plan->window->rows.items[y]);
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
    Keys ranked = {0};
    for (uint32_t index = 0; index < plan->homes.count; index++)
        vector_push(&ranked, (uint64_t)rank_of(plan, &plan->homes.items[index]) << 32 | index);
    keys_sort(&ranked);
    uint32_t left_out = 0;
    vector_each (uint64_t, key, &ranked) {
        Home *home = &plan->homes.items[(uint32_t)*key];
        home->width = room > 0 ? width_of(plan, home) : 1;
        room -= home->width;
        home->shown = room >= 0;
        left_out += !home->shown;
    }
    vector_free(&ranked);
    return left_out;
}

// Drawing

static uint32_t units_in(const Trace *trace, uint32_t reg, uint32_t family) {
    const RegisterRow *row = &trace->registers.items[reg].row;
    for (uint32_t index = 0; index < row->families.count; index++)
        if (row->families.items[index] == family)
            return row->units.items[index];
    return 0;
}

static bool conflicts(const Plan *plan, const Home *home, const LiveSegment *holder, Point point) {
    const Session *session = plan->session;
    uint32_t units = holder->units
                         ? holder->units
                         : units_in(session->trace, physical_for(session, holder), home->reg);
    return holder->reg != plan->candidate &&
           units & units_in(session->trace, home->offered, home->reg) &&
           live_at(liveness_main_range(&session->snapshot->liveness, plan->candidate), point);
}

static void draw_name(const Plan *plan, const Home *home, int x, int y, uint32_t reg) {
    Line line = {0};
    add_register(&line, plan->session, plan->session->snapshot, reg);
    vector_each (Cell, cell, &line)
        cell->style |= reg == plan->candidate ? BOLD | INVERSE : 0;
    line_cut(&line, home->width - 1);
    area_line(plan->window->body, x, y, &line);
}

static void draw_register_home(const Plan *plan, const Home *home, int x) {
    const Session *session = plan->session;
    Area body = plan->window->body;
    LiveRange candidate = liveness_main_range(&session->snapshot->liveness, plan->candidate);
    uint32_t above = 0;
    for (int y = 0; y < (int)plan->window->rows.count; y++) {
        Place row = plan->window->rows.items[y];
        Point point = chart_point(session, row), top = point_at(row.item, SLOT_BLOCK);
        const LiveSegment *holder = NULL, *ending = NULL;
        bool conflict = false;
        vector_each (LiveSegment *, segment, &home->holders) {
            bool holds = (*segment)->start <= point && point < (*segment)->end;
            holder = holds ? *segment : holder;
            ending = (*segment)->start <= top && top < (*segment)->end ? *segment : ending;
            conflict |= holds && conflicts(plan, home, *segment, point);
        }
        bool clobbered = call_clobbers(session->trace, chart_line(session, row),
                                       home->offered ? home->offered : home->reg);
        const LiveSegment *across = clobbered && home->offered ? live_at(candidate, point) : NULL;
        conflict |= across && across->def != point;
        const LiveSegment *drawn = holder ? holder : chart_line(session, row) ? ending : NULL;
        bool fixed = drawn && register_kind(session->trace, drawn->reg) == REGISTER_PHYSICAL;
        Style style = drawn ? segment_style(session->snapshot, drawn) : FAINT;
        if (holder && !fixed && holder->reg != above)
            draw_name(plan, home, x, y, holder->reg);
        else if (drawn || (clobbered && !conflict))
            area_put(body, x, y, style, !drawn ? L'×' : !holder ? L'┴' : fixed ? L'▒' : L'┃');
        for (int at = x; conflict && at < x + home->width; at++) {
            const Cell *cell = area_cell(body, at, y);
            conflict = cell && cell->character != ' ';
            if (!conflict)
                area_put(body, at, y, REMOVED | BOLD, L'✗');
        }
        above = holder ? holder->reg : 0;
    }
}

static void draw_slot_home(const Plan *plan, const Home *home, int x) {
    uint32_t holder = plan->slots->holders.items[home->slot];
    bool above = false;
    for (int y = 0; y < (int)plan->window->rows.count; y++) {
        const InstructionRow *line = chart_line(plan->session, plan->window->rows.items[y]);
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
static void add_worklist(Line *line, const Session *session, const char *name, uint32_t most) {
    const Snapshot *snapshot = session->snapshot;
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
        add_register(line, session, snapshot, first[index]);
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

static void draw_queue(const Session *session, Area area) {
    enum { MOST_WORKLISTS = 6, FEW_QUEUED = 4 };
    const char *names[MOST_WORKLISTS];
    uint32_t count = 0;
    for (const char *name = "";
         count < MOST_WORKLISTS && (name = worklist_after(session->snapshot, name));)
        names[count++] = name;
    Line line = {0};
    if (!count)
        line_add(&line, FAINT, "No register is waiting to be placed.");
    for (uint32_t index = 0; index < count; index++)
        add_worklist(&line, session, names[index], count > 1 ? FEW_QUEUED : MOST_QUEUED);
    area_line(area, 2, 0, &line);
}

// The selected register, or else the step's first.
static uint32_t candidate_of(Session *session) {
    uint32_t reg = focus_on_register(session);
    bool exists = reg != NOWHERE && session->snapshot->virtuals[reg].life.until &&
                  liveness_main_range(&session->snapshot->liveness, reg).count;
    return exists ? reg : 0;
}

static void decorate(Session *session, const Window *whole) {
    Window window = *whole;
    draw_queue(session, area_take_top(&window.heading, 1));
    Plan plan = {.session = session,
                 .window = &window,
                 .candidate = candidate_of(session),
                 .slots = slot_liveness_of(session),
                 .slots_live = memory_allocate(window.rows.count, sizeof(Bits))};
    LiveSegments segments = chart_segments(session, &window);
    int start = listing_width(window.body.width), x = start;
    if (plan.candidate) {
        int width =
            MINIMUM(text_width(register_name(session->trace, plan.candidate)), LONGEST_NAME);
        chart_draw_name(session, window.heading, x, 0, width, plan.candidate);
        chart_draw_range(session, &window, x, plan.candidate);
        x += MAXIMUM(width, 3) + 1;
    }
    find_register_homes(&plan, &segments);
    find_slot_homes(&plan);
    uint32_t left_out = choose_homes(&plan, window.body.width - x);
    vector_each (Home, home, &plan.homes) {
        if (home->shown) {
            Line line = title_of(&plan, home);
            area_line(window.heading, x, 0, &line);
            (home->slot == NOWHERE ? draw_register_home : draw_slot_home)(&plan, home, x);
            x += home->width;
        }
        vector_free(&home->holders);
    }
    listing_draw_heading(session, &window, start, left_out);
    chart_draw_guides(session, &window, start, x);
    for (uint32_t y = 0; y < window.rows.count; y++)
        vector_free(&plan.slots_live[y]);
    free(plan.slots_live);
    vector_free(&plan.homes);
    vector_free(&segments);
}

const View registers_view = {
    .name = "registers",
    .summary = "who holds each physical register and spill slot, with the queue and conflicts",
    .has_tab = true,
    .lists_code = true,
    .count = listing_count,
    .draw = draw,
    .decorate = decorate,
    .heading_rows = heading_rows,
    .panel = reason_panel,
    .focus = listing_focus,
    .choose = listing_choose,
    .choice = "select",
};
