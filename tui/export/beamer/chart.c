// The interval chart in TikZ: as much of the code around the step as a slide holds, and a column
// for each register that is live there. Across, the unit is a letter's width; down, a row.
#include "tui/views/code/chart.h"
#include "engine/ir/slots.h"
#include "tui/export/beamer/tex.h"
#include "tui/views/code/memory.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum {
    MOST_ROWS = 20,
    MOST_COLUMNS = 16,
    WIDEST_CODE = 44,
    WIDEST_ACCESS = 44,
    WIDEST_NAME = 12,
    WIDEST_LEVEL_NAME = 4, // longer ones are slanted
    COLUMN_WIDTH = 4,
    INDENT = 2,
    NUMBERS = -7, // where the row starts: its mark and its slot index stand left of 0
};

typedef struct ChartColumn {
    uint32_t reg;
    Point start;
} ChartColumn;

typedef struct Chart {
    Scene *scene;
    Text *tex;
    Numbers rows; // positions
    VECTOR(ChartColumn) columns;
    uint32_t left_out;
} Chart;

// Rows

// What the step removed is still shown.
static bool has_row(const Scene *scene, uint32_t position) {
    return snapshot_line(scene->snapshot, position) || scene_changed(scene, position);
}

static uint32_t rows_above(const Scene *scene, uint32_t position, uint32_t count) {
    while (count && position)
        count -= has_row(scene, --position);
    return position;
}

static void take_rows_from(Chart *chart, uint32_t top) {
    uint32_t end = listing_count(chart->scene);
    chart->rows.count = 0;
    for (uint32_t position = MINIMUM(top, rows_above(chart->scene, end, MOST_ROWS));
         position < end && chart->rows.count < MOST_ROWS; position++)
        if (has_row(chart->scene, position))
            vector_push(&chart->rows, position);
}

// The same rows as on the frame before, while those show what the step is about.
static void choose_rows(Chart *chart, ChartPlace *place, uint32_t focus) {
    take_rows_from(chart, place->top);
    if (focus == NOWHERE || numbers_contain(&chart->rows, focus))
        return;
    place->top = rows_above(chart->scene, focus, MOST_ROWS / 3);
    take_rows_from(chart, place->top);
}

static Line code_of(const Scene *scene, uint32_t position) {
    Line line = {0};
    InstructionRow row;
    trace_instruction(scene->trace, position, scene->snapshot->step, &row);
    if (row.text)
        add_code(&line, scene, scene->snapshot, position,
                 snapshot_line(scene->snapshot, position) ? PLAIN : REMOVED,
                 chosen_text(scene, &row));
    row_free(TABLE_INSTRUCTIONS, &row);
    line_cut(&line, WIDEST_CODE);
    return line;
}

// A wide character is printed as its code, which takes more room.
static int printed_width(const Line *line) {
    int width = line_width(line);
    vector_each (const Cell, cell, line)
        width += !cell->character ? 3 : cell->character == L'\uFFFD' ? 4 : 0;
    return width;
}

static void add_row(const Chart *chart, uint32_t y, int end) {
    const Scene *scene = chart->scene;
    uint32_t position = chart->rows.items[y];
    const TraceEntry *entry = &scene->trace->entries.items[position];
    const InstructionRow *row = snapshot_line(scene->snapshot, position);
    bool added = entry->row.first_step == scene->snapshot->step;
    Text *tex = chart->tex;
    if (scene_changed(scene, position)) {
        const char *colour = tex_colour(!row ? REMOVED : added ? ADDED : CHANGED);
        text_format(tex, "\\fill[%s!12] (%d,%g) rectangle (%d,%g); ", colour, NUMBERS, y - 0.5, end,
                    y + 0.5);
        text_format(tex, "\\node[pw text, %s] at (%d,%u) {%s};\n", colour, NUMBERS, y,
                    !row    ? "-"
                    : added ? "+"
                            : "*");
    } else if (numbers_contain(&scene->snapshot->reason.entries, entry->row.id)) {
        text_format(tex, "\\fill[pwAccent!10] (%d,%g) rectangle (%d,%g);\n", NUMBERS, y - 0.5, end,
                    y + 0.5);
    }
    if (entry->label && y)
        text_format(tex, "\\draw[pwFaint!35] (%d,%g) -- (%d,%g);\n", NUMBERS, y - 0.5, end,
                    y - 0.5);
    if (row && entry->numbered)
        text_format(tex, "\\node[pw text, anchor=east, pwFaint] at (-1,%u) {\\scriptsize %u}; ", y,
                    snapshot_number(scene->snapshot, position));
    text_format(tex, "\\node[pw text] at (%d,%u) {", entry->label ? 0 : INDENT, y);
    Line line = code_of(scene, position);
    tex_add_code(tex, &line);
    text_add(tex, "};\n");
}

// Columns

static int compare_columns(const void *left, const void *right) {
    const ChartColumn *first = left, *second = right;
    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : COMPARE(first->reg, second->reg);
}

static void offer(Chart *chart, Bits *unoffered, uint32_t named) {
    uint32_t reg = trace_family(chart->scene->trace, named);
    if (!bits_has(unoffered, reg))
        return;
    bits_remove(unoffered, reg);
    LiveRange range = liveness_main_range(&chart->scene->snapshot->liveness, reg);
    if (chart->columns.count < MOST_COLUMNS)
        vector_push(&chart->columns, (ChartColumn){reg, range.items[0]->start});
    else
        chart->left_out++;
}

// As on the screen: the step's registers first, then the pinned, then those that the rows name.
static void choose_columns(Chart *chart) {
    const Scene *scene = chart->scene;
    const Snapshot *snapshot = scene->snapshot;
    OWNED LiveSegments segments = {0};
    OWNED Bits unoffered = {0};
    liveness_between(&snapshot->liveness, chart->rows.items[0], vector_last(&chart->rows),
                     &segments);
    vector_each (LiveSegment *, segment, &segments)
        if (scene->trace->registers.items[(*segment)->reg].bank != NO_BANK ||
            register_kind(scene->trace, (*segment)->reg) == REGISTER_VIRTUAL)
            bits_add(&unoffered, (*segment)->reg);
    offer(chart, &unoffered, scene->selected);
    for (int list = 0; list < 2; list++)
        vector_each (const uint32_t, reg, list ? &scene->pinned : &snapshot->reason.registers)
            offer(chart, &unoffered, *reg);
    vector_each (uint32_t, position, &chart->rows)
        for (int list = 0; list < 2; list++)
            vector_each (const uint32_t, reg,
                         list ? &snapshot->lines[*position].reads
                              : &snapshot->lines[*position].writes)
                offer(chart, &unoffered, *reg);
    bits_each (reg, &unoffered)
        offer(chart, &unoffered, reg);
    vector_sort(&chart->columns, compare_columns);
}

// A point that is on none of the rows is put at the edge of the next.
static double height_of(const Chart *chart, Point point) {
    static const double offsets[] = {
        [SLOT_BLOCK] = -0.5, [SLOT_EARLY] = -0.25, [SLOT_REGISTER] = 0, [SLOT_DEAD] = 0.3};
    uint32_t y = 0;
    while (y < chart->rows.count && chart->rows.items[y] < point_position(point))
        y++;
    bool on_row = y < chart->rows.count && chart->rows.items[y] == point_position(point);
    return y + (on_row ? offsets[slot_kind(point)] : -0.5);
}

static bool touches_rows(const Chart *chart, const LiveSegment *segment) {
    return height_of(chart, segment->start) < height_of(chart, segment->end);
}

static void add_segment(const Chart *chart, const LiveSegment *segment, int x) {
    const Snapshot *snapshot = chart->scene->snapshot;
    bool is_new = segment->since && segment->since == snapshot->step;
    text_format(chart->tex, "\\draw[pw %s, %s] (%d,%g) -- (%d,%g)", is_new ? "new" : "live",
                tex_colour(segment_style(snapshot, segment)), x, height_of(chart, segment->start),
                x, height_of(chart, segment->end));
    for (uint32_t y = 0; y < chart->rows.count; y++) {
        const InstructionRow *row = &snapshot->lines[chart->rows.items[y]];
        Point before = point_at(chart->rows.items[y], SLOT_BLOCK);
        if (segment->start <= before && before < segment->end && !row->incoming.count &&
            mentions_register(snapshot->trace, &row->reads, segment->reg))
            text_format(chart->tex, " (%g,%u) -- +(1.6,0)", x - 0.8, y);
    }
    text_add(chart->tex, ";\n");
}

static void add_def(const Chart *chart, const LiveSegment *segment, int x) {
    const Snapshot *snapshot = chart->scene->snapshot;
    bool virtual = register_kind(snapshot->trace, segment->reg) == REGISTER_VIRTUAL;
    bool at_label = slot_kind(segment->start) == SLOT_BLOCK;
    if (!numbers_contain(&chart->rows, point_position(segment->start)) ||
        (at_label && (!virtual || segment->start != segment->def)))
        return;
    text_format(chart->tex, "\\node[pw %s=%s%s] at (%d,%g) {%s", at_label ? "phi" : "def",
                tex_colour(segment_style(snapshot, segment)), virtual ? "" : ", scale=0.6", x,
                height_of(chart, segment->start) + (at_label ? 0.4 : 0), at_label ? "$\\phi$" : "");
    if (virtual)
        text_add_number(chart->tex, segment->value);
    text_add(chart->tex, "};\n");
}

// `side` is -1 for above the rows, and 1 for below.
static void add_name(const Chart *chart, uint32_t reg, int x, int side) {
    const Scene *scene = chart->scene;
    Line line = {0};
    add_register(&line, scene, scene->snapshot, reg);
    line_cut(&line, WIDEST_NAME);
    bool slanted = line_width(&line) > WIDEST_LEVEL_NAME;
    text_format(chart->tex, "\\node[pw text, font=\\footnotesize, %s] at (%d,%g) {",
                !slanted   ? "anchor=center"
                : side < 0 ? "rotate=50"
                           : "rotate=-50",
                x, side < 0 ? -1.1 : chart->rows.count + 0.1);
    bool subject =
        side < 0 && mentions_register(scene->trace, &scene->snapshot->reason.registers, reg);
    text_add(chart->tex, subject ? "\\underline{" : "");
    tex_add_code(chart->tex, &line);
    text_add(chart->tex, subject ? "}};\n" : "};\n");
}

static void add_column(const Chart *chart, uint32_t reg, int x) {
    LiveRange range = liveness_main_range(&chart->scene->snapshot->liveness, reg);
    add_name(chart, reg, x, -1);
    if (chart_location(chart->scene, reg))
        add_name(chart, chart_location(chart->scene, reg), x, 1);
    text_format(chart->tex, "\\draw[pwFaint!30, dotted] (%d,-0.5) -- (%d,%g);\n", x, x,
                chart->rows.count - 0.5);
    for (int defs = 0; defs < 2; defs++)
        for (uint32_t index = 0; index < range.count; index++)
            if (touches_rows(chart, range.items[index]))
                (defs ? add_def : add_segment)(chart, range.items[index], x);
}

// Memory

static Line access_of(const Chart *chart, uint32_t y) {
    Line line = memory_access_line(chart->scene, chart->rows.items[y]);
    line_cut(&line, WIDEST_ACCESS);
    return line;
}

static int accesses_width(const Chart *chart) {
    int width = 0;
    for (uint32_t y = 0; y < chart->rows.count; y++) {
        Line line = access_of(chart, y);
        width = MAXIMUM(width, printed_width(&line));
        vector_free(&line);
    }
    return width;
}

static void add_accesses(const Chart *chart, int x) {
    text_format(chart->tex,
                "\\node[pw text, font=\\footnotesize, pwFaint] at (%d,-1.1) {memory SSA};\n",
                x + INDENT);
    for (uint32_t y = 0; y < chart->rows.count; y++) {
        Line line = access_of(chart, y);
        uint32_t blanks = 0;
        while (blanks < line.count && line.items[blanks].character == ' ')
            blanks++;
        if (blanks == line.count) {
            vector_free(&line);
            continue;
        }
        // TeX would take the blanks for one.
        line.count -= blanks;
        memmove(line.items, line.items + blanks, line.count * sizeof *line.items);
        text_format(chart->tex, "\\node[pw text] at (%d,%u) {", x + (int)blanks, y);
        tex_add_code(chart->tex, &line);
        text_add(chart->tex, "};\n");
    }
}

static void add_what_is_left_out(const Chart *chart, Text *notes) {
    const Snapshot *snapshot = chart->scene->snapshot;
    uint32_t first = chart->rows.items[0], last = vector_last(&chart->rows);
    uint32_t end = listing_count(chart->scene);
    if (snapshot_number(snapshot, first) ||
        snapshot_number(snapshot, last + 1) < snapshot_number(snapshot, end))
        text_format(
            notes, "\\pwnote{Only the lines numbered %u to %u are shown; the last is %u.}\n",
            snapshot_number(snapshot, first), MAXIMUM(snapshot_number(snapshot, last + 1), 16) - 16,
            snapshot_number(snapshot, end) - 16);
    if (chart->left_out)
        text_format(notes, "\\pwnote{%u more %s live here.}\n", chart->left_out,
                    chart->left_out == 1 ? "register is" : "registers are");
}

void tex_add_chart(Text *tex, Text *notes, Scene *scene, ChartPlace *place, bool memory) {
    Chart chart = {.scene = scene, .tex = tex};
    choose_rows(&chart, place, (memory ? &memory_view : &code_view)->focus(scene));
    if (!chart.rows.count)
        return;
    if (!memory)
        choose_columns(&chart);
    vector_each (uint32_t, position, &chart.rows) {
        Line line = code_of(scene, *position);
        place->code_width = MAXIMUM(place->code_width, printed_width(&line));
        vector_free(&line);
    }
    int first = INDENT + place->code_width + COLUMN_WIDTH;
    int end = first - COLUMN_WIDTH / 2 +
              (memory ? accesses_width(&chart) + 1 : (int)chart.columns.count * COLUMN_WIDTH);
    // Room for the names is always kept, so that the rows stay put from frame to frame.
    text_format(tex, "\\path (%d,-1.7) (%d,%g);\n", NUMBERS, end, chart.rows.count + 0.7);
    for (uint32_t y = 0; y < chart.rows.count; y++)
        add_row(&chart, y, end);
    for (uint32_t index = 0; index < chart.columns.count; index++)
        add_column(&chart, chart.columns.items[index].reg, first + (int)index * COLUMN_WIDTH);
    if (memory)
        add_accesses(&chart, first - COLUMN_WIDTH / 2);
    add_what_is_left_out(&chart, notes);
    vector_free(&chart.rows);
    vector_free(&chart.columns);
}
