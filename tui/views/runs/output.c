#include "tui/views/runs/output.h"

// An endless loop may print without end.
enum { MOST_LINES = 10000, MOST_BYTES = 1 << 22 };

VIEW_MEMORY(output_of, Output, &output_view, text_free(&memory->heading),
            text_free(&memory->printed), text_free(&memory->failure), text_free(&memory->counts),
            vector_free(&memory->lines))

Output *output_begin(const Scene *scene) {
    view_ask(scene, &output_view, (Inquiry){0});
    return output_of(scene);
}

void output_add_line(Output *output, const Text *line) {
    if (output->lines.count == MOST_LINES || output->printed.length > MOST_BYTES) {
        output->dropped++;
        return;
    }
    vector_push(&output->lines, (uint32_t)output->printed.length);
    text_add_bytes(&output->printed, line->bytes, line->length - 1);
    text_add_character(&output->printed, '\0');
}

// The heading, the counts and any failure come first, so that they are always on screen.
enum { ITEM_HEADING, ITEM_COUNTS, ITEM_FAILURE, ITEM_DROPPED, FIRST_LINE };

static uint32_t count(const Scene *scene) {
    const Output *output = output_of(scene);
    return output->heading.length ? FIRST_LINE + output->lines.count : 0;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Output *output = output_of(scene);
    Line line = {0};
    if (item == ITEM_FAILURE && !output->failure.length)
        return 0;
    if (item == ITEM_HEADING)
        line_add(&line, BOLD, output->heading.bytes);
    else if (item == ITEM_COUNTS)
        line_add(&line, ACCENT, output->counts.bytes);
    else if (item == ITEM_FAILURE)
        line_add(&line, REMOVED | BOLD, output->failure.bytes);
    else if (item == ITEM_DROPPED && output->dropped)
        line_format(&line, FAINT, "The last %llu lines are not kept; --run prints them all.",
                    (unsigned long long)output->dropped);
    else if (item == ITEM_DROPPED)
        line_add(&line, FAINT, output->lines.count ? "It printed:" : "It printed nothing.");
    else
        line_add(&line, PLAIN, output->printed.bytes + output->lines.items[item - FIRST_LINE]);
    area_take_left(&area, scene->batch ? 0 : 2);
    int rows = area_wrap(area, 0, 0, 2, &line);
    return MAXIMUM(rows, 1);
}

const View output_view = {
    .name = "output",
    .summary = "what the last `run` printed, and what it cost",
    .holds_answer = true,
    .count = count,
    .draw = draw,
    .empty = "Nothing has been run. Type :run, and any arguments.",
    .focus = focus_on_top,
};
