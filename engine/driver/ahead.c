#define _GNU_SOURCE // for MAP_ANONYMOUS
#include "engine/driver/ahead.h"

#include "engine/base/workers.h"
#include "engine/formats/mir/mir.h"

#include <string.h>
#include <sys/mman.h>

// Starting a job takes about as long as a few hundred instructions do.
enum { FEWEST_INSTRUCTIONS = 3000 };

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
    (void)job;
    return ((const Ahead *)context)->module->file;
}

// Each job takes the largest function that is left, so that they end together. One job for each
// processor is enough, and can use the same memory throughout.
static void work(void *context, uint32_t job, Text *result) {
    (void)job;
    const Ahead *ahead = context;
    const Keys *queue = &ahead->queue;
    for (uint32_t taken; is_independent(ahead) && (taken = ++*ahead->taken) <= queue->count;) {
        uint32_t index = (uint32_t)queue->items[queue->count - taken];
        size_t length = result->length;
        OWNED Text notices = {0};
        text_add_bytes(result, (const char *)&index, sizeof index);
        bool done = ahead->work(ahead, index, result, &notices) && is_independent(ahead);
        text_add_character(result, '\0');
        text_add_bytes(result, text_string(&notices), notices.length + 1);
        if (!done)
            text_truncate(result, length);
    }
}

static void collect(void *context, uint32_t job, Text *result) {
    (void)job;
    Ahead *ahead = context;
    if (!result)
        return;
    for (const char *at = result->bytes; at && at < result->bytes + result->length;) {
        uint32_t index;
        memcpy(&index, at, sizeof index);
        ahead->output.items[index] = at += sizeof index;
        at += strlen(at) + 1;
        at += strlen(at) + 1;
    }
    vector_push(&ahead->results, *result);
    *result = (Text){0};
}

void ahead_run(Ahead *ahead) {
    const ModuleFunctions *functions = &ahead->module->functions;
    uint64_t total = 0;
    for (uint32_t index = 0; index < functions->count; index++) {
        total += functions->items[index].size;
        vector_push(&ahead->queue, (uint64_t)functions->items[index].size << 32 | index);
    }
    uint32_t count = MINIMUM(processor_count(), functions->count);
    count = (uint32_t)MINIMUM(count, total / FEWEST_INSTRUCTIONS + 1);
    if (count < 2 || ahead->module->read_function != mir_read_function)
        return;
    void *shared =
        mmap(NULL, sizeof *ahead->taken, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return;
    ahead->taken = shared;
    keys_sort(&ahead->queue);
    ahead->target_size = target_size(ahead->module->target);
    vector_extend(&ahead->output, functions->count);
    Error ignored;
    jobs_run(&(Jobs){count, ahead, "working on", job_name, work, collect}, NULL, &ignored);
    munmap(shared, sizeof *ahead->taken);
}

bool ahead_went_smoothly(const Ahead *ahead) {
    each_item (const char *, done, &ahead->output)
        if (!done || done[strlen(done) + 1])
            return false;
    return ahead->output.count;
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
    vector_free(&ahead->queue, &ahead->results, &ahead->output);
}
