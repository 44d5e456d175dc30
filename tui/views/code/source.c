// A source line stands above each run of its instructions, and variables stand beside them.
#include "tui/views/shared/source.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

// Whether its line differs from that of the last instruction above it in the block to have one.
static bool begins_run(const Source *source, const Snapshot *snapshot, uint32_t position) {
    const LocationRow *own = &source->locations.items[position];
    while (own->source && position-- && !snapshot->trace->entries.items[position].label) {
        const LocationRow *above = &source->locations.items[position];
        if (above->source && snapshot_line(snapshot, position))
            return above->source != own->source || above->caller != own->caller;
    }
    return own->source;
}

static int draw_source_line(const Scene *scene, uint32_t position, Area area) {
    const Source *source = scene_source(scene);
    Line line = {0};
    add_source_line(&line, source_line_of(source, position));
    add_inlined_at(&line, source_caller_of(source, position));
    int x = 3 + listing_number_width(scene->trace);
    if (scene->batch)
        return area_wrap(area, x, 0, x + 4, &line);
    area_line(area, x, 0, &line);
    return 1;
}

static int draw(const Scene *scene, uint32_t position, Area area) {
    bool exists = snapshot_line(scene->snapshot, position);
    int above = exists && begins_run(scene_source(scene), scene->snapshot, position)
                    ? draw_source_line(scene, position, area)
                    : 0;
    int width = MINIMUM(area.width * 62 / 100, 72);
    area.scrolled -= above; // what follows is drawn that many rows down
    int rows = listing_draw(scene, position, area, width);
    if (!exists || !(scene->batch || area_shows(area, 0)))
        return above + rows;
    Line line = {0};
    LineOperands operands = line_operands(scene, position);
    add_source_names(&line, scene, &operands, scene->snapshot->step);
    line_operands_free(&operands);
    int remark_rows = scene->batch ? area_wrap(area, width + 1, 0, width + 3, &line) : 1;
    area_line(area, width + 1, 0, &line);
    return above + MAXIMUM(rows, remark_rows);
}

static uint32_t count(const Scene *scene) {
    const Source *source = scene_source(scene);
    return source->lines.count || source->variables.count || source->symbols.count
               ? listing_count(scene)
               : 0;
}

const View source_view = {
    .name = "source",
    .summary = "the code under its source lines, with the variables that its registers hold",
    .draw = draw,
    .empty =
        "This function has no debug information. Open C or C++, or MIR, IR or a log made with -g.",
    LISTS_CODE(count),
};
