// Running both versions, in search of arguments for which they differ.
#include "engine/base/utf8.h"
#include "engine/check/interpreter/interpreter.h"
#include "engine/driver/answers/evidence.h"
#include "engine/target/teaching.h"

// The interpreter reports as it starts, and then once in thousands of instructions.
enum { MOST_ATTEMPTS = 48, MOST_REPORTS = 4, MOST_PROGRAM_SIZE = 20000, MOST_CALLEES = 100 };
enum { INPUTS = 8, LONGEST_OUTPUT = 1 << 16, LONGEST_QUOTE = 60 };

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

// The first attempts give each argument another small value.
static void choose_arguments(TrialProgram *program, const Signature *signature, uint32_t count,
                             uint32_t attempt) {
    static const char *const numbers[] = {"2", "3",  "5",  "7", "11", "1",
                                          "0", "-1", "13", "4", "-6", "100"};
    program->arguments.count = 0;
    uint64_t seed = attempt;
    for (uint32_t index = 0; index < count; index++) {
        seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        uint64_t pick = attempt < 4 ? index + attempt : (seed >> 33);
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
                (int)utf8_cut(line, MINIMUM(length, LONGEST_QUOTE)), line,
                length > LONGEST_QUOTE ? "..." : "");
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
    for (uint32_t attempt = 0; !found && attempt < (count ? MOST_ATTEMPTS : 1); attempt++) {
        choose_arguments(program, before->signature, count, attempt);
        TrialRun right = run_with(program, before), wrong = {0};
        // Only a program that reads input takes more arguments than it has parameters.
        if (right.error.usage && count > parameters) {
            choose_arguments(program, before->signature, count = parameters, attempt);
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
