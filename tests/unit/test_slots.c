// Order keys, slot numbers and lists of mentions against a walk of the code, under random edits.
#include "engine/ir/edit.h"

#include "tests/unit/fixture.h"

static void check_order(Function *function, bool numbers) {
    uint32_t number = 0;
    each_entry (entry, function) {
        if (entry->next)
            assert_true(
                slot_before(function, slot_at(entry, SLOT_DEAD), slot_at(entry->next, SLOT_BLOCK)));
        if (entry->debug || !numbers)
            continue;
        assert_int_equal(slot_number(function, slot_at(entry, SLOT_REGISTER)), number);
        number += 16;
    }
}

static void check_uses(Function *function, Register reg) {
    const Instructions *use_list = register_uses(function, reg);
    uint32_t count = 0;
    each_entry (entry, function) {
        if (!entry->operand_count || entry->operands[0].reg != reg)
            continue;
        assert_true(count < use_list->count);
        assert_ptr_equal(use_list->items[count++], entry);
    }
    assert_int_equal(count, use_list->count);
}

static Instruction *insert(Function *function, Instruction *next, Register reg, bool debug) {
    Operand operand = debug ? use_of(reg, 0) : def_of(reg, 0);
    return edit_insert(function, next,
                       &(Instruction){.opcode = debug ? OP_DBG_VALUE : OP_IMPLICIT_DEF,
                                      .operands = &operand,
                                      .operand_count = 1});
}

static void edit_at_random(Function *function, uint64_t *seed) {
    // Half of the edits go among the newest entries, which uses up the gaps there.
    uint32_t count = function->entries.count;
    uint32_t among = fixture_random(seed, 2) ? count : MINIMUM(count, 3);
    Instruction *at = function->entries.items[count - 1 - fixture_random(seed, among)];
    Register reg = fixture_random(seed, function->virtuals.count) | VIRTUAL_BIT;
    uint32_t choice = fixture_random(seed, 16);
    if (at->removed || at == function->first)
        at = function->end;
    if (choice == 0)
        edit_new_block(function, at->block, function->next_block_number);
    else if (choice < 6 && at->opcode != OP_NONE)
        edit_remove(function, at);
    else if (choice < 9 && at->opcode == OP_IMPLICIT_DEF)
        edit_operand(function, at, 0, def_of(reg, 0));
    else
        insert(function, at, reg, choice == 15);
}

static void random_edits(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "", "bb.0:");
    // Asking seldom lets corrections pile up and overflow; asking often tests each of them.
    for (uint64_t period = 1, seed = 3; period < 1000; period *= 5) {
        Function *function = fixture_restart(&fixture);
        edit_new_block(function, NULL, 0);
        for (int count = 0; count < 3; count++)
            edit_new_register(function, NULL, 0);
        for (uint32_t edit = 0; edit < (period == 1 ? 500 : 1500); edit++) {
            edit_at_random(function, &seed);
            check_order(function, edit % period == 0);
            if (edit % period == 0)
                check_uses(function, fixture_random(&seed, 3) | VIRTUAL_BIT);
        }
    }
    fixture_free(&fixture);
}

static void many_insertions_in_one_place(void **state) {
    (void)state;
    for (int backward = 0; backward <= 1; backward++) {
        Fixture fixture = fixture_read("x86-64", "", "bb.0:\n %0:gr32 = IMPLICIT_DEF\n RET 0");
        Function *function = fixture.function;
        Instruction *next = function->end->previous;
        for (int count = 0; count < 50000; count++) {
            Instruction *made = insert(function, next, VIRTUAL_BIT, false);
            next = backward ? made : next;
        }
        check_order(function, true);
        check_uses(function, VIRTUAL_BIT);
        fixture_free(&fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits),
        cmocka_unit_test(many_insertions_in_one_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
