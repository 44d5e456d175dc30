// The items are the verdicts, and then the rows of the tree.
#include "tui/views/view.h"

#include "tui/views/flow/dominance.h"
#include "tui/views/shared/links.h"

enum { MOST_IN_WHOLE_TREE = 16, MOST_IN_PATH = 12, DEEPEST_DRAWN = 40 };

typedef struct TreeRow {
    bool has_below; // a verdict is about it
    bool lit;       // it lies on the way down from A to such a block
    bool failed;    // one of its verdicts is no
    bool shown, has_later_sibling;
    uint32_t shallow; // itself, or its nearest dominator that is not too deep to draw
} TreeRow;

typedef struct AskedDominance {
    Topic above;
    uint32_t below;
    Dominance dominance;
    VECTOR(TreeRow) tree; // by place
    uint32_t hidden;
} AskedDominance;

VIEW_MEMORY(kept, AskedDominance, &dominates_view, dominance_free(&memory->dominance),
            vector_free(&memory->tree))

// A large tree is cut down to the blocks in question and their dominators.
static void mark_tree(AskedDominance *asked) {
    const Dominance *dominance = &asked->dominance;
    const CfgBlock *blocks = dominance->layout.blocks.items;
    vector_extend(&asked->tree, dominance->layout.blocks.count);
    TreeRow *tree = asked->tree.items;
    tree[dominance->above_place].shown = true;
    vector_each (const DominanceVerdict, verdict, &dominance->verdicts) {
        tree[verdict->place].has_below = tree[verdict->place].shown = true;
        tree[verdict->place].lit |= verdict->rule == RULE_ANCESTOR;
        tree[verdict->place].failed |= !verdict_holds(verdict);
    }
    OWNED Bits has_child = {0};
    for (uint32_t place = asked->tree.count; place--;) {
        uint32_t parent = blocks[place].dominator;
        tree[place].shown |= asked->tree.count <= MOST_IN_WHOLE_TREE;
        asked->hidden += !tree[place].shown;
        if (!tree[place].shown || parent == NOWHERE)
            continue;
        tree[parent].shown = true;
        tree[parent].lit |= tree[place].lit && place != dominance->above_place;
        tree[place].has_later_sibling = bits_has(&has_child, parent);
        bits_add(&has_child, parent);
    }
    for (uint32_t place = 0; place < asked->tree.count; place++)
        tree[place].shallow = blocks[place].tree_depth > DEEPEST_DRAWN
                                  ? tree[blocks[place].dominator].shallow
                                  : place;
}

// It follows the step.
static const AskedDominance *answered(const Scene *scene) {
    const Snapshot *snapshot = scene->snapshot;
    if (!view_renew(scene, &dominates_view, snapshot->step))
        return kept(scene);
    AskedDominance *asked = kept(scene);
    const Inquiry *inquiry = &view_state(scene, &dominates_view)->inquiry;
    Topic above = asked->above = inquiry->topic;
    asked->below = inquiry->position;
    if (!inquiry->made || !snapshot_line(snapshot, above.position) ||
        (above.reg && !numbers_contain(&snapshot->lines[above.position].writes, above.reg)) ||
        (asked->below != NOWHERE && !snapshot_line(snapshot, asked->below)))
        return asked;
    find_dominance(&asked->dominance, snapshot, above.position, asked->below, above.reg);
    mark_tree(asked);
    return asked;
}

static uint32_t count(const Scene *scene) {
    const AskedDominance *asked = answered(scene);
    return asked->dominance.verdicts.count + asked->tree.count;
}

static const BlockRow *block_at(const Scene *scene, const AskedDominance *asked, uint32_t place) {
    return &scene->snapshot->blocks[asked->dominance.layout.blocks.items[place].id];
}

static void add_subject(Line *line, const Scene *scene, uint32_t position) {
    const TraceEntry *entry = &scene->trace->entries.items[position];
    if (entry->label)
        line_format(line, PLAIN, "block %s", scene->snapshot->blocks[entry->row.block].name);
    else
        add_place(line, scene, position);
}

// Verdicts

static void add_bypass(Line *line, const Scene *scene, const AskedDominance *asked,
                       uint32_t place) {
    OWNED Numbers path = {0};
    for (; place != NOWHERE; place = asked->dominance.bypass.items[place])
        vector_push(&path, place);
    for (uint32_t index = 0; index < path.count; index++) {
        bool skipped = index >= MOST_IN_PATH / 2 && index + MOST_IN_PATH / 2 < path.count;
        if (!skipped || index == MOST_IN_PATH / 2)
            line_format(line, FAINT, "%s%s", index ? " → " : "",
                        skipped ? "…"
                                : block_at(scene, asked, path.items[path.count - 1 - index])->name);
    }
}

// Each may name one block.
static const char *const reasons[] = {
    [RULE_BELOW_UNREACHED] = "No path reaches %s, so anything dominates it.",
    [RULE_ABOVE_UNREACHED] = "No path reaches %s, so it dominates nothing that runs.",
    [RULE_BYPASSED] = "This path avoids %s: ",
    [RULE_OWN_BLOCK] = "A block dominates itself, and all that is in it.",
    [RULE_ITSELF] = "An instruction reads before it writes, so it does not dominate itself.",
    [RULE_BOTH_PHIS] = "The PHIs of a block take effect together, so neither is first.",
    [RULE_EARLIER] = "A comes earlier in %s.",
    [RULE_LATER] = "A comes later in %s.",
};

static void add_reason(Line *line, const Scene *scene, const AskedDominance *asked,
                       const DominanceVerdict *verdict) {
    const char *above = block_at(scene, asked, asked->dominance.above_place)->name;
    const char *below = block_at(scene, asked, verdict->place)->name;
    if (verdict->source)
        line_format(line, FAINT, "The PHI reads %s at the end of %s. ",
                    register_name(scene->trace, verdict->source), below);
    if (verdict->rule == RULE_ANCESTOR)
        line_format(line, FAINT, "Every path to %s passes through %s.", below, above);
    else
        line_format(line, FAINT, reasons[verdict->rule],
                    verdict->rule == RULE_BELOW_UNREACHED ? below : above);
    if (verdict->rule == RULE_BYPASSED)
        add_bypass(line, scene, asked, verdict->place);
}

static int draw_verdict(const Scene *scene, const AskedDominance *asked,
                        const DominanceVerdict *verdict, Area area) {
    bool holds = verdict_holds(verdict);
    Line line = {0};
    line_format(&line, CHANGED | BOLD, holds ? "B {bold added}✓ " : "B {bold removed}✗ ");
    add_subject(&line, scene, verdict->position);
    area_line(area, 2, 0, &line);
    add_reason(&line, scene, asked, verdict);
    return area_wrap(area, 6, 1, 6, &line);
}

// The tree

static uint32_t deepest_level(Area area) {
    return MINIMUM((uint32_t)area.width / 4, DEEPEST_DRAWN);
}

// Past the deepest level that has room, rows give their depth as a number.
static int draw_branches(const AskedDominance *asked, uint32_t place, Area area, int y) {
    const CfgBlock *blocks = asked->dominance.layout.blocks.items;
    uint32_t deepest = deepest_level(area);
    for (uint32_t at = asked->tree.items[place].shallow;
         blocks[at].dominator != NOWHERE && area_shows(area, y); at = blocks[at].dominator) {
        const TreeRow *row = &asked->tree.items[at];
        int x = 2 * (int)blocks[at].tree_depth;
        Style style = row->lit && at != asked->dominance.above_place ? ACCENT | BOLD : RULE;
        if (blocks[at].tree_depth > deepest)
            continue;
        if (at == place)
            area_text(area, x, y, style, row->has_later_sibling ? "├─" : "╰─");
        else if (row->has_later_sibling)
            area_put(area, x, y, RULE, L'│');
    }
    return 2 + 2 * (int)MINIMUM(blocks[place].tree_depth, deepest + 1);
}

static int draw_tree_row(const Scene *scene, const AskedDominance *asked, uint32_t place,
                         Area area) {
    const Dominance *dominance = &asked->dominance;
    const TreeRow *row = &asked->tree.items[place];
    if (!row->shown)
        return 0;
    Line line = {0};
    int y = place ? 0 : 2;
    if (!place) {
        line_add(&line, FAINT, "dominator tree");
        if (asked->hidden)
            line_format(&line, FAINT, ", without the %u blocks that play no part", asked->hidden);
        area_line(area, 2, 1, &line);
    }
    line_add(&line, row->lit ? ACCENT | BOLD : PLAIN, block_at(scene, asked, place)->name);
    if (place == dominance->above_place)
        line_add(&line, ACCENT | BOLD, "  A");
    if (row->has_below)
        line_format(&line, CHANGED | BOLD,
                    row->failed ? "  B {bold removed}✗" : "  B {bold added}✓");
    uint32_t depth = dominance->layout.blocks.items[place].tree_depth;
    if (!place_is_reached(&dominance->layout, place))
        line_add(&line, REMOVED, "  never reached");
    else if (depth > deepest_level(area))
        line_format(&line, FAINT, "  depth %u", depth);
    area_line(area, draw_branches(asked, place, area, y), y, &line);
    return y + 1;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const AskedDominance *asked = answered(scene);
    uint32_t verdicts = asked->dominance.verdicts.count;
    return item < verdicts
               ? draw_verdict(scene, asked, &asked->dominance.verdicts.items[item], area)
               : draw_tree_row(scene, asked, item - verdicts, area);
}

static void decorate(const Scene *scene, const Window *window) {
    const AskedDominance *asked = answered(scene);
    uint32_t total = asked->dominance.verdicts.count, failed = 0;
    const char *name = register_name(scene->trace, asked->above.reg);
    vector_each (const DominanceVerdict, verdict, &asked->dominance.verdicts)
        failed += !verdict_holds(verdict);
    Line line = {0};
    line_add(&line, (failed ? REMOVED : ADDED) | BOLD, failed ? "No: " : "Yes: ");
    if (asked->below != NOWHERE)
        line_add(&line, BOLD, failed ? "A does not dominate B." : "A dominates B.");
    else if (failed)
        line_format(&line, BOLD, "A does not dominate %u of the reads of %s.", failed, name);
    else
        line_format(&line, BOLD, total ? "A dominates every read of %s." : "nothing reads %s.",
                    name);
    area_line(window->heading, 2, 0, &line);
    line_add(&line, ACCENT | BOLD, "A   ");
    add_subject(&line, scene, asked->above.position);
    area_line(window->heading, 2, 2, &line);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const AskedDominance *asked = answered(scene);
    uint32_t verdicts = asked->dominance.verdicts.count;
    jump->position = jump->topic.position =
        place.item < verdicts
            ? asked->dominance.verdicts.items[place.item].position
            : scene->trace->positions.items[block_at(scene, asked, place.item - verdicts)->label];
    jump->returns = true;
}

const View dominates_view = {
    .name = "dominates",
    .summary = "the answer to the last `dominates`, on the dominator tree",
    .moves_by_item = true,
    .names_topics = true,
    .count = count,
    .draw = draw,
    .empty = "Nothing has been asked about lines that are there at this step. Try `dominates A B`.",
    .decorate = decorate,
    .heading = 3,
    .choose = choose,
};
