// What the registers view works out from a snapshot, against the allocator and a plain search.
#include "db/query/conflicts.h"
#include "db/query/spill_slots.h"
#include "db/record/record.h"
#include "engine/driver/formats.h"
#include "tui/session/input.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

// Returns how many cases it checked at one step.
typedef uint32_t Check(const Snapshot *snapshot);

static uint32_t check_samples(uint32_t register_limit, Check *check) {
    uint32_t cases = 0;
    const EmbeddedFile *file;
    for (uint32_t sample = 0; (file = sample_at(sample)); sample++) {
        Error error = {0};
        Module *module = module_open_text(file->path, file->text, file->length,
                                          &(InputOptions){.lanes = LANES_OFF}, NULL, &error);
        Function *function = module_read_function(module, 0, &error);
        Recording recording = {.options = &(PassOptions){.register_limit = register_limit}};
        Trace *trace = trace_open(record_function(function, &recording, &error), &error);
        Snapshot *snapshot = snapshot_new(trace, 0);
        for (uint32_t step = 0; step <= trace->heading.last_step; step++) {
            snapshot_move(snapshot, step);
            cases += check(snapshot);
        }
        snapshot_free(snapshot);
        trace_close(trace);
        function_free(function);
        module_free(module);
    }
    return cases;
}

// A register that the allocator gives is free; when it puts one off, none is.
static uint32_t check_verdicts(const Snapshot *snapshot) {
    const char *kind = snapshot->reason.kind;
    bool given = !strcmp(kind, "assign") || !strcmp(kind, "evict");
    if (!given && strcmp(kind, "defer") != 0)
        return 0;
    const VirtualRow *candidate = &snapshot->virtuals[snapshot->reason.registers.items[0]];
    const Numbers *order = &snapshot->trace->classes.items[candidate->class].allocatable;
    Bits blocked = {0};
    find_blocked_registers(snapshot, candidate->reg, true, &blocked);
    if (given) {
        assert_true(numbers_contain(order, candidate->assigned));
        assert_false(bits_has(&blocked, candidate->assigned));
    } else {
        assert_int_equal(bits_count(&blocked), order->count);
    }
    vector_free(&blocked);
    return !given;
}

static void verdicts_agree_with_the_allocator(void **state) {
    (void)state;
    assert_true(check_samples(0, check_verdicts) + check_samples(6, check_verdicts) > 5);
}

// Whether some path from just after the position reaches a load before a store.
static bool reaches_load(const Snapshot *snapshot, uint32_t position, uint32_t slot,
                         Bits *entered) {
    const Trace *trace = snapshot->trace;
    uint32_t block = trace->entries.items[position].row.block;
    while (++position + 1 < trace->entries.count &&
           trace->entries.items[position].row.block == block) {
        if (numbers_contain(&snapshot->lines[position].reads, slot))
            return true;
        if (numbers_contain(&snapshot->lines[position].writes, slot))
            return false;
    }
    vector_each (uint32_t, successor, &snapshot->blocks[block].successors) {
        if (bits_has(entered, *successor))
            continue;
        bits_add(entered, *successor);
        uint32_t label = trace->positions.items[snapshot->blocks[*successor].label];
        if (reaches_load(snapshot, label, slot, entered))
            return true;
    }
    return false;
}

static uint32_t check_slots(const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    SlotLiveness liveness = {0};
    Bits live = {0}, entered = {0};
    uint32_t cases = 0;
    slot_liveness_compute(&liveness, snapshot);
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++) {
        if (!snapshot_line(snapshot, position))
            continue;
        slot_liveness_after(&liveness, trace, position, &live);
        for (uint32_t slot = 0; slot < trace->slots.count; slot++) {
            bits_clear(&entered);
            assert_int_equal(bits_has(&live, slot),
                             reaches_load(snapshot, position, trace->slots.items[slot], &entered));
        }
        cases += bits_count(&live);
    }
    slot_liveness_free(&liveness);
    vector_free(&live);
    vector_free(&entered);
    return cases;
}

static void a_slot_is_live_where_a_load_can_be_reached(void **state) {
    (void)state;
    assert_true(check_samples(6, check_slots) > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_agree_with_the_allocator),
        cmocka_unit_test(a_slot_is_live_where_a_load_can_be_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
