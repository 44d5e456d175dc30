#include "tui/views/flow/cfg_picture.h"

#include "tui/draw/cfg_layout.h"
#include "tui/draw/tracks.h"
#include "tui/views/flow/live_sets.h"
#include "tui/views/shared/words.h"

enum { MOST_BLOCKS = 40, MOST_LINES = 24, FEWEST_LINES = 2, WIDEST_CODE = 48, WIDEST_SET = 60 };
enum { NARROWEST_BOX = 16, INDENT = 3 };

#define ROWS_BETWEEN 1.3

// The last lines are kept, since they choose the edge. Returns the row after them.
static double add_lines(Picture *text, const Scene *scene, uint32_t block, uint32_t most,
                        double y) {
    const Snapshot *snapshot = scene->snapshot;
    const Trace *trace = scene->trace;
    OWNED Numbers positions = {0};
    for (uint32_t at = trace->positions.items[snapshot->blocks[block].label] + 1;
         at + 1 < trace->entries.count && trace->entries.items[at].row.block == block; at++)
        if (snapshot_line(snapshot, at) && *snapshot->lines[at].opcode)
            vector_push(&positions, at);
    uint32_t skipped = positions.count > most + 1 ? positions.count - most : 0;
    picture_add_label(text, (Spot){1.5, y++}, 0, *STYLED(BOLD, "%s", snapshot->blocks[block].name));
    if (skipped)
        picture_add_label(text, (Spot){INDENT, y++}, 0, *STYLED(FAINT, "%u lines, then:", skipped));
    for (uint32_t index = skipped; index < positions.count; index++) {
        uint32_t at = positions.items[index];
        Line line = {0};
        add_code(&line, scene, snapshot, at, PLAIN, chosen_text(scene, &snapshot->lines[at]));
        picture_add_label(text, (Spot){INDENT, y++}, 0, line);
    }
    return y;
}

static uint32_t lines_per_block(const Scene *scene, uint32_t blocks) {
    uint32_t lines = 0;
    for (uint32_t at = 0; at < scene->trace->entries.count; at++)
        lines += snapshot_line(scene->snapshot, at) && !scene->trace->entries.items[at].label;
    return lines <= MOST_LINES ? lines : MAXIMUM(MOST_LINES / blocks, FEWEST_LINES);
}

// Adds the boxes, all as wide as the widest line, and puts what they hold in `text`.
static void add_boxes(Picture *picture, Picture *text, const Scene *scene,
                      const CfgLayout *layout) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t most = lines_per_block(scene, layout->blocks.count);
    double y = 0, width = NARROWEST_BOX;
    vector_each (const CfgBlock, block, &layout->blocks) {
        const BlockRow *row = &snapshot->blocks[block->id];
        double bottom = MAXIMUM(add_lines(text, scene, block->id, most, y + 0.7) - 0.3, y + 2);
        Style style = row->life.since && row->life.since == snapshot->step     ? CHANGED
                      : numbers_contain(&snapshot->reason.entries, row->label) ? ACCENT | BOLD
                                                                               : FAINT;
        picture_add(picture, (Shape){SHAPE_BOX, style, .from = {0, y}, .to = {0, bottom}});
        y = bottom + ROWS_BETWEEN;
    }
    vector_each (Shape, label, &text->shapes) {
        line_cut(&label->text, WIDEST_CODE);
        width = MAXIMUM(width, label->from.x + line_width(&label->text) + 1);
    }
    vector_each (Shape, box, &picture->shapes)
        box->to.x = width;
    picture->least = (Spot){-2.0 * layout->lane_counts[ROUTE_UP] - 2, -0.5};
    picture->most = (Spot){width + 2 * layout->lane_counts[ROUTE_DOWN] + 3, y - ROWS_BETWEEN + 0.5};
}

// They stand to the right of the edges, level with the top and the bottom of their box.
static void add_sets(Picture *picture, const Scene *scene, const CfgLayout *layout) {
    LiveSets sets = live_sets_read(scene->snapshot);
    double x = picture->most.x;
    picture->most.x += NARROWEST_BOX;
    for (uint32_t place = 0; place < layout->blocks.count; place++) {
        for (BlockEnd end = BLOCK_TOP; end <= BLOCK_BOTTOM; end++) {
            const Shape *box = &picture->shapes.items[place];
            Spot spot = {x, end == BLOCK_TOP ? box->from.y + 0.45 : box->to.y - 0.45};
            Line line = {0};
            add_block_set(&line, scene, &sets, layout->blocks.items[place].id, end);
            line_cut(&line, WIDEST_SET);
            picture->most.x = MAXIMUM(picture->most.x, x + line_width(&line));
            picture_add_label(picture, spot, 0, line);
        }
    }
    live_sets_free(&sets);
}

Picture cfg_picture(const Scene *scene) {
    CfgLayout layout = {0};
    cfg_lay_out(&layout, scene->snapshot, MOST_TRACKS);
    Picture picture = {0}, text = {0};
    if (layout.blocks.count && layout.blocks.count <= MOST_BLOCKS) {
        add_boxes(&picture, &text, scene, &layout);
        cfg_add_edges(&picture, &layout, NOWHERE);
        add_sets(&picture, scene, &layout);
        picture_append(&picture, &text);
    }
    cfg_layout_free(&layout);
    return picture;
}
