// Right allocations of random programs are written as .tac, read back, and spoiled in one place.
// Running them tells which are wrong, and at which line they first read the wrong value. None of
// those may be proved, and nearly all must be called wrong at that line. PASSWALK_MUTANTS sets how
// many are made, and PASSWALK_SEED the first program's seed.

#include "engine/check/check.h"
#include "engine/check/interpreter/interpreter.h"
#include "engine/driver/formats.h"
#include "engine/formats/textbook/tac.h"
#include "engine/ir/edit.h"
#include "engine/target/teaching.h"
#include "tests/unit/random_program.h"

#include <stdio.h>

#include "tests/unit/fixture.h"

enum { USUAL_MUTANTS = 250, TRIES_PER_KIND = 4, LEAST_PERCENT = 95, MOST_STEPS = 2000000 };

// What a run read, in turn: a line, then a value.
typedef struct RunRecord {
    Text printed;
    Keys reads;
    const struct RunRecord *right; // the run to compare with, or NULL
    uint32_t position, first_wrong_line;
} RunRecord;

typedef struct MutantCounts {
    uint32_t made, differing, proved, at_the_line;
} MutantCounts;

typedef struct Subject {
    uint64_t seed;
    Text source, allocated;
    Module *problem, *answer;
    VECTOR(Function *) originals;
    VECTOR(Function *) answers;
    RunRecord right;
} Subject;

// Mutations. Each says whether the instruction is a site for it, and with a seed makes it there.

typedef bool Mutation(Function *function, Instruction *at, uint64_t *seed);

static bool does(const Function *function, const Instruction *at, Operation operation) {
    return teaching_operation(function->target, at->opcode) == operation;
}

static bool wrong_register(Function *function, Instruction *at, uint64_t *seed) {
    OWNED Numbers registers = {0};
    each_operand (operand, at)
        if (register_in(operand) && !(operand->flags & IS_IMPLICIT))
            vector_push(&registers, (uint32_t)(operand - at->operands));
    if (registers.count && seed) {
        uint32_t index = registers.items[fixture_random(seed, registers.count)];
        uint32_t count = teaching_register_count(function->target);
        Operand operand = at->operands[index];
        operand.reg = 1 + (operand.reg + fixture_random(seed, count - 1)) % count;
        edit_operand(function, at, index, operand);
    }
    return registers.count;
}

// NOLINTBEGIN(readability-non-const-parameter): every kind of fault has the one signature.
static bool lost_spill(Function *function, Instruction *at, uint64_t *seed) {
    if (seed)
        edit_remove(function, at);
    return does(function, at, DO_SPILL);
}

// It comes after the next instruction of its block to write the register.
static bool late_spill(Function *function, Instruction *at, uint64_t *seed) {
    if (!does(function, at, DO_SPILL))
        return false;
    Instruction *writer = at->next;
    while (writer->opcode != OP_NONE && !instruction_writes(writer, at->operands[0].reg))
        writer = writer->next;
    if (seed) {
        edit_insert(function, writer->next, at);
        edit_remove(function, at);
    }
    return writer->opcode != OP_NONE;
}

// The slot of the spill before it is used for its own, throughout.
static bool shared_slot(Function *function, Instruction *at, uint64_t *seed) {
    if (!does(function, at, DO_SPILL))
        return false;
    uint32_t own = at->operands[1].number;
    const Instruction *other = at->previous;
    while (other && !(does(function, other, DO_SPILL) && other->operands[1].number != own))
        other = other->previous;
    for (Instruction *entry = function->first; seed && other && entry; entry = entry->next)
        if ((does(function, entry, DO_SPILL) || does(function, entry, DO_RELOAD)) &&
            entry->operands[1].number == own)
            edit_operand(function, entry, 1, other->operands[1]);
    return other;
}

// A copy with nothing but other moves between it and its block's only way out.
static bool missing_edge_copy(Function *function, Instruction *at, uint64_t *seed) {
    if (at->opcode != OP_COPY || at->block->successors.count != 1)
        return false;
    const Instruction *next = at->next;
    while (next->opcode == OP_COPY || does(function, next, DO_SPILL) ||
           does(function, next, DO_RELOAD))
        next = next->next;
    if (seed)
        edit_remove(function, at);
    return next->opcode == OP_NONE || does(function, next, DO_JUMP);
}

// The first reload after a call is left out, as if the value had stayed in its register.
static bool left_across_a_call(Function *function, Instruction *at, uint64_t *seed) {
    if (!does(function, at, DO_RELOAD) || is_callee_saved(function->target, at->operands[0].reg))
        return false;
    Instruction *call = at->previous;
    while (call->opcode != OP_NONE && !does(function, call, DO_CALL) &&
           !instruction_writes(call, at->operands[0].reg))
        call = call->previous;
    if (!does(function, call, DO_CALL) || instruction_writes(call, at->operands[0].reg))
        return false;
    if (seed) {
        if (!instruction_reads(call, at->operands[0].reg))
            edit_insert(function, call, at);
        edit_remove(function, at);
    }
    return true;
}
// NOLINTEND(readability-non-const-parameter)

static const struct {
    const char *name;
    Mutation *make;
} mutations[] = {
    {"a wrong register", wrong_register},
    {"a lost spill", lost_spill},
    {"a late spill", late_spill},
    {"a shared slot", shared_slot},
    {"a missing edge copy", missing_edge_copy},
    {"a value left across a call", left_across_a_call},
};

// Running

static bool within_reason(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context, (void)activity, (void)total;
    return done < MOST_STEPS;
}

static bool note_printed(void *record, const Text *line, Error *error) {
    return keep_printed(&((RunRecord *)record)->printed, line, error);
}

static void note_read(void *context, const Instruction *at, const int64_t *value) {
    RunRecord *record = context;
    uint64_t read[] = {at->line, value ? (uint64_t)*value : UINT64_C(0xDEADDEADDEADDEAD)};
    array_each (const uint64_t, item, read) {
        if (!record->right)
            vector_push(&record->reads, *item);
        else if (!record->first_wrong_line &&
                 (record->position == record->right->reads.count ||
                  record->right->reads.items[record->position++] != *item))
            record->first_wrong_line = at->line;
    }
}

static bool run_answer(const Subject *subject, RunRecord *record) {
    Error error;
    Execution execution = {.arguments = (const char *[]){"17", "-5"},
                           .argument_count = 2,
                           .write = note_printed,
                           .read = note_read,
                           .context = record,
                           .progress = &(Progress){.report = within_reason}};
    return interpret(subject->answers.items, subject->answers.count, &execution, &error);
}

// The subjects

static Function *read_function(Module *module, uint32_t index) {
    Error error;
    Function *function = module_read_function(module, index, &error);
    if (!function)
        fail_msg("%s", error.message);
    return function;
}

static Module *open_text(const Text *text, InputOptions options) {
    Error error;
    Module *module =
        module_open_text("random.tac", text->bytes, text->length, &options, NULL, &error);
    if (!module)
        fail_msg("%s", error.message);
    return module;
}

// False if the program fails even as it is.
static bool make_subject(Subject *subject, uint32_t number) {
    static const char *const allocators[] = {"greedy", "irc", "linear-scan"};
    *subject = (Subject){.seed = number};
    PassOptions options = {.register_limit = 3 + fixture_random(&subject->seed, 5),
                           .allocator =
                               allocators[fixture_random(&subject->seed, COUNT_OF(allocators))],
                           .late_phis = fixture_random(&subject->seed, 2),
                           .no_check = true};
    random_program(&subject->source, number);
    subject->problem =
        open_text(&subject->source, (InputOptions){.register_count = options.register_limit});
    for (uint32_t index = 0; index < subject->problem->functions.count; index++) {
        Error error;
        Function *function = read_function(subject->problem, index);
        if (!pipeline_run(function, &options, NULL, NULL, &error))
            fail_msg("program %u: %s", number, error.message);
        tac_write_function(&subject->allocated, subject->problem, function);
        function_free(function);
        vector_push(&subject->originals, read_function(subject->problem, index));
    }
    subject->answer =
        open_text(&subject->allocated, (InputOptions){.machine = subject->problem->target});
    for (uint32_t index = 0; index < subject->originals.count; index++) {
        vector_push(&subject->answers, read_function(subject->answer, index));
        Judgement judgement =
            check(subject->originals.items[index], vector_last(&subject->answers));
        if (judgement.verdict != VERDICT_PROVED)
            fail_msg("program %u is right, but %s", number, judgement.findings.items->sentence);
        judgement_free(&judgement);
    }
    return run_answer(subject, &subject->right);
}

static void free_subject(Subject *subject) {
    for (uint32_t index = 0; index < subject->originals.count; index++) {
        function_free(subject->originals.items[index]);
        function_free(subject->answers.items[index]);
    }
    module_free(subject->answer);
    module_free(subject->problem);
    vector_free(&subject->originals);
    vector_free(&subject->answers);
    vector_free(&subject->right.reads);
    text_free(&subject->right.printed);
    text_free(&subject->source);
    text_free(&subject->allocated);
}

static void judge_mutant(Subject *subject, uint32_t index, MutantCounts *counts) {
    RunRecord record = {.right = &subject->right};
    bool ended = run_answer(subject, &record);
    bool differs =
        !ended || strcmp(text_string(&record.printed), text_string(&subject->right.printed)) != 0;
    Judgement judgement = check(subject->originals.items[index], subject->answers.items[index]);
    bool at_the_line = false;
    vector_each (const Finding, finding, &judgement.findings)
        at_the_line |= finding->certain && finding->line == record.first_wrong_line;
    counts->made++;
    counts->differing += differs;
    counts->proved += differs && judgement.verdict == VERDICT_PROVED;
    counts->at_the_line += differs && at_the_line;
    judgement_free(&judgement);
    text_free(&record.printed);
}

static void try_mutant(Subject *subject, Mutation *make, MutantCounts *counts) {
    uint32_t index = fixture_random(&subject->seed, 2)
                         ? 0
                         : fixture_random(&subject->seed, subject->answers.count);
    Function *right = subject->answers.items[index],
             *mutant = read_function(subject->answer, index);
    OWNED Instructions sites = {0};
    each_entry (entry, mutant)
        if (entry->opcode != OP_NONE && make(mutant, entry, NULL))
            vector_push(&sites, entry);
    if (sites.count) {
        make(mutant, sites.items[fixture_random(&subject->seed, sites.count)], &subject->seed);
        subject->answers.items[index] = mutant;
        judge_mutant(subject, index, counts);
        subject->answers.items[index] = right;
    }
    function_free(mutant);
}

static void print_mutant_counts(const char *name, const MutantCounts *counts) {
    printf("%-28s %6u made, %6u run differently, %u of them proved, %6u wrong at the line\n", name,
           counts->made, counts->differing, counts->proved, counts->at_the_line);
}

static void what_runs_differently_is_wrong_at_that_line(void **state) {
    (void)state;
    MutantCounts counts[COUNT_OF(mutations)] = {0}, all = {0};
    uint32_t wanted = fixture_setting("PASSWALK_MUTANTS", USUAL_MUTANTS), made = 0;
    for (uint32_t number = fixture_setting("PASSWALK_SEED", 1); made < wanted; number++) {
        Subject subject;
        bool runs = make_subject(&subject, number);
        for (uint32_t turn = 0;
             runs && made < wanted && turn < TRIES_PER_KIND * COUNT_OF(mutations); turn++) {
            MutantCounts *own = &counts[turn % COUNT_OF(mutations)];
            made -= own->made;
            try_mutant(&subject, mutations[turn % COUNT_OF(mutations)].make, own);
            made += own->made;
            if (own->proved)
                fail_msg("program %u is proved with %s", number,
                         mutations[turn % COUNT_OF(mutations)].name);
        }
        free_subject(&subject);
    }
    for (size_t kind = 0; kind < COUNT_OF(mutations); kind++) {
        assert_true(counts[kind].differing > 0);
        all = (MutantCounts){made, all.differing + counts[kind].differing,
                             all.proved + counts[kind].proved,
                             all.at_the_line + counts[kind].at_the_line};
        if (wanted != USUAL_MUTANTS)
            print_mutant_counts(mutations[kind].name, &counts[kind]);
    }
    if (wanted != USUAL_MUTANTS)
        print_mutant_counts("all", &all);
    assert_true(100 * all.at_the_line >= LEAST_PERCENT * all.differing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_runs_differently_is_wrong_at_that_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
