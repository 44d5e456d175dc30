// As much of the code around the step as a slide holds, with the interval chart beside it.
#include "engine/ir/slots.h"
#include "tui/export/beamer/tex.h"
#include "tui/views/code/memory.h"
#include "tui/views/flow/live_sets.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/words.h"

enum {
    MOST_ROWS = 20,
    WIDEST_CODE = 44,
    WIDEST_CHART = 64,
    INDENT = 2,
    GAP = 3,
    NUMBERS = -7, // where the row starts: its mark and its slot index stand left of 0
};

typedef VECTOR(Place) Places;

// What the step removed is still shown.
static bool has_row(const Scene *scene, uint32_t position) {
    return snapshot_line(scene->snapshot, position) || scene_changed(scene, position);
}

static uint32_t rows_above(const Scene *scene, uint32_t position, uint32_t count) {
    while (count && position)
        count -= has_row(scene, --position);
    return position;
}

// Returns the row that shows `focus`, or -1.
static int take_rows(Places *rows, const Scene *scene, uint32_t top, uint32_t focus) {
    uint32_t end = listing_count(scene);
    int found = -1;
    rows->count = 0;
    for (uint32_t position = MINIMUM(top, rows_above(scene, end, MOST_ROWS));
         position < end && rows->count < MOST_ROWS; position++) {
        if (!has_row(scene, position))
            continue;
        found = position == focus ? (int)rows->count : found;
        vector_push(rows, (Place){position, 0});
    }
    return found;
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
    vector_each (const GridCell, cell, line)
        width += !cell->character ? 3 : cell->character == L'\uFFFD' ? 4 : 0;
    return width;
}

static void add_row(Picture *picture, const Scene *scene, uint32_t position, double y) {
    const TraceEntry *entry = &scene->trace->entries.items[position];
    const InstructionRow *row = snapshot_line(scene->snapshot, position);
    bool added = entry->row.first_step == scene->snapshot->step;
    bool changed = scene_changed(scene, position);
    Style style = !changed ? ACCENT : !row ? REMOVED : added ? ADDED : CHANGED;
    if (changed || numbers_contain(&scene->snapshot->reason.entries, entry->row.id))
        picture_add(picture,
                    (Shape){SHAPE_BOX, style, TINTED | BORDERLESS, .from = {NUMBERS - 0.5, y - 0.5},
                            .to = {picture->most.x, y + 0.5}});
    if (entry->label && y)
        picture_add(picture, (Shape){SHAPE_LINE, FAINT, FADED, .from = {NUMBERS - 0.5, y - 0.5},
                                     .to = {picture->most.x, y - 0.5}});
    Line sign = {0}, number = {0};
    line_add(&sign, style, !changed ? "" : !row ? "-" : added ? "+" : "*");
    if (row && entry->numbered)
        line_format(&number, FAINT, "%u", snapshot_number(scene->snapshot, position));
    picture_add_label(picture, (Spot){NUMBERS, y}, 0, sign);
    picture_add_label(picture, (Spot){-1 - SMALL_WIDTH * line_width(&number), y}, SMALL, number);
    picture_add_label(picture, (Spot){entry->label ? 0 : INDENT, y}, 0, code_of(scene, position));
}

// Returns the column after them.
static int add_accesses(Picture *picture, Scene *scene, const Places *rows, int x) {
    picture_add_label(picture, (Spot){x + INDENT, -1}, SMALL, *STYLED(FAINT, "memory SSA"));
    int width = 0;
    for (uint32_t y = 0; y < rows->count; y++) {
        Line line = memory_access_line(scene, rows->items[y].item);
        line_cut(&line, WIDEST_CODE);
        width = MAXIMUM(width, printed_width(&line));
        picture_add_label(picture, (Spot){x, y}, 0, line);
    }
    return x + width;
}

static void add_what_is_left_out(Text *notes, const Scene *scene, const Places *rows,
                                 uint32_t registers) {
    uint32_t first = snapshot_number(scene->snapshot, rows->items[0].item);
    uint32_t after = snapshot_number(scene->snapshot, vector_last(rows).item + 1);
    uint32_t end = snapshot_number(scene->snapshot, listing_count(scene));
    if (first || after < end)
        text_format(notes,
                    "\\pwnote{Only the lines numbered %u to %u are shown; the last is %u.}\n",
                    first, MAXIMUM(after, SLOT_DISTANCE) - SLOT_DISTANCE, end - SLOT_DISTANCE);
    if (registers)
        text_format(notes, "\\pwnote{%u more %s live here.}\n", registers,
                    registers == 1 ? "register is" : "registers are");
}

Picture slide_of_code(Text *notes, Scene *scene, ChartPlace *place, bool memory) {
    // The same rows as on the frame before, while those show what the step is about.
    uint32_t focus = (memory ? &memory_view : &code_view)->focus(scene);
    OWNED Places rows = {0};
    if (take_rows(&rows, scene, place->top, focus) < 0 && focus != NOWHERE)
        place->top = rows_above(scene, focus, MOST_ROWS / 3);
    int cursor = take_rows(&rows, scene, place->top, focus);
    if (!rows.count)
        return (Picture){0};
    vector_each (Place, row, &rows) {
        OWNED Line line = code_of(scene, row->item);
        place->code_width = MAXIMUM(place->code_width, printed_width(&line));
    }
    Chart chart = {scene->snapshot, rows.items,      (int)rows.count,
                   cursor,          scene->selected, .pinned = &scene->pinned};
    Picture beside = {0};
    int start = INDENT + place->code_width + GAP;
    if (!memory)
        chart_keep_to_solved(&beside, &chart, scene, start, start + WIDEST_CODE);
    int sets_end = start;
    vector_each (const Shape, set, &beside.shapes)
        sets_end = MAXIMUM(sets_end, start + line_width(&set->text));
    int end = memory ? add_accesses(&beside, scene, &rows, start)
                     : tracks_add(&beside, &place->tracks, &chart, start, start + WIDEST_CHART);
    Picture picture = {.least = {NUMBERS - 0.5, -1.5},
                       .most = {MAXIMUM(end, sets_end), rows.count}};
    for (uint32_t y = 0; y < rows.count; y++)
        add_row(&picture, scene, rows.items[y].item, y);
    picture_append(&picture, &beside);
    add_what_is_left_out(notes, scene, &rows, memory ? 0 : place->tracks.left_out);
    return picture;
}
