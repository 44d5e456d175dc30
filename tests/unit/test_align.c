#include "engine/base/align.h"

#include "tests/unit/fixture.h"

// The textbook's table, a row at a time.
static uint32_t longest_common(const Numbers *left, const Numbers *right) {
    Numbers row = {0};
    vector_extend(&row, right->count + 1);
    vector_each (uint32_t, item, left) {
        for (uint32_t column = 1, diagonal = 0; column <= right->count; column++) {
            uint32_t above = row.items[column];
            row.items[column] = *item == right->items[column - 1]
                                    ? diagonal + 1
                                    : MAXIMUM(above, row.items[column - 1]);
            diagonal = above;
        }
    }
    uint32_t length = vector_last(&row);
    vector_free(&row);
    return length;
}

static void matches_are_true_rising_and_longest(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 500; round++) {
        bool long_ones = round % 100 == 0; // so that the search has to start again
        Numbers sides[2] = {0}, matches = {0};
        for (int side = 0; side < 2; side++)
            for (uint32_t left = long_ones * 2000 + fixture_random(&seed, 40); left; left--)
                vector_push(&sides[side], fixture_random(&seed, 4));
        align_sequences(&sides[0], &sides[1], &matches);
        for (uint32_t index = 0; index < matches.count; index++) {
            const uint32_t *match = &matches.items[index];
            assert_true(*match < sides[index % 2].count && (index < 2 || *match > match[-2]));
            assert_true(index % 2 || sides[0].items[*match] == sides[1].items[match[1]]);
        }
        uint32_t longest = longest_common(&sides[0], &sides[1]);
        assert_in_range(matches.count / 2, long_ones ? longest * 9 / 10 : longest, longest);
        vector_free(&sides[0]);
        vector_free(&sides[1]);
        vector_free(&matches);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_are_true_rising_and_longest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
