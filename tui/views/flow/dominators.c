// The dominator tree, growing downwards, with each block's dominance frontier under its name. A
// tree that is too wide for that becomes an indented list.
#include "tui/draw/cfg_layout.h"
#include "tui/views/shared/reason.h"
#include "tui/views/view.h"

enum { MOST_BLOCKS = 200, LEVEL_ROWS = 4, GAP = 3, WIDEST_NAME = 24, WIDEST_FRONTIER = 60 };
enum { WIDEST_PAGE = 140, DEEPEST_LEVEL = 12 };

typedef struct TreeNode {
    Line name, frontier;
    int left, width; // the columns of all that it dominates
    int used;        // how many of them its children have taken so far
} TreeNode;

typedef VECTOR(TreeNode) TreeNodes;

// The blocks where edges meet, but whose step in the SSA pass is still to come.
static Bits pending_joins(const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    const PassRow *pass = trace_pass_named(trace, "ssa");
    Bits joins = {0};
    if (!pass || snapshot->step + 1 < pass->first_step)
        return joins;
    VECTOR(StepRow) steps = {0};
    rows_read(&steps, database_rows(trace->database, TABLE_STEPS,
                                    "WHERE step > ?1 AND step <= ?2 AND kind = 'frontier'",
                                    snapshot->step, pass->last_step));
    vector_each (const StepRow, step, &steps)
        if (step->entries.count)
            bits_add(
                &joins,
                trace->entries.items[trace->positions.items[step->entries.items[0]]].row.block);
    rows_free(TABLE_STEPS, &steps);
    return joins;
}

// The frontier is where the edges go that leave what the block strictly dominates. Until it is
// complete, it ends in dots.
static Line frontier_of(const Snapshot *snapshot, const CfgLayout *layout, uint32_t place,
                        const Bits *pending) {
    const CfgBlock *blocks = layout->blocks.items;
    OWNED Bits frontier = {0};
    for (uint32_t inner = place; inner < blocks[place].tree_end; inner++)
        vector_each (const uint32_t, to, &blocks[inner].successors)
            if ((*to <= place || *to >= blocks[place].tree_end) &&
                !bits_has(pending, blocks[*to].id))
                bits_add(&frontier, *to);
    Line line = {0};
    if (bits_count(pending) && !bits_count(&frontier))
        return line;
    const char *separator = "";
    line_add(&line, FAINT, "DF {");
    bits_each (member, &frontier) {
        line_format(&line, FAINT, "%s{changed}%s", separator,
                    snapshot->blocks[blocks[member].id].name);
        separator = ", ";
    }
    line_add(&line, FAINT, bits_count(pending) ? ", …}" : "}");
    line_cut(&line, WIDEST_FRONTIER);
    return line;
}

// Leaves out the blocks that nothing reaches, which come last.
static TreeNodes measure(const Snapshot *snapshot, const CfgLayout *layout) {
    const CfgBlock *blocks = layout->blocks.items;
    OWNED Bits pending = pending_joins(snapshot), none = {0};
    TreeNodes nodes = {0};
    vector_extend(&nodes, blocks[0].tree_end);
    for (uint32_t place = nodes.count; place--;) {
        TreeNode *node = &nodes.items[place];
        line_add(&node->name, BOLD, snapshot->blocks[blocks[place].id].name);
        line_cut(&node->name, WIDEST_NAME);
        node->frontier = frontier_of(snapshot, layout, place, &pending);
        // There is room for the whole frontier from the start, so that the tree stays put.
        OWNED Line whole = frontier_of(snapshot, layout, place, &none);
        int own = MAXIMUM(line_width(&node->name), line_width(&whole)) + GAP;
        node->used = MAXIMUM(own - node->width, 0) / 2;
        node->width = MAXIMUM(node->width, own);
        if (place)
            nodes.items[blocks[place].dominator].width += node->width;
    }
    return nodes;
}

static Spot spot_of(const TreeNode *node, const CfgBlock *block) {
    int middle = node->left + node->width / 2;
    return (Spot){middle, block->tree_depth * LEVEL_ROWS};
}

static void place_in_tree(Picture *picture, TreeNode *nodes, const CfgBlock *blocks,
                          uint32_t place) {
    TreeNode *node = &nodes[place];
    if (place) {
        TreeNode *parent = &nodes[blocks[place].dominator];
        node->left = parent->left + parent->used;
        parent->used += node->width;
        Spot from = spot_of(parent, &blocks[blocks[place].dominator]);
        Spot to = spot_of(node, &blocks[place]);
        from.y += 1.55;
        to.y -= 0.6;
        picture_add(picture, (Shape){SHAPE_LINE, FAINT, .from = from, .to = to});
    }
    Spot spot = spot_of(node, &blocks[place]);
    picture_add_label(picture, spot, CENTRED, node->name);
    picture_add_label(picture, (Spot){spot.x, spot.y + 1}, CENTRED | SMALL, node->frontier);
    picture->most = (Spot){nodes->left + nodes->width, MAXIMUM(picture->most.y, spot.y + 2)};
}

static void place_in_list(Picture *picture, TreeNode *node, uint32_t depth) {
    Line line = {0};
    for (uint32_t level = 0; level < MINIMUM(depth, DEEPEST_LEVEL); level++)
        line_add(&line, FAINT, "· ");
    if (depth > DEEPEST_LEVEL)
        line_format(&line, FAINT, "depth %u: ", depth);
    line_append(&line, &node->name);
    line_add(&line, PLAIN, "  ");
    line_append(&line, &node->frontier);
    vector_free(&node->name, &node->frontier);
    picture->most.x = MAXIMUM(picture->most.x, line_width(&line) + 3);
    picture_add_label(picture, (Spot){2, picture->most.y++}, 0, line);
}

static Picture lay_out(const Scene *scene, int room) {
    CfgLayout layout = {0};
    cfg_lay_out(&layout, scene->snapshot, 0);
    Picture picture = {.least = {0, -1}};
    if (layout.blocks.count && layout.blocks.count <= MOST_BLOCKS) {
        OWNED TreeNodes nodes = measure(scene->snapshot, &layout);
        nodes.items->left = 1;
        for (uint32_t place = 0; place < nodes.count; place++) {
            if (nodes.items->width < room)
                place_in_tree(&picture, nodes.items, layout.blocks.items, place);
            else
                place_in_list(&picture, &nodes.items[place], layout.blocks.items[place].tree_depth);
        }
    }
    cfg_layout_free(&layout);
    return picture;
}

static Picture picture(const Scene *scene) {
    return lay_out(scene, WIDEST_PAGE);
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    (void)item;
    return picture_draw_whole(lay_out(scene, area.width), area);
}

const View dominators_view = {
    .name = "dominators",
    .summary = "the dominator tree, with each block's dominance frontier (DF)",
    .count = one_item,
    .draw = draw,
    .empty = "Frontiers are drawn for up to 200 blocks. The cfg view has the tree of any function.",
    .picture = picture,
    .panel = reason_panel,
};
