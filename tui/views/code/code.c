// The code, with intervals and register pressure beside it.
#include "tui/views/code/code.h"

#include "db/query/pressure.h"
#include "db/snapshot/lanes.h"
#include "tui/draw/tracks.h"
#include "tui/views/code/chart_area.h"
#include "tui/views/flow/live_sets.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

enum { BAR_WIDTH = 5, ROOM_FOR_BAR = 96, WIDENING = 10 };

typedef struct CodeView {
    Tracks tracks;
    int added_width; // columns that the page has been given for the chart alone
} CodeView;

VIEW_MEMORY(view_of, CodeView, &code_view, vector_free(&memory->tracks.spans))

static int listing_width(const Scene *scene, int width) {
    width -= view_of(scene)->added_width;
    int share = width * (scene->full_text ? 62 : 48) / 100;
    return MAXIMUM(share, MINIMUM(44, width * 2 / 3));
}

static int draw(const Scene *scene, uint32_t position, Area area) {
    return listing_draw(scene, position, area, listing_width(scene, area.width));
}

// Intervals

// Names the selected register's lanes in their colours, in place of the listing's heading.
static void draw_lane_names(const Scene *scene, const Window *window, int end) {
    LiveRange lanes[MOST_SUBRANGES];
    int count = chart_lanes(scene->snapshot, scene->selected, lanes);
    if (!count)
        return;
    Line line = {0};
    add_register(&line, scene, scene->snapshot, scene->selected);
    for (int lane = 0; lane < count; lane++) {
        OWNED Text name = {0};
        print_lanes(&name, scene->snapshot, scene->selected, lanes[lane].lanes);
        line_format(&line, FIRST_HUE + (Style)(lane % HUE_COUNT), " ┊%s", name.bytes);
    }
    line_pad(&line, end - 3);
    line_cut(&line, end - 3);
    area_line(window->heading, 2, 0, &line);
}

// Pressure

static void draw_bar(Area area, int x, int y, Style style, uint32_t count, uint32_t most) {
    uint32_t halves = (MINIMUM(count, most) * BAR_WIDTH * 2 + most - 1) / most;
    for (; halves >= 2; halves -= 2)
        area_put(area, x++, y, style, L'━');
    if (halves)
        area_put(area, x, y, style, L'╸');
}

static void draw_pressure(const Scene *scene, const Window *window, int end,
                          const LiveSegments *segments) {
    const Trace *trace = scene->trace;
    uint32_t bank = chart_bank(scene);
    uint32_t limit = bank == NO_BANK ? 0 : trace->banks.items[bank].families.count;
    area_text(window->heading, end - 4, 0, FAINT, "live");
    if (limit && end + 1 < window->body.width)
        area_line(window->heading, end + 1, 0, STYLED(FAINT, "of %u", limit));
    for (int y = 0; y < (int)window->rows.count; y++) {
        if (!chart_line(scene->snapshot, window->rows.items[y]))
            continue;
        Point point = chart_point(scene->snapshot, window->rows.items[y]);
        uint32_t count = 0;
        vector_each (LiveSegment *, segment, segments)
            if ((*segment)->start <= point && point < (*segment)->end &&
                trace->registers.items[(*segment)->reg].bank == bank &&
                register_competes(trace, (*segment)->reg))
                count += register_width(scene->snapshot, (*segment)->reg);
        bool excess = limit && count > limit;
        area_line_before(window->body, end, y,
                         STYLED(excess ? REMOVED | BOLD : FAINT, "%u", count));
        if (excess)
            area_put(window->body, end, y, REMOVED | BOLD, '!');
        if (limit)
            draw_bar(window->body, end + 1, y, excess ? REMOVED : RULE, count, limit);
    }
}

static void decorate(const Scene *scene, const Window *window) {
    int width = window->body.width, start = listing_width(scene, width);
    int pressure_end = width - 1 - (width >= ROOM_FOR_BAR ? BAR_WIDTH + 1 : 0);
    int end = pressure_end - 4;
    if (quiz_hides_intervals(scene)) {
        listing_draw_heading(scene, window, start, 0);
        area_text(window->heading, start, 0, FAINT, "the chart is hidden until you answer");
        return;
    }
    Chart chart = chart_of(scene, window);
    Picture picture = {0};
    Tracks *tracks = &view_of(scene)->tracks;
    if (scene->batch)
        tracks->spans.count = 0;
    chart_keep_to_solved(&picture, &chart, scene, start, width - 1);
    tracks_add(&picture, tracks, &chart, start, end);
    chart_draw(window, &picture);
    listing_draw_heading(scene, window, start, tracks->left_out);
    draw_lane_names(scene, window, start);
    // The guides and the pressure go with the chart, and end where it does.
    Window charted = *window;
    charted.rows.count = (uint32_t)chart.row_count;
    if (!chart.row_count)
        return;
    chart_draw_guides(scene, &charted, start, end);
    OWNED LiveSegments segments = chart_segments(&chart);
    draw_pressure(scene, &charted, pressure_end, &segments);
}

static bool page_is_whole(void *view, const Grid *page) {
    (void)page;
    return !((const CodeView *)view)->tracks.left_out;
}

void code_each_page(const Scene *scene, int width, int most, PageTaker *take, void *context) {
    CodeView *view = view_of(scene);
    for (; width + view->added_width + WIDENING <= most; view->added_width += WIDENING) {
        pager_each_page(scene, width + view->added_width, page_is_whole, view);
        if (!view->tracks.left_out)
            break;
    }
    pager_each_page(scene, width + view->added_width, take, context);
    view->added_width = 0;
}

const View code_view = {
    .name = "code",
    .summary = "the code, with intervals, value numbers and register pressure beside it",
    .has_tab = true,
    .draw = draw,
    .decorate = decorate,
    LISTS_CODE(listing_count),
};
