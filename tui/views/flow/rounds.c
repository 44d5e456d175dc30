// The rounds of liveness side by side: a row for each block or statement, and an in and an out set
// for each round so far. A set that grew in its round is lit.
#include "db/query/live_sets.h"
#include "tui/views/shared/reason.h"
#include "tui/views/view.h"

#include <string.h>

enum { GAP = 2, WIDEST_CELL = 30, WIDEST_PAGE = 110, HEADINGS = 2 };

// These come first, and then two for each round.
enum { TITLE, USE, DEF, FIRST_ROUND };

// NULL if the unit has yet to have its turn.
static const char *text_of(const LiveUnit *unit, uint32_t column) {
    if (column < FIRST_ROUND)
        return column == TITLE ? unit->title : column == USE ? unit->use : unit->def;
    uint32_t round = (column - FIRST_ROUND) / 2;
    if (round >= unit->rounds.count)
        return NULL;
    return (column - FIRST_ROUND) % 2 ? unit->rounds.items[round].out
                                      : unit->rounds.items[round].in;
}

static Line cell_of(const LiveUnit *unit, uint32_t column) {
    const char *text = text_of(unit, column);
    Line line = {0};
    if (!text)
        return line;
    const char *before = column < FIRST_ROUND + 2 ? "-" : text_of(unit, column - 2);
    line_add(&line,
             column < FIRST_ROUND   ? PLAIN
             : strcmp(text, before) ? CHANGED | BOLD
                                    : FAINT,
             text);
    line_cut(&line, WIDEST_CELL);
    return line;
}

static const char *heading_of(uint32_t column) {
    static const char *const first[] = {[TITLE] = "", [USE] = "use", [DEF] = "def"};
    return column < FIRST_ROUND ? first[column] : (column - FIRST_ROUND) % 2 ? "out" : "in";
}

static int width_of(const LiveSets *sets, uint32_t column) {
    int width = text_width("out");
    vector_each (const LiveUnit, unit, &sets->units) {
        OWNED Line cell = cell_of(unit, column);
        width = MAXIMUM(width, line_width(&cell));
    }
    return width + GAP;
}

// The first column to show after the titles. The last round always shows; the uses and defs give
// way first, and then the early rounds.
static uint32_t first_column(const LiveSets *sets, uint32_t end, int room) {
    uint32_t first = end;
    for (room -= width_of(sets, TITLE); first > USE; first -= 2) {
        room -= width_of(sets, first - 1) + width_of(sets, first - 2);
        if (room < 0 && first < end)
            break;
    }
    return first;
}

static Picture lay_out(const Scene *scene, int room) {
    LiveSets sets = live_sets_read(scene->snapshot);
    uint32_t end = FIRST_ROUND + 2 * sets.rounds, first = first_column(&sets, end, room);
    Picture picture = {.least = {0, -1}, .most = {2, HEADINGS + sets.units.count}};
    for (uint32_t column = TITLE; sets.units.count && column < end;
         column = column == TITLE ? first : column + 1) {
        double x = picture.most.x;
        if (column >= FIRST_ROUND && (column - FIRST_ROUND) % 2 == 0) {
            picture_add(&picture, (Shape){SHAPE_BAR, RULE, .from = {x - 1, -0.5},
                                          .to = {x - 1, picture.most.y - 0.5}});
            x++;
            picture_add_label(&picture, (Spot){x, 0}, 0,
                              *STYLED(ACCENT, "round %u", (column - FIRST_ROUND) / 2 + 1));
        }
        picture_add_label(&picture, (Spot){x, 1}, 0, *STYLED(FAINT, "%s", heading_of(column)));
        for (uint32_t row = 0; row < sets.units.count; row++)
            picture_add_label(&picture, (Spot){x, HEADINGS + row}, 0,
                              cell_of(&sets.units.items[row], column));
        picture.most.x = x + width_of(&sets, column);
    }
    live_sets_free(&sets);
    return picture;
}

static Picture picture(const Scene *scene) {
    return lay_out(scene, WIDEST_PAGE);
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    (void)item;
    return picture_draw_whole(lay_out(scene, area.width - 4), area);
}

const View rounds_view = {
    .name = "rounds",
    .summary = "the in and out sets of each round of liveness, side by side",
    .count = one_item,
    .draw = draw,
    .empty = "The rounds show from the first step of the liveness pass, for up to 100 blocks or "
             "statements. To run that pass, give --liveness blocks or --liveness statements.",
    .picture = picture,
    .panel = reason_panel,
};
