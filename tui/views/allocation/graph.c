// The interference graph: its nodes, worklist by worklist, beside a picture that follows the
// cursor.
#include "tui/draw/graph_picture.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"
#include "tui/views/view.h"

#include <string.h>

enum { NAME_COLUMN = 12, WIDEST_NAME = 12, WIDEST_STATE = 7, PRINTED_PICTURE = 18 };

typedef struct NodeRow {
    uint32_t reg, rank;
    const char *group;
    uint64_t priority;
    uint32_t degree; // 1 + it, once it has been counted
} NodeRow;

// Item 0 is the picture, when it is printed. The rows follow.
typedef struct GraphMemory {
    uint64_t key; // of the step that the rest is for, but for the embedding, which outlasts it
    Embedding embedding;
    InterferenceGraph graph;
    VECTOR(NodeRow) rows;
    Arena names; // of their groups
    int name_width;
} GraphMemory;

static NodeRow row_for(const Snapshot *snapshot, uint32_t reg, bool in_quiz, Arena *names) {
    static const char *const order[] = {"simplify", "freeze", "spill", "stack"};
    const VirtualRow *virtual = &snapshot->virtuals[reg];
    if (!virtual->life.until || !*virtual->worklist)
        return (NodeRow){reg, COUNT_OF(order) + 1, virtual->assigned ? "coloured" : "", 0, 0};
    uint32_t rank = 0;
    while (rank < COUNT_OF(order) && strcmp(order[rank], virtual->worklist) != 0)
        rank++;
    if (in_quiz && rank + 1 < COUNT_OF(order))
        return (NodeRow){.reg = reg, .group = "in graph"};
    // The snapshot frees its strings when it moves, even if it then comes back to this step.
    const char *group = arena_string(names, virtual->worklist, strlen(virtual->worklist));
    return (NodeRow){reg, rank, group, virtual->priority, 0};
}

static int compare_rows(const void *left, const void *right) {
    const NodeRow *first = left, *second = right;
    int order = COMPARE(first->rank, second->rank);
    order = order ? order : strcmp(first->group, second->group);
    order = order ? order : COMPARE(second->priority, first->priority);
    return order ? order : COMPARE(first->reg, second->reg);
}

VIEW_MEMORY(kept, GraphMemory, &graph_view, interference_graph_free(&memory->graph),
            vector_free(&memory->rows), arena_free(&memory->names))

static GraphMemory *memory_of(const Scene *scene) {
    const Snapshot *snapshot = scene->snapshot;
    // The worklists would tell the answer, so they then show as one.
    bool in_quiz = quiz_is_asking(scene);
    uint64_t key = (snapshot->step + UINT64_C(1)) << 1 | in_quiz;
    GraphMemory *memory = kept(scene);
    if (memory->key == key)
        return memory;
    memory->key = key;
    memory->rows.count = 0;
    arena_free(&memory->names);
    interference_graph_read(&memory->graph, snapshot);
    // Room for "a&b", and the same all through a round, so that the picture stays put.
    memory->name_width = text_width("node");
    vector_each (uint32_t, reg, &memory->graph.virtuals) {
        uint32_t node = memory->graph.nodes.items[*reg];
        int width = 2 * text_width(register_name(scene->trace, *reg)) + 3;
        memory->name_width = MINIMUM(MAXIMUM(memory->name_width, width), WIDEST_NAME);
        if (node == *reg || register_kind(scene->trace, node) == REGISTER_PHYSICAL)
            vector_push(&memory->rows, row_for(snapshot, *reg, in_quiz, &memory->names));
    }
    vector_sort(&memory->rows, compare_rows);
    return memory;
}

static uint32_t count(const Scene *scene) {
    return memory_of(scene)->rows.count + 1;
}

static uint32_t focus(const Scene *scene) {
    const GraphMemory *memory = memory_of(scene);
    uint32_t reg = focus_on_register(scene);
    for (uint32_t index = 0; reg != NOWHERE && index < memory->rows.count; index++)
        if (memory->rows.items[index].reg == reg ||
            (memory->rows.items[index].reg == memory->graph.nodes.items[reg]))
            return index + 1;
    return NOWHERE;
}

static uint32_t node_at(const GraphMemory *memory, uint32_t item) {
    uint32_t index = item - 1 < memory->rows.count ? item - 1 : 0;
    return memory->graph.nodes.items[memory->rows.items[index].reg];
}

static int list_width(const GraphMemory *memory) {
    return NAME_COLUMN + memory->name_width + WIDEST_STATE + 2;
}

// Its colour, or its degree while it is in the graph.
static void add_state(Line *line, const Scene *scene, GraphMemory *memory, NodeRow *row) {
    uint32_t reg = row->reg;
    const VirtualRow *virtual = &scene->snapshot->virtuals[reg];
    if (virtual->assigned) {
        add_register(line, scene, scene->snapshot, virtual->assigned);
    } else if (is_on_stack(scene->snapshot, reg)) {
        line_add(line, CHANGED, is_potential_spill(scene->snapshot, reg) ? "spill?" : "");
    } else {
        OWNED Numbers neighbours = {0};
        if (!row->degree) {
            find_adjacent(&memory->graph, reg, EDGE_INTERFERENCE, &neighbours);
            // One that has been spilled has left the graph too.
            for (uint32_t index = neighbours.count; index--;)
                if (is_on_list(scene->snapshot, neighbours.items[index], "spilled"))
                    vector_remove(&neighbours, index);
            row->degree = 1 + node_degree(&memory->graph, reg, &neighbours);
        }
        line_format(line, PLAIN, "%u", row->degree - 1);
    }
}

static void add_nodes(Line *line, GraphMemory *memory, const char *lead, const Numbers *nodes) {
    line_add(line, FAINT, nodes->count ? lead : "");
    each_item (uint32_t, node, nodes) {
        line_add(line, PLAIN, " ");
        add_node(line, &memory->graph, node, node_style(memory->graph.snapshot, node), WIDEST_NAME);
    }
}

// Neighbours on the stack add nothing to a degree, but they will want other colours.
static void add_edges(Line *line, GraphMemory *memory, uint32_t node) {
    OWNED Numbers others = {0}, stacked = {0};
    OWNED GraphEdges edges = {0};
    find_edges(&memory->graph, &(Numbers){.items = &node, .count = 1}, UINT32_MAX, &edges);
    vector_each (const GraphEdge, edge, &edges)
        if (edge->kind == EDGE_INTERFERENCE && is_on_stack(memory->graph.snapshot, edge->to))
            vector_push(&stacked, edge->to);
    find_adjacent(&memory->graph, node, EDGE_INTERFERENCE, &others);
    line_add(line, FAINT, others.count || stacked.count ? "" : "has no neighbour");
    add_nodes(line, memory, "interferes with", &others);
    add_nodes(line, memory,
              others.count ? " · stacked neighbours:" : "stacked neighbours:", &stacked);
    find_adjacent(&memory->graph, node, EDGE_MOVE, &others);
    add_nodes(line, memory, " · moves with", &others);
}

// Returns the rows that it takes: none if there is no room for a clear one.
static int draw_picture(GraphMemory *memory, uint32_t node, Area area, int height) {
    if (area.width <= 0)
        return 0;
    GraphRequest request = {node, area.width, height};
    return picture_draw_whole(graph_picture(&memory->graph, &memory->embedding, request), area);
}

// Beside each row, in place of the picture.
static void draw_lists(GraphMemory *memory, const Window *window) {
    for (uint32_t y = 0; y < window->rows.count; y++) {
        Line line = {0};
        add_edges(&line, memory, node_at(memory, window->rows.items[y].item));
        area_line(window->body, list_width(memory), (int)y, &line);
    }
}

static Picture picture(const Scene *scene) {
    GraphMemory *memory = memory_of(scene);
    uint32_t reg = focus_on_register(scene);
    GraphRequest request = {.chosen = reg == NOWHERE ? 0 : memory->graph.nodes.items[reg]};
    return graph_picture(&memory->graph, &memory->embedding, request);
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    GraphMemory *memory = memory_of(scene);
    if (!item)
        return scene->batch && memory->rows.count
                   ? draw_picture(memory, node_at(memory, focus(scene)), area, PRINTED_PICTURE) + 1
                   : 0;
    if (!scene->batch && !area_shows(area, 0))
        return 1;
    NodeRow *row = &memory->rows.items[item - 1];
    Line line = {0};
    if (item == 1 || strcmp(row[-1].group, row->group) != 0)
        line_add(&line, ACCENT, row->group);
    line_pad(&line, NAME_COLUMN - 2);
    uint32_t node = node_at(memory, item);
    Style style = node_style(scene->snapshot, row->reg);
    if (node == row->reg)
        add_node(&line, &memory->graph, node, style, memory->name_width);
    else
        line_add(&line, style, register_name(scene->trace, row->reg));
    line_cut(&line, NAME_COLUMN - 2 + memory->name_width);
    line_pad(&line, NAME_COLUMN - 1 + memory->name_width);
    add_state(&line, scene, memory, row);
    if (!scene->batch) {
        area_line(area_take_left(&area, list_width(memory)), 2, 0, &line);
        return 1;
    }
    line_pad(&line, list_width(memory) - 2);
    add_edges(&line, memory, node);
    return area_wrap(area, 2, 0, list_width(memory) + 2, &line);
}

static int heading_rows(const Scene *scene) {
    return !scene->batch;
}

static void decorate(const Scene *scene, const Window *window) {
    GraphMemory *memory = memory_of(scene);
    if (window->cursor < 0)
        return;
    Place top = window->rows.items[0];
    uint32_t node = node_at(memory, window->rows.items[window->cursor].item);
    // A group that began above the window keeps its name.
    area_text(window->body, 2, 0, ACCENT, memory->rows.items[top.item - 1].group);
    area_text(window->heading, NAME_COLUMN, 0, FAINT, "node");
    bool has_degrees = false;
    vector_each (const Place, place, &window->rows)
        has_degrees |= memory->rows.items[place->item - 1].degree != 0;
    area_text(window->heading, NAME_COLUMN + memory->name_width + 1, 0, FAINT,
              has_degrees ? "degree" : "colour");
    Line line = {0};
    add_node(&line, &memory->graph, node, node_style(scene->snapshot, node) | BOLD, WIDEST_NAME);
    line_add(&line, PLAIN, " ");
    add_edges(&line, memory, node);
    area_line(window->heading, list_width(memory) + 1, 0, &line);
    Area beside = window->body;
    area_take_left(&beside, list_width(memory));
    area_take_top(&beside, beside.height > PRINTED_PICTURE);
    if (!draw_picture(memory, node, beside, beside.height))
        draw_lists(memory, window);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    uint32_t reg = memory_of(scene)->rows.items[place.item ? place.item - 1 : 0].reg;
    intervals_view.choose(scene, (Place){.item = reg}, jump);
}

const View graph_view = {
    .name = "graph",
    .summary = "the interference graph, with its moves, colours, worklists and stack",
    .has_tab = true,
    .count = count,
    .draw = draw,
    .empty = "No virtual register is live at this step. There is a graph until the rewrite pass.",
    .decorate = decorate,
    .picture = picture,
    .heading_rows = heading_rows,
    .panel = reason_panel,
    .focus = focus,
    .choose = choose,
};
