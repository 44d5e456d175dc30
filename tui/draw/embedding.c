// The nodes start on a circle. If edges cross there, the nodes are spread so that their distances
// are like those in the graph (stress majorisation), and each is then nudged for as long as that
// makes the drawing clearer. The clearer of the two drawings is kept.
#include "tui/draw/embedding.h"

#include <math.h>
#include <string.h>

enum { SPREADINGS = 60, NUDGINGS = 10, DIRECTIONS = 8, MOST_EDGES_PER_NODE = 4 };

// These are in rows.
#define CLEARANCE 1.25
#define SPACING 4.6
// What a fault costs, beside 1 for a crossing.
#define GRAZE_COST 6.0
#define CROWDING_COST 16.0

static bool linked(const Embedding *graph, uint32_t first, uint32_t second) {
    return graph->links[first] >> second & 1;
}

// Takes the lowest node out of a set that has one.
static uint32_t take_node(uint64_t *nodes) {
    uint32_t node = (uint32_t)__builtin_ctzll(*nodes);
    *nodes &= *nodes - 1;
    return node;
}

// Those above it, so that each edge is met once.
static uint64_t later_links(const Embedding *graph, uint32_t node) {
    return graph->links[node] >> node << node;
}

double embedding_rows(const Embedding *embedding) {
    return 6.4 * sqrt(embedding->count) - 3;
}

// Geometry

static double distance(Spot from, Spot to) {
    return sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

static double side_of(Spot spot, Spot from, Spot to) {
    return (to.x - from.x) * (spot.y - from.y) - (to.y - from.y) * (spot.x - from.x);
}

static double distance_to_edge(Spot spot, Spot from, Spot to) {
    double x = to.x - from.x, y = to.y - from.y;
    double along = ((spot.x - from.x) * x + (spot.y - from.y) * y) / (x * x + y * y + 1e-12);
    along = MAXIMUM(MINIMUM(along, 1), 0);
    return distance(spot, (Spot){from.x + along * x, from.y + along * y});
}

static uint32_t crossings_of(const Embedding *graph, uint32_t first, uint32_t second) {
    const Spot *spots = graph->spots;
    uint64_t left = 0, right = 0;
    for (uint32_t node = 0; node < graph->count; node++)
        if (node != first && node != second)
            *(side_of(spots[node], spots[first], spots[second]) < 0 ? &left : &right) |= UINT64_C(1)
                                                                                         << node;
    uint32_t count = 0;
    while (left) {
        uint32_t from = take_node(&left);
        for (uint64_t others = graph->links[from] & right; others;) {
            Spot to = spots[take_node(&others)];
            count += (side_of(spots[first], spots[from], to) < 0) !=
                     (side_of(spots[second], spots[from], to) < 0);
        }
    }
    return count;
}

// From 0 if the edge keeps well clear of the node, to 1 if it runs through its middle.
static double graze_of(const Embedding *graph, uint32_t node, uint32_t from, uint32_t to) {
    if (node == from || node == to)
        return 0;
    double gap = distance_to_edge(graph->spots[node], graph->spots[from], graph->spots[to]);
    return MAXIMUM(1 - gap * embedding_rows(graph) / (1.5 * CLEARANCE), 0);
}

static void count_faults(Embedding *graph) {
    graph->edges = graph->crossings = graph->grazes = 0;
    for (uint32_t from = 0; from < graph->count; from++) {
        for (uint64_t others = later_links(graph, from); others; graph->edges++) {
            uint32_t to = take_node(&others);
            graph->crossings += crossings_of(graph, from, to);
            for (uint32_t node = 0; node < graph->count; node++)
                graph->grazes += graze_of(graph, node, from, to) > 0.5;
        }
    }
    graph->crossings /= 2;
}

// Stretches the drawing to fill the square.
static void normalise(Embedding *graph) {
    Spot least = graph->spots[0], most = least;
    for (const Spot *spot = graph->spots; spot < graph->spots + graph->count; spot++) {
        least = (Spot){MINIMUM(least.x, spot->x), MINIMUM(least.y, spot->y)};
        most = (Spot){MAXIMUM(most.x, spot->x), MAXIMUM(most.y, spot->y)};
    }
    for (Spot *spot = graph->spots; spot < graph->spots + graph->count; spot++)
        *spot = (Spot){most.x - least.x > 1e-6 ? (spot->x - least.x) / (most.x - least.x) : 0.5,
                       most.y - least.y > 1e-6 ? (spot->y - least.y) / (most.y - least.y) : 0.5};
}

// The circle

static double length_at(const Embedding *graph, uint32_t node) {
    double length = 0;
    for (uint64_t others = graph->links[node]; others;)
        length += distance(graph->spots[node], graph->spots[take_node(&others)]);
    return length;
}

static void swap_spots(Embedding *graph, uint32_t first, uint32_t second) {
    Spot kept = graph->spots[first];
    graph->spots[first] = graph->spots[second];
    graph->spots[second] = kept;
}

// Short edges cross less, so nodes change places for as long as that shortens them.
static void place_on_circle(Embedding *graph) {
    for (uint32_t node = 0; node < graph->count; node++) {
        double angle = 2 * M_PI * (node - (graph->count % 2 ? 0 : 0.5)) / graph->count;
        graph->spots[node] = (Spot){sin(angle), -cos(angle)};
    }
    for (bool shorter = true; shorter;) {
        shorter = false;
        for (uint32_t first = 0; first < graph->count; first++) {
            for (uint32_t second = 0; second < first; second++) {
                double before = length_at(graph, first) + length_at(graph, second);
                swap_spots(graph, first, second);
                if (length_at(graph, first) + length_at(graph, second) < before - 1e-6)
                    shorter = true;
                else
                    swap_spots(graph, first, second);
            }
        }
    }
    normalise(graph);
}

// Spreading

// Nodes that no path joins count as a little further apart than those that are neighbours.
static void count_hops(const Embedding *graph, uint32_t start, double *hops) {
    for (uint32_t node = 0; node < graph->count; node++)
        hops[node] = sqrt(graph->count) / 2 + 1;
    uint64_t seen = UINT64_C(1) << start, ring = seen;
    for (int depth = 0; ring; depth++) {
        uint64_t next = 0;
        while (ring) {
            uint32_t node = take_node(&ring);
            hops[node] = depth;
            next |= graph->links[node];
        }
        ring = next & ~seen;
        seen |= next;
    }
}

static void spread(Embedding *graph) {
    double hops[MOST_EMBEDDED][MOST_EMBEDDED];
    for (uint32_t node = 0; node < graph->count; node++)
        count_hops(graph, node, hops[node]);
    for (uint32_t turn = 0; turn < SPREADINGS * graph->count; turn++) {
        uint32_t node = turn % graph->count;
        Spot here = graph->spots[node], sum = {0};
        double total = 0;
        for (uint32_t other = 0; other < graph->count; other++) {
            if (other == node)
                continue;
            Spot there = graph->spots[other];
            double wanted = hops[node][other], weight = 1 / (wanted * wanted);
            double stretch = wanted / (distance(here, there) + 1e-9);
            sum.x += weight * (there.x + stretch * (here.x - there.x));
            sum.y += weight * (there.y + stretch * (here.y - there.y));
            total += weight;
        }
        graph->spots[node] = (Spot){sum.x / total, sum.y / total};
    }
    normalise(graph);
}

// The faults that moving this node could mend.
static double cost_at(const Embedding *graph, uint32_t node) {
    double cost = 0;
    for (uint32_t other = 0; other < graph->count; other++) {
        if (other == node)
            continue;
        double gap = distance(graph->spots[node], graph->spots[other]);
        cost += CROWDING_COST * MAXIMUM(1 - gap * embedding_rows(graph) / SPACING, 0);
        for (uint64_t ends = later_links(graph, other); ends;)
            cost += GRAZE_COST * graze_of(graph, node, other, take_node(&ends));
        if (!linked(graph, node, other))
            continue;
        cost += gap * gap + crossings_of(graph, node, other);
        for (uint32_t passed = 0; passed < graph->count; passed++)
            cost += GRAZE_COST * graze_of(graph, passed, node, other);
    }
    return cost;
}

static void nudge(Embedding *graph, uint32_t node, double reach) {
    Spot start = graph->spots[node], best = start;
    double least = cost_at(graph, node);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        double angle = 2 * M_PI * direction / DIRECTIONS;
        graph->spots[node] = (Spot){MAXIMUM(MINIMUM(start.x + reach * cos(angle), 1), 0),
                                    MAXIMUM(MINIMUM(start.y + reach * sin(angle), 1), 0)};
        double cost = cost_at(graph, node);
        if (cost < least - 1e-6) {
            least = cost;
            best = graph->spots[node];
        }
    }
    graph->spots[node] = best;
}

static double faults_of(const Embedding *graph) {
    return graph->crossings + GRAZE_COST * graph->grazes;
}

void embed(Embedding *embedding, uint32_t count, const uint64_t links[MOST_EMBEDDED]) {
    if (embedding->count == count && !memcmp(embedding->links, links, sizeof embedding->links))
        return;
    *embedding = (Embedding){.count = count};
    memcpy(embedding->links, links, sizeof embedding->links);
    place_on_circle(embedding);
    count_faults(embedding);
    bool crowded = M_PI * embedding_rows(embedding) / count < 0.75 * SPACING;
    if ((!faults_of(embedding) && !crowded) || embedding->edges > MOST_EDGES_PER_NODE * count)
        return;
    Embedding other = *embedding;
    spread(&other);
    for (int round = 0; round < NUDGINGS; round++)
        for (uint32_t node = 0; node < count; node++)
            nudge(&other, node, 0.4 * pow(0.75, round));
    normalise(&other);
    count_faults(&other);
    if (crowded || faults_of(&other) < faults_of(embedding))
        *embedding = other;
}
