// The control-flow graph, the dominator tree and the interference graph, for Graphviz. Nodes go by
// number, so that users' names appear only in labels.
#include "engine/ir/slots.h"
#include "tui/draw/cfg_layout.h"
#include "tui/draw/colours.h"
#include "tui/draw/nodes.h"
#include "tui/export/drawing.h"
#include "tui/views/shared/listing.h"

#include <string.h>

enum {
    MOST_LINES_SHOWN = 2000, // in a larger function, blocks have only their names
    WIDEST_LINE = 100,
    WIDEST_NODE = 24,
    MOST_EDGES = 20000,
    MOST_IN_A_CIRCLE = 30,
    MOST_ON_SPRINGS = 300, // beyond this, only sfdp is quick
};

#define MONOSPACE "\"DejaVu Sans Mono,monospace\""
#define ROW_START "    <tr><td align=\"left\""

// Even in a label of markup, Graphviz takes \N for the node's name.
static void add_label_character(Text *dot, wchar_t character) {
    if (character == '\\')
        text_add(dot, "\\\\");
    else
        add_markup_character(dot, character);
}

// Frees the line.
static void add_label_line(Text *dot, Line *line) {
    line_cut(line, WIDEST_LINE);
    for (uint32_t at = 0; at < line->count;) {
        uint32_t rgb = rgb_on_paper(line->items[at].style);
        text_format(dot, "<font color=\"#%06x\">", rgb);
        for (; at < line->count && rgb_on_paper(line->items[at].style) == rgb; at++)
            if (line->items[at].character)
                add_label_character(dot, line->items[at].character);
        text_add(dot, "</font>");
    }
    vector_free(line);
}

static void add_opening(Text *dot, const Scene *scene, const char *kind, const char *name,
                        const char *title) {
    text_format(dot, "%s %s {\n  label=<%s of ", kind, name, title);
    add_escaped(dot, scene->trace->heading.function, add_label_character);
    text_format(dot, " at step %u, ", scene->snapshot->step);
    add_escaped(dot, trace_pass_of(scene->trace, scene->snapshot->step)->name, add_label_character);
    text_add(dot, "<br/> >\n"
                  "  labelloc=t fontname=Helvetica pad=0.2\n"
                  "  node [fontname=" MONOSPACE " fontsize=11 color=\"#8c959f\"]\n"
                  "  edge [fontname=Helvetica fontsize=9 color=\"#57606a\" arrowsize=0.7]\n");
}

// Blocks

static void add_block_name(Text *dot, const Snapshot *snapshot, const CfgBlock *block) {
    Line line = {0};
    line_add(&line, PLAIN, snapshot->blocks[block->id].name);
    if (block->loop_depth)
        line_format(&line, ACCENT, "  loop depth %u", block->loop_depth);
    add_label_line(dot, &line);
}

static void add_instructions(Text *dot, const Scene *scene, uint32_t block) {
    const Snapshot *snapshot = scene->snapshot;
    const Trace *trace = scene->trace;
    for (uint32_t position = trace->positions.items[snapshot->blocks[block].label] + 1;
         position + 1 < trace->entries.count; position++) {
        if (!snapshot_line(snapshot, position))
            continue;
        if (trace->entries.items[position].label)
            return;
        Line line = {0};
        add_instruction(line_format(&line, PLAIN, " "), scene, position);
        line_add(&line, PLAIN, " ");
        text_format(dot, ROW_START "%s>",
                    scene_changed(scene, position) ? " bgcolor=\"#fff3c4\"" : "");
        add_label_line(dot, &line);
        text_add(dot, "</td></tr>\n");
    }
}

static void add_flow_edges(Text *dot, const CfgLayout *layout, uint32_t from) {
    const CfgBlock *blocks = layout->blocks.items;
    vector_each (const uint32_t, to, &blocks[from].successors) {
        bool back = *to <= from && from < blocks[*to].tree_end;
        text_format(dot, "  b%u -> b%u", blocks[from].id, blocks[*to].id);
        if (back)
            text_format(dot, " [color=\"#%06x\" penwidth=1.6]", rgb_on_paper(ACCENT));
        if (is_critical(layout, from, *to))
            text_add(dot, " [style=dashed]");
        text_add_character(dot, '\n');
    }
}

static void add_control_flow(Text *dot, const Scene *scene, const CfgLayout *layout) {
    const Snapshot *snapshot = scene->snapshot;
    add_opening(dot, scene, "digraph", "cfg", "Control flow");
    text_add(dot, "  node [shape=box margin=0.01 width=0 height=0]\n");
    bool with_code = snapshot_number(snapshot, scene->trace->entries.count - 1) / SLOT_DISTANCE <=
                     MOST_LINES_SHOWN;
    vector_each (const CfgBlock, block, &layout->blocks) {
        text_format(dot,
                    "  b%u [label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\">\n"
                    "%s cellpadding=\"4\" bgcolor=\"%s\">",
                    block->id, ROW_START, block->loop_depth ? "#ddf4ff" : "#eaeef2");
        add_block_name(dot, snapshot, block);
        text_add(dot, "</td></tr>\n");
        if (with_code)
            add_instructions(dot, scene, block->id);
        text_add(dot, "  </table>>]\n");
    }
    for (uint32_t place = 0; place < layout->blocks.count; place++)
        add_flow_edges(dot, layout, place);
}

static void add_dominators(Text *dot, const Scene *scene, const CfgLayout *layout) {
    add_opening(dot, scene, "digraph", "dominators", "Dominator tree");
    text_add(dot, "  node [shape=box style=\"rounded,filled\" height=0.3]\n");
    vector_each (const CfgBlock, block, &layout->blocks) {
        text_format(dot, "  b%u [fillcolor=\"%s\" label=<", block->id,
                    block->loop_depth ? "#ddf4ff" : "#eaeef2");
        add_block_name(dot, scene->snapshot, block);
        text_add(dot, ">]\n");
        if (block->dominator != NOWHERE)
            text_format(dot, "  b%u -> b%u\n", layout->blocks.items[block->dominator].id,
                        block->id);
    }
}

// Interference

static void add_graph_node(Text *dot, const InterferenceGraph *graph, uint32_t node) {
    NodeState state = node_state(graph->snapshot, node);
    uint32_t rgb = rgb_on_paper(node_style(graph->snapshot, node));
    text_format(dot, "  r%u [color=\"#%06x\"%s%s", node, rgb,
                state == NODE_PRECOLOURED ? " shape=box"
                : state == NODE_ON_STACK  ? " style=dashed"
                                          : "",
                node == subject_node(graph) ? " penwidth=3" : "");
    if (state != NODE_WAITING && state != NODE_ON_STACK)
        text_format(dot, " fillcolor=\"#%06x40\"", rgb);
    text_add(dot, " label=<");
    Line line = {0};
    add_node(&line, graph, node, state == NODE_ON_STACK ? FAINT : PLAIN, WIDEST_NODE);
    add_label_line(dot, &line);
    const char *place = node_place(graph->snapshot, node);
    if (*place) {
        text_add(dot, "<br/><font point-size=\"9\">");
        add_escaped(dot, place, add_label_character);
        text_add(dot, "</font>");
    }
    text_add(dot, ">]\n");
}

static void add_layout(Text *dot, uint32_t nodes) {
    if (nodes <= MOST_IN_A_CIRCLE)
        text_add(dot, "  layout=circo mindist=0.7\n");
    else
        text_format(dot, "  %s outputorder=edgesfirst\n  edge [color=\"#57606a70\"]\n",
                    nodes <= MOST_ON_SPRINGS ? "layout=neato overlap=false sep=\"+14\""
                                             : "layout=sfdp");
}

static void add_graph(Text *dot, const InterferenceGraph *graph, const Numbers *nodes,
                      const GraphEdges *edges) {
    OWNED Bits drawn = {0};
    vector_each (const uint32_t, node, nodes)
        bits_add(&drawn, *node);
    vector_each (const GraphEdge, edge, edges)
        if (!edge->stacked)
            bits_add(&drawn, edge->to);
    add_layout(dot, bits_count(&drawn));
    text_add(dot, "  node [style=filled fillcolor=white width=0.5 margin=0.04]\n");
    bits_each (node, &drawn)
        add_graph_node(dot, graph, node);
    vector_each (const GraphEdge, edge, edges) {
        if (edge->stacked)
            continue;
        text_format(dot, "  r%u -- r%u", edge->from, edge->to);
        if (edge->kind == EDGE_MOVE)
            text_format(dot, " [style=dashed color=\"#%06x\"]", rgb_on_paper(CHANGED));
        text_add_character(dot, '\n');
    }
}

static bool add_interference(Text *dot, const Scene *scene, Error *error) {
    InterferenceGraph graph = {0};
    interference_graph_read(&graph, scene->snapshot);
    OWNED Numbers nodes = {0};
    OWNED GraphEdges edges = {0};
    for (uint32_t reg = 1; reg < graph.nodes.count; reg++) {
        bool live = register_kind(scene->trace, reg) == REGISTER_VIRTUAL &&
                    liveness_main_range(&scene->snapshot->liveness, reg).count;
        if (graph.nodes.items[reg] == reg && (live || graph.next.items[reg]))
            vector_push(&nodes, reg);
    }
    bool done = true;
    if (!nodes.count)
        done = fail_usage(error,
                          "no virtual register is live at step %u, so there is no graph; "
                          "choose an earlier step with `at` (for -o, --at)",
                          scene->snapshot->step);
    else if (!find_edges(&graph, &nodes, MOST_EDGES, &edges))
        done = fail_usage(error,
                          "the graph has over %d edges, too many to lay out; .svg and .tex draw "
                          "the part around the step's register",
                          MOST_EDGES);
    if (done) {
        add_opening(dot, scene, "graph", "interference", "Interference graph");
        add_graph(dot, &graph, &nodes, &edges);
    }
    interference_graph_free(&graph);
    return done;
}

static bool write_dot(Scene *scene, const Request *request, FILE *file, Error *error) {
    OWNED Text dot = {0};
    bool done = export_visit(scene, request, request->to, error);
    if (done && !strcmp(request->view, "graph")) {
        done = add_interference(&dot, scene, error);
    } else if (done) {
        CfgLayout layout = {0};
        cfg_lay_out(&layout, scene->snapshot, 0);
        (strcmp(request->view, "cfg") ? add_dominators : add_control_flow)(&dot, scene, &layout);
        cfg_layout_free(&layout);
    }
    text_add(&dot, "}\n");
    export_flush(&dot, file);
    return done;
}

const Exporter dot_exporter = {.extension = ".dot",
                               .comment = "#",
                               .span = SPAN_STEP,
                               .views = (const char *const[]){"cfg", "dominators", "graph", NULL},
                               .write = write_dot};
