// The spill code and the copies that are left at the end, the costliest first.
#include "db/query/spill_code.h"
#include "db/store/operands.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/source.h"
#include "tui/views/shared/words.h"

#include <math.h>

enum { COST_END = 9, KIND_COLUMN = 11, NAME_COLUMN = 19, LOOP_COLUMN = 37, LINE_COLUMN = 53 };

typedef struct RankedLines {
    Snapshot *last;
    Overheads overheads;
} RankedLines;

VIEW_MEMORY(kept, RankedLines, &spills_view, snapshot_free(memory->last),
            vector_free(&memory->overheads))

static const RankedLines *ranked(const Scene *scene) {
    RankedLines *lines = kept(scene);
    if (!lines->last) {
        lines->last = snapshot_new(scene->trace, scene->trace->heading.last_step);
        lines->overheads = overheads_of(lines->last);
    }
    return lines;
}

static uint32_t count(const Scene *scene) {
    return ranked(scene)->overheads.count;
}

static void move_to_column(Line *line, int column) {
    line_pad(line, MAXIMUM(column - KIND_COLUMN, line_width(line) + 2));
}

// LLVM gives spill code no line, so it goes by the closest instruction of its block that has one.
static const SourceRow *line_near(const Scene *scene, const Snapshot *last,
                                  const Overhead *overhead) {
    enum { FURTHEST = 200 };
    const Trace *trace = scene->trace;
    for (uint32_t distance = 0; distance < FURTHEST; distance++) {
        const uint32_t positions[] = {overhead->position + distance, overhead->position - distance};
        array_each (const uint32_t, position, positions)
            if (*position < trace->entries.count && snapshot_line(last, *position) &&
                trace->entries.items[*position].row.block == overhead->block &&
                trace->entries.items[*position].numbered &&
                source_line_of(scene_source(scene), *position))
                return source_line_of(scene_source(scene), *position);
    }
    return NULL;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    static const char *const kinds[] = {[OVERHEAD_RELOAD] = "reload",
                                        [OVERHEAD_SPILL] = "spill",
                                        [OVERHEAD_FOLDED] = "folded",
                                        [OVERHEAD_REMATERIALISED] = "remat",
                                        [OVERHEAD_COPY] = "copy"};
    if (!scene->batch && !area_shows(area, 0))
        return 1;
    const Snapshot *last = ranked(scene)->last;
    const Overhead *overhead = &ranked(scene)->overheads.items[item];
    Line line = {0};
    add_real(&line, BOLD, overhead->cost);
    area_line_before(area, COST_END, 0, &line);
    line_add(&line, overhead->kind == OVERHEAD_COPY ? PLAIN : CHANGED, kinds[overhead->kind]);

    move_to_column(&line, NAME_COLUMN);
    OWNED Numbers served =
        overhead_registers(last, scene_source(scene), scene_chronicle(scene), overhead);
    each_item (uint32_t, reg, &served) {
        OWNED Text names = {0};
        print_variables(&names, scene_source(scene), scene_chronicle(scene), reg, NO_STEP, NULL);
        if (reg != served.items[0])
            line_add(&line, FAINT, " + ");
        if (names.length)
            line_format(&line, BOLD, served.count > 1 ? "%s" : "%s ", names.bytes);
        if (!names.length || served.count == 1)
            add_register(&line, scene, last, reg);
    }
    if (!scene->batch)
        line_cut(&line, LOOP_COLUMN - KIND_COLUMN - 2);

    move_to_column(&line, LOOP_COLUMN);
    uint32_t depth = last->frequencies[overhead->block].loop_depth;
    line_add(&line, FAINT, snapshot_block_name(last, overhead->block));
    if (depth)
        line_format(&line, PLAIN, " loop %u", depth);

    move_to_column(&line, LINE_COLUMN);
    if (overhead->kind != OVERHEAD_FOLDED && last->lines[overhead->position].traits & TRAIT_FOLDED)
        line_add(&line, FAINT, "folded into ");
    const SourceRow *source = line_near(scene, last, overhead);
    if (source && !source_line_of(scene_source(scene), overhead->position))
        line_add(&line, FAINT, "~");
    if (source)
        add_source_line(&line, source);
    else
        add_code(&line, scene, last, overhead->position, FAINT,
                 last->lines[overhead->position].brief);
    if (scene->batch)
        return area_wrap(area, KIND_COLUMN, 0, MINIMUM(LINE_COLUMN + 2, area.width / 2), &line);
    area_line(area, KIND_COLUMN, 0, &line);
    return 1;
}

static void decorate(const Scene *scene, const Window *window) {
    const PassRow *last = &vector_last(&scene->trace->passes);
    Line line = {0};
    const struct {
        const char *name;
        double count, cost;
    } totals[] = {{"reloads", last->reloads, last->reload_cost},
                  {"spills", last->spills, last->spill_cost},
                  {"copies", last->copies, last->copy_cost}};
    line_add(&line, FAINT, "At the end:");
    for (uint32_t index = 0; index < COUNT_OF(totals); index++) {
        add_real(line_format(&line, FAINT, "%s %s ", index ? ";" : "", totals[index].name), BOLD,
                 totals[index].count);
        add_real(line_format(&line, FAINT, ", cost "), BOLD, totals[index].cost);
    }
    if (isnan(last->spills)) {
        line.count = 0;
        line_add(&line, CHANGED, "No allocator was seen to run, so only copies can be listed.");
    }
    area_line(window->heading, 2, 0, &line);
    area_line_before(window->heading, COST_END, 1, STYLED(FAINT, "cost"));
    area_text(window->heading, NAME_COLUMN, 1, FAINT, "variable");
    area_text(window->heading, LOOP_COLUMN, 1, FAINT, "block, depth");
    area_text(window->heading, LINE_COLUMN, 1, FAINT,
              scene->trace->has_source ? "line, or ~ the nearest" : "line");
}

// The costliest reload is the usual question, and copies may stand above it.
static uint32_t focus(const Scene *scene) {
    if (!view_state(scene, &spills_view)->inquiry.made) {
        view_state(scene, &spills_view)->inquiry.made = true;
        const Overheads *overheads = &ranked(scene)->overheads;
        for (uint32_t item = 0; item < overheads->count; item++)
            if (overheads->items[item].kind == OVERHEAD_RELOAD)
                return item;
        return 0;
    }
    return NOWHERE;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const RankedLines *lines = ranked(scene);
    jump->step = lines->last->step;
    jump->position = jump->topic.position = lines->overheads.items[place.item].position;
    jump->reg = 0;
    jump->returns = true;
}

const View spills_view = {
    .name = "spills",
    .summary = "the spill code and copies left at the end, the costliest first",
    .empty = "There is no spill code or copy to list.",
    .names_topics = true,
    .moves_by_item = true,
    .prepare = require_no_quiz,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .heading = 2,
    .focus = focus,
    .choose = choose,
    .choice = "go there",
};
