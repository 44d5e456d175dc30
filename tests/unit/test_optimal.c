// `optimal` against brute force, on small random graphs with costs and precoloured nodes.
#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/ir/observer.h"

#include "tests/unit/fixture.h"

enum { GRAPHS = 1000, MOST_NODES = 40, NO_ANSWER = 1000000 };

typedef struct Puzzle {
    uint32_t nodes, colours;
    bool adjacent[MOST_NODES][MOST_NODES];
    uint32_t costs[MOST_NODES], given[MOST_NODES], trial[MOST_NODES]; // colour 0 is none
} Puzzle;

static bool fits(const Puzzle *puzzle, const uint32_t *colours, uint32_t node) {
    for (uint32_t other = 0; other < node; other++)
        if (colours[node] && colours[node] == colours[other] && puzzle->adjacent[node][other])
            return false;
    return true;
}

static uint32_t least_cost(Puzzle *puzzle, uint32_t node) {
    uint32_t least = node == puzzle->nodes ? 0 : NO_ANSWER;
    for (uint32_t colour = 0; node < puzzle->nodes && colour <= puzzle->colours; colour++) {
        puzzle->trial[node] = colour;
        if ((puzzle->given[node] && colour != puzzle->given[node]) ||
            !fits(puzzle, puzzle->trial, node))
            continue;
        uint32_t cost = (colour ? 0 : puzzle->costs[node]) + least_cost(puzzle, node + 1);
        least = MINIMUM(least, cost);
    }
    return least;
}

static Puzzle make_puzzle(uint64_t seed, uint32_t nodes, uint32_t colours, uint32_t percent,
                          Text *text) {
    Puzzle puzzle = {.nodes = nodes, .colours = colours};
    uint32_t dearest = seed % 3 ? 20 : 1;
    bool precolours = seed % 4 == 1;
    text_format(text, ".registers %u\n", colours);
    for (uint32_t node = 0; node < nodes; node++) {
        puzzle.costs[node] = 1 + fixture_random(&seed, dearest);
        text_format(text, "cost n%u %u\n", node, puzzle.costs[node]);
        for (uint32_t other = 0; other < node; other++)
            if ((puzzle.adjacent[node][other] = fixture_random(&seed, 100) < percent))
                text_format(text, "n%u - n%u\n", node, other);
        puzzle.given[node] =
            precolours && !fixture_random(&seed, 4) ? 1 + fixture_random(&seed, colours) : 0;
        if (!fits(&puzzle, puzzle.given, node))
            puzzle.given[node] = 0;
        if (puzzle.given[node])
            text_format(text, "n%u = $r%u\n", node, puzzle.given[node]);
    }
    return puzzle;
}

static bool note_proof(void *proved, Function *function, const Step *step) {
    (void)function;
    *(bool *)proved |= step->kind == STEP_SEARCH && !strcmp(step->rule, "proved");
    return true;
}

// Checks that the answer is a colouring, and returns what its spills cost.
static uint32_t solve(Puzzle *puzzle, const Text *text, const char *allocator, bool *proved) {
    Error error;
    Module *module =
        module_open_text("t.graph", text->bytes, text->length, &(InputOptions){0}, NULL, &error);
    assert_non_null(module);
    Function *function = module_read_function(module, 0, &error);
    *proved = false;
    function_observe(function, &(Observer){.context = proved, .step = note_proof});
    assert_true(pipeline_run(function, &(PassOptions){.allocator = allocator, .verify = true}, NULL,
                             NULL, &error));
    uint32_t cost = 0;
    for (uint32_t node = 0; node < puzzle->nodes; node++) {
        const Placement *placement = &virtual_of(function, node | VIRTUAL_BIT)->placement;
        puzzle->trial[node] = placement->assigned;
        assert_true(!placement->assigned == placement->spilled);
        assert_true(placement->assigned <= puzzle->colours && fits(puzzle, puzzle->trial, node));
        assert_true(!puzzle->given[node] || placement->assigned == puzzle->given[node]);
        cost += placement->spilled ? puzzle->costs[node] : 0;
    }
    function_free(function);
    module_free(module);
    return cost;
}

static void optimal_equals_brute_force(void **state) {
    (void)state;
    static const char *const heuristics[] = {"chaitin", "briggs", "irc", "dsatur", "chordal"};
    uint32_t count = fixture_setting("PASSWALK_GRAPHS", GRAPHS), spilling = 0, beaten = 0;
    for (uint32_t seed = 0; seed < count; seed++) {
        OWNED Text text = {0};
        Puzzle puzzle =
            make_puzzle(seed, 4 + seed % 7, 2 + seed / 7 % 3, 45 + seed % 11 * 5, &text);
        bool proved;
        uint32_t least = least_cost(&puzzle, 0);
        if (solve(&puzzle, &text, "optimal", &proved) != least || !proved)
            fail_msg("the least cost is %u for\n%s", least, text.bytes);
        spilling += least > 0;
        beaten += solve(&puzzle, &text, heuristics[seed % COUNT_OF(heuristics)], &proved) > least;
    }
    assert_true(spilling > count / 2 && beaten > count / 20);
}

static void thirty_nodes_are_proved_within_the_work_allowed(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < fixture_setting("PASSWALK_GRAPHS", GRAPHS) / 50; seed++) {
        OWNED Text text = {0};
        Puzzle puzzle = make_puzzle(seed, 30, 2 + seed % 11, 30 + seed % 5 * 15, &text);
        bool proved;
        uint32_t heuristic = solve(&puzzle, &text, "briggs", &proved);
        assert_true(solve(&puzzle, &text, "optimal", &proved) <= heuristic);
        if (!proved)
            fail_msg("seed %u is not proved", seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimal_equals_brute_force),
        cmocka_unit_test(thirty_nodes_are_proved_within_the_work_allowed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
