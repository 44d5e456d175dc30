// Myers's search: after each further edit, how far can a path get on each diagonal? It stops at a
// fixed number of edits, keeps the path that got furthest, and starts again from its end.
#include "engine/base/align.h"

enum { MOST_EDITS = 400, UNREACHED = -1 };

// What is left of the two. A point (x, y) has used up x of the left and y of the right, and lies
// on the diagonal x - y.
typedef struct Search {
    const uint32_t *left, *right;
    int left_count, right_count;
    VECTOR(int) reached; // read through furthest()
} Search;

static int *furthest(const Search *search, int edits, int diagonal) {
    return &search->reached.items[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

// The x at which the last edit lands on the diagonal, and the diagonal that it came from.
static int landing(const Search *search, int edits, int diagonal, int *from) {
    if (!edits)
        return 0;
    int down = diagonal < edits ? *furthest(search, edits - 1, diagonal + 1) : UNREACHED;
    int across = diagonal > -edits ? *furthest(search, edits - 1, diagonal - 1) : UNREACHED;
    down = down - diagonal > search->right_count ? UNREACHED : down;
    across = across == UNREACHED || across == search->left_count ? UNREACHED : across + 1;
    *from = across > down ? diagonal - 1 : diagonal + 1;
    return MAXIMUM(across, down);
}

// Returns the diagonal of the path that has used up most.
static int extend(Search *search, int edits) {
    int best = 0, most = -1, from;
    for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
        int x = landing(search, edits, diagonal, &from);
        while (x != UNREACHED && x < search->left_count && x - diagonal < search->right_count &&
               search->left[x] == search->right[x - diagonal])
            x++;
        vector_push(&search->reached, x);
        if (x != UNREACHED && 2 * x - diagonal > most) {
            most = 2 * x - diagonal;
            best = diagonal;
        }
    }
    return best;
}

// Lists the path's matches from its end, each as y and then x.
static void walk_back(const Search *search, int edits, int diagonal, Numbers *backwards) {
    for (int from = 0; edits >= 0; edits--, diagonal = from) {
        int start = landing(search, edits, diagonal, &from);
        for (int x = *furthest(search, edits, diagonal) - 1; x >= start; x--) {
            vector_push(backwards, (uint32_t)(x - diagonal));
            vector_push(backwards, (uint32_t)x);
        }
    }
}

void align_sequences(const Numbers *left, const Numbers *right, Numbers *matches) {
    Search search = {left->items, right->items, (int)left->count, (int)right->count, {0}};
    Numbers backwards = {0};
    while (search.left_count && search.right_count) {
        int edits = -1, diagonal, x;
        search.reached.count = 0;
        do {
            diagonal = extend(&search, ++edits);
            x = *furthest(&search, edits, diagonal);
        } while (edits < MOST_EDITS && 2 * x - diagonal < search.left_count + search.right_count);
        walk_back(&search, edits, diagonal, &backwards);
        while (backwards.count) {
            vector_push(matches, vector_pop(&backwards) + (uint32_t)(search.left - left->items));
            vector_push(matches, vector_pop(&backwards) + (uint32_t)(search.right - right->items));
        }
        search.left += x;
        search.left_count -= x;
        search.right += x - diagonal;
        search.right_count -= x - diagonal;
    }
    vector_free(&search.reached);
    vector_free(&backwards);
}
