// The verifier is shown code that a faulty pass might leave.
#include "engine/analysis/intervals.h"
#include "engine/check/verifier.h"
#include "engine/driver/pipeline.h"
#include "engine/ir/edit.h"
#include "engine/ir/observer.h"

#include "tests/unit/fixture.h"

// Entry ids follow the lines, from 1.
static const char good[] = "bb.0:\n"
                           " %a:gr32 = MOV32ri 1\n"
                           " JMP_1 %bb.1\n"
                           "bb.1:\n"
                           " %x:gr32 = PHI %a, %bb.0\n"
                           " %y:gr32 = NOT32r %x\n"
                           " $eax = COPY %y\n"
                           " RET 0, $eax";
enum { DEF = 2, JUMP, LABEL, PHI, NOT, COPY, RETURN };
#define A VIRTUAL_BIT

typedef enum Damage {
    UNHARMED,
    DEF_REMOVED,
    COPY_ABOVE_PHI,
    COPY_AFTER_JUMP,
    JUMP_OFF_THE_EDGES,
    EDGE_WITHOUT_SOURCE,
    PREDECESSOR_LOST,
    WRONG_CLASS,
    WRONG_PHYSICAL,
    COPY_OF_NUMBER,
    USE_LOST,
    KEYS_OUT_OF_ORDER,
    INTERVAL_STALE,
} Damage;

static void inflict(Function *function, Damage damage) {
    Instruction *const *entries = function->entries.items;
    Block *first = function->first->block, *second = entries[LABEL]->block;
    switch (damage) {
    case UNHARMED:
        break;
    case DEF_REMOVED:
        edit_remove(function, entries[DEF]);
        break;
    case COPY_ABOVE_PHI:
    case COPY_AFTER_JUMP:
        edit_insert_copy(function, entries[damage == COPY_ABOVE_PHI ? PHI : LABEL], def_of(A, 0),
                         use_of(A, 0), ROLE_SPLIT, NULL);
        break;
    case JUMP_OFF_THE_EDGES:
        edit_operand(function, entries[JUMP], 0, (Operand){.kind = OPERAND_BLOCK, .block = first});
        break;
    case EDGE_WITHOUT_SOURCE:
        edit_add_edge(function, second, second, 0);
        break;
    case PREDECESSOR_LOST:
        second->predecessors.count = 0;
        break;
    case WRONG_CLASS:
        edit_set_class(function, A, target_class(function->target, "gr64", 4));
        break;
    case WRONG_PHYSICAL:
        edit_operand(function, entries[NOT], 1,
                     use_of(target_register(function->target, "xmm0", 4), 0));
        break;
    case COPY_OF_NUMBER:
        edit_operand(function, entries[COPY], 1, (Operand){.kind = OPERAND_IMMEDIATE});
        break;
    case USE_LOST:
        entries[COPY]->operands[1].reg = A;
        break;
    case KEYS_OUT_OF_ORDER:
        function->order.items[RETURN] = function->order.items[COPY];
        break;
    case INTERVAL_STALE:
        interval_of(function, A);
        entries[DEF]->operands[0].flags |= IS_EARLY_CLOBBER;
        break;
    }
}

static void damage_is_found(void **state) {
    (void)state;
    static const struct {
        Damage damage;
        uint32_t promises;
        const char *message;
    } cases[] = {
        {UNHARMED, PROMISE_NO_PHIS, "a PHI is left"},
        {UNHARMED, PROMISE_TIES_MET, "%y and %x are tied, but differ"},
        {UNHARMED, PROMISE_NO_VIRTUALS, "%a is left"},
        {DEF_REMOVED, 0, "%a is read here, but nothing defines it"},
        {COPY_ABOVE_PHI, 0, "a PHI must come before"},
        {COPY_AFTER_JUMP, 0, "at 48, `%a = COPY %a`: only branches may follow"},
        {JUMP_OFF_THE_EDGES, 0, "not among the successors of bb.0"},
        {EDGE_WITHOUT_SOURCE, 0, "no source for the edge from bb.1"},
        {PREDECESSOR_LOST, 0, "bb.1 lacks its predecessor bb.0"},
        {WRONG_CLASS, 0, "%a has class gr64"},
        {WRONG_PHYSICAL, 0, "$xmm0 is not in class gr32"},
        {COPY_OF_NUMBER, 0, "a COPY has one result and one source"},
        {USE_LOST, 0, "missing from the list of uses of %a"},
        {KEYS_OUT_OF_ORDER, 0, "order key"},
        {INTERVAL_STALE, 0, "%a is kept as [16r,48B:0) 0@16r, but is [16e,48B:0) 0@16e"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Fixture fixture = fixture_read("x86-64", "", good);
        Error error = {0};
        assert_true(verify_function(fixture.function, 0, &error));
        inflict(fixture.function, cases[index].damage);
        assert_false(verify_function(fixture.function, cases[index].promises, &error));
        fixture_check_contains(error.message, cases[index].message);
        fixture_free(&fixture);
    }
}

typedef struct Saboteur {
    const char *pass;
    StepKind last_kind;
} Saboteur;

static void sabotage(void *context, Function *function, const char *pass) {
    if (!strcmp(pass, ((Saboteur *)context)->pass))
        inflict(function, WRONG_CLASS);
}

static bool note_kind(void *context, Function *function, const Step *step) {
    (void)function;
    ((Saboteur *)context)->last_kind = step->kind;
    return true;
}

static void it_runs_after_every_pass(void **state) {
    (void)state;
    const char *const passes[] = {"phi-elim", "two-address", "intervals"};
    for (size_t index = 0; index < 2 * COUNT_OF(passes); index++) {
        Fixture fixture = fixture_read("x86-64", "", good);
        Saboteur saboteur = {.pass = passes[index / 2]};
        PassOptions options = {.passes = "phi-elim,two-address,intervals", .verify = index % 2};
        Error error = {0};
        function_observe(fixture.function, &(Observer){&saboteur, sabotage, note_kind});
        assert_int_equal(pipeline_run(fixture.function, &options, NULL, NULL, &error),
                         !options.verify);
        if (options.verify) {
            text_format(&fixture.code, "the verifier rejects f after %s:", saboteur.pass);
            fixture_check_contains(error.message, fixture.code.bytes);
            assert_int_equal(saboteur.last_kind, STEP_FAILURE);
        }
        fixture_free(&fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_found),
        cmocka_unit_test(it_runs_after_every_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
