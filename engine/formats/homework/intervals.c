// Intervals to scan. No two ends coincide, so there is no tie. Spilling the interval that ends last
// makes the fewest spills possible, and that number is the one ordered.
#include "engine/formats/homework/generator.h"

enum { SPARE_INTERVALS = 4, SHORTEST = 2 };
enum { MOST_INTERVALS = MOST_ORDERED_REGISTERS + SPARE_INTERVALS + MOST_ORDERED_SPILLS };

// In the order of their starts.
typedef struct DrawnIntervals {
    uint32_t count, starts[MOST_INTERVALS], ends[MOST_INTERVALS];
    uint32_t most_live;
} DrawnIntervals;

// Something is live all the way, so that the problem does not fall in two.
static DrawnIntervals draw_intervals(Generator *generator) {
    DrawnIntervals drawn = {0};
    uint32_t wanted = generator->registers + SPARE_INTERVALS + generator->spills;
    uint32_t live[MOST_INTERVALS] = {0}, live_count = 0;
    for (uint32_t point = 1; live_count || !drawn.count; point += draw_between(generator, 1, 2)) {
        bool has_room = live_count < generator->registers + generator->spills;
        if (drawn.count < wanted &&
            (live_count < 2 || (has_room && draw_between(generator, 0, 2)))) {
            drawn.starts[drawn.count] = point;
            live[live_count++] = drawn.count++;
            drawn.most_live = MAXIMUM(drawn.most_live, live_count);
        } else {
            uint32_t ending = draw_between(generator, 0, live_count - 1);
            drawn.ends[live[ending]] = point;
            live[ending] = live[--live_count];
        }
    }
    return drawn;
}

static uint32_t fewest_spills(const DrawnIntervals *drawn, uint32_t k) {
    uint32_t held_until[MOST_ORDERED_REGISTERS] = {0}, spills = 0;
    for (uint32_t next = 0; next < drawn->count; next++) {
        uint32_t first = 0, last = 0;
        for (uint32_t reg = 1; reg < k; reg++) {
            first = held_until[reg] < held_until[first] ? reg : first;
            last = held_until[reg] > held_until[last] ? reg : last;
        }
        if (held_until[first] < drawn->starts[next]) {
            held_until[first] = drawn->ends[next];
        } else {
            held_until[last] = MINIMUM(held_until[last], drawn->ends[next]);
            spills++;
        }
    }
    return spills;
}

bool try_intervals(Generator *generator) {
    DrawnIntervals drawn = draw_intervals(generator);
    for (uint32_t index = 0; index < drawn.count; index++)
        if (drawn.ends[index] < drawn.starts[index] + SHORTEST)
            return false;
    if (drawn.most_live < generator->registers ||
        fewest_spills(&drawn, generator->registers) != generator->spills)
        return false;
    for (uint32_t index = 0; index < drawn.count; index++)
        text_format(generator->text, "%c: [%u, %u]\n", 'A' + index, drawn.starts[index],
                    drawn.ends[index]);
    return true;
}
