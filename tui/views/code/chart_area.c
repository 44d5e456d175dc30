#include "tui/views/code/chart_area.h"

#include "db/query/pressure.h"

Chart chart_of(const Scene *scene, const Window *window) {
    return (Chart){.snapshot = scene->snapshot,
                   .rows = window->rows.items,
                   .row_count = (int)window->rows.count,
                   .cursor = window->cursor,
                   .selected = scene->selected,
                   .pinned = &scene->pinned};
}

void chart_draw(const Window *window, Picture *picture) {
    Area heading = window->heading;
    heading.height = MINIMUM(heading.height, 1);
    heading.scrolled = -1;
    heading.finder = NULL;
    picture_draw(picture, heading);
    picture_draw(picture, window->body);
    picture_free(picture);
}

void chart_draw_guides(const Scene *scene, const Window *window, int x, int end) {
    for (int y = 0; y < (int)window->rows.count; y++) {
        const InstructionRow *line = chart_line(scene->snapshot, window->rows.items[y]);
        if (line && line->mask)
            area_fill(window->body, x, end, y, RULE, L'╌');
        if (y != window->cursor)
            continue;
        int start = x;
        while (start > 1 && area_cell(window->body, start - 2, y) &&
               area_cell(window->body, start - 2, y)->character == ' ')
            start--;
        area_fill(window->body, start, end, y, RULE, L'·');
    }
}

uint32_t chart_bank(const Scene *scene) {
    const Trace *trace = scene->trace;
    const Numbers *subjects = &scene->snapshot->reason.registers;
    uint32_t reg = scene->selected ? scene->selected : subjects->count ? subjects->items[0] : 0;
    uint32_t bank = trace->registers.items[reg].bank;
    return bank == NO_BANK ? busiest_bank(trace) : bank;
}
