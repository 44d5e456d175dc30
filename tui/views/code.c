// The code, with intervals and register pressure beside it.
#include "tui/views/chart.h"
#include "tui/views/listing.h"
#include "tui/views/reason.h"
#include "tui/views/words.h"

enum { LONGEST_NAME = 10, SUBJECTS_ALWAYS_SHOWN = 2, BAR_WIDTH = 5, ROOM_FOR_BAR = 96 };

static int listing_width(const Session *session, int width) {
    int share = width * (session->full_text ? 65 : 52) / 100;
    return MAXIMUM(share, MINIMUM(44, width * 2 / 3));
}

static int draw(Session *session, uint32_t position, Area area) {
    return listing_draw(session, position, area, listing_width(session, area.width));
}

// The second row says where each register is placed.
static int heading_rows(Session *session) {
    return session->snapshot->placed_count ? 2 : 1;
}

// Choosing the columns

typedef struct Choice {
    const Session *session;
    Bits live, offered; // registers
    Keys columns;       // a register, under a key that sorts it
    int room;
    uint32_t left_out;
} Choice;

static uint32_t location_of(const Session *session, uint32_t reg) {
    const VirtualRow *virtual = &session->snapshot->virtuals[reg];
    return virtual->assigned ? virtual->assigned : virtual->spill_slot;
}

// The mark and a value number come first, and then the lanes.
static int lanes_offset(const Session *session, uint32_t reg) {
    uint32_t segments = liveness_main_range(&session->snapshot->liveness, reg).count;
    return segments <= 10 ? 2 : segments <= 100 ? 3 : 5;
}

static int column_width(const Session *session, uint32_t reg) {
    int name = text_width(register_name(session->trace, reg));
    if (location_of(session, reg))
        name = MAXIMUM(name, text_width(register_name(session->trace, location_of(session, reg))));
    int marks = register_kind(session->trace, reg) == REGISTER_VIRTUAL
                    ? lanes_offset(session, reg) + chart_lane_count(session, reg)
                    : 1;
    return MAXIMUM(MAXIMUM(MINIMUM(name, LONGEST_NAME), marks), 3) + 1;
}

static void offer(Choice *choice, uint32_t named, bool even_if_elsewhere) {
    const Session *session = choice->session;
    uint32_t reg = trace_family(session->trace, named);
    LiveRange range = liveness_main_range(&session->snapshot->liveness, reg);
    bool live = bits_has(&choice->live, reg);
    if (bits_has(&choice->offered, reg) || !(live || (even_if_elsewhere && range.count)))
        return;
    bits_add(&choice->offered, reg);
    choice->room -= choice->room > 0 ? column_width(session, reg) : 1;
    if (choice->room < 0) {
        choice->left_out += live;
        return;
    }
    // Virtual registers in the order in which they start, then physical ones.
    uint64_t order =
        register_kind(session->trace, reg) == REGISTER_VIRTUAL ? range.items[0]->start : NOWHERE;
    vector_push(&choice->columns, order << 32 | reg);
}

static void offer_row(Choice *choice, const Window *window, int y) {
    const InstructionRow *line = y >= 0 && y < (int)window->rows.count
                                     ? chart_line(choice->session, window->rows.items[y])
                                     : NULL;
    for (int list = 0; line && list < 2; list++)
        vector_each (uint32_t, reg, list ? &line->reads : &line->writes)
            if (choice->session->trace->registers.items[*reg].bank != NO_BANK)
                offer(choice, *reg, false);
}

static void choose_columns(Choice *choice, const Window *window, const LiveSegments *segments) {
    const Session *session = choice->session;
    const Numbers *subjects = &session->snapshot->reason.registers;
    vector_each (LiveSegment *, segment, segments)
        bits_add(&choice->live, (*segment)->reg);
    if (session->selected)
        offer(choice, session->selected, true);
    for (uint32_t index = 0; index < subjects->count; index++)
        offer(choice, subjects->items[index], index < SUBJECTS_ALWAYS_SHOWN);
    vector_each (uint32_t, reg, &session->pinned)
        offer(choice, *reg, true);
    for (int distance = 0; distance <= (int)window->rows.count; distance++) {
        offer_row(choice, window, window->cursor - distance);
        offer_row(choice, window, window->cursor + distance);
    }
    bits_each (reg, &choice->live)
        if (session->trace->registers.items[reg].bank != NO_BANK)
            offer(choice, reg, false);
    keys_sort(&choice->columns);
}

static void draw_column(const Session *session, const Window *window, int x, uint32_t reg) {
    int width = column_width(session, reg) - 1;
    chart_draw_name(session, window, x, width, reg);
    chart_draw_range(session, window, x, reg);
    chart_draw_lanes(session, window, x + lanes_offset(session, reg), reg);
    Line line = {0};
    if (location_of(session, reg))
        add_register(&line, session, session->snapshot, location_of(session, reg));
    line_cut(&line, width);
    area_line(window->heading, x, 1, &line);
}

// Pressure

static void draw_bar(Area area, int x, int y, Style style, uint32_t count, uint32_t most) {
    uint32_t eighths = MINIMUM(count, most) * BAR_WIDTH * 8 / most;
    for (; eighths >= 8; eighths -= 8)
        area_put(area, x++, y, style, L'█');
    if (eighths)
        area_put(area, x, y, style, L"▏▎▍▌▋▊▉"[eighths - 1]);
}

static void draw_pressure(const Session *session, const Window *window, int end,
                          const LiveSegments *segments) {
    const Trace *trace = session->trace;
    uint32_t bank = chart_bank(session);
    uint32_t limit = bank == NO_BANK ? 0 : trace->banks.items[bank].families.count;
    area_text(window->heading, end - 4, 0, FAINT, "live");
    Line line = {0};
    if (limit && end + 1 < window->body.width)
        line_format(&line, FAINT, "of %u", limit);
    area_line(window->heading, end + 1, 0, &line);
    for (int y = 0; y < (int)window->rows.count; y++) {
        if (!chart_line(session, window->rows.items[y]))
            continue;
        Point point = chart_point(session, window->rows.items[y]);
        uint32_t count = 0;
        vector_each (LiveSegment *, segment, segments)
            count += (*segment)->start <= point && point < (*segment)->end &&
                     trace->registers.items[(*segment)->reg].bank == bank;
        bool excess = limit && count > limit;
        line_format(&line, excess ? REMOVED | BOLD : FAINT, "%u", count);
        area_line_before(window->body, end, y, &line);
        if (excess)
            area_put(window->body, end, y, REMOVED | BOLD, '!');
        if (limit)
            draw_bar(window->body, end + 1, y, excess ? REMOVED : RULE, count, limit);
    }
}

static void decorate(Session *session, const Window *window) {
    int width = window->body.width, start = listing_width(session, width);
    int pressure_end = width - 1 - (width >= ROOM_FOR_BAR ? BAR_WIDTH + 1 : 0);
    int end = pressure_end - 4;
    LiveSegments segments = chart_segments(session, window);
    // Leaves room to say how many more there are.
    Choice choice = {.session = session, .room = end - start - 3};
    choose_columns(&choice, window, &segments);
    int x = start;
    vector_each (uint64_t, column, &choice.columns) {
        draw_column(session, window, x, (uint32_t)*column);
        x += column_width(session, (uint32_t)*column);
    }
    Line more = {0};
    if (choice.left_out)
        line_format(&more, FAINT, "+%u", choice.left_out);
    area_line(window->heading, MINIMUM(x, end - line_width(&more) - 1), 0, &more);
    listing_draw_heading(session, window, start);
    chart_draw_guides(session, window, start, end);
    draw_pressure(session, window, pressure_end, &segments);
    vector_free(&segments);
    vector_free(&choice.live);
    vector_free(&choice.offered);
    vector_free(&choice.columns);
}

const View code_view = {
    .name = "code",
    .summary = "the code, with intervals, value numbers and register pressure beside it",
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
