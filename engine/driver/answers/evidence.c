#include "engine/driver/answers/evidence.h"

#include "engine/analysis/flow.h"
#include "engine/check/interpreter/interpreter.h"
#include "engine/driver/pipeline.h"
#include "engine/formats/textbook/tac_reader.h"

// The interpreter reports as it starts, and then once in thousands of instructions.
enum { MOST_TRIES = 48, MOST_REPORTS = 4, MOST_PROGRAM_SIZE = 20000, MOST_CALLEES = 100 };
enum { INPUTS = 8, LONGEST_OUTPUT = 1 << 16, LONGEST_QUOTE = 60 };
// Past this, allocating would take much longer than checking did.
enum { LARGEST_TO_COST = 2000 };

typedef struct TrialRun {
    Text output;
    Error error;
    uint32_t reports;
    bool ended;
} TrialRun;

static bool keep_line(void *context, const Text *line, Error *error) {
    TrialRun *run = context;
    text_add(&run->output, text_string(line));
    return run->output.length < LONGEST_OUTPUT || fail_cancelled(error);
}

static bool count_report(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)activity, (void)done, (void)total;
    return ++((TrialRun *)context)->reports <= MOST_REPORTS;
}

typedef struct TrialProgram {
    VECTOR(Function *) functions; // the first is the one on trial
    VECTOR(const char *) arguments;
} TrialProgram;

static TrialRun run_with(TrialProgram *program, Function *function) {
    TrialRun run = {0};
    program->functions.items[0] = function;
    Execution execution = {.start = function->name,
                           .arguments = program->arguments.items,
                           .argument_count = program->arguments.count,
                           .write = keep_line,
                           .context = &run,
                           .progress = &(Progress){count_report, &run}};
    run.ended =
        interpret(program->functions.items, program->functions.count, &execution, &run.error);
    return run;
}

// The first tries give each argument another small value.
static void choose_arguments(TrialProgram *program, const Signature *signature, uint32_t count,
                             uint32_t try) {
    static const char *const numbers[] = {"2", "3",  "5",  "7", "11", "1",
                                          "0", "-1", "13", "4", "-6", "100"};
    program->arguments.count = 0;
    uint64_t seed = try;
    for (uint32_t index = 0; index < count; index++) {
        seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        uint64_t pick = try < 4 ? index + try : seed
            >> 33;
        const char *type =
            index < signature->parameters.count ? signature->parameters.items[index].type : NULL;
        vector_push(&program->arguments, type && !strcmp(type, "bool")
                                             ? (pick % 2 ? "true" : "false")
                                             : numbers[pick % COUNT_OF(numbers)]);
    }
}

static void quote_line(Text *text, const char *line) {
    size_t length = strcspn(line, "\n");
    text_format(text, *line ? "prints %.*s%s" : "prints nothing%.*s%s",
                (int)MINIMUM(length, LONGEST_QUOTE), line, length > LONGEST_QUOTE ? "..." : "");
}

static void print_difference(Text *text, const TrialProgram *program, const TrialRun *right,
                             const TrialRun *wrong) {
    const char *expected = text_string(&right->output), *got = text_string(&wrong->output);
    uint32_t agreed = 0;
    for (size_t length; *expected && !strncmp(expected, got, length = strcspn(expected, "\n") + 1);
         agreed++) {
        length -= !expected[length - 1];
        expected += length;
        got += length;
    }
    text_add(text, program->arguments.count ? "with the arguments" : "when they are run");
    each_item (const char *, argument, &program->arguments)
        text_format(text, " %s", argument);
    text_format(text, agreed ? ", on line %u of the output the original " : ", the original ",
                agreed + 1);
    quote_line(text, expected);
    text_add(text, " and the answer ");
    if (*got || wrong->ended)
        quote_line(text, got);
    else
        text_format(text, "fails %s", wrong->error.message);
}

static bool search(Text *text, TrialProgram *program, Function *before, Function *after) {
    uint32_t parameters = before->signature->parameters.count, count = parameters + INPUTS;
    bool found = false;
    for (uint32_t try = 0; !found && try < (count ? MOST_TRIES : 1); try++) {
        choose_arguments(program, before->signature, count, try);
        TrialRun right = run_with(program, before), wrong = {0};
        // Only a program that reads input takes more arguments than it has parameters.
        if (right.error.usage && count > parameters) {
            choose_arguments(program, before->signature, count = parameters, try);
            right = run_with(program, before);
        }
        if (right.ended)
            wrong = run_with(program, after);
        found =
            right.ended && !wrong.error.cancelled && !wrong.error.usage &&
            (!wrong.ended || strcmp(text_string(&right.output), text_string(&wrong.output)) != 0);
        if (found)
            print_difference(text, program, &right, &wrong);
        text_free(&right.output);
        text_free(&wrong.output);
    }
    return found;
}

bool find_counterexample(Text *text, Module *problem, Function *before, Function *after) {
    uint64_t size = function_instruction_count(after);
    for (uint32_t index = 0; index < MINIMUM(problem->functions.count, MOST_CALLEES); index++)
        size += problem->functions.items[index].size;
    if (!before->signature || before->problem || size > MOST_PROGRAM_SIZE ||
        problem->functions.count > MOST_CALLEES)
        return false;
    TrialProgram program = {0};
    vector_push(&program.functions, before);
    for (uint32_t index = 0; index < problem->functions.count; index++) {
        Function *callee = strcmp(problem->functions.items[index].name, before->name)
                               ? module_read_function(problem, index, &(Error){0})
                               : NULL;
        if (callee)
            vector_push(&program.functions, callee);
    }
    bool found = search(text, &program, before, after);
    while (program.functions.count > 1)
        function_free(vector_pop(&program.functions));
    vector_free(&program.functions, &program.arguments);
    return found;
}

// Cost

static const char *slot_named(const Operand *operand) {
    return operand->kind == OPERAND_TEXT && (string_starts_with(operand->text, SLOT_PREFIX) ||
                                             string_starts_with(operand->text, "M[") ||
                                             string_starts_with(operand->text, "%stack."))
               ? operand->text
               : NULL;
}

static bool is_spilled(const Function *function, const Operand *operand) {
    return is_virtual(register_in(operand)) &&
           virtual_of(function, operand->reg)->placement.spilled;
}

static Register place_of(const Function *function, const Operand *operand) {
    Register reg = register_in(operand);
    return is_virtual(reg) && assigned_to(function, reg) ? assigned_to(function, reg) : reg;
}

static void add_cost(Statistics *cost, const Function *function, const Instruction *instruction,
                     const NameTable *own_slots, double frequency) {
    const Operand *operands = instruction->operands;
    uint32_t spills = 0, reloads = 0;
    each_operand (operand, instruction) {
        const char *slot = slot_named(operand);
        bool added = operand->kind == OPERAND_STACK ||
                     (slot && names_find(own_slots, slot, strlen(slot)) == NAME_ABSENT);
        spills += added ? has_flag(function, instruction, OPCODE_STORES)
                        : is_spilled(function, operand) && operand_writes(operand);
        reloads += added ? has_flag(function, instruction, OPCODE_LOADS)
                         : is_spilled(function, operand) && operand_reads(operand);
    }
    bool copy = instruction->opcode == OP_COPY && !spills && !reloads &&
                place_of(function, operands) != place_of(function, operands + 1);
    cost->copies += copy;
    cost->spills += spills;
    cost->reloads += reloads;
    cost->copy_cost += copy * frequency;
    cost->spill_cost += spills * frequency;
    cost->reload_cost += reloads * frequency;
}

Statistics allocation_cost(const Function *before, Function *after) {
    if (after->problem)
        return function_statistics(after);
    OWNED NameTable own_slots = {0};
    each_entry (entry, before)
        each_operand (operand, entry)
            if (slot_named(operand))
                names_intern(&own_slots, operand->text, 0);
    Statistics cost = {0};
    const double *frequencies = block_frequencies(after);
    each_block (block, after)
        each_instruction (instruction, block)
            if (!instruction->debug)
                add_cost(&cost, after, instruction, &own_slots, frequencies[block->id]);
    return cost;
}

bool own_cost(Module *problem, uint32_t index, const PassOptions *options, Statistics *cost) {
    Error ignored;
    Function *own = problem->functions.items[index].size <= LARGEST_TO_COST
                        ? module_read_function(problem, index, &ignored)
                        : NULL;
    if (!own)
        return false;
    // A file that asks for some passes alone is still to be allocated here.
    own->wishes.passes = NULL;
    PassOptions passes = *options;
    passes.no_check = true;
    bool done = pipeline_run(own, &passes, NULL, NULL, &ignored) && known_figures(own).spill_code;
    if (done)
        *cost = function_statistics(own);
    function_free(own);
    return done;
}
