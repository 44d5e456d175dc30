#include "tui/draw/graph_picture.h"

#include <math.h>

enum { MOST_NEIGHBOURS = 28, WIDEST_LABEL = 14, LEAST_ROWS = 9, MOST_ROWS = 38, WIDEST_DISC = 10 };
enum { COLUMNS_PER_ROW = 3, WIDEST_HEADING = 4, KEY_WIDTH = 14 };

typedef struct GraphLayout {
    InterferenceGraph *graph;
    GraphRequest request;
    Picture picture;
    uint32_t count, seats[MOST_EMBEDDED]; // registers
    Spot spots[MOST_EMBEDDED], centre;
    int label_width;
    uint32_t top; // of the stack, or 0
} GraphLayout;

// Seats

static uint32_t seat_of(const GraphLayout *layout, uint32_t reg) {
    uint32_t seat = 0;
    while (seat < layout->count && layout->seats[seat] != reg)
        seat++;
    return seat;
}

// False if the register has no seat and none is left.
static bool give_seat(GraphLayout *layout, uint32_t reg, uint32_t most) {
    if (seat_of(layout, reg) == layout->count && layout->count < most)
        layout->seats[layout->count++] = reg;
    return seat_of(layout, reg) < layout->count;
}

// Seats every register, the virtual ones first, and links the seats. False if there are too many.
static bool seat_all(GraphLayout *layout, uint64_t *links) {
    InterferenceGraph *graph = layout->graph;
    bool fits = graph->virtuals.count <= MOST_EMBEDDED;
    for (uint32_t index = 0; fits && index < graph->virtuals.count; index++)
        give_seat(layout, graph->virtuals.items[index], MOST_EMBEDDED);
    OWNED Numbers others = {0};
    for (uint32_t seat = 0; fits && seat < graph->virtuals.count; seat++) {
        uint32_t reg = layout->seats[seat];
        others.count = 0;
        add_interfering(graph, reg, &others);
        add_move_partners(graph, reg, &others);
        vector_each (uint32_t, other, &others) {
            fits = fits && give_seat(layout, *other, MOST_EMBEDDED);
            if (fits && *other != reg) {
                links[seat] |= UINT64_C(1) << seat_of(layout, *other);
                links[seat_of(layout, *other)] |= UINT64_C(1) << seat;
            }
        }
    }
    // One that an override precolours may be all that names its physical register.
    vector_each (const uint32_t, reg, &graph->virtuals)
        fits = fits && give_seat(layout, graph->nodes.items[*reg], MOST_EMBEDDED);
    return fits;
}

static bool is_node(const GraphLayout *layout, uint32_t seat) {
    return layout->graph->nodes.items[layout->seats[seat]] == layout->seats[seat];
}

static Numbers seated_nodes(const GraphLayout *layout) {
    Numbers nodes = {0};
    for (uint32_t seat = 0; seat < layout->count; seat++)
        if (is_node(layout, seat))
            vector_push(&nodes, layout->seats[seat]);
    return nodes;
}

static int widest_name(const GraphLayout *layout) {
    int width = 0;
    for (uint32_t seat = 0; seat < layout->count; seat++)
        width = MAXIMUM(
            width, text_width(register_name(layout->graph->snapshot->trace, layout->seats[seat])));
    return width;
}

// Nodes and edges

// A node that has no seat is the one in the middle.
static Spot spot_of(const GraphLayout *layout, uint32_t node) {
    uint32_t seat = seat_of(layout, node);
    return seat < layout->count ? layout->spots[seat] : layout->centre;
}

static Shape node_shape(const GraphLayout *layout, uint32_t node) {
    static const wchar_t signs[] = {[NODE_WAITING] = L'○',
                                    [NODE_ON_STACK] = L'·',
                                    [NODE_COLOURED] = L'●',
                                    [NODE_PRECOLOURED] = L'■',
                                    [NODE_SPILLED] = L'✗'};
    const Snapshot *snapshot = layout->graph->snapshot;
    Style style = node_style(snapshot, node);
    bool chosen = node == layout->request.chosen;
    Shape shape = {.kind = SHAPE_NODE,
                   .style = style | (chosen ? BOLD : 0),
                   .sign = signs[node_state(snapshot, node)],
                   .subjects = {node}};
    line_add(&shape.note, style, node_place(snapshot, node));
    if (node == layout->top)
        line_add(&shape.note, ACCENT, "top");
    if (is_potential_spill(snapshot, node))
        line_add(&shape.note, CHANGED, shape.note.count ? " spill?" : "spill?");
    // On the grid, its colour shares the room with its name.
    int shared = layout->request.width && shape.sign == L'●' ? line_width(&shape.note) : 0;
    add_node(&shape.text, layout->graph, node, style | (chosen ? INVERSE | BOLD : 0),
             MAXIMUM(layout->label_width - shared, 4));
    return shape;
}

static void place_node(GraphLayout *layout, uint32_t node) {
    Shape shape = node_shape(layout, node);
    shape.from = spot_of(layout, node);
    shape.looks = seat_of(layout, node) == layout->count   ? CENTRED
                  : round(shape.from.x) < layout->centre.x ? LEFTWARD
                                                           : 0;
    picture_add(&layout->picture, shape);
}

static bool is_lit(const GraphLayout *layout, const GraphEdge *edge) {
    return edge->from == layout->request.chosen || edge->to == layout->request.chosen;
}

static Shape edge_shape(const GraphLayout *layout, const GraphEdge *edge) {
    uint32_t low = MINIMUM(edge->from, edge->to), high = MAXIMUM(edge->from, edge->to);
    bool move = edge->kind == EDGE_MOVE;
    return (Shape){.kind = SHAPE_LINE,
                   .style = move                    ? CHANGED
                            : !is_lit(layout, edge) ? FAINT
                            : edge->stacked         ? ACCENT
                                                    : ACCENT | BOLD,
                   .looks = (move ? DASHED : 0) | (edge->stacked ? FADED : 0),
                   .from = spot_of(layout, high),
                   .to = spot_of(layout, low),
                   .subjects = {low, high}};
}

// The edges from these nodes to those that have seats: the stack's lowest, the chosen node's on
// top.
static void place_edges(GraphLayout *layout, const Numbers *nodes) {
    OWNED GraphEdges edges = {0};
    find_edges(layout->graph, nodes, UINT32_MAX, &edges);
    for (int layer = 0; layer < 4; layer++)
        vector_each (const GraphEdge, edge, &edges)
            if (2 * !edge->stacked + is_lit(layout, edge) == layer &&
                seat_of(layout, edge->to) < layout->count)
                picture_add(&layout->picture, edge_shape(layout, edge));
}

// Sets the picture's bounds, and returns how far the nodes may stand from its middle.
static int make_room(GraphLayout *layout, int rows, int below) {
    int width = layout->request.width;
    width = width ? width : COLUMNS_PER_ROW * rows + 2 * WIDEST_DISC;
    int radius = MINIMUM(width / 2 - layout->label_width - 2, rows * COLUMNS_PER_ROW / 2);
    int middle = width / 2, equator = (rows - 1) / 2;
    radius = MAXIMUM(radius, 1);
    layout->centre = (Spot){middle, equator};
    layout->picture.least = (Spot){middle - radius - WIDEST_DISC * 0.65, -1.2};
    layout->picture.most = (Spot){middle + radius + WIDEST_DISC * 0.65, rows + 0.2 + below};
    return radius;
}

// A drawing

// On the grid, a name stands on the side of its node that faces outwards.
static bool has_room_for_name(const GraphLayout *layout, uint32_t seat) {
    Spot spot = layout->spots[seat];
    for (const Spot *other = layout->spots; other < layout->spots + seat; other++) {
        bool same_side = (other->x < layout->centre.x) == (spot.x < layout->centre.x);
        if (other->y == spot.y &&
            fabs(other->x - spot.x) < (same_side ? layout->label_width + 3 : 3))
            return false;
    }
    return true;
}

// Moves the seat to a cell, up or down a row if it must. False if that is not enough.
static bool snap_to_grid(GraphLayout *layout, uint32_t seat, int rows) {
    Spot exact = layout->spots[seat];
    int nearer = exact.y < round(exact.y) ? -1 : 1;
    const int shifts[] = {0, nearer, -nearer};
    array_each (const int, shift, shifts) {
        double y = round(exact.y) + *shift;
        layout->spots[seat] = (Spot){round(exact.x), y};
        if (y >= 0 && y < rows && has_room_for_name(layout, seat))
            return true;
    }
    return false;
}

// False, with nothing drawn, if it would be a tangle. Dots are coarser than a pen, so the grid
// bears far fewer crossings.
static bool place_drawing(GraphLayout *layout, const Embedding *embedding) {
    bool on_grid = layout->request.width;
    int rows = MAXIMUM((int)embedding_rows(embedding) + 1, LEAST_ROWS);
    if (on_grid)
        rows = MINIMUM(MINIMUM(layout->request.height, MOST_ROWS), rows * 3 / 2);
    if (embedding->crossings > (on_grid ? (uint32_t)rows / 4 : 2 * embedding->edges) ||
        embedding->grazes > (on_grid ? 0 : embedding->count / 8) ||
        (on_grid && embedding->edges > (uint32_t)rows * 3 / 2))
        return false;
    int radius = make_room(layout, rows, 0);
    for (uint32_t seat = 0; seat < layout->count; seat++) {
        Spot spot = embedding->spots[seat];
        layout->spots[seat] =
            (Spot){layout->centre.x + (2 * spot.x - 1) * radius, spot.y * (rows - 1)};
        if (on_grid && !snap_to_grid(layout, seat, rows))
            return false;
    }
    OWNED Numbers nodes = seated_nodes(layout);
    place_edges(layout, &nodes);
    vector_each (const uint32_t, node, &nodes)
        place_node(layout, *node);
    return true;
}

// A matrix

typedef struct MatrixColumns {
    int first, pitch;
    bool numbered; // the names are too wide to head them
} MatrixColumns;

static void place_headings(GraphLayout *layout, uint32_t seat, MatrixColumns columns) {
    const InterferenceGraph *graph = layout->graph;
    uint32_t reg = layout->seats[seat];
    Shape node = node_shape(layout, reg);
    Line row = {0}, column = {0};
    if (columns.numbered) {
        line_format(&row, FAINT, "%2u ", seat + 1);
        line_format(&column, node.style, "%u", seat + 1);
    } else {
        line_add(&column, node.style, register_name(graph->snapshot->trace, reg));
    }
    if (is_node(layout, seat)) {
        line_append(&row, &node.text);
        line_add(&row, PLAIN, " ");
        line_append(&row, &node.note);
    } else {
        line_format(&row, FAINT, "(%s)", register_name(graph->snapshot->trace, reg));
        column.count = 0;
    }
    line_cut(&row, columns.first - 4);
    vector_free(&node.text, &node.note);
    picture_add(&layout->picture,
                (Shape){SHAPE_LABEL, node.style, is_on_stack(graph->snapshot, reg) ? DASHED : 0,
                        .from = {2, seat + 1}, .text = row, .subjects = {graph->nodes.items[reg]}});
    picture_add_label(&layout->picture, (Spot){columns.first + columns.pitch * (int)seat, 0},
                      CENTRED | SMALL, column);
}

// They lead the eye along a node's row, and with a pen down its column too.
static void place_guides(GraphLayout *layout, uint32_t seat, MatrixColumns columns) {
    double x = columns.first + columns.pitch * (int)seat, y = seat + 1;
    double end = columns.first + columns.pitch * ((int)layout->count - 1);
    if (!layout->request.width) {
        Style style = layout->seats[seat] == layout->request.chosen ? ACCENT : FAINT;
        picture_add(&layout->picture, (Shape){SHAPE_LINE, style, FADED,
                                              .from = {columns.first - 1, y}, .to = {end, y}});
        picture_add(&layout->picture,
                    (Shape){SHAPE_LINE, style, FADED, .from = {x, 0.5}, .to = {x, layout->count}});
        return;
    }
    Line dots = {0};
    for (uint32_t other = 0; other < layout->count; other++) {
        line_pad(&dots, columns.pitch * (int)other);
        line_add(&dots, RULE, other == seat ? "\\" : is_node(layout, other) ? "·" : "");
    }
    picture_add_label(&layout->picture, (Spot){columns.first, y}, 0, dots);
}

// An edge has a cell in the row of each end.
static void place_cells(GraphLayout *layout, const GraphEdge *edge, MatrixColumns columns) {
    uint32_t seats[] = {seat_of(layout, edge->from), seat_of(layout, edge->to)};
    for (int end = 0; end < 2 && seats[1] < layout->count; end++) {
        Shape cell = edge_shape(layout, edge);
        cell.kind = edge->kind == EDGE_MOVE ? SHAPE_LABEL : SHAPE_MARK;
        cell.style = cell.style == FAINT && !edge->stacked ? PLAIN : cell.style;
        cell.looks = CENTRED;
        cell.from = (Spot){columns.first + columns.pitch * (int)seats[end], seats[!end] + 1};
        cell.sign = edge->stacked ? L'○' : L'●';
        line_add(&cell.text, CHANGED, edge->kind == EDGE_MOVE ? "m" : "");
        picture_add(&layout->picture, cell);
    }
}

static void place_key(Picture *picture, double x) {
    static const char *const meanings[] = {"interfere", "one is stacked", "a move"};
    picture_add(picture, (Shape){SHAPE_MARK, PLAIN, .from = {x, 1}, .sign = L'●'});
    picture_add(picture, (Shape){SHAPE_MARK, FAINT, .from = {x, 2}, .sign = L'○'});
    picture_add_label(picture, (Spot){x, 3}, CENTRED, *STYLED(CHANGED, "m"));
    for (uint32_t row = 0; row < COUNT_OF(meanings); row++)
        picture_add_label(picture, (Spot){x + 2, row + 1}, SMALL,
                          *STYLED(FAINT, "%s", meanings[row]));
}

static void place_matrix(GraphLayout *layout) {
    int count = (int)layout->count, width = layout->request.width, name = widest_name(layout);
    MatrixColumns columns = {.first = MINIMUM(name + 15, WIDEST_LABEL + 10), .pitch = name + 1};
    if (name > 2 &&
        (name > WIDEST_HEADING || (width && columns.first + count * (name + 1) > width)))
        columns = (MatrixColumns){columns.first + 3, 1 + digit_count(layout->count), true};
    int end = columns.first + (count - 1) * columns.pitch + 1;
    layout->picture.least = (Spot){1, -1};
    layout->picture.most = (Spot){end + 4 + KEY_WIDTH, count + 1};
    if (width && (end > width || count >= layout->request.height))
        return;
    if (width) // it sets the rows apart from what stands beside them
        picture_add(&layout->picture, (Shape){SHAPE_BAR, RULE, .to = {0, count + 1}});
    for (uint32_t seat = 0; seat < layout->count; seat++) {
        place_headings(layout, seat, columns);
        if (is_node(layout, seat))
            place_guides(layout, seat, columns);
    }
    OWNED Numbers nodes = seated_nodes(layout);
    OWNED GraphEdges edges = {0};
    find_edges(layout->graph, &nodes, UINT32_MAX, &edges);
    vector_each (const GraphEdge, edge, &edges)
        place_cells(layout, edge, columns);
    if (!width || layout->picture.most.x <= width)
        place_key(&layout->picture, end + 2);
}

// A neighbourhood

// From -1 at the top to 1 at the bottom. `evenness` trades equal angles for equal rows.
static double level_of(uint32_t seat, uint32_t count, double evenness) {
    double turn = 2 * (seat + (count % 2 ? 0 : 0.5)) / count;
    turn = MINIMUM(turn, 2 - turn);
    return evenness * (2 * turn - 1) - (1 - evenness) * cos(turn * M_PI);
}

// Clockwise from the top. No two on one side share a row, so their labels cannot meet.
static void seat_round_centre(GraphLayout *layout) {
    uint32_t count = layout->count;
    int rows = MINIMUM(layout->request.height - 1, MAXIMUM((int)count * 4, LEAST_ROWS));
    rows = layout->request.width ? MINIMUM(rows, MOST_ROWS) : MAXIMUM((int)count, LEAST_ROWS) + 2;
    int radius = make_room(layout, rows, 1);
    double evenness = MINIMUM(count / 2.0 / MAXIMUM(rows - 1, 1), 1);
    double top = count ? level_of(0, count, evenness) : 0;
    double bottom = count ? level_of(count / 2, count, evenness) : 0;
    for (uint32_t seat = 0; seat < count; seat++) {
        double level = level_of(seat, count, evenness);
        double across = sqrt(MAXIMUM(1 - level * level, 0)) * (2 * seat < count ? 1 : -1);
        layout->spots[seat] = (Spot){layout->centre.x + across * radius,
                                     count > 2    ? (level - top) / (bottom - top) * (rows - 1)
                                     : count == 2 ? layout->centre.y
                                                  : 0};
    }
}

static void place_neighbourhood(GraphLayout *layout) {
    InterferenceGraph *graph = layout->graph;
    uint32_t *hub = &layout->request.chosen, most = MOST_NEIGHBOURS;
    if (layout->request.width) {
        most = MINIMUM((uint32_t)layout->request.height * 3 / 2, most);
        layout->label_width = MINIMUM(layout->request.width / 5, WIDEST_LABEL);
    }
    if (!*hub || !(graph->next.items[*hub] || numbers_contain(&graph->virtuals, *hub)))
        *hub = graph->nodes.items[graph->virtuals.items[0]];
    OWNED Numbers moves = {0}, neighbours = {0};
    find_adjacent(graph, *hub, EDGE_MOVE, &moves);
    find_adjacent(graph, *hub, EDGE_INTERFERENCE, &neighbours);
    layout->count = 0;
    vector_each (uint32_t, node, &moves)
        give_seat(layout, *node, most / 3);
    uint32_t shown = 0;
    vector_each (uint32_t, node, &neighbours)
        shown += give_seat(layout, *node, most);
    seat_round_centre(layout);
    place_edges(layout, &(Numbers){.items = hub, .count = 1});
    for (uint32_t seat = 0; seat < layout->count; seat++)
        place_node(layout, layout->seats[seat]);
    place_node(layout, *hub);
    Line line = {0};
    line_add(&line, FAINT, "one node of a large graph");
    if (shown < neighbours.count)
        line_format(&line, FAINT, "; %u more neighbours", neighbours.count - shown);
    picture_add_label(&layout->picture, (Spot){layout->centre.x, layout->picture.most.y - 0.8},
                      CENTRED | SMALL, line);
}

Picture graph_picture(InterferenceGraph *graph, Embedding *embedding, GraphRequest request) {
    if (!graph->virtuals.count || (request.width && request.height < 3))
        return (Picture){0};
    GraphLayout layout = {
        .graph = graph, .request = request, .label_width = WIDEST_DISC, .top = stack_top(graph)};
    uint64_t links[MOST_EMBEDDED] = {0};
    if (!seat_all(&layout, links)) {
        place_neighbourhood(&layout);
        return layout.picture;
    }
    if (request.width)
        layout.label_width = MINIMUM(widest_name(&layout) + 9, WIDEST_LABEL);
    embed(embedding, layout.count, links);
    if (!place_drawing(&layout, embedding))
        place_matrix(&layout);
    return layout.picture;
}
