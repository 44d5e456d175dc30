#include "tui/draw/ring.h"

#include <math.h>

enum { MOST_SEATS = 28, WIDEST_LABEL = 14, LEAST_ROWS = 9, MOST_ROWS = 38, WIDEST_DISC = 10 };

typedef struct Ring {
    InterferenceGraph *graph;
    RingRequest request;
    Picture picture;
    uint32_t count, seats[MOST_SEATS]; // registers, clockwise from the top
    Spot spots[MOST_SEATS], centre;
    int label_width;
} Ring;

static uint32_t seat_of(const Ring *ring, uint32_t reg) {
    uint32_t seat = 0;
    while (seat < ring->count && ring->seats[seat] != reg)
        seat++;
    return seat;
}

// False if the register has no seat and none is left.
static bool give_seat(Ring *ring, uint32_t reg, uint32_t most) {
    if (seat_of(ring, reg) == ring->count && ring->count < most)
        ring->seats[ring->count++] = reg;
    return seat_of(ring, reg) < ring->count;
}

typedef bool Links[MOST_SEATS][MOST_SEATS];

// Seats every register, and notes which are linked. False if there are too many.
static bool seat_all(Ring *ring, uint32_t most, Links links) {
    InterferenceGraph *graph = ring->graph;
    bool fits = graph->virtuals.count <= most;
    OWNED Numbers others = {0};
    for (uint32_t index = 0; fits && index < graph->virtuals.count; index++) {
        uint32_t reg = graph->virtuals.items[index];
        others.count = 0;
        add_interfering(graph, reg, &others);
        add_move_partners(graph, reg, &others);
        // One that an override precolours may be all that names its physical register.
        fits = give_seat(ring, reg, most) && give_seat(ring, graph->nodes.items[reg], most);
        vector_each (uint32_t, other, &others) {
            fits = fits && give_seat(ring, *other, most);
            if (fits)
                links[seat_of(ring, reg)][seat_of(ring, *other)] = true;
        }
    }
    return fits;
}

static uint32_t total_length(uint32_t count, const uint32_t *order, Links links) {
    uint32_t length = 0;
    for (uint32_t first = 0; first < count; first++)
        for (uint32_t second = 0; second < first; second++)
            if (links[order[first]][order[second]] || links[order[second]][order[first]])
                length += MINIMUM(first - second, count - (first - second));
    return length;
}

static void swap(uint32_t *numbers, uint32_t first, uint32_t second) {
    uint32_t kept = numbers[first];
    numbers[first] = numbers[second];
    numbers[second] = kept;
}

// Short edges cross less, so seats are swapped for as long as that shortens them.
static void untangle(Ring *ring, Links links) {
    uint32_t order[MOST_SEATS];
    for (uint32_t seat = 0; seat < MOST_SEATS; seat++)
        order[seat] = seat;
    for (uint32_t best = total_length(ring->count, order, links), before = UINT32_MAX;
         best < before;) {
        before = best;
        for (uint32_t first = 0; first < ring->count; first++) {
            for (uint32_t second = 0; second < first; second++) {
                swap(order, first, second);
                uint32_t length = total_length(ring->count, order, links);
                swap(length < best ? ring->seats : order, first, second);
                best = MINIMUM(best, length);
            }
        }
    }
}

// From -1 at the top to 1 at the bottom. `evenness` trades equal angles for equal rows.
static double level_of(uint32_t seat, uint32_t count, double evenness) {
    double turn = 2 * (seat + (count % 2 ? 0 : 0.5)) / count;
    turn = MINIMUM(turn, 2 - turn);
    return evenness * (2 * turn - 1) - (1 - evenness) * cos(turn * M_PI);
}

// No two on one side share a row, so their labels cannot meet. `below` rows are kept for a caption.
static void find_spots(Ring *ring, int below) {
    int count = (int)ring->count, width = ring->request.width;
    int rows = MINIMUM(ring->request.height - below, MAXIMUM(count * 4, LEAST_ROWS));
    rows = width ? MINIMUM(rows, MOST_ROWS) : MAXIMUM(count, LEAST_ROWS) + 2;
    ring->label_width = width ? MINIMUM(width / 5, WIDEST_LABEL) : WIDEST_DISC;
    width = width ? width : 3 * rows + 2 * WIDEST_DISC;
    int radius = MAXIMUM(MINIMUM(width / 2 - ring->label_width - 2, rows * 3 / 2), 1);
    int middle = width / 2, equator = (rows - 1) / 2;
    ring->centre = (Spot){middle, equator};
    ring->picture.least = (Spot){middle - radius - WIDEST_DISC * 0.65, -1.2};
    ring->picture.most = (Spot){middle + radius + WIDEST_DISC * 0.65, rows + 0.2 + below};
    double evenness = MINIMUM(count / 2.0 / MAXIMUM(rows - 1, 1), 1);
    double top = count ? level_of(0, ring->count, evenness) : 0;
    double bottom = count ? level_of(ring->count / 2, ring->count, evenness) : 0;
    for (uint32_t seat = 0; seat < ring->count; seat++) {
        double level = level_of(seat, ring->count, evenness);
        double across = sqrt(MAXIMUM(1 - level * level, 0)) * (2 * seat < ring->count ? 1 : -1);
        ring->spots[seat] =
            (Spot){middle + across * radius, count > 2 ? (level - top) / (bottom - top) * (rows - 1)
                                             : count == 2 ? equator
                                                          : 0};
    }
}

// A node that has no seat is the one in the middle.
static Spot spot_of(const Ring *ring, uint32_t node) {
    uint32_t seat = seat_of(ring, node);
    return seat < ring->count ? ring->spots[seat] : ring->centre;
}

static void place_node(Ring *ring, uint32_t node) {
    static const wchar_t signs[] = {[NODE_WAITING] = L'○',
                                    [NODE_ON_STACK] = L'·',
                                    [NODE_COLOURED] = L'●',
                                    [NODE_PRECOLOURED] = L'■',
                                    [NODE_SPILLED] = L'✗'};
    const Snapshot *snapshot = ring->graph->snapshot;
    Style style = node_style(snapshot, node);
    bool chosen = node == ring->request.chosen, seated = seat_of(ring, node) < ring->count;
    Shape shape = {.kind = SHAPE_NODE,
                   .style = style | (chosen ? BOLD : 0),
                   .from = spot_of(ring, node),
                   .sign = signs[node_state(snapshot, node)],
                   .subjects = {node}};
    shape.looks = !seated ? CENTRED : round(shape.from.x) < ring->centre.x ? LEFTWARD : 0;
    line_add(&shape.note, style, node_place(snapshot, node));
    // On the grid, its colour shares the room with its name.
    int shared = ring->request.width && seated && shape.sign == L'●' ? line_width(&shape.note) : 0;
    add_node(&shape.text, ring->graph, node, style | (chosen ? INVERSE | BOLD : 0),
             MAXIMUM(ring->label_width - shared, 4));
    picture_add(&ring->picture, shape);
}

// The edges from these nodes to those that have seats. The chosen node's lie on top.
static void place_edges(Ring *ring, const Numbers *nodes) {
    OWNED GraphEdges edges = {0};
    find_edges(ring->graph, nodes, UINT32_MAX, &edges);
    for (int lit = 0; lit < 2; lit++) {
        vector_each (GraphEdge, edge, &edges) {
            uint32_t low = MINIMUM(edge->from, edge->to), high = MAXIMUM(edge->from, edge->to);
            bool faded = edge->stacked && seat_of(ring, edge->from) < ring->count;
            bool move = edge->kind == EDGE_MOVE;
            if (seat_of(ring, edge->to) == ring->count || (faded && !ring->request.stack_edges) ||
                (low == ring->request.chosen || high == ring->request.chosen) != lit)
                continue;
            Shape line = {.kind = SHAPE_LINE,
                          .style = move  ? CHANGED
                                   : lit ? ACCENT | BOLD
                                         : FAINT,
                          .looks = (move ? DASHED : 0) | (faded ? FADED : 0),
                          .from = spot_of(ring, high),
                          .to = spot_of(ring, low),
                          .subjects = {low, high}};
            picture_add(&ring->picture, line);
        }
    }
}

static void place_whole(Ring *ring) {
    OWNED Numbers nodes = {0};
    for (uint32_t seat = 0; seat < ring->count; seat++)
        if (ring->graph->nodes.items[ring->seats[seat]] == ring->seats[seat])
            vector_push(&nodes, ring->seats[seat]);
    find_spots(ring, 0);
    place_edges(ring, &nodes);
    vector_each (uint32_t, node, &nodes)
        place_node(ring, *node);
}

static void place_neighbourhood(Ring *ring, uint32_t most) {
    InterferenceGraph *graph = ring->graph;
    uint32_t *hub = &ring->request.chosen;
    if (!*hub || !(graph->next.items[*hub] || numbers_contain(&graph->virtuals, *hub)))
        *hub = graph->nodes.items[graph->virtuals.items[0]];
    OWNED Numbers moves = {0}, neighbours = {0};
    find_adjacent(graph, *hub, EDGE_MOVE, &moves);
    find_adjacent(graph, *hub, EDGE_INTERFERENCE, &neighbours);
    ring->count = 0;
    vector_each (uint32_t, node, &moves)
        give_seat(ring, *node, most / 3);
    uint32_t shown = 0;
    vector_each (uint32_t, node, &neighbours)
        shown += give_seat(ring, *node, most);
    find_spots(ring, 1);
    place_edges(ring, &(Numbers){.items = hub, .count = 1});
    for (uint32_t seat = 0; seat < ring->count; seat++)
        place_node(ring, ring->seats[seat]);
    place_node(ring, *hub);
    Line line = {0};
    line_add(&line, FAINT, "one node of a large graph");
    if (shown < neighbours.count)
        line_format(&line, FAINT, "; %u more neighbours", neighbours.count - shown);
    picture_add_label(&ring->picture, (Spot){ring->centre.x, ring->picture.most.y - 0.8},
                      CENTRED | SMALL, line);
}

Picture ring_picture(InterferenceGraph *graph, RingRequest request) {
    Ring ring = {.graph = graph, .request = request};
    uint32_t most = request.width ? MINIMUM(request.height * 3 / 2, MOST_SEATS) : MOST_SEATS;
    Links links = {{false}};
    if (!graph->virtuals.count || (request.width && request.height < 3))
        return ring.picture;
    if (seat_all(&ring, most, links)) {
        untangle(&ring, links);
        place_whole(&ring);
    } else {
        place_neighbourhood(&ring, most);
    }
    return ring.picture;
}
