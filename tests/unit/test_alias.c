// The memory view's answers against the interpreter, on random programs: as read, in SSA form,
// with their PHIs lowered, and allocated. PASSWALK_PROGRAMS sets how many are tried.
//
// Each time that a load runs, it is compared with the latest run of each access that it was asked
// about: "no alias" must mean another cell, and "must alias" the same. And whatever last wrote its
// cell must not have come after the access that the load is said to depend on.
#include "db/record/record.h"
#include "db/snapshot/rebuild.h"
#include "engine/formats/mir/memory.h"
#include "tests/unit/memory_program.h"

#include "tests/unit/fixture.h"

enum { USUAL_PROGRAMS = 40 };

typedef struct Touch {
    uint32_t region;
    int64_t cell;
    uint64_t time; // 0: it has not run
} Touch;

typedef struct Watch {
    const MemoryProgram *program;
    const char *passes;
    const Snapshot *snapshot;
    const MemoryMap *map;
    Touch *latest; // by entry id
    VECTOR(Touch) writes;
    uint64_t time, checked[ALIAS_MUST + 1];
} Watch;

static bool same_cell(const Touch *first, const Touch *second) {
    return first->region == second->region && first->cell == second->cell;
}

static const char *text_of(const Watch *watch, uint32_t entry) {
    return watch->snapshot->lines[watch->snapshot->trace->positions.items[entry]].text;
}

static void check_answers(Watch *watch, uint32_t load, const Dependence *found) {
    vector_each (const AliasAnswer, each, &found->answers) {
        const Touch *other = &watch->latest[each->entry];
        Aliasing answer = each->alias.answer;
        if (!other->time)
            continue; // a call, or an allocation
        watch->checked[answer]++;
        if (answer == (same_cell(&watch->latest[load], other) ? ALIAS_NO : ALIAS_MUST))
            fail_msg("%s\nseed %u after %s: `%s` and `%s` are not \"%s: %s\"",
                     watch->program->source.bytes, watch->program->seed, watch->passes,
                     text_of(watch, load), text_of(watch, each->entry), aliasing_name(answer),
                     each->alias.reason);
    }
}

static void check_load(Watch *watch, uint32_t load) {
    Dependence found = memory_dependence(watch->map, load);
    check_answers(watch, load, &found);
    bool decided = found.kind == DEPENDS_ON_DEF || found.kind == DEPENDS_ON_CLOBBER;
    uint64_t since = decided ? watch->latest[found.entry].time : 0;
    if (since || found.kind == DEPENDS_ON_CALLER)
        vector_each (const Touch, write, &watch->writes)
            assert_false(write->time > since && same_cell(write, &watch->latest[load]));
    vector_free(&found.answers);
}

static void touch(void *context, const Function *function, const Instruction *access,
                  uint32_t region, int64_t cell) {
    Watch *watch = context;
    Touch now = {region, cell, ++watch->time};
    if (function != watch->program->functions.items[0]) {
        if (region != SPILL_REGION && opcode_access(function, access->opcode) == ACCESS_DEF)
            vector_push(&watch->writes, now);
        return;
    }
    watch->latest[access->id] = now;
    assert_int_equal(watch->map->lines.items[access->id].kind,
                     has_flag(function, access, OPCODE_STORES) ? ACCESS_DEF : ACCESS_USE);
    if (has_flag(function, access, OPCODE_STORES))
        vector_push(&watch->writes, now);
    else
        check_load(watch, access->id);
}

static void check_program(Watch *watch, MemoryProgram *program) {
    Error error;
    memory_program_read(program, 3 + program->seed % 6);
    Recording recording = {.options = &(PassOptions){.passes = watch->passes}};
    Database *database = record_function(program->functions.items[0], &recording, &error);
    assert_non_null(database);
    Trace *trace = trace_open(database, &error);
    assert_string_equal(trace->heading.failure, "");
    Snapshot *snapshot = snapshot_new(trace, trace->heading.last_step);
    MemoryMap map = {0};
    const Rebuilt *rebuilt = snapshot_rebuild(snapshot);
    memory_map_build(&map, rebuilt->function, rebuilt->references);
    watch->snapshot = snapshot;
    watch->program = program;
    watch->map = &map;
    watch->latest = memory_allocate(map.lines.count, sizeof(Touch));
    memory_program_run(program, (Execution){.touch = touch, .context = watch}, NULL);
    free(watch->latest);
    vector_free(&watch->writes);
    memory_map_free(&map);
    snapshot_free(snapshot);
    trace_close(trace);
}

static void answers_hold_when_the_program_runs(void **state) {
    (void)state;
    static const char *const stages[] = {"none", "ssa", "ssa,phi-elim,coalesce",
                                         "ssa,phi-elim,allocate,rewrite"};
    uint32_t count = fixture_setting("PASSWALK_PROGRAMS", USUAL_PROGRAMS);
    for (uint32_t stage = 0; stage < COUNT_OF(stages); stage++) {
        Watch watch = {.passes = stages[stage]};
        for (uint32_t seed = 0; seed < count; seed++) {
            MemoryProgram program = memory_program(seed);
            check_program(&watch, &program);
            memory_program_free(&program);
        }
        print_message("%s: %llu no, %llu may, %llu must\n", watch.passes,
                      (unsigned long long)watch.checked[ALIAS_NO],
                      (unsigned long long)watch.checked[ALIAS_MAY],
                      (unsigned long long)watch.checked[ALIAS_MUST]);
        assert_true(watch.checked[ALIAS_NO] > count && watch.checked[ALIAS_MUST] > count / 4);
    }
}

static void machine_code_is_judged_by_its_memory_operands(void **state) {
    (void)state;
    static const struct {
        const char *load, *store;
        Aliasing answer;
    } cases[] = {
        {"(s32) from %stack.0", "(s32) into %stack.1", ALIAS_NO},
        {"(s32) from %stack.1.x", "(s32) into %stack.1.x, align 8", ALIAS_MUST},
        {"(s32) from %stack.1", "(s32) into %ir.p", ALIAS_MAY},
        {"(s32) from %stack.1", "(s32) into @global", ALIAS_NO},
        {"(s32) from @one", "(s32) into @other", ALIAS_MAY},
        {"(s32) from %fixed-stack.0", "(s32) into %fixed-stack.1", ALIAS_MAY},
        {"(s32) from %ir.p + 4", "(s32) into %ir.p, !tbaa !3", ALIAS_NO},
        {"(s32) from %ir.p + 4", "(s64) into %ir.p", ALIAS_PARTLY},
        {"(s32) from %ir.p - 4", "(s8) into %ir.p", ALIAS_NO},
        {"(s8) from %ir.p + 15", "(<4 x s32>) into %ir.p", ALIAS_PARTLY},
        {"(s8) from %ir.p + 16", "(<4 x s32>) into %ir.p", ALIAS_NO},
        {"(s8) from %ir.p + 16", "(<vscale x 4 x s32>) into %ir.p", ALIAS_MAY},
        {"(s8) from %ir.p + 16", "unknown-size into %ir.p", ALIAS_MAY},
        {"(s8) from %ir.p", "(s8) into %ir.p1", ALIAS_MAY},
        {"(s8) from %ir.\"a) b\"", "(s8) into %ir.\"a) c\"", ALIAS_MAY},
        {"(s8) from %ir.\"a) b\"", "(s8) into %ir.\"a) b\" + 1", ALIAS_NO},
        {"(s8) from %stack.0", "(s8) into %stack.1), (store (s8) into %ir.p", ALIAS_MAY},
        {"(s8) from %stack.0", "seq_cst (s8) into %stack.1", ALIAS_MAY},
        {"(s8)", "(s8)", ALIAS_MAY},
        {"(s8) from `ptr null`", "(s8) into `ptr inttoptr (i64 8 to ptr)`", ALIAS_MAY},
    };
    for (uint32_t index = 0; index < COUNT_OF(cases); index++) {
        Text load = {0}, store = {0};
        text_format(&load, "(load %s)", cases[index].load);
        text_format(&store, "(store %s)", cases[index].store);
        NameTable bases = {0};
        MemoryReference reader = read_memory_operands(&(Instruction){.memory = load.bytes}, &bases);
        MemoryReference writer =
            read_memory_operands(&(Instruction){.memory = store.bytes}, &bases);
        if (reader.kind != ACCESS_USE || writer.kind != ACCESS_DEF ||
            alias(&reader.address, &writer.address).answer != cases[index].answer ||
            alias(&writer.address, &reader.address).answer != cases[index].answer)
            fail_msg("%s; %s", load.bytes, store.bytes);
        names_free(&bases);
        text_free(&load);
        text_free(&store);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_hold_when_the_program_runs),
        cmocka_unit_test(machine_code_is_judged_by_its_memory_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
