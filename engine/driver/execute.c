#include "engine/driver/execute.h"

#include "engine/ir/overrides.h"
#include "engine/target/teaching.h"

#include <inttypes.h>

static bool prepare(Module *module, uint32_t index, const PassOptions *options,
                    const Progress *progress, Function **function, Text *notices, Error *error) {
    if (!(*function = module_read_function(module, index, error)))
        return false;
    if ((*function)->problem)
        return fail_usage(error, "%s has no code to run", module->file);
    if (!(*function)->signature)
        return fail_usage(error,
                          "only .tac and Bril can be run, and %s is for a real machine; --emit mir "
                          "writes it for llc to finish",
                          module->file);
    return pipeline_run(*function, options, progress, notices, error);
}

bool interpret_module(Module *module, const PassOptions *options, Execution *execution,
                      Text *notices, Error *error) {
    uint32_t count = module->functions.count, start = 0;
    Function **functions = memory_allocate(count, sizeof *functions);
    bool done = !execution->start || module_find_function(module, execution->start, &start, error);
    OWNED Bits met = {0};
    PassOptions each = *options;
    each.overrides_met = count > 1 && !options->overridden ? &met : NULL;
    for (uint32_t index = 0; done && index < count; index++)
        done =
            prepare(module, index, &each, execution->progress, &functions[index], notices, error);
    done = done && (!each.overrides_met ||
                    overrides_all_met(each.overrides, each.override_count, &met, error));
    if (done && !execution->argument_count &&
        (!execution->start ||
         functions[start]->signature->parameters.count == module->arguments.count)) {
        execution->arguments = module->arguments.items;
        execution->argument_count = module->arguments.count;
    }
    if (done && !(done = interpret(functions, count, execution, error)))
        error_quote(error, text_string(&module->text));
    for (uint32_t index = 0; index < count; index++)
        function_free(functions[index]);
    free((void *)functions);
    return done;
}

static void print_count(Text *text, const char *before, uint64_t count, const char *one,
                        const char *many) {
    text_format(text, "%s%" PRIu64 " %s", before, count, count == 1 ? one : many);
}

void print_counts(Text *text, const Counts *counts) {
    print_count(text, "", counts->instructions, "instruction", "instructions");
    print_count(text, ": ", counts->copies, "copy", "copies");
    print_count(text, ", ", counts->spills, "spill", "spills");
    print_count(text, ", ", counts->reloads, "reload", "reloads");
    if (counts->phis)
        print_count(text, "; also ", counts->phis, "PHI", "PHIs");
    if (counts->saves)
        print_count(text, "; also ", counts->saves, "callee-saved register saved",
                    "callee-saved registers saved");
}
