#include "engine/driver/ahead.h"

#include "engine/base/workers.h"
#include "engine/formats/mir/mir.h"

#include <string.h>

// Starting a job takes about as long as a few hundred instructions do.
enum { FEWEST_INSTRUCTIONS = 3000, JOBS_FOR_A_PROCESSOR = 3 };

// Reading MIR changes nothing but the target, which learns the names that it lacks. Their numbers
// follow the order of reading, so from then on functions are not independent.
static size_t target_size(const Target *target) {
    return (size_t)target->registers.count + target->subregisters.count + target->classes.count +
           target->masks.count + target->opcodes.count;
}

static bool is_independent(const Ahead *ahead) {
    return target_size(ahead->module->target) == ahead->target_size;
}

static const char *job_name(void *context, uint32_t job) {
    const Ahead *ahead = context;
    return ahead->module->functions.items[ahead->starts.items[job]].name;
}

static void work(void *context, uint32_t job, Text *result) {
    const Ahead *ahead = context;
    for (uint32_t index = ahead->starts.items[job]; index < ahead->starts.items[job + 1]; index++) {
        OWNED Text output = {0}, notices = {0};
        if (!ahead->work(ahead, index, &output, &notices) || !is_independent(ahead))
            return;
        text_add_bytes(result, text_string(&output), output.length + 1);
        text_add_bytes(result, text_string(&notices), notices.length + 1);
    }
}

static void collect(void *context, uint32_t job, Text *result) {
    Ahead *ahead = context;
    if (!result)
        return;
    const char *at = text_string(result), *end = at + result->length;
    for (uint32_t index = ahead->starts.items[job]; at < end; index++) {
        ahead->output.items[index] = at;
        at += strlen(at) + 1;
        at += strlen(at) + 1;
    }
    vector_push(&ahead->results, *result);
    *result = (Text){0};
}

static void share_out(Ahead *ahead, uint32_t jobs) {
    const Module *module = ahead->module;
    uint64_t total = 0;
    vector_each (const ModuleFunction, function, &module->functions)
        total += function->size;
    uint64_t share = MAXIMUM(total / jobs, FEWEST_INSTRUCTIONS), size = share;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        if (size >= share) {
            vector_push(&ahead->starts, index);
            size = 0;
        }
        size += module->functions.items[index].size;
    }
    vector_push(&ahead->starts, module->functions.count);
}

void ahead_run(Ahead *ahead) {
    uint32_t processors = processor_count();
    if (processors < 2 || ahead->module->read_function != mir_read_function)
        return;
    share_out(ahead, processors * JOBS_FOR_A_PROCESSOR);
    Jobs jobs = {ahead->starts.count - 1, ahead, "working on", job_name, work, collect};
    if (jobs.count < 2)
        return;
    ahead->target_size = target_size(ahead->module->target);
    vector_extend(&ahead->output, ahead->module->functions.count);
    Error ignored;
    jobs_run(&jobs, NULL, &ignored);
}

bool ahead_take(const Ahead *ahead, uint32_t index, Text *output, Text *notices) {
    const char *done = index < ahead->output.count ? ahead->output.items[index] : NULL;
    if (!done || !is_independent(ahead))
        return false;
    text_add(output, done);
    text_add(notices, done + strlen(done) + 1);
    return true;
}

void ahead_free(Ahead *ahead) {
    vector_each (Text, result, &ahead->results)
        text_free(result);
    vector_free(&ahead->starts, &ahead->results, &ahead->output);
}
