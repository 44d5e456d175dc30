// The readers of written answers and of a JIT's JSON, and the marking of what they read.
#include "engine/base/file.h"
#include "engine/driver/answers/answer.h"
#include "engine/driver/formats.h"
#include "tests/fuzz/fuzz.h"

static const char *const problems[][2] = {
    {"loop.tac", "1) a = 0\nL: 2) b = a + 1\n3) c = f(c, b)\n4) a = b\n5) if a < 9 goto L\n"},
    {"exam.graph", "a - b - c\nmove a c\nb = $r2\n"},
    {"exam.intervals", "a 1 4\nb [2, 6] [8, 9)\nc 3 3\n"},
};

static Module *open_named(const char *name, const char *text, InputOptions options) {
    return module_open_text(name, text, strlen(text), &options, NULL, &(Error){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    const char *text = text_string(&trial.text);
    const char *const *problem = problems[random_below(&trial.seed, COUNT_OF(problems))];
    Error error = {0};
    AllocatedAnswer answer = {.written = *text != '{'};
    if (answer.written) {
        bool likely;
        answer.problem = open_named(problem[0], problem[1], (InputOptions){0});
        answer.code = memory_allocate(1, sizeof *answer.code);
        answer.code->file = "answer.txt";
        text_add(&answer.code->text, text);
        if (!text_normalise(&answer.code->text, answer.code->file, &error) ||
            !claims_read(answer.code, &likely, &error))
            answer.code->functions.count = 0;
    } else if ((answer.problem = open_named("f.json", text, (InputOptions){.format = "jit"}))) {
        answer.code = open_named(
            "f.json", text, (InputOptions){.format = "jit", .machine = answer.problem->target});
    }
    CheckedFunction checked = {0};
    OWNED Text said = {0};
    if (answer.code && answer.code->functions.count &&
        answer_check(&answer, 0, NULL, &checked, &error))
        print_checked_function(&said, &checked, NULL);
    checked_function_free(&checked);
    module_free(answer.code);
    module_free(answer.problem);
    trial_end(&trial);
    return 0;
}
