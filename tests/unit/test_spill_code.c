// The ways in which spill code is spared, each proved by the checker.
#include "engine/analysis/statistics.h"
#include "engine/ir/observer.h"

#include "tests/unit/fixture.h"

#define PASSES "two-address,allocate,rewrite,check"
#define BASE "bb.0:\n%0:gr64 = MOV64rm $rsp, 1, $noreg, 0, $noreg\n"
#define FIELD "%1:gr64 = ADD64ri32 %0, 24, implicit-def dead $eflags\n"
#define CALL "bb.1:\nCALL64pcrel32 &f, csr_64, implicit $rsp\n"
#define USE_BASE "MOV64mi32 %0, 1, $noreg, 0, $noreg, 7\n"
#define USE_FIELD "MOV64mi32 %1, 1, $noreg, 0, $noreg, 8\n"

static uint32_t count_stores(const char *body) {
    Fixture fixture = fixture_read("x86-64", "", body);
    fixture.options.register_limit = 10; // so calls preserve just one
    fixture_run(&fixture, PASSES, "spill-code/stack ");
    uint32_t stores = function_statistics(fixture.function).spills;
    fixture_free(&fixture);
    return stores;
}

static void an_address_is_computed_again_only_from_the_same_base_in_a_register(void **state) {
    (void)state;
    assert_int_equal(count_stores(BASE FIELD CALL USE_BASE USE_FIELD USE_BASE "RET 0\n"), 0);
    assert_int_equal(count_stores(BASE FIELD CALL USE_BASE USE_BASE USE_FIELD "RET 0\n"), 1);
    assert_int_equal(
        count_stores(BASE FIELD CALL "%0 = NOT64r %0\n" USE_BASE USE_FIELD USE_BASE "RET 0\n"), 1);
}

enum { BASES = 6, VALUES = 10, BLOCKS = 8, FUNCTIONS = 200 };

static void add_random_instruction(Text *body, uint64_t *seed) {
    uint32_t kind = fixture_random(seed, 10), value = fixture_random(seed, VALUES);
    if (kind == 0)
        text_add(body, "CALL64pcrel32 &f, csr_64, implicit $rsp\n");
    else if (kind == 1)
        text_format(body, "%%%u = NOT64r %%%u\n", value / 2, value / 2);
    else if (kind == 2)
        text_format(body, "$r%u = MOV64ri 1\n", 8 + value % 4);
    else if (kind == 3)
        text_format(body, "%%%u = COPY %%%u\n", value / 2, fixture_random(seed, BASES));
    else if (kind == 4)
        text_format(body, "%%%u.sub_8bit = MOV8rm $rsp, 1, $noreg, 0, $noreg\n", value);
    else
        text_format(body, "MOV64mr %%%u, 1, $noreg, 0, $noreg, %%%u\n", value,
                    fixture_random(seed, VALUES));
}

// The values past the bases are addresses that are made from them. Branches go anywhere.
static void write_random_function(Text *body, uint64_t *seed) {
    text_add(body, "bb.0:\n");
    for (uint32_t value = 0; value < BASES; value++)
        text_format(body, "%%%u:gr64_with_sub_8bit = MOV64rm $rsp, 1, $noreg, %u, $noreg\n", value,
                    8 * value);
    for (uint32_t value = BASES; value < VALUES; value++)
        text_format(body,
                    "%%%u:gr64_with_sub_8bit = ADD64ri32 %%%u, %u, implicit-def dead $eflags\n",
                    value, fixture_random(seed, value), value);
    for (uint32_t block = 1; block < BLOCKS; block++) {
        text_format(body, "bb.%u:\n", block);
        for (uint32_t count = fixture_random(seed, 7); count; count--)
            add_random_instruction(body, seed);
        text_format(body,
                    "TEST64rr $rsp, $rsp, implicit-def $eflags\n"
                    "JCC_1 %%bb.%u, 4, implicit $eflags\n",
                    1 + fixture_random(seed, BLOCKS));
    }
    text_format(body, "bb.%u:\nRET 0\n", BLOCKS);
}

static void each_way_is_taken_and_proved_in_random_functions(void **state) {
    (void)state;
    Text steps = {0};
    uint64_t seed = 1;
    for (uint32_t round = fixture_setting("FUNCTIONS", FUNCTIONS); round; round--) {
        Text body = {0};
        write_random_function(&body, &seed);
        Fixture fixture = fixture_read("x86-64", "", body.bytes);
        fixture.options.register_limit = 6 + round % 7;
        // This one merges registers while it allocates.
        fixture.options.allocator = round % 3 ? "greedy" : "irc";
        fixture_run(&fixture, PASSES, "check");
        text_add(&steps, text_string(&fixture.steps));
        fixture_free(&fixture);
        text_free(&body);
    }
    fixture_check_contains(steps.bytes, "rematerialise/source-at-hand ");
    fixture_check_contains(steps.bytes, "reassign/makes-room ");
    fixture_check_contains(steps.bytes, "reassign/saves-reload ");
    fixture_check_contains(steps.bytes, "spill-code/only-carries ");
    text_free(&steps);
}

static bool check_chief(void *count, Function *function, const Step *step) {
    if (strcmp(step->rule, "makes-room") != 0)
        return true;
    OWNED Text start = {0};
    text_format(&start, "Assign %s to ", virtual_of(function, step->registers.items[0])->name);
    fixture_check_contains(step->text, start.bytes);
    ++*(uint32_t *)count;
    return true;
}

static void making_room_is_about_the_register_whose_turn_it_is(void **state) {
    (void)state;
    uint64_t seed = 1;
    uint32_t count = 0;
    for (uint32_t round = 0; round < FUNCTIONS && !count; round++) {
        OWNED Text body = {0};
        write_random_function(&body, &seed);
        Fixture fixture = fixture_read("x86-64", "", body.bytes);
        PassOptions options = {.passes = PASSES, .register_limit = 6 + round % 7};
        function_observe(fixture.function, &(Observer){.context = &count, .step = check_chief});
        assert_true(pipeline_run(fixture.function, &options, NULL, NULL, &(Error){0}));
        fixture_free(&fixture);
    }
    assert_true(count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_computed_again_only_from_the_same_base_in_a_register),
        cmocka_unit_test(each_way_is_taken_and_proved_in_random_functions),
        cmocka_unit_test(making_room_is_about_the_register_whose_turn_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
