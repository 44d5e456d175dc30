// At every step of every sample, the snapshot read back from SQLite says what the engine says.
//
// The engine's side comes from a second run, whose observer walks the whole function at each step
// and never looks at the list of changes that the recorder relies on.
#include "db/record/record.h"
#include "db/snapshot/rebuild.h"
#include "engine/analysis/intervals.h"
#include "engine/analysis/statistics.h"
#include "engine/analysis/units.h"
#include "engine/driver/formats.h"
#include "engine/ir/naming.h"
#include "engine/ir/observer.h"
#include "tui/session/input.h"

#include <math.h>
#include <string.h>

#include "tests/unit/fixture.h"

enum { JUMPS = 60 };

// A state is a set of facts, one to a line, sorted.
typedef VECTOR(char *) Facts;

static void add_fact(Facts *facts, Text *fact) {
    vector_push(facts, fact->bytes);
    *fact = (Text){0};
}

static int compare_facts(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void free_facts(Facts *facts) {
    vector_each (char *, fact, facts)
        free(*fact);
    vector_free(facts);
}

static const char *or_empty(const char *string) {
    return string ? string : "";
}

// Of the engine's own function, and of the one that is rebuilt from the trace.
static void note_structure(Facts *facts, Function *function) {
    Text fact = {0};
    each_entry (entry, function) {
        text_format(&fact, "entry %u is %s", entry->id, opcode_of(function, entry)->name);
        each_operand (operand, entry) {
            text_format(&fact, ", %d %d %d %d ", operand->kind, operand->flags,
                        operand->subregister, operand->tie);
            if (operand->kind == OPERAND_REGISTER)
                print_register(&fact, function, operand->reg);
            else if (operand->kind == OPERAND_IMMEDIATE)
                text_add_number(&fact, operand->immediate);
            else if (operand->kind == OPERAND_BLOCK)
                text_add(&fact, operand->block->name);
            else if (operand->kind == OPERAND_TEXT && *operand->text != '!')
                text_add(&fact, operand->text);
        }
        add_fact(facts, &fact);
    }
    each_virtual (reg, function) {
        Interval main = {.main = interval_of(function, reg)->main};
        if (!main.main.segments.count)
            continue;
        text_format(&fact, "%s is computed as ", virtual_of(function, reg)->name);
        print_interval(&fact, function, &main);
        add_fact(facts, &fact);
    }
}

// The engine's side

typedef struct Account {
    VECTOR(Facts) states; // by step
    Numbers family_names;
    VECTOR(Statistics) totals; // by step
} Account;

static void add_engine_name(Text *fact, const Function *function, Register reg) {
    text_add(fact, " ");
    if (reg)
        print_register(fact, function, reg);
}

static void note_entries(Facts *facts, Function *function) {
    uint32_t index = 0;
    for (const Instruction *entry = function->first; entry->next; entry = entry->next) {
        Text fact = {0};
        text_format(&fact, "line %u: entry %u in %u at %u, %s:", index++, entry->id,
                    entry->block->id, slot_number(function, slot_at(entry, SLOT_BLOCK)),
                    role_name(entry->role));
        for (Detail detail = PRINT_FULL; detail <= PRINT_BRIEF; detail++)
            if (entry->opcode == OP_NONE)
                function->syntax->print_label(&fact, function, entry->block, detail);
            else
                function->syntax->print_instruction(&fact, function, entry, detail);
        add_engine_name(&fact, function, entry->subject);
        each_operand (operand, entry)
            if (register_in(operand) && operand_writes(operand))
                add_engine_name(&fact, function, operand->reg);
        text_add(&fact, " from");
        each_operand (operand, entry)
            if (register_in(operand) && operand_reads(operand) && !entry->debug)
                add_engine_name(&fact, function, operand->reg);
        add_fact(facts, &fact);
    }
}

static void note_virtuals(Facts *facts, Function *function) {
    each_virtual (reg, function) {
        const VirtualRegister *virtual = virtual_of(function, reg);
        const Placement *place = &virtual->placement;
        Text fact = {0};
        text_format(&fact, "%s %s %g %s %llu %s", virtual->name,
                    or_empty(class_of(function, reg)->name), place->weight,
                    or_empty(place->worklist), (unsigned long long)place->priority,
                    or_empty(place->stage));
        add_engine_name(&fact, function, virtual->parent);
        add_engine_name(&fact, function, virtual->merged_into);
        add_engine_name(&fact, function, place->assigned);
        text_add(&fact, " ");
        if (place->spill_slot)
            print_spill_slot(&fact, function, place->spill_slot - 1);
        print_interval(&fact, function, interval_of(function, reg));
        add_fact(facts, &fact);
    }
}

// A fact for each slot at which a family is live, once for each of its units.
static void note_block(Facts *facts, Function *function, const Account *account,
                       const Block *block) {
    Text fact = {0};
    text_format(&fact, "%s at %u to", block->name, block->label->id);
    vector_each (Edge, edge, &block->successors)
        text_format(&fact, " %s", edge->block->name);
    vector_each (LiveIn, live_in, &block->live_ins)
        add_engine_name(&fact, function, live_in->reg);
    add_fact(facts, &fact);
    UnitSegments segments = {0};
    block_unit_segments(function, block, &segments);
    vector_each (UnitSegment, segment, &segments) {
        uint32_t end = slot_number(function, segment->end) / 4 + slot_kind(segment->end);
        for (uint32_t at = slot_number(function, segment->start) / 4 + slot_kind(segment->start);
             at < end; at++) {
            print_register(&fact, function, account->family_names.items[segment->unit]);
            text_format(&fact, " is live at %u", at);
            add_fact(facts, &fact);
        }
    }
    vector_free(&segments);
}

static bool note_step(void *context, Function *function, const Step *step) {
    Account *account = context;
    Facts facts = {0}, distinct = {0};
    Text fact = {0};
    note_entries(&facts, function);
    note_virtuals(&facts, function);
    note_structure(&facts, function);
    each_block (block, function)
        note_block(&facts, function, account, block);
    if (step) {
        text_format(&fact, "why %s %s %s", step_kind_name(step->kind), step->rule, step->text);
        vector_each (StepDetail, detail, &step->details)
            text_format(&fact, " | %s", detail->text);
        vector_each (uint32_t, reg, &step->registers)
            add_engine_name(&fact, function, *reg);
        vector_each (uint32_t, entry, &step->entries)
            text_format(&fact, " %u", *entry);
        add_fact(&facts, &fact);
    }
    vector_sort(&facts, compare_facts);
    vector_each (char *, each, &facts)
        if (!distinct.count || strcmp(*each, vector_last(&distinct)) != 0)
            vector_push(&distinct, memory_string(*each));
    free_facts(&facts);
    vector_push(&account->states, distinct);
    vector_push(&account->totals, function_statistics(function));
    return true;
}

// The snapshot's side

static void add_names(Text *fact, const Trace *trace, const uint32_t *registers, uint32_t count,
                      bool with_slots) {
    for (uint32_t index = 0; index < count; index++)
        if (with_slots || register_kind(trace, registers[index]) != REGISTER_SLOT)
            text_format(fact, " %s", or_empty(register_name(trace, registers[index])));
}

static void read_lines(Facts *facts, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    for (uint32_t position = 0, index = 0; position + 1 < trace->entries.count; position++) {
        const InstructionRow *line = snapshot_line(snapshot, position);
        if (!line)
            continue;
        Text fact = {0};
        uint32_t number = snapshot_number(snapshot, snapshot_slot_holder(snapshot, position));
        text_format(&fact, "line %u: entry %u in %u at %u, %s:%s%s", index++, line->entry,
                    trace->entries.items[position].row.block, number, line->role, line->text,
                    line->brief);
        add_names(&fact, trace, &line->subject, 1, true);
        add_names(&fact, trace, line->writes.items, line->writes.count, false);
        text_add(&fact, " from");
        add_names(&fact, trace, line->reads.items, line->reads.count, false);
        add_fact(facts, &fact);
        if (trace->entries.items[position].numbered)
            assert_int_equal(snapshot_position_numbered(snapshot, number), position);
    }
}

static uint32_t printed_slot(const Snapshot *snapshot, Point point) {
    return snapshot_number(snapshot, point_position(point)) / 4 + slot_kind(point);
}

static void read_register(Facts *facts, const Snapshot *snapshot, uint32_t reg) {
    const Trace *trace = snapshot->trace;
    const VirtualRow *row = &snapshot->virtuals[reg];
    Text fact = {0};
    if (row->life.until) {
        text_format(&fact, "%s %s %g %s %llu %s", register_name(trace, reg),
                    trace->classes.items[row->class].name, row->weight, row->worklist,
                    (unsigned long long)row->priority, row->stage);
        add_names(&fact, trace,
                  (uint32_t[]){row->parent, row->merged_into, row->assigned, row->spill_slot}, 4,
                  true);
        snapshot_print_interval(&fact, snapshot, reg);
        add_fact(facts, &fact);
        return;
    }
    LiveRange range = liveness_main_range(&snapshot->liveness, reg);
    vector_each (LiveSegment *, segment, &range) {
        for (uint32_t at = printed_slot(snapshot, (*segment)->start);
             at < printed_slot(snapshot, (*segment)->end); at++) {
            text_format(&fact, "%s is live at %u", register_name(trace, reg), at);
            add_fact(facts, &fact);
        }
    }
}

static Facts read_facts(const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    Facts facts = {0};
    Text fact = {0};
    read_lines(&facts, snapshot);
    note_structure(&facts, snapshot_rebuild(snapshot)->function);
    for (uint32_t reg = 1; reg < trace->registers.count; reg++)
        read_register(&facts, snapshot, reg);
    for (const BlockRow *row = snapshot->blocks; row < snapshot->blocks + trace->block_count;
         row++) {
        if (!row->life.until)
            continue;
        text_format(&fact, "%s at %u to", row->name, row->label);
        vector_each (uint32_t, successor, &row->successors)
            text_format(&fact, " %s", snapshot->blocks[*successor].name);
        add_names(&fact, trace, row->live_ins.items, row->live_ins.count, true);
        add_fact(&facts, &fact);
    }
    const StepRow *reason = &snapshot->reason;
    if (reason->step) {
        text_format(&fact, "why %s %s %s", reason->kind, reason->rule, reason->text);
        vector_each (DetailRow, detail, &snapshot->details)
            text_format(&fact, " | %s", detail->text);
        add_names(&fact, trace, reason->registers.items, reason->registers.count, true);
        vector_each (uint32_t, entry, &reason->entries)
            text_format(&fact, " %u", *entry);
        add_fact(&facts, &fact);
    }
    vector_sort(&facts, compare_facts);
    return facts;
}

// Comparing them

static void check_search_by_place(const Snapshot *snapshot, uint64_t *seed) {
    uint32_t count = snapshot->trace->entries.count, first = fixture_random(seed, count);
    uint32_t last = first + fixture_random(seed, MINIMUM(count - first, 20)), expected = 0;
    LiveSegments found = {0};
    liveness_between(&snapshot->liveness, first, last, &found);
    for (uint32_t reg = 1; reg < snapshot->trace->registers.count; reg++) {
        LiveRange range = liveness_main_range(&snapshot->liveness, reg);
        vector_each (LiveSegment *, segment, &range) {
            if ((*segment)->end <= point_at(first, 0) || (*segment)->start >= point_at(last + 1, 0))
                continue;
            uint32_t times = 0;
            vector_each (LiveSegment *, other, &found)
                times += *other == *segment;
            assert_int_equal(times, 1);
            expected++;
        }
    }
    assert_int_equal(found.count, expected);
    vector_free(&found);
}

static void check_step(Snapshot *snapshot, uint32_t step, const Account *account, uint64_t *seed) {
    snapshot_move(snapshot, step);
    Facts read = read_facts(snapshot);
    const Facts *known = &account->states.items[step];
    for (uint32_t index = 0; index < MAXIMUM(read.count, known->count); index++) {
        const char *ours = index < read.count ? read.items[index] : "nothing";
        const char *theirs = index < known->count ? known->items[index] : "nothing";
        if (strcmp(ours, theirs) != 0)
            fail_msg("%s, step %u:\nsnapshot: %s\nengine:   %s", snapshot->trace->heading.file,
                     step, ours, theirs);
    }
    free_facts(&read);
    check_search_by_place(snapshot, seed);
}

static void check_trace(Trace *trace, const Account *account) {
    uint32_t count = account->states.count;
    uint64_t seed = count;
    assert_string_equal(trace->heading.failure, "");
    assert_int_equal(trace->heading.last_step, count - 1);
    assert_true(count > 1);
    vector_each (PassRow, pass, &trace->passes) {
        const Statistics *totals = &account->totals.items[pass->last_step];
        assert_int_equal(pass->first_step, pass->id ? pass[-1].last_step + 1 : 0);
        assert_int_equal(pass->instructions, totals->instructions);
        assert_int_equal(pass->copies, totals->copies);
        assert_true(isnan(pass->reload_cost) ? !totals->reloads
                                             : pass->reload_cost == totals->reload_cost);
    }
    Snapshot *snapshot = snapshot_new(trace, 0);
    for (uint32_t step = 0; step < count; step++)
        check_step(snapshot, step, account, &seed);
    for (uint32_t step = count; step--;)
        check_step(snapshot, step, account, &seed);
    for (int jump = 0; jump < JUMPS; jump++) {
        uint32_t step = fixture_random(&seed, count);
        if (jump % 10 == 0) {
            snapshot_free(snapshot);
            snapshot = snapshot_new(trace, step);
        }
        check_step(snapshot, step, account, &seed);
    }
    snapshot_free(snapshot);
}

static void check_function(Module *module, uint32_t index, const PassOptions *options) {
    Error error = {0};
    Account account = {0};
    Text notices = {0};
    Function *function = module_read_function(module, index, &error);
    assert_non_null(function);
    name_unit_families(function, &account.family_names);
    note_step(&account, function, NULL);
    function_observe(function, &(Observer){.context = &account, .step = note_step});
    if (!pipeline_run(function, options, NULL, &notices, &error))
        fail_msg("%s: %s", module->file, error.message);
    function_free(function);

    function = module_read_function(module, index, &error);
    Database *database = record_function(function, &(Recording){.options = options}, &error);
    function_free(function); // the trace must not need it
    assert_non_null(database);
    Trace *trace = trace_open(database, &error);
    assert_non_null(trace);
    check_trace(trace, &account);

    trace_close(trace);
    vector_each (Facts, facts, &account.states)
        free_facts(facts);
    vector_free(&account.states);
    vector_free(&account.family_names);
    vector_free(&account.totals);
    text_free(&notices);
}

static void check_samples(const InputOptions *input, const PassOptions *options) {
    assert_non_null(sample_at(0));
    const EmbeddedFile *file;
    for (uint32_t sample = 0; (file = sample_at(sample)); sample++) {
        Error error = {0};
        Module *module =
            module_open_text(file->path, file->text, file->length, input, NULL, &error);
        assert_non_null(module);
        for (uint32_t index = 0; index < module->functions.count; index++)
            check_function(module, index, options);
        module_free(module);
    }
}

static void snapshots_equal_the_engine(void **state) {
    (void)state;
    check_samples(&(InputOptions){0}, &(PassOptions){0});
}

static void they_do_with_subranges_and_few_registers(void **state) {
    (void)state;
    check_samples(&(InputOptions){.lanes = LANES_ON}, &(PassOptions){.register_limit = 6});
}

static bool stop_at_once(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context, (void)activity, (void)done, (void)total;
    return false;
}

static void a_cancelled_recording_leaves_no_trace(void **state) {
    (void)state;
    Error error = {0};
    const EmbeddedFile *file = sample_at(0);
    Module *module =
        module_open_text(file->path, file->text, file->length, &(InputOptions){0}, NULL, &error);
    Function *function = module_read_function(module, 0, &error);
    Recording recording = {.options = &(PassOptions){0},
                           .progress = &(Progress){stop_at_once, NULL}};
    assert_null(record_function(function, &recording, &error));
    assert_true(error.cancelled);
    function_free(function);
    module_free(module);
}

// Returns the error's message, or "" if the trace is within the limits.
static const char *record_within(const Text *source, Recording recording, Error *error) {
    Module *module =
        module_open_text("f.tac", source->bytes, source->length, &(InputOptions){0}, NULL, error);
    Function *function = module_read_function(module, 0, error);
    recording.options = &(PassOptions){0};
    Database *database = record_function(function, &recording, error);
    function_free(function);
    module_free(module);
    if (database)
        database_close(database);
    assert_true(database || !error->cancelled);
    return database ? "" : error->message;
}

static void a_trace_past_a_limit_is_refused(void **state) {
    (void)state;
    Error error = {0};
    Text source = {0};
    for (int line = 0; line < 1500; line++)
        text_add(&source, "x = x + 1\n");
    assert_non_null(strstr(record_within(&source, (Recording){.most_steps = 50}, &error),
                           "the limit of 50 steps in "));
    assert_non_null(strstr(record_within(&source, (Recording){.most_megabytes = 1}, &error),
                           "the limit of 1 MB in "));
    assert_string_equal(record_within(&source, (Recording){0}, &error), "");
    text_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshots_equal_the_engine),
        cmocka_unit_test(a_trace_past_a_limit_is_refused),
        cmocka_unit_test(they_do_with_subranges_and_few_registers),
        cmocka_unit_test(a_cancelled_recording_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
