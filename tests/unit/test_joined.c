// An interval that the coalescer makes from two is compared with one computed from the code.
#include "engine/analysis/intervals.h"
#include "engine/driver/formats.h"
#include "engine/ir/edit.h"
#include "engine/ir/observer.h"
#include "tests/unit/random_program.h"

#include "tests/unit/fixture.h"

typedef struct Tally {
    uint32_t joined, with_spare_phis;
} Tally;

// At each slot, the def of the value that is live there; 0 for none.
static Numbers defs_by_slot(Function *function, Register reg) {
    const Range *range = &interval_of(function, reg)->main;
    Numbers defs = {0};
    each_entry (entry, function) {
        for (uint32_t kind = SLOT_BLOCK; kind <= SLOT_DEAD; kind++) {
            uint32_t value = range_value_at(function, range, slot_at(entry, kind));
            vector_push(&defs, value == NO_VALUE ? 0 : range->values.items[value]);
        }
    }
    return defs;
}

static bool compare_after_merge(void *context, Function *function, const Step *step) {
    Tally *tally = context;
    if (step->kind != STEP_MERGE)
        return true;
    Register reg = step->registers.items[0];
    Numbers joined = defs_by_slot(function, reg);
    uint32_t value_count = interval_of(function, reg)->main.values.count;
    edit_forget_interval(function, reg);
    bool lost_values = interval_of(function, reg)->main.values.count < value_count;
    Numbers fresh = defs_by_slot(function, reg);
    bool spare = false;
    for (uint32_t index = 0; index < fresh.count; index++) {
        if (joined.items[index] == fresh.items[index])
            continue;
        assert_true(joined.items[index]);
        assert_true(fresh.items[index] ? is_phi_def(joined.items[index]) : lost_values);
        spare = true;
    }
    tally->joined++;
    tally->with_spare_phis += spare;
    vector_free(&joined);
    vector_free(&fresh);
    return true;
}

static void a_joined_interval_differs_only_by_spare_phi_defs(void **state) {
    (void)state;
    Tally tally = {0};
    for (uint64_t seed = 0; seed < 30; seed++) {
        Text text = {0};
        Error error = {0};
        random_program(&text, seed);
        Module *module = module_open_text("random.tac", text.bytes, text.length, &(InputOptions){0},
                                          NULL, &error);
        assert_non_null(module);
        Function *function = module_read_function(module, 0, &error);
        function_observe(function, &(Observer){.context = &tally, .step = compare_after_merge});
        assert_true(pipeline_run(function, &(PassOptions){.stop_after = "coalesce", .verify = true},
                                 NULL, NULL, &error));
        function_free(function);
        module_free(module);
        text_free(&text);
    }
    assert_true(tally.joined > 300);
    assert_true(tally.with_spare_phis * 10 < tally.joined);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_joined_interval_differs_only_by_spare_phi_defs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
