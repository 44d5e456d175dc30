// Random edits of random programs. After each, the repaired memory SSA must be the one that is
// built from scratch, and must also hold along every edge; the registers must be in SSA form; and
// an edit that keeps the meaning must keep the output. Then the edited code is allocated, checked
// and run. PASSWALK_EDITS sets how many edits are made, and PASSWALK_SEED the first program's seed.
#include "engine/alloc/allocators.h"
#include "engine/analysis/flow.h"
#include "engine/analysis/memory/ssa.h"
#include "engine/analysis/obstacles.h"
#include "engine/check/verifier.h"
#include "engine/ir/observer.h"
#include "engine/ir/slots.h"
#include "engine/passes/edits/edits.h"
#include "engine/passes/textbook.h"
#include "tests/unit/memory_program.h"

#include <stdio.h>

#include "tests/unit/fixture.h"

enum { USUAL_EDITS = 1000, EDITS_PER_PROGRAM = 12, MOST_ENTRIES = 900, MOST_KINDS = 16 };

// What the edits have met, to show that the test means something.
typedef struct Coverage {
    uint32_t edits, by_kind[MOST_KINDS], irreducible, unreachable, outputs, allocations;
    uint32_t trivial, idle_cycles, placeholders, frontiers;
} Coverage;

typedef struct Trial {
    MemoryProgram program;
    Function *function;
    uint64_t seed;
    Text edits; // those made so far
    uint32_t made[MOST_KINDS];
    Coverage *coverage;
} Trial;

// The comparison. It knows nothing of the updater.

static const PhiInput *input_from(const Access *phi, const Block *from) {
    vector_each (const PhiInput, input, &phi->inputs)
        if (input->from == from)
            return input;
    return NULL;
}

static bool same_access(const Access *kept, const Access *fresh) {
    if (kept->kind != fresh->kind || kept->inputs.count != fresh->inputs.count)
        return false;
    vector_each (const PhiInput, input, &fresh->inputs)
        if (!input_from(kept, input->from) || input_from(kept, input->from)->state != input->state)
            return false;
    return (kept->kind != ACCESS_USE && kept->kind != ACCESS_DEF) || kept->reads == fresh->reads;
}

static bool equals_fresh_build(MemorySsa *kept) {
    Function *function = kept->function;
    MemorySsa fresh = {.function = function};
    each_entry (entry, function)
        access_at(&fresh, entry->id)->kind = opcode_access(function, entry->opcode);
    memory_ssa_build(&fresh);
    bool same = true;
    for (uint32_t id = 0; id < function->entries.count; id++)
        same &= same_access(access_at(kept, id), access_at(&fresh, id));
    memory_ssa_free(&fresh);
    return same;
}

// The builder and the updater do share the dominance frontier, so this checks the meaning itself:
// a state that is carried along every path must be the one that each access and phi names.
static bool holds_on_every_path(MemorySsa *ssa) {
    Function *function = ssa->function;
    MemoryState *entering = memory_allocate(function->blocks.count, sizeof *entering);
    Bits seen = {0};
    Blocks pending = {0};
    vector_push(&pending, function->first->block);
    bool holds = true;
    while (pending.count) {
        const Block *block = vector_pop(&pending);
        MemoryState state = entering[block->id];
        each_instruction (instruction, block) {
            AccessKind kind = opcode_access(function, instruction->opcode);
            holds &= !kind || access_at(ssa, instruction->id)->reads == state;
            state = kind == ACCESS_DEF ? instruction->id : state;
        }
        vector_each (const Edge, edge, &block->successors) {
            const Block *to = edge->block;
            const PhiInput *input = input_from(access_at(ssa, to->label->id), block);
            MemoryState arriving = input ? to->label->id : state;
            holds &= (!input || input->state == state) &&
                     (!bits_has(&seen, to->id) || entering[to->id] == arriving);
            if (!bits_has(&seen, to->id))
                vector_push(&pending, edge->block);
            bits_add(&seen, to->id);
            entering[to->id] = arriving;
        }
    }
    free(entering);
    vector_free(&seen);
    vector_free(&pending);
    return holds;
}

// Random edits

static void demand(const Trial *trial, bool condition, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "%s\nseed %u, --edits %s\n", trial->program.source.bytes,
                  trial->program.seed, text_string(&trial->edits));
    fail_msg("%s", what);
}

static Block *any_block(Trial *trial) {
    const Blocks *layout = &layout_of(trial->function)->layout;
    return layout->items[fixture_random(&trial->seed, layout->count)];
}

static const char *any_register(Trial *trial) {
    return trial->function->virtuals
        .items[fixture_random(&trial->seed, trial->function->virtuals.count)]
        .name;
}

// Many of these will be refused.
static void propose(Trial *trial, const EditKind *kind, Text *edit) {
    const Block *block = any_block(trial), *next = block;
    if (block->successors.count)
        next = block->successors.items[fixture_random(&trial->seed, block->successors.count)].block;
    bool bril = trial->program.bril, either = fixture_random(&trial->seed, 2);
    text_add(edit, kind->name);
    if (string_starts_with(kind->arguments, "LINE"))
        text_format(edit, ":%s+%u", block->name, fixture_random(&trial->seed, 12));
    else if (string_starts_with(kind->arguments, "HEADER"))
        text_format(edit, ":%s", block->name);
    else if (string_starts_with(kind->arguments, "BLOCK"))
        text_format(edit, ":%s:%s", next->name, block->name);
    else if (*kind->arguments)
        text_format(edit, ":%s:%s", block->name, next->name);
    if (strstr(kind->arguments, "ADDRESS"))
        text_format(edit, ":%s:%s",
                    bril     ? "a"
                    : either ? "1"
                             : any_register(trial),
                    bril ? "two" : "7");
    if (strstr(kind->arguments, "CONDITION") && either)
        text_format(edit, ":%s", bril ? "flag" : fixture_random(&trial->seed, 2) ? "1" : "0");
}

static const EditKind *make_random_edit(Trial *trial, Editor *editor) {
    uint32_t kinds = 0;
    while (edit_kind_at(kinds))
        kinds++;
    for (Text edit = {0};;) {
        // The rarer of two is taken, since some kinds are seldom possible.
        uint32_t index = fixture_random(&trial->seed, kinds),
                 other = fixture_random(&trial->seed, kinds);
        index = trial->made[other] < trial->made[index] ? other : index;
        for (uint32_t tries = 0; tries < 40; tries++) {
            uint32_t entries = trial->function->entries.count,
                     graph = trial->function->graph_version;
            propose(trial, edit_kind_at(index), &edit);
            bool made = editor_make(editor, edit.bytes);
            if (made)
                text_format(&trial->edits, ",%s", edit.bytes);
            text_free(&edit);
            trial->coverage->by_kind[index] += made;
            trial->made[index] += made;
            if (made)
                return edit_kind_at(index);
            demand(trial,
                   entries == trial->function->entries.count &&
                       graph == trial->function->graph_version,
                   "an edit that was refused changed the code");
        }
    }
}

static void note_shape(Trial *trial) {
    const Flow *flow = flow_of(trial->function);
    const uint32_t *position = flow->order_position.items;
    bool irreducible = false;
    vector_each (Block *, block, &flow->order)
        vector_each (const Edge, edge, &(*block)->successors)
            irreducible |= position[edge->block->id] <= position[(*block)->id] &&
                           !dominates(flow, edge->block, *block);
    trial->coverage->irreducible += irreducible;
    trial->coverage->unreachable += flow->order.count < flow->layout.count;
    trial->coverage->edits++;
}

static bool note_step(void *context, Function *function, const Step *step) {
    (void)function;
    Coverage *coverage = context;
    assert_null(strchr(step->text, '{'));
    coverage->trivial += !strcmp(step->rule, "trivial");
    coverage->idle_cycles += !strcmp(step->rule, "only-each-other");
    coverage->placeholders += !strcmp(step->rule, "cycle");
    coverage->frontiers += !strcmp(step->rule, "frontier");
    return true;
}

static bool keeps_meaning(const EditKind *kind) {
    return !strstr(kind->name, "store") && strcmp(kind->name, "remove-edge") != 0;
}

// False if the program fails or runs on, when there is no output to keep.
static bool check_output(Trial *trial, Text *expected, bool must_match) {
    Text output = {0};
    bool ended = memory_program_run(&trial->program, (Execution){0}, &output);
    demand(trial, !must_match || (ended && !strcmp(text_string(&output), text_string(expected))),
           "the output has changed");
    trial->coverage->outputs += must_match;
    text_free(expected);
    *expected = output;
    return ended;
}

static void read_in_ssa_form(Trial *trial, uint32_t registers, Error *error) {
    memory_program_read(&trial->program, registers);
    trial->function = trial->program.functions.items[0];
    assert_true(pipeline_run(trial->function, &(PassOptions){.passes = "ssa"}, NULL, NULL, error));
}

// The same edits, as a run's options give them, and then the whole pipeline.
static void allocate_edited(Trial *trial, uint32_t registers, Text *expected, bool ends) {
    uint32_t allocators = 0;
    while (allocator_at(allocators) && !allocator_at(allocators)->misfit)
        allocators++;
    PassOptions options = {.edits = trial->edits.bytes,
                           .allocator =
                               allocator_at(fixture_random(&trial->seed, allocators))->name,
                           .late_phis = fixture_random(&trial->seed, 2),
                           .register_limit = registers,
                           .all_or_nothing = true,
                           .verify = true};
    Error error;
    memory_program_read(&trial->program, registers);
    trial->function = trial->program.functions.items[0];
    if (!pipeline_run(trial->function, &options, NULL, NULL, &error)) {
        text_format(&trial->edits, " -k %u -a %s --phi %s", registers, options.allocator,
                    options.late_phis ? "late" : "early");
        demand(trial, false, error.message);
    }
    demand(trial, !has_virtual_registers(trial->function), "it was not allocated");
    check_output(trial, expected, ends);
    trial->coverage->allocations++;
}

static void edit_program(uint32_t seed, Coverage *coverage) {
    Trial trial = {.program = memory_program(seed), .seed = seed, .coverage = coverage};
    uint32_t registers = 3 + seed % 5;
    Error error;
    Text expected = {0};
    read_in_ssa_form(&trial, registers, &error);
    Function *function = trial.function;
    text_format(&trial.edits, "in:%s", function->name);
    function_observe(function, &(Observer){.context = coverage, .step = note_step});
    Editor *editor = editor_new(function, &error);
    bool ends = check_output(&trial, &expected, false);
    for (uint32_t left = EDITS_PER_PROGRAM; left && function->entries.count < MOST_ENTRIES;
         left--) {
        const EditKind *kind = make_random_edit(&trial, editor);
        demand(&trial, holds_on_every_path(function->memory), "memory SSA is wrong on some path");
        demand(&trial, equals_fresh_build(function->memory), "a fresh memory SSA differs");
        demand(&trial, verify_function(function, 0, &error), error.message);
        demand(&trial, !needs_ssa(function), "a register is assigned twice");
        if (ends || !keeps_meaning(kind))
            ends = check_output(&trial, &expected, keeps_meaning(kind));
        note_shape(&trial);
    }
    editor_free(editor);
    allocate_edited(&trial, registers, &expected, ends);
    text_free(&expected);
    text_free(&trial.edits);
    memory_program_free(&trial.program);
}

static void repairs_equal_fresh_builds(void **state) {
    (void)state;
    uint32_t wanted = fixture_setting("PASSWALK_EDITS", USUAL_EDITS);
    Coverage met = {0};
    for (uint32_t seed = fixture_setting("PASSWALK_SEED", 0); met.edits < wanted; seed++)
        edit_program(seed, &met);
    print_message("%u edits, %u of irreducible code and %u with unreachable code; %u outputs "
                  "compared; %u programs allocated\n",
                  met.edits, met.irreducible, met.unreachable, met.outputs, met.allocations);
    print_message("phis: %u on a frontier, %u placeholders, %u trivial, %u idle cycles\n",
                  met.frontiers, met.placeholders, met.trivial, met.idle_cycles);
    for (uint32_t index = 0; edit_kind_at(index); index++) {
        print_message("%6u %s\n", met.by_kind[index], edit_kind_at(index)->name);
        assert_true(met.by_kind[index] >= wanted / 100);
    }
    assert_true(met.irreducible >= wanted / 20 && met.unreachable >= wanted / 20);
    assert_true(wanted < USUAL_EDITS ||
                (met.trivial && met.idle_cycles && met.placeholders && met.frontiers));
}

// Whether both comparisons reject the state in this place of an access.
static bool fault_is_seen(MemorySsa *ssa, MemoryState *place) {
    MemoryState right = *place;
    *place = right ? LIVE_ON_ENTRY : ssa->function->first->id;
    bool seen = !equals_fresh_build(ssa) && !holds_on_every_path(ssa);
    *place = right;
    return seen;
}

static void the_comparisons_see_planted_faults(void **state) {
    (void)state;
    uint32_t inputs = 0;
    for (uint32_t seed = 0; seed < 8; seed++) {
        Trial trial = {.program = memory_program(seed)};
        Error error;
        read_in_ssa_form(&trial, 8, &error);
        Editor *editor = editor_new(trial.function, &error);
        MemorySsa *ssa = trial.function->memory;
        vector_each (Access, access, &ssa->accesses) {
            if (access->kind == ACCESS_USE || access->kind == ACCESS_DEF)
                assert_true(fault_is_seen(ssa, &access->reads));
            vector_each (PhiInput, input, &access->inputs)
                assert_true(fault_is_seen(ssa, &input->state));
            inputs += access->inputs.count;
        }
        assert_true(equals_fresh_build(ssa) && holds_on_every_path(ssa));
        editor_free(editor);
        memory_program_free(&trial.program);
    }
    assert_true(inputs > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(repairs_equal_fresh_builds),
                                       cmocka_unit_test(the_comparisons_see_planted_faults)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
