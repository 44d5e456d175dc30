// Dominators, loops and frequencies against their definitions, on random graphs.
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"

#include "tests/unit/fixture.h"

#include <math.h>

enum { GRAPHS = 1500, MOST_BLOCKS = 14 };

// A bit for each block that a path from `start` reaches without touching `barred`.
static uint32_t reach(const Function *function, const Block *start, const Block *barred) {
    uint32_t reached = start == barred ? 0 : 1U << start->id;
    for (uint32_t before = 0; before != reached;) {
        before = reached;
        each_block (block, function)
            vector_each (Edge, edge, &block->successors)
                if (reached >> block->id & 1 && edge->block != barred)
                    reached |= 1U << edge->block->id;
    }
    return reached;
}

static bool reached(const Function *function, const Block *block, const Block *barred) {
    return reach(function, function->first->block, barred) >> block->id & 1;
}

static void check_dominators(Function *function) {
    const Flow *flow = flow_of(function);
    each_block (below, function) {
        const Block *immediate = flow->dominator.items[below->id];
        assert_int_equal(immediate != NULL, below->id && reached(function, below, NULL));
        assert_ptr_not_equal(immediate, below);
        each_block (above, function) {
            assert_int_equal(dominates(flow, above, below), !reached(function, below, above));
            if (immediate && above != below)
                assert_int_equal(dominates(flow, above, below), dominates(flow, above, immediate));
        }
    }
}

static bool in_loop(const Function *function, const Block *header, const Block *block) {
    vector_each (Block *, latch, &header->predecessors)
        if (reached(function, *latch, NULL) && !reached(function, *latch, header) &&
            (block == header || reach(function, block, header) >> (*latch)->id & 1))
            return reached(function, block, NULL);
    return false;
}

static void check_loops(Function *function) {
    each_block (block, function) {
        uint32_t depth = 0;
        each_block (header, function) {
            bool inside = in_loop(function, header, block);
            const Loop *loop = loop_of(function, header);
            depth += inside;
            assert_int_equal(inside, loop && loop->header == header &&
                                         loop_contains(function, loop, block));
        }
        assert_int_equal(loop_depth(function, block), depth);
    }
}

static void dominators_and_loops_follow_edits(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "", "bb.0:");
    for (uint64_t round = 0, seed = 1; round < GRAPHS; round++) {
        Function *function = fixture_restart(&fixture);
        fixture_random_graph(function, &seed, 1 + round % MOST_BLOCKS);
        for (int edits = 0; edits < 2; edits++) {
            check_dominators(function);
            check_loops(function);
            Block *from = function->blocks.items[fixture_random(&seed, function->blocks.count)];
            if (from->successors.count)
                edit_block_on_edge(function, from, from->successors.items[0].block);
        }
    }
    fixture_free(&fixture);
}

static Block *random_block(Function *function, uint64_t *seed) {
    const Blocks *layout = &layout_of(function)->layout;
    return layout->items[fixture_random(seed, layout->count)];
}

static void check_edge_lists(const Function *function) {
    int balance[MOST_BLOCKS][MOST_BLOCKS] = {0};
    vector_each (Block *, block, &function->blocks) {
        vector_each (Edge, edge, &(*block)->successors) {
            assert_false((*block)->removed || edge->block->removed);
            balance[(*block)->id][edge->block->id]++;
        }
        vector_each (Block *, predecessor, &(*block)->predecessors)
            balance[(*predecessor)->id][(*block)->id]--;
    }
    assert_memory_equal(balance, (int[MOST_BLOCKS][MOST_BLOCKS]){0}, sizeof balance);
}

static void dominators_and_loops_follow_removals(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "", "bb.0:");
    for (uint64_t round = 0, seed = 3; round < GRAPHS / 10; round++) {
        Function *function = fixture_restart(&fixture);
        fixture_random_graph(function, &seed, 2 + round % (MOST_BLOCKS - 1));
        while (function->first->block->end->block) {
            Block *from = random_block(function, &seed), *other = random_block(function, &seed);
            Block *to = from->successors.count ? vector_last(&from->successors).block : NULL;
            if (!other->id)
                continue;
            if (!to)
                edit_remove_block(function, other);
            else if (fixture_random(&seed, 2))
                edit_remove_edge(function, from, to);
            else
                edit_redirect_edge(function, from, to, other);
            check_edge_lists(function);
            check_dominators(function);
            check_loops(function);
        }
        edit_remove_block(function, function->first->block);
        assert_ptr_equal(function->first, function->end);
        assert_true(block_frequencies(function)[0] == 0);
    }
    fixture_free(&fixture);
}

// Every block also leads to an exit, so that the flow settles.
static void add_probabilities(Function *function, uint64_t *seed) {
    Block *exit = edit_new_block(function, NULL, function->blocks.count);
    for (Block *block = function->first->block; block != exit; block = block->end->block) {
        uint32_t left = CERTAIN - CERTAIN / 16;
        vector_each (Edge, edge, &block->successors)
            left -= edge->probability = left / 8 * (4 + fixture_random(seed, 5));
        edit_add_edge(function, block, exit, left + CERTAIN / 16);
        block->has_probabilities = true;
    }
}

static void frequencies_are_the_settled_flow(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "", "bb.0:");
    for (uint64_t round = 0, seed = 2; round < GRAPHS; round++) {
        Function *function = fixture_restart(&fixture);
        fixture_random_graph(function, &seed, 1 + round % MOST_BLOCKS);
        add_probabilities(function, &seed);
        double runs[MOST_BLOCKS + 1] = {0}, waiting[MOST_BLOCKS + 1] = {1};
        for (int push = 0; push < 300; push++) {
            each_block (block, function) {
                double flow = waiting[block->id];
                waiting[block->id] = 0;
                runs[block->id] += flow;
                vector_each (Edge, edge, &block->successors)
                    waiting[edge->block->id] += flow * edge->probability / CERTAIN;
            }
        }
        const double *frequencies = block_frequencies(function);
        each_block (block, function)
            if (fabs(frequencies[block->id] - runs[block->id]) > 0.02 * runs[block->id])
                fail_msg("graph %d, %s: %g, not %g", (int)round, block->name,
                         frequencies[block->id], runs[block->id]);
    }
    fixture_free(&fixture);
}

static void a_loop_with_no_probabilities_runs_ten_times(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "",
                                   "bb.0:\n"
                                   "bb.1:\n"
                                   "bb.2:\n JCC_1 %bb.2, 4, implicit undef $eflags\n"
                                   "bb.3:\n JCC_1 %bb.1, 4, implicit undef $eflags\n"
                                   "bb.4:\n RET 0");
    const double expected[] = {1, 10, 100, 10, 1};
    for (size_t id = 0; id < COUNT_OF(expected); id++)
        assert_true(fabs(block_frequencies(fixture.function)[id] - expected[id]) < 1e-6);
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominators_and_loops_follow_edits),
        cmocka_unit_test(dominators_and_loops_follow_removals),
        cmocka_unit_test(frequencies_are_the_settled_flow),
        cmocka_unit_test(a_loop_with_no_probabilities_runs_ten_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
