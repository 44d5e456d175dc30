// The interference graph as a picture. Nodes stand round an ellipse, so that no edge runs through
// one. A register keeps its seat when it is coalesced or pushed, so a step changes only what it
// did.
#include "tui/draw/stroke.h"
#include "tui/views/allocation/graph.h"

#include <math.h>
#include <string.h>

enum { MOST_SEATS = 28, WIDEST_LABEL = 14, LEAST_ROWS = 9, MOST_ROWS_DRAWN = 38 };

typedef struct Picture {
    InterferenceGraph *graph;
    Area area;
    uint32_t chosen;
    uint32_t count, seats[MOST_SEATS]; // registers, clockwise from the top
    Spot spots[MOST_SEATS], centre;
    int label_width;
} Picture;

static uint32_t seat_of(const Picture *picture, uint32_t reg) {
    uint32_t seat = 0;
    while (seat < picture->count && picture->seats[seat] != reg)
        seat++;
    return seat;
}

// False if the register has no seat and none is left.
static bool give_seat(Picture *picture, uint32_t reg, uint32_t most) {
    if (seat_of(picture, reg) == picture->count && picture->count < most)
        picture->seats[picture->count++] = reg;
    return seat_of(picture, reg) < picture->count;
}

typedef bool Links[MOST_SEATS][MOST_SEATS];

// Seats every register, and notes which are linked. False if there are too many.
static bool seat_all(Picture *picture, uint32_t most, Links links) {
    InterferenceGraph *graph = picture->graph;
    bool fits = graph->virtuals.count <= most;
    OWNED Numbers others = {0};
    for (uint32_t index = 0; fits && index < graph->virtuals.count; index++) {
        uint32_t reg = graph->virtuals.items[index];
        others.count = 0;
        add_interfering(graph, reg, &others);
        add_move_partners(graph, reg, &others);
        fits = give_seat(picture, reg, most);
        vector_each (uint32_t, other, &others) {
            fits = fits && give_seat(picture, *other, most);
            if (fits)
                links[seat_of(picture, reg)][seat_of(picture, *other)] = true;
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
static void untangle(Picture *picture, Links links) {
    uint32_t order[MOST_SEATS];
    for (uint32_t seat = 0; seat < MOST_SEATS; seat++)
        order[seat] = seat;
    for (uint32_t best = total_length(picture->count, order, links), before = UINT32_MAX;
         best < before;) {
        before = best;
        for (uint32_t first = 0; first < picture->count; first++) {
            for (uint32_t second = 0; second < first; second++) {
                swap(order, first, second);
                uint32_t length = total_length(picture->count, order, links);
                swap(length < best ? picture->seats : order, first, second);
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

// Returns the rows that it uses. No two on one side share a row, so their labels cannot meet.
static int find_spots(Picture *picture, int most_rows) {
    uint32_t count = picture->count;
    int rows = MINIMUM(most_rows, MAXIMUM((int)count * 4, LEAST_ROWS));
    picture->label_width = MINIMUM(picture->area.width / 5, WIDEST_LABEL);
    int radius =
        MAXIMUM(MINIMUM(picture->area.width / 2 - picture->label_width - 2, rows * 3 / 2), 1);
    picture->centre = (Spot){picture->area.width / 2, (rows - 1) / 2};
    double evenness = MINIMUM(count / 2.0 / MAXIMUM(rows - 1, 1), 1);
    double top = count ? level_of(0, count, evenness) : 0;
    double bottom = count ? level_of(count / 2, count, evenness) : 0;
    for (uint32_t seat = 0; seat < count; seat++) {
        double level = level_of(seat, count, evenness);
        double across = sqrt(MAXIMUM(1 - level * level, 0)) * (2 * seat < count ? 1 : -1);
        picture->spots[seat] =
            (Spot){picture->centre.x + (int)lround(across * radius),
                   count > 2    ? (int)lround((level - top) / (bottom - top) * (rows - 1))
                   : count == 2 ? picture->centre.y
                                : 0};
    }
    return rows;
}

static void draw_node(const Picture *picture, uint32_t node, Spot spot) {
    const Snapshot *snapshot = picture->graph->snapshot;
    const VirtualRow *virtual = &snapshot->virtuals[node];
    bool spilled = virtual->life.until && !strcmp(virtual->worklist, "spilled");
    Style style = spilled ? REMOVED : node_style(snapshot, node);
    area_put(picture->area, spot.x, spot.y, style | BOLD,
             register_kind(snapshot->trace, node) == REGISTER_PHYSICAL ? L'■'
             : virtual->assigned                                       ? L'●'
             : spilled                                                 ? L'✗'
             : is_on_stack(snapshot, node)                             ? L'·'
                                                                       : L'○');
    const char *colour = virtual->assigned ? register_name(snapshot->trace, virtual->assigned) : "";
    int room = picture->label_width - text_width(colour);
    Line line = {0};
    add_node(&line, picture->graph, node, style | (node == picture->chosen ? INVERSE | BOLD : 0),
             MAXIMUM(room, 4));
    if (*colour)
        line_format(&line, style, " %s", colour + (*colour == '$'));
    area_put(picture->area, spot.x + (spot.x < picture->centre.x ? -1 : 1), spot.y, PLAIN, ' ');
    if (spot.x < picture->centre.x)
        area_line_before(picture->area, spot.x - 1, spot.y, &line);
    else
        area_line(picture->area, spot.x + 2, spot.y, &line);
}

// The edges from a node to those that have seats. A move between two that interfere is not drawn.
static void draw_edges(const Picture *picture, uint32_t node, Spot from) {
    Numbers others[2] = {{0}};
    for (EdgeKind kind = EDGE_INTERFERENCE; kind <= EDGE_MOVE; kind++) {
        find_adjacent(picture->graph, node, kind, &others[kind]);
        vector_each (uint32_t, other, &others[kind]) {
            uint32_t seat = seat_of(picture, *other);
            if (seat == picture->count ||
                (kind == EDGE_MOVE && numbers_contain(&others[EDGE_INTERFERENCE], *other)))
                continue;
            // Always in one direction, so that an edge drawn from both ends has the same dots.
            Spot ends[] = {from, picture->spots[seat]};
            bool chosen = node == picture->chosen || *other == picture->chosen;
            area_stroke(picture->area, ends[node < *other], ends[node > *other],
                        kind == EDGE_MOVE ? CHANGED
                        : chosen          ? ACCENT | BOLD
                                          : FAINT,
                        kind == EDGE_MOVE);
        }
    }
    vector_free(&others[EDGE_INTERFERENCE]);
    vector_free(&others[EDGE_MOVE]);
}

static bool is_node(const Picture *picture, uint32_t reg) {
    return picture->graph->nodes.items[reg] == reg;
}

static int draw_whole(Picture *picture) {
    const Snapshot *snapshot = picture->graph->snapshot;
    int rows = find_spots(picture, MINIMUM(picture->area.height, MOST_ROWS_DRAWN));
    for (uint32_t seat = 0; seat < picture->count; seat++)
        if (is_node(picture, picture->seats[seat]) && !is_on_stack(snapshot, picture->seats[seat]))
            draw_edges(picture, picture->seats[seat], picture->spots[seat]);
    uint32_t chosen = seat_of(picture, picture->chosen);
    if (chosen < picture->count && !is_on_stack(snapshot, picture->chosen))
        draw_edges(picture, picture->chosen, picture->spots[chosen]);
    for (uint32_t seat = 0; seat < picture->count; seat++)
        if (is_node(picture, picture->seats[seat]))
            draw_node(picture, picture->seats[seat], picture->spots[seat]);
    return rows;
}

static int draw_neighbourhood(Picture *picture, uint32_t most) {
    OWNED Numbers moves = {0}, neighbours = {0};
    find_adjacent(picture->graph, picture->chosen, EDGE_MOVE, &moves);
    find_adjacent(picture->graph, picture->chosen, EDGE_INTERFERENCE, &neighbours);
    picture->count = 0;
    vector_each (uint32_t, node, &moves)
        give_seat(picture, *node, most / 3);
    uint32_t shown = 0;
    vector_each (uint32_t, node, &neighbours)
        shown += give_seat(picture, *node, most);
    int rows = find_spots(picture, MINIMUM(picture->area.height - 1, MOST_ROWS_DRAWN));
    draw_edges(picture, picture->chosen, picture->centre);
    for (uint32_t seat = 0; seat < picture->count; seat++)
        draw_node(picture, picture->seats[seat], picture->spots[seat]);

    Style style = node_style(picture->graph->snapshot, picture->chosen) | INVERSE | BOLD;
    Line line = {0};
    line_add(&line, style, " ");
    add_node(&line, picture->graph, picture->chosen, style, picture->label_width);
    line_add(&line, style, " ");
    area_line(picture->area, picture->centre.x - line_width(&line) / 2, picture->centre.y, &line);
    line_add(&line, FAINT, "one node of a large graph");
    if (shown < neighbours.count)
        line_format(&line, FAINT, "; %u more neighbours", neighbours.count - shown);
    area_line(picture->area, MAXIMUM(picture->centre.x - line_width(&line) / 2, 0), rows, &line);
    return rows + 1;
}

int draw_graph_picture(InterferenceGraph *graph, uint32_t chosen, Area area) {
    Picture picture = {.graph = graph, .area = area, .chosen = chosen};
    uint32_t most = (uint32_t)MINIMUM(area.height * 3 / 2, MOST_SEATS);
    Links links = {{false}};
    if (area.height < 3)
        return 0;
    if (!seat_all(&picture, most, links))
        return draw_neighbourhood(&picture, most);
    untangle(&picture, links);
    return draw_whole(&picture);
}

bool graph_seats(InterferenceGraph *graph, Numbers *seats) {
    Picture picture = {.graph = graph};
    Links links = {{false}};
    seats->count = 0;
    if (!seat_all(&picture, MOST_SEATS, links))
        return false;
    untangle(&picture, links);
    for (uint32_t seat = 0; seat < picture.count; seat++)
        vector_push(seats, picture.seats[seat]);
    return true;
}
