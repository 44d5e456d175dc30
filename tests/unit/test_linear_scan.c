// Linear scan's decisions, and its two sets against their definitions.
#include "engine/analysis/intervals.h"
#include "engine/driver/formats.h"
#include "engine/ir/observer.h"
#include "tests/unit/random_program.h"

#include "tests/unit/fixture.h"

#define LOAD(n) "%" #n ":gr64 = MOV64rm $rsp, 1, $noreg, " #n ", $noreg\n"
#define STORE(n) "MOV64mr $rsp, 1, $noreg, " #n ", $noreg, %" #n "\n"

static void scan(const char *body, uint32_t registers, const char *steps) {
    Fixture fixture = fixture_read("x86-64", "", body);
    fixture.options = (PassOptions){.allocator = "linear-scan", .register_limit = registers};
    fixture_run(&fixture, "allocate,rewrite,check", steps);
    fixture_free(&fixture);
}

static void an_interval_fits_in_a_hole(void **state) {
    (void)state;
    scan("bb.0:\n" LOAD(0) STORE(0) LOAD(1) STORE(1) LOAD(0) STORE(0) "RET 0\n", 1,
         "advance/next-start assign/in-hole scan-end/no-spills ");
}

static void a_users_choice_of_a_hole_is_told_as_an_override(void **state) {
    (void)state;
    Fixture fixture = fixture_read(
        "x86-64", "", "bb.0:\n" LOAD(0) STORE(0) LOAD(1) STORE(1) LOAD(0) STORE(0) "RET 0\n");
    fixture.options = (PassOptions){.allocator = "linear-scan",
                                    .overrides = (const char *[]){"select %1 $rax"},
                                    .override_count = 1};
    fixture_run(&fixture, "allocate", "advance/next-start assign/override scan-end/no-spills ");
    fixture_free(&fixture);
}

static void an_inactive_interval_blocks_one_that_outlasts_its_hole(void **state) {
    (void)state;
    scan("bb.0:\n" LOAD(0) STORE(0) LOAD(1) LOAD(0) STORE(1) STORE(0) "RET 0\n", 2,
         "advance/next-start assign/first-free scan-end/no-spills ");
}

static void a_copy_gives_a_preference(void **state) {
    (void)state;
    scan("bb.0:\n" LOAD(0) "$rdx = COPY %0\nRET 0, $rdx\n", 3,
         "assign/hint scan-end/no-spills rewrite/identity-copies ");
}

static void the_lighter_interval_is_spilled_whichever_came_first(void **state) {
    (void)state;
    scan("bb.0:\n" LOAD(0) LOAD(1) STORE(1) STORE(1) STORE(1) STORE(0) "RET 0\n", 1,
         "none-free/all-taken evict/heavier scan-end/spills spill-code/stack scan/again ");
    scan("bb.0:\n" LOAD(0) STORE(0) STORE(0) LOAD(1) STORE(0) STORE(1) "RET 0\n", 1,
         "none-free/all-taken spill/lighter ");
}

static void a_call_blocks_every_register_that_it_clobbers(void **state) {
    (void)state;
    scan("bb.0:\n" LOAD(0) "CALL64pcrel32 &f, csr_64, implicit $rsp\n" STORE(0) "RET 0\n", 2,
         "spill/blocked ");
}

static const char *list_by_definition(Function *function, Register reg, Slot position) {
    bool before = false, after = false;
    vector_each (const Segment, segment, &interval_of(function, reg)->main.segments) {
        if (!slot_before(function, position, segment->end))
            before = true;
        else if (slot_before(function, position, segment->start))
            after = true;
        else
            return "active list";
    }
    return before && after ? "inactive list" : "";
}

static bool compare_sets(void *inactive_seen, Function *function, const Step *step) {
    if (step->kind != STEP_ASSIGN && step->kind != STEP_EVICT)
        return true;
    const Range *turn = &interval_of(function, step->registers.items[0])->main;
    each_virtual (reg, function) {
        const Placement *placement = &virtual_of(function, reg)->placement;
        if (!placement->assigned || !turn->segments.count)
            continue;
        const char *expected = list_by_definition(function, reg, turn->segments.items[0].start);
        assert_string_equal(placement->worklist ? placement->worklist : "", expected);
        *(uint32_t *)inactive_seen += *expected == 'i';
    }
    return true;
}

static void the_sets_are_what_the_intervals_say_at_every_turn(void **state) {
    (void)state;
    uint32_t inactive_seen = 0;
    for (uint32_t seed = 0; seed < 20; seed++) {
        Text source = {0};
        Error error;
        random_program(&source, seed);
        Module *module =
            module_open_text("random.tac", source.bytes, source.length,
                             &(InputOptions){.register_count = 3 + seed % 5}, NULL, &error);
        assert_non_null(module);
        Function *function = module_read_function(module, 0, &error);
        function_observe(function, &(Observer){.context = &inactive_seen, .step = compare_sets});
        PassOptions options = {.allocator = "linear-scan", .late_phis = seed % 2};
        assert_true(pipeline_run(function, &options, NULL, NULL, &error));
        function_free(function);
        module_free(module);
        text_free(&source);
    }
    assert_true(inactive_seen > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interval_fits_in_a_hole),
        cmocka_unit_test(a_users_choice_of_a_hole_is_told_as_an_override),
        cmocka_unit_test(an_inactive_interval_blocks_one_that_outlasts_its_hole),
        cmocka_unit_test(a_copy_gives_a_preference),
        cmocka_unit_test(the_lighter_interval_is_spilled_whichever_came_first),
        cmocka_unit_test(a_call_blocks_every_register_that_it_clobbers),
        cmocka_unit_test(the_sets_are_what_the_intervals_say_at_every_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
