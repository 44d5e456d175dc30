// The interference graph in TikZ. As on the screen, nodes stand round an ellipse and keep their
// seats from step to step; of a large graph, one node is drawn with its neighbours.
#include "tui/export/beamer/tex.h"
#include "tui/export/graph_nodes.h"

#include <math.h>

enum { MOST_NEIGHBOURS = 20, MOST_PARTNERS = 6, WIDEST_NAME = 10, MOST_OF_STACK = 30 };
enum { MOST_MERGED = 6, WIDEST_MERGED = 60 };

#define LEAST_RADIUS 2.4 // centimetres
#define RADIUS_A_SEAT 0.22
#define STRETCH 1.3

// A merged node goes by its first register, and how many more it has.
static void add_short_name(Text *tex, const InterferenceGraph *graph, uint32_t node) {
    Line line = {0};
    line_add(&line, PLAIN, register_name(graph->snapshot->trace, node));
    line_cut(&line, WIDEST_NAME);
    tex_add_code(tex, &line);
    uint32_t more = 0;
    while ((node = graph->next.items[node]))
        more++;
    if (more)
        text_format(tex, "$^{+%u}$", more);
}

// Spells out those of the nodes that are merged.
static void add_merged(Text *notes, const InterferenceGraph *graph, const Numbers *nodes) {
    uint32_t count = 0;
    vector_each (const uint32_t, node, nodes) {
        if (!graph->next.items[*node] || count++ >= MOST_MERGED)
            continue;
        text_add(notes, count > 1 ? "; " : "\\pwnote{");
        add_short_name(notes, graph, *node);
        text_add(notes, " is ");
        Line line = {0};
        for (uint32_t member = *node; member; member = graph->next.items[member])
            line_format(&line, PLAIN, "%s%s", member == *node ? "" : ", ",
                        register_name(graph->snapshot->trace, member));
        line_cut(&line, WIDEST_MERGED);
        tex_add_code(notes, &line);
    }
    if (count > MOST_MERGED)
        text_format(notes, "; and %u more merged", count - MOST_MERGED);
    text_add(notes, count ? "}\n" : "");
}

static void add_graph_node(Text *tex, const InterferenceGraph *graph, uint32_t node, double x,
                           double y) {
    static const char *const styles[] = {
        [NODE_WAITING] = "node",      [NODE_ON_STACK] = "stacked",
        [NODE_COLOURED] = "coloured", [NODE_PRECOLOURED] = "precoloured",
        [NODE_SPILLED] = "coloured",
    };
    NodeState state = node_state(graph->snapshot, node);
    text_format(tex, "\\node[pw %s=%s%s] (r%u) at (%.2f,%.2f) {", styles[state],
                tex_colour(state == NODE_SPILLED ? REMOVED : node_style(graph->snapshot, node)),
                node_is_subject(graph, node) ? ", pw subject" : "", node, x, y);
    text_add(tex, "\\pwname{");
    add_short_name(tex, graph, node);
    text_add_character(tex, '}');
    const char *place = node_place(graph->snapshot, node);
    if (*place) {
        text_add(tex, "\\\\[-0.9ex]\\scriptsize ");
        tex_add(tex, place);
    }
    text_add(tex, "};\n");
}

// Leaves in `seats` only the registers that are nodes.
static void add_ring(Text *tex, const InterferenceGraph *graph, Numbers *seats) {
    uint32_t count = seats->count;
    double radius = MAXIMUM(LEAST_RADIUS, count * RADIUS_A_SEAT);
    text_format(tex, "\\path (%.2f,%.2f) (%.2f,%.2f);\n", -radius * STRETCH - 1, -radius - 0.7,
                radius * STRETCH + 1, radius + 0.7);
    seats->count = 0;
    for (uint32_t seat = 0; seat < count; seat++) {
        uint32_t reg = seats->items[seat];
        double angle = 2 * M_PI * (seat + (count % 2 ? 0 : 0.5)) / count;
        if (graph->nodes.items[reg] != reg)
            continue;
        add_graph_node(tex, graph, reg, radius * STRETCH * sin(angle), radius * cos(angle));
        seats->items[seats->count++] = reg;
    }
}

// The edges that go out from `nodes` to those that are `drawn`.
static void add_edges(Text *tex, InterferenceGraph *graph, const Numbers *nodes,
                      const Numbers *drawn) {
    OWNED GraphEdges edges = {0};
    find_edges(graph, nodes, UINT32_MAX, &edges);
    vector_each (GraphEdge, edge, &edges) {
        bool chosen = node_is_subject(graph, edge->from) || node_is_subject(graph, edge->to);
        if (numbers_contain(drawn, edge->to))
            text_format(tex, "\\draw[pw %s] (r%u) -- (r%u);\n",
                        edge->kind == EDGE_MOVE ? "move"
                        : chosen                ? "edge, draw=pwAccent, line width=1.1pt"
                                                : "edge",
                        edge->from, edge->to);
    }
}

static void add_neighbourhood(Text *tex, Text *notes, InterferenceGraph *graph, uint32_t reg) {
    bool live = reg != NOWHERE && numbers_contain(&graph->virtuals, reg);
    uint32_t node = graph->nodes.items[live ? reg : graph->virtuals.items[0]];
    OWNED Numbers seats = {0}, neighbours = {0};
    find_adjacent(graph, node, EDGE_MOVE, &seats);
    seats.count = MINIMUM(seats.count, MOST_PARTNERS);
    find_adjacent(graph, node, EDGE_INTERFERENCE, &neighbours);
    uint32_t left_out = 0;
    vector_each (uint32_t, neighbour, &neighbours) {
        if (numbers_contain(&seats, *neighbour))
            continue;
        if (seats.count < MOST_NEIGHBOURS)
            vector_push(&seats, *neighbour);
        else
            left_out++;
    }
    add_ring(tex, graph, &seats);
    add_graph_node(tex, graph, node, 0, 0);
    add_edges(tex, graph, &(Numbers){.items = &node, .count = 1}, &seats);
    text_add(notes, "\\pwnote{This is one node of a large graph, with its neighbours");
    if (left_out)
        text_format(notes, "; %u more are left out", left_out);
    text_add(notes, ".}\n");
    vector_push(&seats, node);
    add_merged(notes, graph, &seats);
}

static void add_stack(Text *notes, const InterferenceGraph *graph) {
    const Snapshot *snapshot = graph->snapshot;
    OWNED Keys stack = {0};
    vector_each (const uint32_t, reg, &graph->virtuals)
        if (is_on_stack(snapshot, *reg))
            vector_push(&stack, snapshot->virtuals[*reg].priority << 32 | *reg);
    keys_sort(&stack);
    for (uint32_t shown = 0; stack.count; shown++) {
        text_add(notes, shown ? ", " : "\\pwnote{The stack, from the top: ");
        add_short_name(notes, graph, (uint32_t)vector_pop(&stack));
        if (stack.count && shown + 1 == MOST_OF_STACK) {
            text_format(notes, " and %u more", stack.count);
            stack.count = 0;
        }
        text_add(notes, stack.count ? "" : "}\n");
    }
}

bool tex_add_graph(Text *tex, Text *notes, Scene *scene) {
    InterferenceGraph graph = {0};
    interference_graph_read(&graph, scene->snapshot);
    OWNED Numbers seats = {0};
    bool drawn = graph.virtuals.count;
    if (!drawn) {
        text_add(tex, "\\node[pwFaint, font=\\sffamily] {No virtual register is live.};\n");
    } else if (graph_seats(&graph, &seats)) {
        add_ring(tex, &graph, &seats);
        add_edges(tex, &graph, &seats, &seats);
        add_merged(notes, &graph, &seats);
    } else {
        add_neighbourhood(tex, notes, &graph, focus_on_register(scene));
    }
    add_stack(notes, &graph);
    interference_graph_free(&graph);
    return drawn;
}
