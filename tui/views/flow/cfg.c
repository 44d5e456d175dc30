// The control-flow graph: a box for each block, edges up on the left and down on the right, then
// what is known of the block, and, as far as there is room, the dominator tree and the live sets.
#include "tui/draw/cfg_layout.h"
#include "tui/views/flow/cfg_picture.h"
#include "tui/views/flow/live_sets.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"

enum { ROWS_PER_BLOCK = 3, TITLE_COLUMN = 4, MOST_LANES = 12 };
enum { LEAST_FACTS = 24, WIDEST_FACTS = 40, NARROWEST_BOX = 20, WIDEST_BOX = 36 };

typedef struct CfgMemory {
    uint32_t step; // 1 + the step that it was laid out at
    int width;
    CfgLayout layout;
    Picture picture; // of the boxes and edges; empty until it is needed
    uint32_t lit;    // the block that is chosen in it
    LiveSets live;
    int box, box_end, facts, tree; // columns; the tree's is the width if it has no room
} CfgMemory;

// One block, as it is being drawn.
typedef struct BlockDrawing {
    const Scene *scene;
    const CfgMemory *memory;
    const CfgBlock *blocks;
    uint32_t place, chosen;
    Area area;
} BlockDrawing;

VIEW_MEMORY(kept, CfgMemory, &cfg_view, cfg_layout_free(&memory->layout),
            picture_free(&memory->picture), live_sets_free(&memory->live))

static void choose_columns(CfgMemory *memory, const Snapshot *snapshot) {
    const CfgLayout *layout = &memory->layout;
    int tree_width = text_width("dominator tree");
    vector_each (const CfgBlock, block, &layout->blocks)
        tree_width = MAXIMUM(tree_width, 2 * (int)block->tree_depth +
                                             text_width(snapshot->blocks[block->id].name));
    memory->box = 3 + 2 * layout->lane_counts[ROUTE_UP];
    memory->box_end =
        memory->box + MINIMUM(MAXIMUM(memory->width * 3 / 10, NARROWEST_BOX), WIDEST_BOX);
    memory->facts = memory->box_end + 2 * layout->lane_counts[ROUTE_DOWN] + 3;
    int room = memory->width - memory->facts - tree_width - 1;
    memory->tree = room < LEAST_FACTS || memory->live.solving
                       ? memory->width
                       : memory->facts + MINIMUM(room, WIDEST_FACTS);
}

// With no width, whichever it had last.
static CfgMemory *memory_of(const Scene *scene, int width) {
    CfgMemory *memory = kept(scene);
    if (memory->step == scene->snapshot->step + 1 && (!width || width == memory->width))
        return memory;
    memory->step = scene->snapshot->step + 1;
    memory->width = width ? width : memory->width;
    cfg_lay_out(&memory->layout, scene->snapshot,
                MINIMUM(MAXIMUM(memory->width / 12, 1), MOST_LANES));
    picture_free(&memory->picture);
    live_sets_free(&memory->live);
    memory->live = live_sets_read(scene->snapshot);
    choose_columns(memory, scene->snapshot);
    return memory;
}

static uint32_t count(const Scene *scene) {
    return memory_of(scene, 0)->layout.blocks.count;
}

static const BlockRow *row_of(const BlockDrawing *drawing, uint32_t place) {
    return &drawing->scene->snapshot->blocks[drawing->blocks[place].id];
}

// The box holds the block's last instruction, which chooses the edge, and a count of the others.
static void draw_contents(const BlockDrawing *drawing) {
    const Scene *scene = drawing->scene;
    const Trace *trace = scene->trace;
    uint32_t last = NOWHERE, count = 0;
    for (uint32_t at = trace->positions.items[row_of(drawing, drawing->place)->label] + 1;
         at < trace->entries.count &&
         trace->entries.items[at].row.block == drawing->blocks[drawing->place].id;
         at++) {
        const InstructionRow *row = snapshot_line(scene->snapshot, at);
        if (!row || !*row->opcode || !trace->entries.items[at].numbered)
            continue;
        // A plain jump after a branch says less than the branch.
        if (!count++ || row->reads.count || row->writes.count ||
            drawing->blocks[drawing->place].successors.count < 2)
            last = at;
    }
    Area inside = drawing->area;
    inside.width = MINIMUM(inside.width, drawing->memory->box_end - 2);
    area_line(inside, drawing->memory->box + TITLE_COLUMN, 0,
              STYLED(BOLD, " %s ", row_of(drawing, drawing->place)->name));
    Line line = {0};
    if (last != NOWHERE)
        add_code(&line, scene, scene->snapshot, last, PLAIN, scene->snapshot->lines[last].brief);
    area_line(inside, drawing->memory->box + 2, 1, &line);
    if (count > 1)
        area_line_before(inside, inside.width, 2, STYLED(FAINT, " and %u more ", count - 1));
}

static void lay_out_boxes(CfgMemory *memory, const Snapshot *snapshot, uint32_t chosen) {
    picture_free(&memory->picture);
    memory->lit = chosen;
    for (uint32_t place = 0; place < memory->layout.blocks.count; place++) {
        uint32_t since = snapshot->blocks[memory->layout.blocks.items[place].id].life.since;
        Shape box = {.kind = SHAPE_BOX,
                     .style = since && since == snapshot->step ? CHANGED
                              : place == chosen                ? ACCENT | BOLD
                                                               : FAINT,
                     .from = {memory->box, place * ROWS_PER_BLOCK},
                     .to = {memory->box_end - 1, (place + 1) * ROWS_PER_BLOCK - 1}};
        picture_add(&memory->picture, box);
    }
    cfg_add_edges(&memory->picture, &memory->layout, chosen);
}

static void add_loop(Line *line, const BlockDrawing *drawing) {
    const CfgBlock *block = &drawing->blocks[drawing->place];
    if (drawing->place && block->dominator == NOWHERE)
        line_add(line, REMOVED, "never reached");
    else if (block->header == drawing->place)
        line_add(line, ADDED | BOLD, "loop header");
    else if (block->header != NOWHERE)
        line_format(line, ADDED, "in loop %s", row_of(drawing, block->header)->name);
    if (block->loop_depth > 1)
        line_format(line, ADDED, ", depth %u", block->loop_depth);
}

// An edge that goes up to a block that does not dominate this one.
static bool closes_irreducible_cycle(const BlockDrawing *drawing) {
    const CfgBlock *block = &drawing->blocks[drawing->place];
    vector_each (uint32_t, to, &block->successors)
        if (drawing->blocks[*to].tree_end <= drawing->place && block->dominator != NOWHERE)
            return true;
    return false;
}

static Line list_successors(const BlockDrawing *drawing, const char *critical_mark) {
    const CfgBlock *block = &drawing->blocks[drawing->place];
    Line line = {0};
    vector_each (uint32_t, to, &block->successors) {
        line_format(&line, FAINT, "%s{plain}%s", line.count ? ", " : "→ ",
                    row_of(drawing, *to)->name);
        if (is_critical(&drawing->memory->layout, drawing->place, *to))
            line_add(&line, CHANGED, critical_mark);
    }
    return line;
}

static void add_set(Line *line, const BlockDrawing *drawing, BlockEnd end) {
    add_block_set(line, drawing->scene, &drawing->memory->live, drawing->blocks[drawing->place].id,
                  end);
}

// While liveness is being solved, its sets take the place of the facts and the tree.
static void draw_sets_so_far(const BlockDrawing *drawing) {
    for (BlockEnd end = BLOCK_TOP; end <= BLOCK_BOTTOM; end++) {
        Line line = {0};
        add_set(&line, drawing, end);
        area_line(drawing->area, drawing->memory->facts, end == BLOCK_TOP ? 0 : 1, &line);
    }
}

static void draw_facts(const BlockDrawing *drawing) {
    const CfgMemory *memory = drawing->memory;
    const CfgBlock *block = &drawing->blocks[drawing->place];
    Area rest = drawing->area, area = area_take_left(&rest, memory->tree - 1);
    area_take_left(&area, memory->facts);
    Line line = {0};
    add_loop(&line, drawing);
    if (closes_irreducible_cycle(drawing))
        line_add(&line, REMOVED, line.count ? " irreducible" : "irreducible cycle");
    area_line(area, 0, 0, &line);

    line = list_successors(drawing, " critical");
    if (line_width(&line) > area.width) {
        vector_free(&line);
        line = list_successors(drawing, "◆");
    }
    if (memory->tree == memory->width && block->dominator != NOWHERE) {
        area_line(area, 0, 1, &line);
        area_line(area, 0, 2,
                  STYLED(FAINT, "dominator %s", row_of(drawing, block->dominator)->name));
    } else if (line_width(&line) <= area.width) {
        area_line(area, 0, 1, &line);
        add_set(&line, drawing, BLOCK_TOP);
        line_add(&line, PLAIN, "  ");
        add_set(&line, drawing, BLOCK_BOTTOM);
        area_line(area, 0, 2, &line);
    } else {
        line_cut(&line, area.width * 3 / 2);
        area_wrap(area_take_top(&area, ROWS_PER_BLOCK - area.scrolled), 0, 1, 2, &line);
    }
}

static void draw_tree(const BlockDrawing *drawing) {
    const CfgBlock *blocks = drawing->blocks, *block = &blocks[drawing->place];
    int left = drawing->memory->tree;
    bool dominates = drawing->place <= drawing->chosen && drawing->chosen < block->tree_end;
    area_text(drawing->area, left + 2 * (int)block->tree_depth, 0,
              dominates ? ACCENT | BOLD : PLAIN, row_of(drawing, drawing->place)->name);
    for (int y = 1; y < ROWS_PER_BLOCK && block->tree_end > drawing->place + 1; y++)
        area_put(drawing->area, left + 2 * (int)block->tree_depth, y, RULE, L'│');
    for (const CfgBlock *at = block; at->dominator != NOWHERE; at = &blocks[at->dominator]) {
        bool more = at->tree_end < blocks[at->dominator].tree_end;
        int x = left + 2 * (int)at->tree_depth - 2;
        for (int y = 0; y < ROWS_PER_BLOCK && more; y++)
            area_put(drawing->area, x, y, RULE, L'│');
        if (at != block)
            continue;
        area_put(drawing->area, x, 0, RULE, more ? L'├' : L'╰');
        area_put(drawing->area, x + 1, 0, RULE, L'─');
    }
}

static uint32_t chosen_block(const Scene *scene) {
    return scene->batch ? NOWHERE : view_state(scene, &cfg_view)->scroll.cursor.item;
}

static int draw(const Scene *scene, uint32_t place, Area area) {
    if (!area.height && !area.finder)
        return ROWS_PER_BLOCK;
    const CfgMemory *memory = memory_of(scene, area.width);
    BlockDrawing drawing = {scene, memory, memory->layout.blocks.items, place, chosen_block(scene),
                            area};
    draw_contents(&drawing);
    if (memory->live.solving)
        draw_sets_so_far(&drawing);
    else
        draw_facts(&drawing);
    if (memory->tree < memory->width)
        draw_tree(&drawing);
    return ROWS_PER_BLOCK;
}

static void decorate(const Scene *scene, const Window *window) {
    CfgMemory *memory = memory_of(scene, window->body.width);
    if (!memory->picture.shapes.count || memory->lit != chosen_block(scene))
        lay_out_boxes(memory, scene->snapshot, chosen_block(scene));
    Area body = window->body;
    body.scrolled = (int)window->rows.items[0].item * ROWS_PER_BLOCK + window->rows.items[0].row;
    picture_draw(&memory->picture, body);
    const CfgLayout *layout = &memory->layout;
    area_line(window->heading, memory->box, 0,
              STYLED(FAINT, "%u block%s · %u loop%s · %u edge%s, %u critical",
                     COUNTED(layout->blocks.count), COUNTED(layout->loops), COUNTED(layout->edges),
                     layout->critical_edges));
    if (memory->tree < memory->width)
        area_text(window->heading, memory->tree, 0, FAINT, "dominator tree");
}

static uint32_t focus(const Scene *scene) {
    const Trace *trace = scene->trace;
    const Numbers *entries = &scene->snapshot->reason.entries;
    const CfgLayout *layout = &memory_of(scene, 0)->layout;
    uint32_t position = entries->count         ? trace->positions.items[entries->items[0]]
                        : scene->changed.count ? scene->changed.items[0]
                                               : NOWHERE;
    for (uint32_t place = 0; position != NOWHERE && place < layout->blocks.count; place++)
        if (layout->blocks.items[place].id == trace->entries.items[position].row.block)
            return place;
    return NOWHERE;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    uint32_t id = memory_of(scene, 0)->layout.blocks.items[place.item].id;
    jump->position = scene->trace->positions.items[scene->snapshot->blocks[id].label];
}

const View cfg_view = {
    .name = "cfg",
    .summary = "blocks and edges as a graph, with loops, critical edges, dominators and live sets",
    .has_tab = true,
    .count = count,
    .draw = draw,
    .empty = "This function has no blocks.",
    .decorate = decorate,
    .picture = cfg_picture,
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
};
