// The ssa and liveness passes on random programs, against the intervals, which find liveness and
// where values meet by searching from each read.
#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/ir/observer.h"
#include "tests/unit/random_program.h"

#include "tests/unit/fixture.h"

enum { PROGRAMS = 200 };

typedef struct Capture {
    const char *rule; // of the step whose table is wanted
    Text rows;
} Capture;

static bool capture_rows(void *context, Function *function, const Step *step) {
    Capture *capture = context;
    (void)function;
    vector_each (const StepDetail, detail, &step->details)
        if (!strcmp(step->rule, capture->rule) && detail->kind == DETAIL_ROW)
            text_format(&capture->rows, "%s\n", detail->text);
    return true;
}

static void ignore_pass(void *context, Function *function, const char *name) {
    (void)context, (void)function, (void)name;
}

static void run_capturing(Function *function, const char *pass, Capture *capture) {
    Error error;
    function_observe(function, &(Observer){capture, ignore_pass, capture_rows});
    assert_true(
        pipeline_run(function, &(PassOptions){.passes = pass, .verify = true}, NULL, NULL, &error));
    function_observe(function, NULL);
}

static Fixture read_random(uint32_t seed) {
    Error error;
    Fixture fixture = {0};
    random_program(&fixture.code, seed);
    fixture.module = module_open_text("random.tac", fixture.code.bytes, fixture.code.length,
                                      &(InputOptions){0}, NULL, &error);
    assert_non_null(fixture.module);
    assert_non_null(fixture.function = module_read_function(fixture.module, 0, &error));
    return fixture;
}

static void print_frontiers_by_definition(Text *text, Function *function) {
    const Flow *flow = flow_of(function);
    each_block (block, function) {
        uint32_t count = 0;
        text_format(text, "%s\t", block->name);
        each_block (join, function) {
            bool reaches = false;
            vector_each (Block *, predecessor, &join->predecessors)
                reaches |= dominates(flow, block, *predecessor);
            if (reaches && (join == block || !dominates(flow, block, join)))
                text_format(text, "%s%s", count++ ? ", " : "", join->name);
        }
        text_add(text, count ? "\n" : "none\n");
    }
}

static uint32_t count_phis(const Function *function) {
    uint32_t count = 0;
    each_entry (entry, function)
        count += is_phi(entry);
    return count;
}

static void phis_go_just_where_live_values_meet(void **state) {
    (void)state;
    uint32_t placed = 0;
    for (uint32_t seed = 0; seed < PROGRAMS; seed++) {
        Fixture fixture = read_random(seed);
        Function *function = fixture.function;
        uint32_t meetings = 0, written = count_phis(function);
        each_virtual (reg, function) {
            const Range *range = &interval_of(function, reg)->main;
            vector_each (const Slot, value, &range->values)
                meetings += is_phi_def(*value);
        }
        Capture frontiers = {.rule = "complete"};
        run_capturing(function, "ssa", &frontiers);
        assert_int_equal(count_phis(function) - written, meetings);
        placed += meetings;
        each_virtual (reg, function)
            assert_true(!register_use_count(function, reg) || register_only_def(function, reg));
        print_frontiers_by_definition(&fixture.steps, function);
        if (meetings)
            assert_string_equal(text_string(&frontiers.rows), fixture.steps.bytes);
        text_free(&frontiers.rows);
        fixture_free(&fixture);
    }
    assert_true(placed > PROGRAMS);
}

static void print_live(Text *text, Function *function, const Block *block,
                       bool (*is_live)(Function *, Register, const Block *)) {
    uint32_t count = 0;
    text_add_character(text, '\t');
    each_virtual (reg, function)
        if (is_live(function, reg, block))
            text_format(text, "%s%s", count++ ? ", " : "", virtual_of(function, reg)->name);
    text_add(text, count ? "" : "-");
}

static void liveness_agrees_with_the_intervals(void **state) {
    (void)state;
    uint32_t compared = 0;
    for (uint32_t seed = 0; seed < PROGRAMS; seed++) {
        Fixture fixture = read_random(seed);
        Function *function = fixture.function;
        Capture sets = {.rule = "fixed-point"};
        run_capturing(function, "liveness", &sets);
        each_block (block, function) {
            text_add(&fixture.steps, block->name);
            print_live(&fixture.steps, function, block, live_into);
            print_live(&fixture.steps, function, block, live_out_of);
            text_add_character(&fixture.steps, '\n');
        }
        // Intervals leave out the machine's registers, and a long set is cut short.
        if (!strchr(sets.rows.bytes, '$') && !strstr(sets.rows.bytes, " more")) {
            assert_string_equal(sets.rows.bytes, fixture.steps.bytes);
            compared++;
        }
        text_free(&sets.rows);
        fixture_free(&fixture);
    }
    assert_true(compared > PROGRAMS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(phis_go_just_where_live_values_meet),
                                       cmocka_unit_test(liveness_agrees_with_the_intervals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
