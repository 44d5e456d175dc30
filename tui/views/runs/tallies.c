#include "tui/views/runs/tallies.h"

#include "tui/draw/table.h"
#include "tui/views/runs/runs.h"
#include "tui/views/shared/words.h"

#include <math.h>

enum { COUNTS = 4, MOST_VARIABLES = 8 };

static double count_of(const PassRow *pass, int column) {
    return (double[COUNTS]){pass->instructions, pass->copies, pass->spills, pass->reloads}[column];
}

// Whether the runs are further apart after these passes than before, or closer.
static bool moves_the_gap(const PassPair *before, const PassPair *after) {
    for (int column = 0; column < COUNTS; column++) {
        double old = count_of(before->reached[1], column) - count_of(before->reached[0], column);
        double new = count_of(after->reached[1], column) - count_of(after->reached[0], column);
        if (!isnan(new) && new != (isnan(old) ? 0 : old))
            return true;
    }
    return false;
}

int draw_pass_tallies(const Comparison *comparison, Area area) {
    // Two sets of passes have nothing to line up, and a what-if says where it parts.
    if (comparison->one_file || !share_passes(comparison))
        return 0;
    TextTable table = {.right_aligned = ((1U << COUNTS) - 1) << 1};
    table_add_row(&table, FAINT, "where the gap changes\tinstructions\tcopies\tspills\treloads");
    vector_each (const PassPair, pair, &comparison->passes) {
        bool first = pair == comparison->passes.items;
        if (!first && !moves_the_gap(pair - 1, pair))
            continue;
        const PassRow *const *taken = pair->taken;
        Line *name = table_start_row(&table);
        line_add(name, ACCENT, first ? "at the start" : taken[!taken[0]]->name);
        if (!first && taken[0] && taken[1] && strcmp(taken[0]->name, taken[1]->name) != 0)
            line_format(name, ACCENT, ", %s", taken[1]->name);
        for (int column = 0; column < COUNTS; column++)
            add_before_and_after(table_next_cell(&table), count_of(pair->reached[0], column),
                                 count_of(pair->reached[1], column));
    }
    if (table.rows > 2)
        return table_draw(area, 2, 1, &table);
    table_free(&table);
    return 0;
}

static void add_fate(Line *line, const VariableFate *fate, int side) {
    OWNED Text counts = {0};
    const uint32_t numbers[] = {fate->spills[side], fate->reloads[side], fate->folded[side]};
    static const char *const nouns[][2] = {
        {"spill", "spills"}, {"reload", "reloads"}, {"folded", "folded"}};
    for (uint32_t index = 0; index < COUNT_OF(numbers); index++)
        if (numbers[index])
            text_format(&counts, "%s%u %s", counts.length ? ", " : "", numbers[index],
                        nouns[index][numbers[index] > 1]);
    line_add(line, counts.length ? PLAIN : FAINT,
             counts.length        ? counts.bytes
             : fate->exists[side] ? "not spilled"
                                  : "no register is known");
}

int draw_fates(const Scene *scene, const VariableFates *fates, const RunChoice *choice, Area area) {
    if (!fates->count)
        return 0;
    uint32_t shown =
        scene->batch || scene->full_text ? fates->count : MINIMUM(fates->count, MOST_VARIABLES);
    TextTable table = {.right_aligned = 1 << 3};
    table_add_row(&table, FAINT, "variable\trun %u\trun %u\tcost", choice->runs[0] + 1,
                  choice->runs[1] + 1);
    for (const VariableFate *fate = fates->items; fate < fates->items + shown; fate++) {
        line_add(table_start_row(&table), *fate->name ? BOLD : FAINT,
                 *fate->name ? fate->name : "(unnamed)");
        add_fate(table_next_cell(&table), fate, 0);
        add_fate(table_next_cell(&table), fate, 1);
        add_change(table_next_cell(&table), fate->costs[0], fate->costs[1]);
        if (fate->same_as && *fate->same_as && *fate->name)
            line_format(table_next_cell(&table), FAINT, "shared with %s", fate->same_as);
    }
    int y = table_draw(area, 2, 1, &table);
    if (shown < fates->count)
        area_line(area, 2, y++,
                  STYLED(FAINT, "and %u more, which `full` shows", fates->count - shown));
    return y;
}
