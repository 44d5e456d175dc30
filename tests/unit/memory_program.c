#include "tests/unit/memory_program.h"

#include "tests/unit/random_program.h"

#include "engine/driver/formats.h"
#include "tests/unit/fixture.h"

#define PICK(seed, ...)                                                                            \
    (((const char *[]){__VA_ARGS__})[fixture_random(seed, COUNT_OF(((char *[]){__VA_ARGS__})))])

static void add_tac_access(Text *text, uint64_t *seed) {
    const char *cell = PICK(seed, "p", "p", "p + 1", "p - 1", "q", "q + 1", "p + q", "1", "2");
    uint32_t choice = fixture_random(seed, 10);
    if (choice < 3)
        text_format(text, "M[%s] = v%u\n", cell, fixture_random(seed, 2));
    else if (choice < 7)
        text_format(text, "got = M[%s]\nv1 = v1 + got\n", cell);
    else if (choice == 7 && fixture_random(seed, 2))
        text_add(text, "fuel = fuel - 1\nif fuel > 2 goto L0\n");
    else
        text_add(text, PICK(seed, "p = p + 1\n", "q = p\n", "q = p - 1\n", "p = v0 & 1\n",
                            "q = 2 - p\n", "p = 0x2\n", "q = q + -1\n", "p = q + p\n"));
}

static void write_tac(Text *text, uint64_t seed) {
    Text plain = {0};
    random_program(&plain, seed);
    uint32_t rarity = 2 + fixture_random(&seed, 12);
    bool in_block = false;
    char *rest;
    for (char *line = strtok_r(plain.bytes, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        bool label = line[strlen(line) - 1] == ':';
        // Not among the PHIs, after a branch, or while a machine register holds a value.
        if (in_block && !label && !strstr(line, "phi(") && !strstr(line, "$r") && *line != 'g')
            for (uint32_t left = fixture_random(&seed, rarity) ? 0 : 1 + fixture_random(&seed, 5);
                 left; left--)
                add_tac_access(text, &seed);
        text_format(text, "%s\n", line);
        if (string_starts_with(line, "func f"))
            text_add(text, "p = 0\nq = 1\n");
        in_block = label ? *line == 'L' : in_block;
    }
    text_free(&plain);
}

// The pointers stay within cells 0 to 3 of two regions of eight.
static void add_bril_access(Text *text, uint64_t *seed) {
    const char *pointer = PICK(seed, "a", "b", "p", "q");
    const char *offset = PICK(seed, "zero", "one", "two", "index");
    uint32_t choice = fixture_random(seed, 8);
    if (choice < 2) {
        text_format(text, "%s: ptr<int> = ptradd %s %s;\n", PICK(seed, "p", "q"),
                    PICK(seed, "a", "b"), offset);
        return;
    }
    text_format(text, "at: ptr<int> = ptradd %s %s;\n", pointer, offset);
    text_add(text, choice < 4   ? "store at x;\n"
                   : choice < 7 ? "got: int = load at;\nx: int = add x got;\n"
                                : "index: int = sub one index;\n");
}

static void write_bril(Text *text, uint64_t seed) {
    uint32_t blocks = 2 + fixture_random(&seed, 6);
    text_add(text, "@main(x: int, y: int) {\nzero: int = const 0;\none: int = const 1;\n"
                   "two: int = const 2;\nfuel: int = const 8;\nindex: int = id one;\n"
                   "flag: bool = lt y x;\na: ptr<int> = alloc fuel;\nb: ptr<int> = alloc fuel;\n");
    for (uint32_t cell = 0; cell < 10; cell++)
        text_format(text, "n: int = const %u;\np: ptr<int> = ptradd %s n;\nstore p n;\n", cell / 2,
                    cell % 2 ? "a" : "b");
    text_add(text, "p: ptr<int> = id a;\nq: ptr<int> = id b;\n");
    for (uint32_t block = 0; block < blocks; block++) {
        text_format(text, ".L%u:\n", block);
        for (uint32_t left = fixture_random(&seed, 5); left; left--)
            add_bril_access(text, &seed);
        if (fixture_random(&seed, 4))
            text_format(text,
                        "fuel: int = sub fuel one;\non: bool = gt fuel zero;\nbr on .L%u .L%u;\n",
                        fixture_random(&seed, 2) ? fixture_random(&seed, blocks) : 0, block + 1);
    }
    text_format(text, ".L%u:\nprint x;\nfree a;\nfree b;\n}\n", blocks);
}

MemoryProgram memory_program(uint32_t seed) {
    MemoryProgram program = {.seed = seed, .bril = seed % 4 == 3};
    (program.bril ? write_bril : write_tac)(&program.source, seed);
    return program;
}

static void forget_functions(MemoryProgram *program) {
    while (program->functions.count)
        function_free(vector_pop(&program->functions));
    module_free(program->module);
}

void memory_program_read(MemoryProgram *program, uint32_t register_count) {
    forget_functions(program);
    Error error;
    program->module = module_open_text(
        program->bril ? "random.bril" : "random.tac", program->source.bytes, program->source.length,
        &(InputOptions){.register_count = register_count}, NULL, &error);
    bool good = program->module;
    for (uint32_t index = 0; good && index < program->module->functions.count; index++) {
        vector_push(&program->functions, module_read_function(program->module, index, &error));
        good = vector_last(&program->functions);
    }
    if (!good)
        fail_msg("%s\nline %u: %s", program->source.bytes, error.line, error.message);
}

void memory_program_free(MemoryProgram *program) {
    forget_functions(program);
    vector_free(&program->functions);
    text_free(&program->source);
}

static bool drop_line(void *context, const Text *line, Error *error) {
    (void)context, (void)line, (void)error;
    return true;
}

// An edit may have removed a loop's only way out.
static bool within_reason(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context, (void)activity, (void)total;
    return done < 50000;
}

bool memory_program_run(MemoryProgram *program, Execution execution, Text *output) {
    Error error;
    execution.arguments = (const char *[]){"17", "-5"};
    execution.argument_count = 2;
    execution.write = output ? keep_printed : drop_line;
    execution.context = output ? output : execution.context;
    execution.progress = &(Progress){.report = within_reason};
    return interpret(program->functions.items, program->functions.count, &execution, &error);
}
