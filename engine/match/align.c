// A longest common subsequence where the table for one is small. Elsewhere the keys that occur
// equally often are paired first, which leaves small gaps between them.
#include "engine/match/align.h"

enum { LARGEST_TABLE = 1 << 16 };

typedef struct Keyed {
    uint64_t key;
    uint32_t place;
} Keyed;

typedef VECTOR(Keyed) KeyedList;

static KeyedList list_unpaired(Stretch stretch) {
    KeyedList list = {0};
    for (uint32_t place = stretch.first; place < stretch.end; place++)
        if (stretch.keys[place] && stretch.partners[place] == NO_PARTNER)
            vector_push(&list, (Keyed){stretch.keys[place], place});
    return list;
}

static void pair(Stretch old, Stretch fresh, uint32_t old_place, uint32_t fresh_place) {
    old.partners[old_place] = fresh_place;
    fresh.partners[fresh_place] = old_place;
}

static int compare_keyed(const void *left, const void *right) {
    const Keyed *one = left, *other = right;
    return one->key != other->key ? COMPARE(one->key, other->key)
                                  : COMPARE(one->place, other->place);
}

static uint32_t count_run(const KeyedList *list, uint32_t from, uint64_t key) {
    uint32_t end = from;
    while (end < list->count && list->items[end].key == key)
        end++;
    return end - from;
}

void align_in_any_order(Stretch old, Stretch fresh, Pairing pairing) {
    OWNED KeyedList left = list_unpaired(old), right = list_unpaired(fresh);
    vector_sort(&left, compare_keyed);
    vector_sort(&right, compare_keyed);
    for (uint32_t at_left = 0, at_right = 0; at_left < left.count && at_right < right.count;) {
        uint64_t key = MINIMUM(left.items[at_left].key, right.items[at_right].key);
        uint32_t lefts = count_run(&left, at_left, key), rights = count_run(&right, at_right, key);
        bool wanted =
            pairing == PAIR_IN_TURN || (lefts == rights && (pairing == PAIR_EVEN || lefts == 1));
        for (uint32_t turn = 0; wanted && turn < MINIMUM(lefts, rights); turn++)
            pair(old, fresh, left.items[at_left + turn].place, right.items[at_right + turn].place);
        at_left += lefts;
        at_right += rights;
    }
}

// Keeps a longest rising run of partners. ends[n] is the best last member of a run of n + 1.
void align_uncross(Stretch old, Stretch fresh) {
    OWNED Numbers ends = {0};
    OWNED uint32_t *previous = memory_allocate(fresh.end - fresh.first, sizeof *previous);
    for (uint32_t place = fresh.first; place < fresh.end; place++) {
        if (fresh.partners[place] == NO_PARTNER)
            continue;
        uint32_t low = 0;
        bisect(low, ends.count, fresh.partners[ends.items[low]] < fresh.partners[place]);
        previous[place - fresh.first] = low ? ends.items[low - 1] : NO_PARTNER;
        vector_extend(&ends, low + 1);
        ends.items[low] = place;
    }
    uint32_t kept = ends.count ? vector_last(&ends) : NO_PARTNER;
    for (uint32_t place = fresh.end; place-- > fresh.first;) {
        if (place == kept) {
            kept = previous[place - fresh.first];
        } else if (fresh.partners[place] != NO_PARTNER) {
            old.partners[fresh.partners[place]] = NO_PARTNER;
            fresh.partners[place] = NO_PARTNER;
        }
    }
}

// Each cell holds how much the two lists have in common from its row and column on.
static void align_by_table(Stretch old, Stretch fresh, const Keyed *left, size_t rows,
                           const Keyed *right, size_t columns) {
    size_t width = columns + 1;
    OWNED uint16_t *common = memory_allocate((rows + 1) * width, sizeof *common);
    for (size_t row = rows; row--;)
        for (size_t column = columns; column--;) {
            uint16_t *cell = &common[row * width + column];
            *cell = (uint16_t)(left[row].key == right[column].key ? cell[width + 1] + 1
                                                                  : MAXIMUM(cell[width], cell[1]));
        }
    for (size_t row = 0, column = 0; row < rows && column < columns;) {
        const uint16_t *cell = &common[row * width + column];
        if (left[row].key == right[column].key)
            pair(old, fresh, left[row++].place, right[column++].place);
        else if (cell[width] >= cell[1])
            row++;
        else
            column++;
    }
}

// Returns whether that is all that can be done in the gap.
static bool align_gap(Stretch old, Stretch fresh, Pairing pairing) {
    OWNED KeyedList left = list_unpaired(old), right = list_unpaired(fresh);
    uint32_t same = 0;
    for (; same < MINIMUM(left.count, right.count) && left.items[same].key == right.items[same].key;
         same++)
        pair(old, fresh, left.items[same].place, right.items[same].place);
    size_t rows = left.count - same, columns = right.count - same;
    bool small = rows * columns <= LARGEST_TABLE;
    if (!small) {
        old.first = left.items[same].place;
        fresh.first = right.items[same].place;
        align_in_any_order(old, fresh, pairing);
        align_uncross(old, fresh);
    } else if (rows && columns) {
        align_by_table(old, fresh, left.items + same, rows, right.items + same, columns);
    }
    return small;
}

static bool align_gaps(Stretch old, Stretch fresh, Pairing pairing) {
    bool done = true;
    Stretch old_gap = old, fresh_gap = fresh;
    for (uint32_t place = old.first; place <= old.end; place++) {
        if (place < old.end && old.partners[place] == NO_PARTNER)
            continue;
        old_gap.end = place;
        fresh_gap.end = place < old.end ? old.partners[place] : fresh.end;
        if (old_gap.first < old_gap.end && fresh_gap.first < fresh_gap.end)
            done &= align_gap(old_gap, fresh_gap, pairing);
        old_gap.first = place + 1;
        fresh_gap.first = fresh_gap.end + 1;
    }
    return done;
}

void align_in_order(Stretch old, Stretch fresh) {
    static const Pairing rounds[] = {PAIR_EVEN, PAIR_EVEN, PAIR_IN_TURN, PAIR_IN_TURN};
    for (size_t round = 0; round < COUNT_OF(rounds); round++)
        if (align_gaps(old, fresh, rounds[round]))
            return;
}
